// The chains that do not fold into the layer after them, and why. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<2x2xf32>
!line = tensor<1x1x1x3xf32>

// CHECK-LABEL: @padding_would_hide_a_shift
func.func @padding_would_hide_a_shift(%x: !line) -> !line {
  %ones = "relay.const"() {value = dense<1.0> : !line} : () -> !line
  // expected-remark @+1 {{left relay.add: the layer after it does not see its shift at every tap, as with padding}}
  %shifted = "relay.add"(%x, %ones) : (!line, !line) -> !line
  %y = "relay.conv2d"(%shifted, %ones) {padding = array<i64: 0, 1>} : (!line, !line) -> !line
  return %y : !line
}

// CHECK-LABEL: @so_would_a_transposed_convolution
func.func @so_would_a_transposed_convolution(%x: !line) -> tensor<1x1x1x5xf32> {
  %ones = "relay.const"() {value = dense<1.0> : !line} : () -> !line
  // expected-remark @+1 {{left relay.add: the layer after it does not see its shift at every tap}}
  %shifted = "relay.add"(%x, %ones) : (!line, !line) -> !line
  %y = "relay.conv2d_transpose"(%shifted, %ones) : (!line, !line) -> tensor<1x1x1x5xf32>
  return %y : tensor<1x1x1x5xf32>
}

// CHECK-LABEL: @add_would_only_move
func.func @add_would_only_move(%x: !x) -> !x {
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  // expected-remark @+1 {{left relay.add: its add would only move}}
  %shifted = "relay.add"(%x, %ones) : (!x, !x) -> !x
  %y = "relay.dense"(%shifted, %ones) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @not_along_the_input_channels
func.func @not_along_the_input_channels(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %column = "relay.const"() {value = dense<[[2.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  // expected-remark @+1 {{left relay.multiply: it does not vary along the input channels of the layer after it}}
  %scaled = "relay.multiply"(%x, %column) : (!x, tensor<2x1xf32>) -> !x
  %y = "relay.dense"(%scaled, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @scaled_value_is_the_weight
func.func @scaled_value_is_the_weight(%x: !x, %w: !x) -> !x {
  %two = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  // expected-remark @+1 {{left relay.multiply: the scaled value is not the layer's input}}
  %scaled = "relay.multiply"(%w, %two) : (!x, !x) -> !x
  %y = "relay.dense"(%x, %scaled) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @negative_scale_before_a_relu
func.func @negative_scale_before_a_relu(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<-2.0> : !x} : () -> !x
  // expected-remark @+1 {{left relay.multiply: only a positive scale can move through a ReLU}}
  %scaled = "relay.multiply"(%x, %c) : (!x, !x) -> !x
  %relu = "relay.relu"(%scaled) : (!x) -> !x
  %y = "relay.dense"(%relu, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @already_one_multiply_and_one_add
func.func @already_one_multiply_and_one_add(%x: !x) -> !x {
  %two = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %scaled = "relay.multiply"(%x, %two) : (!x, !x) -> !x
  %y = "relay.add"(%scaled, %two) : (!x, !x) -> !x
  return %y : !x
}
