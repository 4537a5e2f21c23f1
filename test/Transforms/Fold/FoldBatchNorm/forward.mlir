// A chain with no layer before it folds into the layer after it, where that is exact:
//   layer(x * s + t, W, b)  =>  layer(x, W * s, b + W . t)
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>
!one = tensor<1xf32>
!line = tensor<1x1x1x3xf32>

// CHECK-LABEL: @scale_into_the_input_channels
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 3.000000e+00], [2.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: return %[[Y]]
func.func @scale_into_the_input_channels(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%scale, %x) : (!pair, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !square) -> !row
  return %y : !row
}

// The bias becomes 100 + 1 * 10 + 2 * 20.
// CHECK-LABEL: @shift_into_the_bias
// CHECK: %[[BIAS:.+]] = "tosa.const"() <{values = dense<1.500000e+02> : tensor<1xf32>}>
// CHECK-NEXT: tosa.conv2d %arg0, %{{.+}}, %[[BIAS]]
!pixel = tensor<1x1x1x2xf32>
func.func @shift_into_the_bias(%x: !pixel) -> tensor<1x1x1x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %w = "tosa.const"() {values = dense<[[[[1.0, 2.0]]]]> : !pixel} : () -> !pixel
  %bias = "tosa.const"() {values = dense<100.0> : !one} : () -> !one
  %shift = "tosa.const"() {values = dense<[[[[10.0, 20.0]]]]> : !pixel} : () -> !pixel
  // expected-remark @+1 {{folded tosa.add into the tosa.conv2d after it}}
  %shifted = tosa.add %x, %shift : (!pixel, !pixel) -> !pixel
  %y = tosa.conv2d %shifted, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!pixel, !pixel, !one, !one, !one) -> tensor<1x1x1x1xf32>
  return %y : tensor<1x1x1x1xf32>
}

// W . [2, 1] is [4, 10], and it joins the layer's own add of [2, 1].
// CHECK-LABEL: @shift_joins_the_add_after_a_layer_without_a_bias
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00], [6.000000e+00, 4.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[BIAS:.+]] = "relay.const"() {value = dense<[6.000000e+00, 1.100000e+01]>
// CHECK-NEXT: %[[Y:.+]] = "relay.bias_add"(%[[SUM]], %[[BIAS]])
// CHECK-NEXT: return %[[Y]]
func.func @shift_joins_the_add_after_a_layer_without_a_bias(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !square} : () -> !square
  %c = "relay.const"() {value = dense<[2.0, 1.0]> : !pair} : () -> !pair
  %scaled = "relay.multiply"(%x, %c) : (!row, !pair) -> !row
  %shifted = "relay.add"(%scaled, %c) : (!row, !pair) -> !row
  %sum = "relay.dense"(%shifted, %w) : (!row, !square) -> !row
  %y = "relay.bias_add"(%sum, %c) : (!row, !pair) -> !row
  return %y : !row
}

// CHECK-LABEL: @padded_convolution_takes_a_scale
// CHECK-NEXT: %[[W:.+]] = "relay.const"() {value = dense<6.000000e+00> : tensor<1x1x1x3xf32>}
// CHECK-NEXT: "relay.conv2d"(%arg0, %[[W]])
func.func @padded_convolution_takes_a_scale(%x: !line) -> !line {
  %w = "relay.const"() {value = dense<3.0> : !line} : () -> !line
  %two = "relay.const"() {value = dense<2.0> : !one} : () -> !one
  %scaled = "relay.multiply"(%x, %two) : (!line, !one) -> !line
  %y = "relay.conv2d"(%scaled, %w) {padding = array<i64: 0, 1>} : (!line, !line) -> !line
  return %y : !line
}

// CHECK-LABEL: @layer_before_comes_first
// CHECK-DAG: %[[OLD:.+]] = "relay.const"() {value = dense<1.000000e+00>
// CHECK-DAG: %[[NEW:.+]] = "relay.const"() {value = dense<2.000000e+00>
// CHECK: %[[SUM:.+]] = "relay.dense"(%arg0, %[[NEW]])
// CHECK-NEXT: "relay.dense"(%[[SUM]], %[[OLD]])
func.func @layer_before_comes_first(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %two = "relay.const"() {value = dense<2.0> : !one} : () -> !one
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %scaled = "relay.multiply"(%sum, %two) : (!row, !one) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !square) -> !row
  return %y : !row
}
