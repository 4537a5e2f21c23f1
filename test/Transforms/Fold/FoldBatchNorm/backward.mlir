// A chain of scales and shifts folds into the layer before it:
//   layer(x, W, b) * s + t  =>  layer(x, W * s, b * s + t)
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>
!one = tensor<1xf32>
!pixel = tensor<1x1x1x2xf32>

// The scale is [6, 4] / sqrt([3, 15] + 1) = [3, 1], and the shift 1 - [1, 2] * scale. A layer
// without a bias operand keeps one add.
// CHECK-LABEL: @batch_norm_into_a_dense_layer
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[3.000000e+00, 6.000000e+00], [3.000000e+00, 4.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[BIAS:.+]] = "relay.const"() {value = dense<[-2.000000e+00, -1.000000e+00]>
// CHECK-NEXT: %[[Y:.+]] = "relay.bias_add"(%[[SUM]], %[[BIAS]]) {axis = 1 : i64}
// CHECK-NEXT: return %[[Y]]
func.func @batch_norm_into_a_dense_layer(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !square} : () -> !square
  %gamma = "relay.const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %beta = "relay.const"() {value = dense<1.0> : !pair} : () -> !pair
  %mean = "relay.const"() {value = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %variance = "relay.const"() {value = dense<[3.0, 15.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  // expected-remark @+1 {{folded relay.batch_norm into the relay.dense before it}}
  %y = "relay.batch_norm"(%sum, %gamma, %beta, %mean, %variance) {epsilon = 1.0} : (!row, !pair, !pair, !pair, !pair) -> !row
  return %y : !row
}

// As exporters spell a norm: (conv - c) * rsqrt(c). The scale is [1/2, 1/4], and the bias becomes
// (8 - [4, 16]) * scale.
// CHECK-LABEL: @expression_into_a_convolution_and_its_bias
// CHECK: %[[W:.+]] = "tosa.const"() {{.*}}5.000000e-01, 1.000000e+00]]], {{.*}}7.500000e-01, 1.000000e+00]]]]>
// CHECK-NEXT: %[[BIAS:.+]] = "tosa.const"() <{values = dense<[2.000000e+00, -2.000000e+00]>
// CHECK-NEXT: %[[Y:.+]] = tosa.conv2d %arg0, %[[W]], %[[BIAS]]
// CHECK-NEXT: return %[[Y]]
func.func @expression_into_a_convolution_and_its_bias(%x: !pixel) -> !pixel {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %w = "tosa.const"() {values = dense<[[[[1.0, 2.0]]], [[[3.0, 4.0]]]]> : tensor<2x1x1x2xf32>} : () -> tensor<2x1x1x2xf32>
  %bias = "tosa.const"() {values = dense<8.0> : !one} : () -> !one
  %c = "tosa.const"() {values = dense<[[[[4.0, 16.0]]]]> : !pixel} : () -> !pixel
  %sum = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!pixel, tensor<2x1x1x2xf32>, !one, !one, !one) -> !pixel
  // expected-remark @+1 {{folded tosa.sub into the tosa.conv2d before it}}
  %centred = tosa.sub %sum, %c : (!pixel, !pixel) -> !pixel
  %scale = tosa.rsqrt %c : (!pixel) -> !pixel
  // expected-remark @+1 {{folded tosa.mul into the tosa.conv2d before it}}
  %y = tosa.mul %centred, %scale, %shift : (!pixel, !pixel, tensor<1xi8>) -> !pixel
  return %y : !pixel
}

// Output channel 2 * i + m comes from weight [i, m].
// CHECK-LABEL: @depthwise_convolution_with_a_multiplier
// CHECK-NEXT: tosa.const
// CHECK-NEXT: %[[W:.+]] = "tosa.const"
// CHECK-SAME{LITERAL}: dense<[[[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]]]> : tensor<1x1x2x2xf32>
// CHECK: %[[Y:.+]] = tosa.depthwise_conv2d %arg0, %[[W]]
// CHECK-NEXT: return %[[Y]]
!four = tensor<1x1x1x4xf32>
func.func @depthwise_convolution_with_a_multiplier(%x: !pixel) -> !four {
  %w = "tosa.const"() {values = dense<1.0> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %scale = "tosa.const"() {values = dense<[[[[1.0, 2.0, 3.0, 4.0]]]]> : !four} : () -> !four
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %sum = tosa.depthwise_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!pixel, tensor<1x1x2x2xf32>, !one, !one, !one) -> !four
  %y = "relay.multiply"(%sum, %scale) : (!four, !four) -> !four
  return %y : !four
}

// CHECK-LABEL: @weight_on_the_left_of_a_matmul
// CHECK: %[[W:.+]] = "tosa.const"() {{.*}}[2.000000e+00, 2.000000e+00], [3.000000e+00, 3.000000e+00]]]>
// CHECK-NEXT: %[[Y:.+]] = tosa.matmul %[[W]], %arg0
// CHECK-NEXT: return %[[Y]]
!matrix = tensor<1x2x2xf32>
func.func @weight_on_the_left_of_a_matmul(%x: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %w = "tosa.const"() {values = dense<1.0> : !matrix} : () -> !matrix
  %rows = "tosa.const"() {values = dense<[[[2.0], [3.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %sum = tosa.matmul %w, %x, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix
  %y = tosa.mul %sum, %rows, %shift : (!matrix, tensor<1x2x1xf32>, tensor<1xi8>) -> !matrix
  return %y : !matrix
}

// (c - sum) / c has the scale -1 / c and the shift 1.
// CHECK-LABEL: @subtraction_from_a_constant_and_a_quotient
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[-5.000000e-01, -5.000000e-01], [-2.500000e-01, -2.500000e-01]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[BIAS:.+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<2xf32>}
// CHECK-NEXT: "relay.bias_add"(%[[SUM]], %[[BIAS]])
func.func @subtraction_from_a_constant_and_a_quotient(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %c = "relay.const"() {value = dense<[2.0, 4.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %rest = "relay.subtract"(%c, %sum) : (!pair, !row) -> !row
  %y = "relay.divide"(%rest, %c) : (!row, !pair) -> !row
  return %y : !row
}

// CHECK-LABEL: @shifts_alone_need_no_weights
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %arg1)
// CHECK-NEXT: %[[BIAS:.+]] = "relay.const"() {value = dense<[2.000000e+00, 4.000000e+00]>
// CHECK-NEXT: %[[Y:.+]] = "relay.bias_add"(%[[SUM]], %[[BIAS]])
// CHECK-NEXT: return %[[Y]]
func.func @shifts_alone_need_no_weights(%x: !row, %w: !square) -> !row {
  %c = "relay.const"() {value = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %biased = "relay.bias_add"(%sum, %c) : (!row, !pair) -> !row
  %y = "relay.add"(%biased, %c) : (!row, !pair) -> !row
  return %y : !row
}
