// Elementwise ops and casts.
// RUN: precast-opt %s --precast-relay-to-tosa --verify-diagnostics -o %t
// RUN: FileCheck %s --implicit-check-not=relay. < %t
// RUN: %validate %t

!floats = tensor<2xf32>
!words = tensor<2xi32>

// CHECK-LABEL: @broadcast_reshapes_to_one_rank
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[1, 2]>
// CHECK-NEXT: %[[ROW:.+]] = tosa.reshape %arg1, %[[SHAPE]]
// CHECK-NEXT: tosa.sub %arg0, %[[ROW]] : {{.*}} -> tensor<3x2xf32>
func.func @broadcast_reshapes_to_one_rank(%x: tensor<3x2xf32>, %row: !floats) -> tensor<3x2xf32> {
  %y = "relay.subtract"(%x, %row) : (tensor<3x2xf32>, !floats) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @bias_lies_along_its_axis
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[1, 2, 1]>
// CHECK-NEXT: %[[BIAS:.+]] = tosa.reshape %arg1, %[[SHAPE]]
// CHECK-NEXT: tosa.add %arg0, %[[BIAS]]
func.func @bias_lies_along_its_axis(%x: tensor<3x2x3xf32>, %bias: !floats) -> tensor<3x2x3xf32> {
  %y = "relay.bias_add"(%x, %bias) : (tensor<3x2x3xf32>, !floats) -> tensor<3x2x3xf32>
  return %y : tensor<3x2x3xf32>
}

// CHECK-LABEL: @float_relu_is_a_clamp
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 0x7F800000 : f32, min_val = 0.000000e+00 : f32}
func.func @float_relu_is_a_clamp(%x: !floats) -> !floats {
  %y = "relay.relu"(%x) : (!floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @integer_relu_is_a_maximum
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0> : tensor<1xi32>}>
// CHECK-NEXT: tosa.maximum %arg0, %[[ZERO]]
func.func @integer_relu_is_a_maximum(%x: !words) -> !words {
  %y = "relay.relu"(%x) : (!words) -> !words
  return %y : !words
}

// A reciprocal overflows f16 where the quotient need not, so it is taken in f32.
// CHECK-LABEL: @float_quotient_is_a_product_with_a_reciprocal
// CHECK-NEXT: %[[A:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<2xf32>
// CHECK-NEXT: %[[B:.+]] = tosa.cast %arg1 : {{.*}} -> tensor<2xf32>
// CHECK-NEXT: %[[INVERSE:.+]] = tosa.reciprocal %[[B]]
// CHECK: %[[Y:.+]] = tosa.mul %[[A]], %[[INVERSE]]
// CHECK-NEXT: tosa.cast %[[Y]] : {{.*}} -> tensor<2xf16>
func.func @float_quotient_is_a_product_with_a_reciprocal(%a: tensor<2xf16>, %b: tensor<2xf16>) -> tensor<2xf16> {
  %y = "relay.divide"(%a, %b) : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xf16>
  return %y : tensor<2xf16>
}

// CHECK-LABEL: @root_is_an_inverse
// CHECK: %[[INVERSE:.+]] = tosa.rsqrt
// CHECK: tosa.reciprocal %[[INVERSE]]
func.func @root_is_an_inverse(%x: !floats) -> !floats {
  %y = "relay.sqrt"(%x) : (!floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @bytes_are_computed_in_i32
// CHECK-NEXT: %[[A:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<2xi32>
// CHECK-NEXT: %[[B:.+]] = tosa.cast %arg1 : {{.*}} -> tensor<2xi32>
// CHECK-NEXT: %[[Y:.+]] = tosa.intdiv %[[A]], %[[B]]
// CHECK-NEXT: tosa.cast %[[Y]] : {{.*}} -> tensor<2xi8>
func.func @bytes_are_computed_in_i32(%a: tensor<2xi8>, %b: tensor<2xi8>) -> tensor<2xi8> {
  %y = "relay.divide"(%a, %b) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// CHECK-LABEL: @fp8_is_compared_in_f32
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<2xf32>
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %arg1 : {{.*}} -> tensor<2xf32>
// CHECK-NEXT: tosa.greater %[[X]], %[[Y]]
func.func @fp8_is_compared_in_f32(%x: tensor<2xf8E5M2>, %y: tensor<2xf8E5M2>) -> tensor<2xi1> {
  %is = "relay.greater"(%x, %y) : (tensor<2xf8E5M2>, tensor<2xf8E5M2>) -> tensor<2xi1>
  return %is : tensor<2xi1>
}

// CHECK-LABEL: @comparisons_that_tosa_lacks
// CHECK-NEXT: tosa.greater %arg1, %arg0
// CHECK-NEXT: tosa.greater_equal %arg1, %arg0
// CHECK-NEXT: %[[EQUAL:.+]] = tosa.equal %arg0, %arg1
// CHECK-NEXT: tosa.logical_not %[[EQUAL]]
func.func @comparisons_that_tosa_lacks(%a: !floats, %b: !floats) -> (tensor<2xi1>, tensor<2xi1>, tensor<2xi1>) {
  %0 = "relay.less"(%a, %b) : (!floats, !floats) -> tensor<2xi1>
  %1 = "relay.less_equal"(%a, %b) : (!floats, !floats) -> tensor<2xi1>
  %2 = "relay.not_equal"(%a, %b) : (!floats, !floats) -> tensor<2xi1>
  return %0, %1, %2 : tensor<2xi1>, tensor<2xi1>, tensor<2xi1>
}

// CHECK-LABEL: @truth_values_become_bool
// CHECK-NEXT: %[[IS:.+]] = tosa.cast %arg0 : (tensor<2xi8>) -> tensor<2xi1>
// CHECK-NEXT: tosa.select %[[IS]], %arg1, %arg2
func.func @truth_values_become_bool(%is: tensor<2xi8>, %a: !floats, %b: !floats) -> !floats {
  %y = "relay.where"(%is, %a, %b) : (tensor<2xi8>, !floats, !floats) -> !floats
  return %y : !floats
}

// TOSA's cast rounds to nearest, and relay's toward zero.
// CHECK-LABEL: @cast_to_an_integer_rounds_first
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00>
// CHECK-NEXT: %[[NEGATIVE:.+]] = tosa.greater %[[ZERO]], %arg0
// CHECK-DAG: %[[UP:.+]] = tosa.ceil %arg0
// CHECK-DAG: %[[DOWN:.+]] = tosa.floor %arg0
// CHECK: %[[WHOLE:.+]] = tosa.select %[[NEGATIVE]], %[[UP]], %[[DOWN]]
// CHECK-NEXT: tosa.cast %[[WHOLE]] : {{.*}} -> tensor<2xi32>
func.func @cast_to_an_integer_rounds_first(%x: !floats) -> !words {
  %y = "relay.cast"(%x) : (!floats) -> !words
  return %y : !words
}

// CHECK-LABEL: @marks_pass_to_the_new_op
// CHECK-NEXT: tosa.cast %arg0 {precast.compressed, precast.keep, precast.range = array<f64: 0.000000e+00, 1.000000e+00>}
func.func @marks_pass_to_the_new_op(%x: tensor<2xf16>) -> !floats {
  %y = "relay.cast"(%x) {precast.compressed, precast.keep, precast.range = array<f64: 0.0, 1.0>} : (tensor<2xf16>) -> !floats
  return %y : !floats
}
