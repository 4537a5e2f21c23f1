// A scale stays after a layer if f16 could not hold the layer's new result or its new weights.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s

!row = tensor<1x2xf32>
!w = tensor<2x2xf32>
!half = tensor<1x2xf16>
!hw = tensor<2x2xf16>

// CHECK-LABEL: @one_deliberate_factor_stays
// CHECK: relay.multiply
func.func @one_deliberate_factor_stays(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<64.0> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{it may take the layer's result out of f16 (scale 64) [a guess]}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @trained_scales_of_that_size_fold
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @trained_scales_of_that_size_fold(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[64.0, 300.0]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @scale_past_any_norm_stays
// CHECK: relay.multiply
func.func @scale_past_any_norm_stays(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 5000.0]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{out of f16 (scale 5000)}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @promise_outweighs_the_guess
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @promise_outweighs_the_guess(%x: !row {precast.range = array<f64: -1.0, 1.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<64.0> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @small_factor_stays_where_a_record_needs_it
// CHECK: relay.multiply
func.func @small_factor_stays_where_a_record_needs_it(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<4.0> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) {precast.range = array<f64: 0.0, 20000.0>} : (!row, !w) -> !row
  // expected-remark @+1 {{the layer's result would reach 80000}}
  %y = "relay.multiply"(%sum, %k) {precast.range = array<f64: 0.0, 80000.0>} : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @sum_would_overflow_before_its_shift
// CHECK: relay.subtract
func.func @sum_would_overflow_before_its_shift(%x: !half) -> !half {
  %w = "relay.const"() {value = dense<1.0> : !hw} : () -> !hw
  %m = "relay.const"() {value = dense<600.0> : !half} : () -> !half
  %k = "relay.const"() {value = dense<100.0> : !half} : () -> !half
  %sum = "relay.dense"(%x, %w) : (!half, !hw) -> !half
  // expected-remark @+1 {{may overflow f16 before it is shifted (shift 60000)}}
  %centred = "relay.subtract"(%sum, %m) : (!half, !half) -> !half
  %y = "relay.multiply"(%centred, %k) : (!half, !half) -> !half
  return %y : !half
}

// CHECK-LABEL: @weights_would_pass_f16
// CHECK: relay.multiply
func.func @weights_would_pass_f16(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<100.0> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1000.0]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{the scaled weights would reach 100000}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @faint_channel_is_a_result
// CHECK: relay.multiply
func.func @faint_channel_is_a_result(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.0e-7]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{too small for f16 (output channel 1)}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @dead_channel_before_a_layer_folds
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @dead_channel_before_a_layer_folds(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.0e-7]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %next = "relay.const"() {value = dense<0.5> : !w} : () -> !w
  %h = "relay.relu"(%scaled) : (!row) -> !row
  %y = "relay.dense"(%h, %next) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @dead_channel_on_a_residual_path_folds
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @dead_channel_on_a_residual_path_folds(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.0e-7]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %h = "relay.relu"(%x) : (!row) -> !row
  %y = "relay.add"(%scaled, %h) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @next_layer_magnifies_the_faint_channel
// CHECK: relay.multiply
func.func @next_layer_magnifies_the_faint_channel(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.0e-7]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{too small for f16 (output channel 1)}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %next = "relay.const"() {value = dense<[[1.0, 1.0e4], [1.0, 1.0e4]]> : !w} : () -> !w
  %h = "relay.relu"(%scaled) : (!row) -> !row
  %y = "relay.dense"(%h, %next) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @every_channel_is_faint
// CHECK: relay.multiply
func.func @every_channel_is_faint(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0e-7, 2.0e-7]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{too small for f16 (output channel 0)}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %next = "relay.const"() {value = dense<0.5> : !w} : () -> !w
  %h = "relay.relu"(%scaled) : (!row) -> !row
  %y = "relay.dense"(%h, %next) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @scale_of_zero_loses_nothing
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @scale_of_zero_loses_nothing(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 0.0]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @zero_would_change_its_sign
// CHECK: relay.multiply
func.func @zero_would_change_its_sign(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<-2.0> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark @+1 {{a zero could change its sign}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %y = "relay.divide"(%x, %scaled) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @record_moves_to_the_add_that_is_left
// CHECK: "relay.dense"(%arg0, %{{.+}}) :
// CHECK: "relay.bias_add"{{.*}} precast.range = array<f64: 1.000000e+00, 3.000000e+00>}
func.func @record_moves_to_the_add_that_is_left(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<2.0> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) {precast.range = array<f64: 0.0, 1.0>} : (!row, !w) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense before it}}
  %scaled = "relay.multiply"(%sum, %k) {precast.range = array<f64: 0.0, 2.0>} : (!row, !row) -> !row
  %one = "relay.const"() {value = dense<1.0> : !row} : () -> !row
  %y = "relay.add"(%scaled, %one) {precast.range = array<f64: 1.0, 3.0>} : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @centring_after_a_relu_stays
// CHECK: relay.subtract
// CHECK: relay.multiply
func.func @centring_after_a_relu_stays(%x: !half) -> !half {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !hw} : () -> !hw
  %m = "relay.const"() {value = dense<500.0> : !half} : () -> !half
  %k = "relay.const"() {value = dense<120.0> : !half} : () -> !half
  %sum = "relay.dense"(%x, %w) : (!half, !hw) -> !half
  %positive = "relay.relu"(%sum) : (!half) -> !half
  // expected-remark @+1 {{the layer's sum may overflow f16 before it is shifted (shift 60000)}}
  %centred = "relay.subtract"(%positive, %m) : (!half, !half) -> !half
  %y = "relay.multiply"(%centred, %k) : (!half, !half) -> !half
  return %y : !half
}

// CHECK-LABEL: @channel_whose_bound_would_vanish
// CHECK: relay.multiply
func.func @channel_whose_bound_would_vanish(%x: !row {precast.range = array<f64: -0.01, 0.01>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 0.0], [0.0, 1.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 2.0e-5]]> : !row} : () -> !row
  %sum = "relay.dense"(%x, %w) : (!row, !w) -> !row
  // expected-remark-re @+1 {{a channel of the layer's result would be at most 2{{[.0-9]*}}e-07, too small for f16}}
  %y = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  return %y : !row
}
