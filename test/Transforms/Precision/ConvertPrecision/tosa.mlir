// The new type goes into TOSA's ops, and into the attributes that have their data's type.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i64 to=f16,i32 convert-io=true explain=true' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate %t

!pair = tensor<2xf32>

// CHECK-LABEL: @elementwise_op(%arg0: tensor<2xf16>, %arg1: tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: %[[Y:.+]] = tosa.sub %arg0, %arg1 : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: return %[[Y]]
func.func @elementwise_op(%a: !pair, %b: !pair) -> !pair {
  // expected-remark @+1 {{converted tosa.sub from f32 to f16}}
  %y = tosa.sub %a, %b : (!pair, !pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @comparison_still_gives_bool
// CHECK-NEXT: %[[IS:.+]] = tosa.greater %arg0, %arg1 : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xi1>
// CHECK-NEXT: %[[Y:.+]] = tosa.select %[[IS]], %arg0, %arg1 : (tensor<2xi1>, tensor<2xf16>, tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: return %[[Y]]
func.func @comparison_still_gives_bool(%a: !pair, %b: !pair) -> !pair {
  %is = tosa.greater %a, %b : (!pair, !pair) -> tensor<2xi1>
  %y = tosa.select %is, %a, %b : (tensor<2xi1>, !pair, !pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @clamp_bounds
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 6.000000e+00 : f16, min_val = -5.000000e-01 : f16} : (tensor<2xf16>) -> tensor<2xf16>
func.func @clamp_bounds(%x: !pair) -> !pair {
  %y = tosa.clamp %x {min_val = -0.5 : f32, max_val = 6.0 : f32} : (!pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @infinite_clamp_bound_stays_infinite
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 0x7C00 : f16, min_val = 0.000000e+00 : f16}
func.func @infinite_clamp_bound_stays_infinite(%x: !pair) -> !pair {
  %y = tosa.clamp %x {min_val = 0.0 : f32, max_val = 0x7F800000 : f32} : (!pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @zero_points_follow_the_data
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf16>}>
// CHECK-NEXT: tosa.negate %arg0, %[[ZERO]], %[[ZERO]] : {{.*}} -> tensor<2xf16>
func.func @zero_points_follow_the_data(%x: !pair) -> !pair {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.negate %x, %zero, %zero : (!pair, tensor<1xf32>, tensor<1xf32>) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @pad_value_follows_the_data
// CHECK-NEXT: %[[PAD:.+]] = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>}
// CHECK-NEXT: %[[FILL:.+]] = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1xf16>}>
// CHECK-NEXT: tosa.pad %arg0, %[[PAD]], %[[FILL]] : {{.*}} -> tensor<3xf16>
func.func @pad_value_follows_the_data(%x: !pair) -> tensor<3xf32> {
  %pad = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %fill = "tosa.const"() {values = dense<2.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.pad %x, %pad, %fill : (!pair, !tosa.shape<2>, tensor<1xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @product_without_a_shift
// CHECK-NEXT: %[[SHIFT:.+]] = "tosa.const"() <{values = dense<0> : tensor<1xi8>}>
// CHECK-NEXT: tosa.mul %arg0, %arg0, %[[SHIFT]] : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
func.func @product_without_a_shift(%x: tensor<2xi64>) -> tensor<2xi64> {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %x, %x, %shift : (tensor<2xi64>, tensor<2xi64>, tensor<1xi8>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @data_and_indices_of_a_gather
// CHECK-NEXT: tosa.gather %arg0, %arg1 : (tensor<1x4x2xf16>, tensor<1x3xi32>) -> tensor<1x3x2xf16>
func.func @data_and_indices_of_a_gather(%table: tensor<1x4x2xf32>, %ids: tensor<1x3xi64>) -> tensor<1x3x2xf32> {
  %y = tosa.gather %table, %ids : (tensor<1x4x2xf32>, tensor<1x3xi64>) -> tensor<1x3x2xf32>
  return %y : tensor<1x3x2xf32>
}

// CHECK-LABEL: @data_and_indices_of_an_argmax
// CHECK-NEXT: tosa.argmax %arg0 {axis = 1 : i32} : (tensor<2x4xf16>) -> tensor<2xi32>
func.func @data_and_indices_of_an_argmax(%x: tensor<2x4xf32>) -> tensor<2xi64> {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<2x4xf32>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}
