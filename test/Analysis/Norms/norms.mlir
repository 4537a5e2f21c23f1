// RUN: test-find-norms %s | FileCheck %s --implicit-check-not=:
//
// Norms in TOSA, and near misses, of which nothing may be found.

!x = tensor<4x4xf32>
!column = tensor<4x1xf32>
!row = tensor<1x4xf32>
!one = tensor<1x1xf32>
!x16 = tensor<4x4xf16>
!column16 = tensor<4x1xf16>
!i8 = tensor<1xi8>

// The mean is no part of the proof, and so is not listed.
// CHECK-LABEL: @layer_norm
// CHECK-NEXT: tosa.mul: length along [1] <= 2 of centred, epsilon 1e-05 is operand 1 of tosa.add,
// CHECK-SAME: 6 ops y inverse guarded variance squares{{$}}
func.func @layer_norm(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %k = "tosa.const"() {values = dense<0.25> : !one} : () -> !one
  %total = tosa.reduce_sum %x {axis = 1 : i32} : (!x) -> !column
  %mean = tosa.mul %total, %k, %shift : (!column, !one, !i8) -> !column loc("mean")
  %centred = tosa.sub %x, %mean : (!x, !column) -> !x loc("centred")
  %squares = tosa.mul %centred, %centred, %shift : (!x, !x, !i8) -> !x loc("squares")
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %variance = tosa.mul %sum, %k, %shift : (!column, !one, !i8) -> !column loc("variance")
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %variance, %epsilon : (!column, !one) -> !column loc("guarded")
  %inverse = tosa.rsqrt %guarded : (!column) -> !column loc("inverse")
  %y = tosa.mul %centred, %inverse, %shift : (!x, !column, !i8) -> !x loc("y")
  return %y : !x
}

// CHECK-LABEL: @centred_twice
// CHECK-NEXT: tosa.mul: length along [1] <= 1 of a, {{.*}} ops b a{{$}}
func.func @centred_twice(%x: !x, %mean: !column) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %a = tosa.sub %x, %mean : (!x, !column) -> !x loc("a")
  %b = tosa.sub %x, %mean : (!x, !column) -> !x loc("b")
  %squares = tosa.mul %a, %a, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %b, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @rms_norm_by_powers
// CHECK-NEXT: tosa.mul: length along [1] <= 1 of x, epsilon 1e-05 is operand 0
func.func @rms_norm_by_powers(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %two = "tosa.const"() {values = dense<2.0> : !one} : () -> !one
  %squares = tosa.pow %x, %two : (!x, !one) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %epsilon, %sum : (!one, !column) -> !column
  %half = "tosa.const"() {values = dense<0.5> : !one} : () -> !one
  %root = tosa.pow %guarded, %half : (!column, !one) -> !column
  %inverse = tosa.reciprocal %root : (!column) -> !column
  %y = tosa.mul %inverse, %x, %shift : (!column, !x, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @reciprocal_of_count
// CHECK-NEXT: tosa.mul: length along [1] <= 2 of x
func.func @reciprocal_of_count(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %count = "tosa.const"() {values = dense<4.0> : !one} : () -> !one
  %k = tosa.reciprocal %count : (!one) -> !one
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %mean_square = tosa.mul %sum, %k, %shift : (!column, !one, !i8) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %mean_square, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @along_columns
// CHECK-NEXT: tosa.mul: length along [0] <= 1 of x
func.func @along_columns(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 0 : i32} : (!x) -> !row
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!row, !one) -> !row
  %inverse = tosa.rsqrt %guarded : (!row) -> !row
  %y = tosa.mul %x, %inverse, %shift : (!x, !row, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @two_axes
// CHECK-NEXT: tosa.mul: length along [0, 1] <= 1 of x
func.func @two_axes(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %rows = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %sum = tosa.reduce_sum %rows {axis = 0 : i32} : (!column) -> !one
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!one, !one) -> !one
  %inverse = tosa.rsqrt %guarded : (!one) -> !one
  %y = tosa.mul %x, %inverse, %shift : (!x, !one, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @dynamic_batch
// CHECK-NEXT: tosa.mul: length along [1] <= 1 of x
func.func @dynamic_batch(%x: tensor<?x4xf32> loc("x")) -> tensor<?x4xf32> {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (tensor<?x4xf32>, tensor<?x4xf32>, !i8) -> tensor<?x4xf32>
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (tensor<?x4xf32>) -> tensor<?x1xf32>
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (tensor<?x1xf32>, !one) -> tensor<?x1xf32>
  %inverse = tosa.rsqrt %guarded : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %y = tosa.mul %x, %inverse, %shift : (tensor<?x4xf32>, tensor<?x1xf32>, !i8) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// Rounding may lose any share of so long a sum, which leaves a limit on each element alone.
// CHECK-LABEL: @dynamic_length
// CHECK-NEXT: tosa.mul: length along [] <= 1 of x
func.func @dynamic_length(%x: tensor<4x?xf32> loc("x")) -> tensor<4x?xf32> {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (tensor<4x?xf32>, tensor<4x?xf32>, !i8) -> tensor<4x?xf32>
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (tensor<4x?xf32>) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (tensor<4x?xf32>, !column, !i8) -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// A group holds all of axis 1, but only half of axis 0.
// CHECK-LABEL: @groups_of_rows
// CHECK-NEXT: tosa.mul: length along [1] <= 1 of x
func.func @groups_of_rows(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %grouped_shape = tosa.const_shape {values = dense<[2, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %grouped = tosa.reshape %squares, %grouped_shape : (!x, !tosa.shape<2>) -> tensor<2x8xf32>
  %sum = tosa.reduce_sum %grouped {axis = 1 : i32} : (tensor<2x8xf32>) -> tensor<2x1xf32>
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (tensor<2x1xf32>, !one) -> tensor<2x1xf32>
  %inverse = tosa.rsqrt %guarded : (tensor<2x1xf32>) -> tensor<2x1xf32>
  %twice = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %tiled = tosa.tile %inverse, %twice : (tensor<2x1xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
  %each_shape = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %each = tosa.reshape %tiled, %each_shape : (tensor<2x2xf32>, !tosa.shape<2>) -> !column
  %y = tosa.mul %x, %each, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @transposed_and_back
// CHECK-NEXT: tosa.mul: length along [1] <= 1
func.func @transposed_and_back(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !x
  %squares = tosa.mul %t, %t, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 0 : i32} : (!x) -> !row
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!row, !one) -> !row
  %inverse = tosa.rsqrt %guarded : (!row) -> !row
  %back_shape = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %back = tosa.reshape %inverse, %back_shape : (!row, !tosa.shape<2>) -> !column
  %y = tosa.mul %x, %back, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @gamma_in_data
// CHECK-NEXT: tosa.mul: length along [1] <= 1 times gamma
func.func @gamma_in_data(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %gamma = "tosa.const"() {values = dense<[[1.0, -2.0, 0.5, 8.0]]> : !row} : () -> !row loc("gamma")
  %scaled = tosa.mul %x, %gamma, %shift : (!x, !row, !i8) -> !x
  %y = tosa.mul %scaled, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @gamma_in_inverse
// CHECK-NEXT: tosa.mul: length along [1] <= 1 times gamma
func.func @gamma_in_inverse(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %gamma = "tosa.const"() {values = dense<[[1.0, -2.0, 0.5, 8.0]]> : !row} : () -> !row loc("gamma")
  %scale = tosa.mul %inverse, %gamma, %shift : (!column, !row, !i8) -> !x
  %y = tosa.mul %x, %scale, %shift : (!x, !x, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @epsilon_after_root
// CHECK-NEXT: tosa.mul: length along [1] <= 1 of x, 6 ops
func.func @epsilon_after_root(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %half = "tosa.const"() {values = dense<0.5> : !one} : () -> !one
  %root = tosa.pow %sum, %half : (!column, !one) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.maximum %root, %epsilon : (!column, !one) -> !column
  %inverse = tosa.reciprocal %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @vector_norm
// CHECK-NEXT: tosa.mul: length along [1] <= 1, 6 ops
func.func @vector_norm(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %magnitudes = tosa.abs %x : (!x) -> !x
  %squares = tosa.mul %magnitudes, %magnitudes, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %guarded = tosa.clamp %sum {min_val = 1.0e-05 : f32, max_val = 0x7F800000 : f32} : (!column) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// The inverse may be subnormal in f16, where it has fewer digits.
// CHECK-LABEL: @inverse_cast_to_f16
// CHECK-NEXT: tosa.mul: length along [1] <= 1.01
func.func @inverse_cast_to_f16(%x: !x16) -> !x16 {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %wide = tosa.cast %x : (!x16) -> !x
  %squares = tosa.mul %wide, %wide, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %narrow = tosa.cast %inverse : (!column) -> !column16
  %y = tosa.mul %x, %narrow, %shift : (!x16, !column16, !i8) -> !x16
  return %y : !x16
}

// Each of 1024 additions may lose a part in 1024, which leaves 1 / e of the sum.
// CHECK-LABEL: @statistics_in_f16
// CHECK-NEXT: tosa.mul: length along [1] <= 1.{{6[5-9]}} of x
func.func @statistics_in_f16(%x: tensor<1x1024xf16> loc("x")) -> tensor<1x1024xf16> {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (tensor<1x1024xf16>, tensor<1x1024xf16>, !i8) -> tensor<1x1024xf16>
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (tensor<1x1024xf16>) -> tensor<1x1xf16>
  %epsilon = "tosa.const"() {values = dense<0.25> : tensor<1x1xf16>} : () -> tensor<1x1xf16>
  %guarded = tosa.add %sum, %epsilon : (tensor<1x1xf16>, tensor<1x1xf16>) -> tensor<1x1xf16>
  %inverse = tosa.rsqrt %guarded : (tensor<1x1xf16>) -> tensor<1x1xf16>
  %y = tosa.mul %x, %inverse, %shift : (tensor<1x1024xf16>, tensor<1x1xf16>, !i8) -> tensor<1x1024xf16>
  return %y : tensor<1x1024xf16>
}

// The limit follows the factor, and not the count.
// CHECK-LABEL: @wrong_mean_factor
// CHECK-NEXT: tosa.mul: length along [1] <= 10 of x
func.func @wrong_mean_factor(%x: !x loc("x")) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %k = "tosa.const"() {values = dense<0.01> : !one} : () -> !one
  %mean_square = tosa.mul %sum, %k, %shift : (!column, !one, !i8) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %mean_square, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// Near misses.

// CHECK-LABEL: @wrong_axis
func.func @wrong_axis(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %across_shape = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %across = tosa.reshape %inverse, %across_shape : (!column, !tosa.shape<2>) -> !row
  %y = tosa.mul %x, %across, %shift : (!x, !row, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @other_tensor
func.func @other_tensor(%x: !x, %other: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %other, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @other_centre
func.func @other_centre(%x: !x, %mean: !column) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %centred = tosa.sub %x, %mean : (!x, !column) -> !x
  %squares = tosa.mul %centred, %centred, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @no_square
func.func @no_square(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !x
  %products = tosa.mul %x, %t, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %products {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @transposed_data
func.func @transposed_data(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !x
  %y = tosa.mul %t, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @reshape_mixes_rows
func.func @reshape_mixes_rows(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (tensor<2x8xf32>, tensor<2x8xf32>, !i8) -> tensor<2x8xf32>
  %mixed_shape = tosa.const_shape {values = dense<[8, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %mixed = tosa.reshape %squares, %mixed_shape : (tensor<2x8xf32>, !tosa.shape<2>) -> tensor<8x2xf32>
  %sum = tosa.reduce_sum %mixed {axis = 0 : i32} : (tensor<8x2xf32>) -> tensor<1x2xf32>
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (tensor<1x2xf32>, !one) -> tensor<1x2xf32>
  %inverse = tosa.rsqrt %guarded : (tensor<1x2xf32>) -> tensor<1x2xf32>
  %back_shape = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %back = tosa.reshape %inverse, %back_shape : (tensor<1x2xf32>, !tosa.shape<2>) -> tensor<2x1xf32>
  %y = tosa.mul %x, %back, %shift : (tensor<2x8xf32>, tensor<2x1xf32>, !i8) -> tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}

// CHECK-LABEL: @zero_epsilon
func.func @zero_epsilon(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @negative_epsilon
func.func @negative_epsilon(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<-1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @subnormal_epsilon
func.func @subnormal_epsilon(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-40> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @epsilon_zero_in_one_row
func.func @epsilon_zero_in_one_row(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<[[1.0], [1.0], [0.0], [1.0]]> : !column} : () -> !column
  %guarded = tosa.add %sum, %epsilon : (!column, !column) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @negative_mean_factor
func.func @negative_mean_factor(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %k = "tosa.const"() {values = dense<-0.25> : !one} : () -> !one
  %mean_square = tosa.mul %sum, %k, %shift : (!column, !one, !i8) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %mean_square, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @no_epsilon
func.func @no_epsilon(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.rsqrt %sum : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @no_root
func.func @no_root(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.reciprocal %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @ceiling_on_sum
func.func @ceiling_on_sum(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %guarded = tosa.clamp %sum {min_val = 1.0e-05 : f32, max_val = 1.0e+04 : f32} : (!column) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %y = tosa.mul %x, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @inverse_overflows_f16
func.func @inverse_overflows_f16(%x: !x16) -> !x16 {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %wide = tosa.cast %x : (!x16) -> !x
  %squares = tosa.mul %wide, %wide, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-12> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %narrow = tosa.cast %inverse : (!column) -> !column16
  %y = tosa.mul %x, %narrow, %shift : (!x16, !column16, !i8) -> !x16
  return %y : !x16
}

// CHECK-LABEL: @data_overflows_f16
func.func @data_overflows_f16(%x: !x) -> !x16 {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %narrow = tosa.cast %inverse : (!column) -> !column16
  %data = tosa.cast %x : (!x) -> !x16
  %y = tosa.mul %data, %narrow, %shift : (!x16, !column16, !i8) -> !x16
  return %y : !x16
}

// CHECK-LABEL: @gamma_overflows_data
func.func @gamma_overflows_data(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %squares = tosa.mul %x, %x, %shift : (!x, !x, !i8) -> !x
  %sum = tosa.reduce_sum %squares {axis = 1 : i32} : (!x) -> !column
  %epsilon = "tosa.const"() {values = dense<1.0e-05> : !one} : () -> !one
  %guarded = tosa.add %sum, %epsilon : (!column, !one) -> !column
  %inverse = tosa.rsqrt %guarded : (!column) -> !column
  %gamma = "tosa.const"() {values = dense<[[1.0, 1.0, 1.0, 1.0e+30]]> : !row} : () -> !row
  %scaled = tosa.mul %x, %gamma, %shift : (!x, !row, !i8) -> !x
  %y = tosa.mul %scaled, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}
