// How intervals pass through ops. Each case ends in a layer that multiplies by 1000: it is proved
// to fit f16 if its input is known to stay below 64, and is kept wide if a written range near it
// says otherwise.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<1x1xf32>

// CHECK-LABEL: @promise_on_an_argument
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf16>
func.func @promise_on_an_argument(%x: !x {precast.range = array<f64: -30.0, 30.0>}) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  // expected-remark @+1 {{narrowed relay.dense to f16: proved to fit}}
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @arithmetic_widens_it
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf32>
func.func @arithmetic_widens_it(%x: !x {precast.range = array<f64: -40.0, 40.0>}) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %twice = "relay.add"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.dense in f32: its range comes near overflow}}
  %y = "relay.dense"(%twice, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @clamp_bounds_any_input
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf16>
func.func @clamp_bounds_any_input(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %bounded = tosa.clamp %x {min_val = -6.0 : f32, max_val = 6.0 : f32} : (!x) -> !x
  // expected-remark @+1 {{narrowed relay.dense to f16: proved to fit}}
  %y = "relay.dense"(%bounded, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @one_bound_is_not_enough
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf16>
func.func @one_bound_is_not_enough(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %bounded = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 6.0 : f32} : (!x) -> !x
  // expected-remark @+1 {{narrowed relay.dense to f16: assumed to fit}}
  %y = "relay.dense"(%bounded, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @bounded_function
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf16>
func.func @bounded_function(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %bounded = tosa.tanh %x : (!x) -> !x
  // expected-remark @+1 {{narrowed relay.dense to f16: proved to fit}}
  %y = "relay.dense"(%bounded, %w) : (!x, !x) -> !x
  return %y : !x
}

// Eight values of either sign give no proof. They mostly cancel, so a bound of 80000 is too loose to
// keep the op wide.
// CHECK-LABEL: @sum_multiplies_by_its_length
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf16>
func.func @sum_multiplies_by_its_length(%x: tensor<1x8xf32> {precast.range = array<f64: -10.0, 10.0>}) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<1x8xf32>) -> !x
  // expected-remark @+1 {{narrowed relay.dense to f16: assumed to fit}}
  %y = "relay.dense"(%sum, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @values_of_one_sign_do_add_up
// CHECK: "relay.dense"{{.*}} -> tensor<1x1xf32>
func.func @values_of_one_sign_do_add_up(%x: tensor<1x8xf32> {precast.range = array<f64: 0.0, 10.0>}) -> !x {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<1x8xf32>) -> !x
  // expected-remark @+1 {{kept relay.dense in f32: its range comes near overflow}}
  %y = "relay.dense"(%sum, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @pad_adds_its_value
// CHECK: "relay.dense"{{.*}} -> tensor<2x1xf32>
func.func @pad_adds_its_value(%x: !x {precast.range = array<f64: 0.0, 1.0>}) -> tensor<2x1xf32> {
  %w = "relay.const"() {value = dense<1000.0> : !x} : () -> !x
  %fill = "tosa.const"() {values = dense<100.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %pad = tosa.const_shape {values = dense<[1, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %padded = tosa.pad %x, %pad, %fill : (!x, !tosa.shape<4>, tensor<1xf32>) -> tensor<2x1xf32>
  // expected-remark @+1 {{kept relay.dense in f32: its range comes near overflow}}
  %y = "relay.dense"(%padded, %w) : (tensor<2x1xf32>, !x) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}
