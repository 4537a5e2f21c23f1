// TensorFlow's and TensorFlow Lite's ops fold in generic form, and stay in their dialect.
// RUN: precast-opt %s --precast-optimize=explain=true --verify-diagnostics=only-expected | FileCheck %s

!image = tensor<1x2x2x2xf32>
!filter = tensor<1x1x2x2xf32>
!pair = tensor<2xf32>

// In both, the scale is [6, 4] / sqrt(3 + 1) = [3, 2], and the shift 3 - 3 * scale.
// CHECK-LABEL: @convolution
// CHECK-NEXT: %[[W:[0-9]+]] = "tf.Const"{{.*}}[3.000000e+00, 4.000000e+00], [9.000000e+00, 8.000000e+00]
// CHECK-NEXT: %[[Y:[0-9]+]] = "tf.Conv2D"(%arg0, %[[W]])
// CHECK-NEXT: %[[B:[0-9]+]] = "tf.Const"{{.*}}[-6.000000e+00, -3.000000e+00]
// CHECK-NEXT: "tf.BiasAdd"(%[[Y]], %[[B]]) {data_format = "NHWC"}
// CHECK-NEXT: return
func.func @convolution(%x: !image) -> !image {
  %w = "tf.Const"() <{value = dense<[[[[1.0, 2.0], [3.0, 4.0]]]]> : !filter}> : () -> !filter
  %gamma = "tf.Const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %c = arith.constant dense<3.0> : !pair
  %y = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} : (!image, !filter) -> !image
  %z:6 = "tf.FusedBatchNormV3"(%y, %gamma, %c, %c, %c) <{epsilon = 1.0 : f32, is_training = false}> : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair, tensor<*xf32>)
  return %z#0 : !image
}

// CHECK-LABEL: @depthwise
// CHECK-NEXT: "tf.Const"{{.*}}[3.000000e+00], [4.000000e+00]
// CHECK-NEXT: tf.DepthwiseConv2dNative
// CHECK-NEXT: "tf.Const"{{.*}}[-6.000000e+00, -3.000000e+00]
// CHECK-NEXT: "tf.BiasAdd"{{.*}} {data_format = "NCHW"}
// CHECK-NEXT: return
func.func @depthwise(%x: !image) -> !image {
  %w = "tf.Const"() {value = dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %gamma = "tf.Const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %c = "tf.Const"() {value = dense<3.0> : !pair} : () -> !pair
  %y = "tf.DepthwiseConv2dNative"(%x, %w) {data_format = "NCHW", padding = "SAME", strides = [1, 1, 1, 1]} : (!image, tensor<1x1x2x1xf32>) -> !image
  %z:5 = "tf.FusedBatchNormV2"(%y, %gamma, %c, %c, %c) {data_format = "NCHW", epsilon = 1.0 : f32, is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  return %z#0 : !image
}

// CHECK-LABEL: @default_epsilon
// CHECK-NEXT: "tf.Const"{{.*}}dense<1.000000e+02>
// CHECK-NEXT: tf.Mul
// CHECK-NEXT: return
func.func @default_epsilon(%x: !image) -> !image {
  %one = "tf.Const"() {value = dense<1.0> : !pair} : () -> !pair
  %zero = "tf.Const"() {value = dense<0.0> : !pair} : () -> !pair
  %y:5 = "tf.FusedBatchNorm"(%x, %one, %zero, %zero, %zero) {is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  return %y#0 : !image
}

// CHECK-LABEL: @left_alone
// CHECK-COUNT-5: tf.FusedBatchNorm
func.func @left_alone(%x: !image) -> (!image, !image, !pair, !image, !image) {
  %c = "tf.Const"() {value = dense<3.0> : !pair} : () -> !pair
  // expected-remark @+1 {{it is in training mode}}
  %0:5 = "tf.FusedBatchNorm"(%x, %c, %c, %c, %c) : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  // expected-remark @+1 {{it is in training mode}}
  %1:5 = "tf.FusedBatchNorm"(%x, %c, %c, %c, %c) {is_training = true} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  // expected-remark @+1 {{a result that only training has is used}}
  %2:5 = "tf.FusedBatchNorm"(%x, %c, %c, %c, %c) {is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  // expected-remark @+1 {{wrong number of operands or results}}
  %3 = "tf.FusedBatchNorm"(%x, %c) {is_training = false} : (!image, !pair) -> !image
  // expected-remark @+1 {{its data_format is not one that fits its input}}
  %4:5 = "tf.FusedBatchNorm"(%x, %c, %c, %c, %c) {data_format = "NDHWC", is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  return %0#0, %1#0, %2#3, %3, %4#0 : !image, !image, !pair, !image, !image
}

// CHECK-LABEL: @packs
// CHECK-NEXT: "tf.Const"() {value = dense<{{\[}}[1, 3], [2, 4]]>
// CHECK-NEXT: "tfl.pseudo_const"() {value = dense<{{\[}}[1, 2], [3, 4]]>
// CHECK-NEXT: return
func.func @packs() -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %a = "tfl.pseudo_const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = arith.constant dense<[3, 4]> : tensor<2xi32>
  %0 = "tf.Pack"(%a, %b) <{axis = -1}> : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  %1 = "tfl.pack"(%a, %b) {axis = 0 : i32, values_count = 2 : i32} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<2x2xi32>
}

// CHECK-LABEL: @malformed_packs
// CHECK: tfl.pack
// CHECK-COUNT-3: tf.Pack
func.func @malformed_packs() -> (tensor<1xi32>, tensor<1xi32>, tensor<2xi32>, tensor<1xf32>) {
  %a = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  // expected-remark @+1 {{its values_count is not the number of its operands}}
  %0 = "tfl.pack"(%a) {axis = 0 : i32, values_count = 2 : i32} : (tensor<i32>) -> tensor<1xi32>
  // expected-remark @+1 {{attribute 'axis' is 1, outside [-1, 0]}}
  %1 = "tf.Pack"(%a) {axis = 1} : (tensor<i32>) -> tensor<1xi32>
  // expected-remark @+1 {{its operands give shape [1], not that of its result}}
  %2 = "tf.Pack"(%a) : (tensor<i32>) -> tensor<2xi32>
  // expected-remark @+1 {{its operands and its result differ in element type}}
  %3 = "tf.Pack"(%a) : (tensor<i32>) -> tensor<1xf32>
  return %0, %1, %2, %3 : tensor<1xi32>, tensor<1xi32>, tensor<2xi32>, tensor<1xf32>
}

// TensorFlow lets a constant's type say less than its value.
// CHECK-LABEL: @pack_of_unknown_shape
// CHECK-NEXT: "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<*xi32>
// CHECK-NEXT: return
func.func @pack_of_unknown_shape() -> tensor<*xi32> {
  %a = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %b = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<*xi32>
  %y = "tf.Pack"(%a, %b) : (tensor<i32>, tensor<*xi32>) -> tensor<*xi32>
  return %y : tensor<*xi32>
}
