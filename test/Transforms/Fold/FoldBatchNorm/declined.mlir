// The chains that do not fold into the layer before them, and why. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<2x2xf32>
!pair = tensor<2xf32>

// CHECK-LABEL: @layer_has_other_users
func.func @layer_has_other_users(%x: !x) -> (!x, !x) {
  %c = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: the value that it scales or shifts has other users}}
  %y = "relay.multiply"(%sum, %c) : (!x, !x) -> !x
  return %sum, %y : !x, !x
}

// CHECK-LABEL: @constant_varies_along_another_axis
func.func @constant_varies_along_another_axis(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %column = "relay.const"() {value = dense<[[2.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: it varies along axis 0, which is not the channel axis}}
  %y = "relay.multiply"(%sum, %column) : (!x, tensor<2x1xf32>) -> !x
  return %y : !x
}

// None of these three is a scale or a shift, so there is no remark.
// CHECK-LABEL: @constant_varies_along_two_axes
func.func @constant_varies_along_two_axes(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  %y = "relay.multiply"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @constant_broadcasts_the_data
func.func @constant_broadcasts_the_data(%x: tensor<1x2xf32>) -> !x {
  %c = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (tensor<1x2xf32>, !x) -> tensor<1x2xf32>
  %y = "relay.multiply"(%sum, %c) : (tensor<1x2xf32>, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @data_is_the_divisor
func.func @data_is_the_divisor(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  %y = "relay.divide"(%c, %sum) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @negative_scale_after_a_relu
func.func @negative_scale_after_a_relu(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %scale = "relay.const"() {value = dense<[2.0, -3.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  %relu = "relay.relu"(%sum) : (!x) -> !x
  // expected-remark @+1 {{left relay.multiply: only a positive scale can move back through a ReLU or a max pool}}
  %y = "relay.multiply"(%relu, %scale) : (!x, !pair) -> !x
  return %y : !x
}

// CHECK-LABEL: @step_is_marked
func.func @step_is_marked(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: it is marked precast.keep}}
  %y = "relay.multiply"(%sum, %c) {precast.keep} : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @scale_is_not_a_constant
func.func @scale_is_not_a_constant(%x: !x, %p: !pair) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %scale = "relay.softmax"(%p) : (!pair) -> !pair
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: an operand is not a constant}}
  %y = "relay.multiply"(%sum, %scale) : (!x, !pair) -> !x
  return %y : !x
}

// CHECK-LABEL: @result_type_says_less
func.func @result_type_says_less(%x: !x) -> tensor<?x2xf32> {
  %c = "relay.const"() {value = dense<2.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: its result's type is not that of its data}}
  %y = "relay.multiply"(%sum, %c) : (!x, !x) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// Integer arithmetic is no chain.
// CHECK-LABEL: @quantised_layer
func.func @quantised_layer(%x: tensor<1x2x2xi8>) -> tensor<1x2x2xi32> {
  %w = "tosa.const"() {values = dense<100> : tensor<1x2x2xi8>} : () -> tensor<1x2x2xi8>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %scale = "tosa.const"() {values = dense<[[[2, 3]]]> : tensor<1x1x2xi32>} : () -> tensor<1x1x2xi32>
  %sum = tosa.matmul %x, %w, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %y = tosa.mul %sum, %scale, %zero : (tensor<1x2x2xi32>, tensor<1x1x2xi32>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %y : tensor<1x2x2xi32>
}

// CHECK-LABEL: @fp8_layer_counts_as_quantised
!fp8 = tensor<1x2x2xf8E5M2>
func.func @fp8_layer_counts_as_quantised(%x: !fp8, %zero: tensor<1xf8E5M2>) -> tensor<1x2x2xf16> {
  %w = "tosa.const"() {values = dense<1.0> : !fp8} : () -> !fp8
  %shift = "tosa.const"() {values = dense<1.0> : tensor<1x1x2xf16>} : () -> tensor<1x1x2xf16>
  %sum = tosa.matmul %x, %w, %zero, %zero : (!fp8, !fp8, tensor<1xf8E5M2>, tensor<1xf8E5M2>) -> tensor<1x2x2xf16>
  // expected-remark @+1 {{left tosa.add: the layer is quantised}}
  %y = tosa.add %sum, %shift : (tensor<1x2x2xf16>, tensor<1x1x2xf16>) -> tensor<1x2x2xf16>
  return %y : tensor<1x2x2xf16>
}

// Each use of a value counts again, so this expression has 63 ops. precast-fold-constants would
// make a constant of it.
// CHECK-LABEL: @expression_of_more_than_48_ops
func.func @expression_of_more_than_48_ops(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %0 = "relay.const"() {value = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %1 = "relay.maximum"(%0, %0) : (!pair, !pair) -> !pair
  %2 = "relay.maximum"(%1, %1) : (!pair, !pair) -> !pair
  %3 = "relay.maximum"(%2, %2) : (!pair, !pair) -> !pair
  %4 = "relay.maximum"(%3, %3) : (!pair, !pair) -> !pair
  %5 = "relay.maximum"(%4, %4) : (!pair, !pair) -> !pair
  %6 = "relay.maximum"(%5, %5) : (!pair, !pair) -> !pair
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: an operand is not a constant}}
  %y = "relay.multiply"(%sum, %6) : (!x, !pair) -> !x
  return %y : !x
}
