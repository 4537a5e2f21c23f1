// What a value's users need of it: its small values, or its last digits.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<2x2xf32>
!one = tensor<1x1xf32>

// CHECK-LABEL: @logarithm_of_a_probability
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: tosa.sigmoid {{.*}} -> tensor<2x2xf32>
func.func @logarithm_of_a_probability(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.sigmoid in f32: it is or feeds a logarithm or a division, which needs its small values [a guess]}}
  %p = tosa.sigmoid %a : (!x) -> !x
  %y = tosa.log %p : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @small_values_pass_one_layer
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf32>
func.func @small_values_pass_one_layer(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.dense"(%a, %a) : (!x, !x) -> !x
  %y = tosa.log %b : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @an_operand_far_from_zero_needs_nothing
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @an_operand_far_from_zero_needs_nothing(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = tosa.clamp %a {min_val = 1.0 : f32, max_val = 9.0 : f32} : (!x) -> !x
  %y = tosa.log %b : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @difference_before_a_division
// CHECK-NOT: f16
// CHECK: return
func.func @difference_before_a_division(%x: !x) -> !x {
  %one = "relay.const"() {value = dense<1.0> : !one} : () -> !one
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a difference that a logarithm or a division magnifies}}
  %p = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %q = "relay.subtract"(%one, %p) : (!one, !x) -> !x
  %y = tosa.reciprocal %q : (!x) -> !x
  return %y : !x
}

// 0.9999 rounds to one, and two layers on the root's operand is negative.
// CHECK-LABEL: @rounding_would_leave_a_domain
// CHECK-NOT: f16
// CHECK: return
func.func @rounding_would_leave_a_domain(%x: !one {precast.range = array<f64: 0.0, 0.9999>}) -> !one {
  %one = "relay.const"() {value = dense<1.0> : !one} : () -> !one
  %top = "relay.const"() {value = dense<0.99995> : !one} : () -> !one
  // expected-remark @+1 {{kept relay.dense in f32: its rounding could take a division, a root or a logarithm out of its domain, relay.sqrt}}
  %a = "relay.dense"(%x, %one) : (!one, !one) -> !one
  %b = "relay.dense"(%a, %one) : (!one, !one) -> !one
  %c = "relay.subtract"(%top, %b) : (!one, !one) -> !one
  %y = "relay.sqrt"(%c) : (!one) -> !one
  return %y : !one
}

// CHECK-LABEL: @dividend_comes_from_a_narrow_layer
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.divide"{{.*}} -> tensor<2x2xf32>
func.func @dividend_comes_from_a_narrow_layer(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %e = tosa.exp %a : (!x) -> !x
  %sum = tosa.reduce_sum %e {axis = 1 : i32} : (!x) -> tensor<2x1xf32>
  %y = "relay.divide"(%e, %sum) : (!x, tensor<2x1xf32>) -> !x
  return %y : !x
}

// CHECK-LABEL: @coordinates_keep_their_layer_wide
// CHECK-NOT: f16
// CHECK: return
func.func @coordinates_keep_their_layer_wide(%x: !x) -> !x {
  %size = "relay.const"() {value = dense<512.0> : !one} : () -> !one
  // expected-remark @+1 {{kept relay.dense in f32: it feeds a rounding to whole numbers}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.multiply"(%a, %size) : (!x, !one) -> !x
  %y = tosa.floor %b : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @order_of_values
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: tosa.sigmoid {{.*}} -> tensor<2x2xf32>
func.func @order_of_values(%x: !x) -> tensor<2xi32> {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.sigmoid in f32: it feeds a search for the greatest value}}
  %b = tosa.sigmoid %a : (!x) -> !x
  %y = tosa.argmax %b {axis = 1 : i32} : (!x) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @large_offset_up_to_the_next_layer
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.add"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.negative"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @large_offset_up_to_the_next_layer(%x: !x) -> !x {
  %anchor = "relay.const"() {value = dense<640.0> : !one} : () -> !one
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.add"(%a, %anchor) : (!x, !one) -> !x
  // expected-remark @+1 {{kept relay.negative in f32: it computes with a large offset}}
  %c = "relay.negative"(%b) : (!x) -> !x
  %y = "relay.dense"(%c, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @small_offset
// CHECK: "relay.add"{{.*}} -> tensor<2x2xf16>
func.func @small_offset(%x: !x) -> !x {
  %bias = "relay.const"() {value = dense<6.0> : !one} : () -> !one
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.add"(%a, %bias) : (!x, !one) -> !x
  %y = "relay.dense"(%b, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @start_of_a_maximum_is_no_activation
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @start_of_a_maximum_is_no_activation(%x: !x) -> !x {
  %lowest = "relay.const"() {value = dense<-3.0e38> : !x} : () -> !x
  %a = "relay.maximum"(%lowest, %x) : (!x, !x) -> !x
  %y = "relay.dense"(%a, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @mask_that_nothing_absorbs
// CHECK-NOT: f16
// CHECK: return
func.func @mask_that_nothing_absorbs(%x: !x) -> !x {
  %lowest = "relay.const"() {value = dense<[[0.0, -1.0e9], [0.0, 0.0]]> : !x} : () -> !x
  %a = "relay.add"(%x, %lowest) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.dense in f32: constants have scaled its values out of the narrow type's range (scale 1e+09, limit 65504)}}
  %y = "relay.dense"(%a, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @inverse_that_is_known_to_be_small
// CHECK: tosa.reciprocal {{.*}} -> tensor<2x2xf16>
func.func @inverse_that_is_known_to_be_small(%x: !x) -> !x {
  %one = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = tosa.maximum %a, %one : (!x, !x) -> !x
  %c = tosa.reciprocal %b : (!x) -> !x
  %y = "relay.dense"(%c, %x) : (!x, !x) -> !x
  return %y : !x
}
