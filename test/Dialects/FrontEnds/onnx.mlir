// onnx-mlir's ops fold in generic form, and stay in their dialect.
// RUN: precast-opt %s --precast-optimize=explain=true --verify-diagnostics=only-expected | FileCheck %s

!image = tensor<1x2x3xf32>
!filter = tensor<2x1x1xf32>
!pair = tensor<2xf32>

// The scale is [6, 4] / sqrt(3 + 1) = [3, 2], and the shift 3 - 3 * scale.
// CHECK-LABEL: @no_bias
// CHECK-NEXT: %[[W:[0-9]+]] = "onnx.Constant"{{.*}}3.000000e+00]], {{\[\[}}4.000000e+00
// CHECK-NEXT: %[[B:[0-9]+]] = "onnx.Constant"{{.*}}[-6.000000e+00, -3.000000e+00]
// CHECK-NEXT: "onnx.Conv"(%arg0, %[[W]], %[[B]])
// CHECK-NEXT: return
func.func @no_bias(%x: !image) -> !image {
  %w = "onnx.Constant"() {value = dense<[[[1.0]], [[2.0]]]> : !filter} : () -> !filter
  %none = "onnx.NoValue"() {value} : () -> none
  %gamma = "onnx.Constant"() {value_floats = [6.0 : f32, 4.0 : f32]} : () -> !pair
  %c = "onnx.Constant"() {value = dense<3.0> : !pair} : () -> !pair
  %y = "onnx.Conv"(%x, %w, %none) {group = 2 : si64} : (!image, !filter, none) -> !image
  %z = "onnx.BatchNormalizationInferenceMode"(%y, %gamma, %c, %c, %c) {epsilon = 1.0 : f32} : (!image, !pair, !pair, !pair, !pair) -> !image
  return %z : !image
}

// CHECK-LABEL: @bias_and_unknown_shapes
// CHECK: %[[B:[0-9]+]] = "onnx.Constant"{{.*}}[1.200000e+01, 5.000000e+00]
// CHECK-NEXT: "onnx.Conv"(%arg0, %{{.*}}, %[[B]])
// CHECK-NEXT: return
func.func @bias_and_unknown_shapes(%x: !image) -> tensor<*xf32> {
  %w = "onnx.Constant"() {value = dense<1.0> : !filter} : () -> !filter
  %gamma = "onnx.Constant"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %c = "onnx.Constant"() {value = dense<3.0> : !pair} : () -> !pair
  %y = "onnx.Conv"(%x, %w, %gamma) {group = 2 : si64} : (!image, !filter, !pair) -> tensor<*xf32>
  %z = "onnx.BatchNormalizationInferenceMode"(%y, %gamma, %c, %c, %c) {epsilon = 1.0 : f32} : (tensor<*xf32>, !pair, !pair, !pair, !pair) -> tensor<*xf32>
  return %z : tensor<*xf32>
}

// Shape inference has reached the convolution but not the norm.
// CHECK-LABEL: @partly_known_shapes
// CHECK: onnx.Conv{{.*}} -> tensor<*xf32>
// CHECK-NEXT: return
func.func @partly_known_shapes(%x: !image) -> tensor<*xf32> {
  %w = "onnx.Constant"() {value = dense<1.0> : !filter} : () -> !filter
  %c = "onnx.Constant"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %y = "onnx.Conv"(%x, %w, %c) {group = 2 : si64} : (!image, !filter, !pair) -> !image
  %z = "onnx.BatchNormalizationInferenceMode"(%y, %c, %c, %c, %c) : (!image, !pair, !pair, !pair, !pair) -> tensor<*xf32>
  return %z : tensor<*xf32>
}

// CHECK-LABEL: @left_alone
// CHECK-COUNT-2: onnx.BatchNormalizationInferenceMode
func.func @left_alone(%x: !image, %long: tensor<3xf32>, %p: !pair) -> (!image, !image) {
  // expected-remark @+1 {{its parameters are not float vectors with a value for each channel}}
  %0 = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %long, %p) : (!image, !pair, !pair, tensor<3xf32>, !pair) -> !image
  // expected-remark @+1 {{it is in training mode}}
  %1 = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) {training_mode = 1 : si64} : (!image, !pair, !pair, !pair, !pair) -> !image
  return %0, %1 : !image, !image
}

// CHECK-LABEL: @concat
// CHECK-NEXT: "onnx.Constant"() {value = dense<[1, 2, 3]> : tensor<3xi64>}
// CHECK-NEXT: return
func.func @concat() -> tensor<3xi64> {
  %a = "onnx.Constant"() {value_ints = [1, 2]} : () -> tensor<2xi64>
  %b = "onnx.Constant"() {value = dense<3> : tensor<1xi64>} : () -> tensor<1xi64>
  %y = "onnx.Concat"(%a, %b) {axis = -1 : si64} : (tensor<2xi64>, tensor<1xi64>) -> tensor<3xi64>
  return %y : tensor<3xi64>
}
