// RUN: test-find-norms %s | FileCheck %s --implicit-check-not=:
//
// Softmaxes in TOSA, and near misses, of which only what still holds may be found.

!x = tensor<4x4xf32>
!column = tensor<4x1xf32>
!row = tensor<1x4xf32>
!one = tensor<1x1xf32>
!x16 = tensor<4x4xf16>
!column16 = tensor<4x1xf16>
!i8 = tensor<1xi8>

// CHECK-LABEL: @softmax
// CHECK-NEXT: tosa.sub: subtracts its maximum, 2 ops
// CHECK-NEXT: tosa.reduce_sum: has a term of one, 4 ops
// CHECK-NEXT: tosa.mul: sum along [1] <= 1, 6 ops
func.func @softmax(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %exp, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @two_axes
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.reduce_sum: has a term of one, 6 ops
// CHECK-NEXT: tosa.mul: sum along [0, 1] <= 1,
func.func @two_axes(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %rows = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %max = tosa.reduce_max %rows {axis = 0 : i32} : (!column) -> !one
  %shifted = tosa.sub %x, %max : (!x, !one) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %part = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %sum = tosa.reduce_sum %part {axis = 0 : i32} : (!column) -> !one
  %inverse = tosa.reciprocal %sum : (!one) -> !one
  %y = tosa.mul %exp, %inverse, %shift : (!x, !one, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @dynamic_length
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.mul: sum along [] <= 1,
func.func @dynamic_length(%x: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x?xf32>) -> !column
  %shifted = tosa.sub %x, %max : (tensor<4x?xf32>, !column) -> tensor<4x?xf32>
  %exp = tosa.exp %shifted : (tensor<4x?xf32>) -> tensor<4x?xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x?xf32>) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %exp, %inverse, %shift : (tensor<4x?xf32>, !column, !i8) -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// CHECK-LABEL: @product_in_f16
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.reduce_sum: has a term of one
// CHECK-NEXT: tosa.mul: sum along [1] <= 1,
func.func @product_in_f16(%x: !x) -> !x16 {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %exp16 = tosa.cast %exp : (!x) -> !x16
  %inverse16 = tosa.cast %inverse : (!column) -> !column16
  %y = tosa.mul %exp16, %inverse16, %shift : (!x16, !column16, !i8) -> !x16
  return %y : !x16
}

// CHECK-LABEL: @exponentials_in_f16
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.reduce_sum: has a term of one
// CHECK-NEXT: tosa.mul: sum along [1] <= 1,
func.func @exponentials_in_f16(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %narrow = tosa.cast %shifted : (!x) -> !x16
  %exp = tosa.exp %narrow : (!x16) -> !x16
  %wide = tosa.cast %exp : (!x16) -> !x
  %sum = tosa.reduce_sum %wide {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %wide, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// Near misses.

// A row need not hold the maximum of any column, so its sum may be zero.
// CHECK-LABEL: @maximum_over_other_axis
// CHECK-NEXT: tosa.sub: subtracts its maximum
func.func @maximum_over_other_axis(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 0 : i32} : (!x) -> !row
  %shifted = tosa.sub %x, %max : (!x, !row) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %exp, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @maximum_of_other_tensor
func.func @maximum_of_other_tensor(%x: !x, %other: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %other {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %exp, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @maximum_of_other_row
func.func @maximum_of_other_row(%x: !x) -> !x {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %across_shape = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %across = tosa.reshape %max, %across_shape : (!column, !tosa.shape<2>) -> !row
  %y = tosa.sub %x, %across : (!x, !row) -> !x
  return %y : !x
}

// CHECK-LABEL: @minimum
func.func @minimum(%x: !x) -> !x {
  %min = tosa.reduce_min %x {axis = 1 : i32} : (!x) -> !column
  %y = tosa.sub %x, %min : (!x, !column) -> !x
  return %y : !x
}

// CHECK-LABEL: @reversed_difference
func.func @reversed_difference(%x: !x) -> !x {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %y = tosa.sub %max, %x : (!column, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @rounded_maximum
func.func @rounded_maximum(%x: !x) -> !x {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %narrow = tosa.cast %max : (!column) -> !column16
  %wide = tosa.cast %narrow : (!column16) -> !column
  %y = tosa.sub %x, %wide : (!x, !column) -> !x
  return %y : !x
}

// CHECK-LABEL: @no_maximum
func.func @no_maximum(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %exp = tosa.exp %x : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %y = tosa.mul %exp, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @sum_of_other_row
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.reduce_sum: has a term of one
func.func @sum_of_other_row(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %across_shape = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %across = tosa.reshape %inverse, %across_shape : (!column, !tosa.shape<2>) -> !row
  %y = tosa.mul %exp, %across, %shift : (!x, !row, !i8) -> !x
  return %y : !x
}

// CHECK-LABEL: @other_numerator
// CHECK-NEXT: tosa.sub: subtracts its maximum
// CHECK-NEXT: tosa.reduce_sum: has a term of one
func.func @other_numerator(%x: !x) -> !x {
  %shift = "tosa.const"() {values = dense<0> : !i8} : () -> !i8
  %max = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !column
  %shifted = tosa.sub %x, %max : (!x, !column) -> !x
  %exp = tosa.exp %shifted : (!x) -> !x
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (!x) -> !column
  %inverse = tosa.reciprocal %sum : (!column) -> !column
  %plain = tosa.exp %x : (!x) -> !x
  %y = tosa.mul %plain, %inverse, %shift : (!x, !column, !i8) -> !x
  return %y : !x
}
