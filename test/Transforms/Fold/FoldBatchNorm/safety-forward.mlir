// A scale or a shift stays before a layer if the layer's input needs it in f16.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s

!row = tensor<1x2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @long_mean_stays
// CHECK: relay.multiply
func.func @long_mean_stays(%x: tensor<1x4096x2xf32>) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<2.44140625e-4> : !row} : () -> !row
  %sum = "relay.sum"(%x) {axis = array<i64: 1>} : (tensor<1x4096x2xf32>) -> !row
  // expected-remark @+1 {{it may keep the layer's input within f16 (scale 0.000244141) [a guess]}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @mean_of_7_by_7_folds
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @mean_of_7_by_7_folds(%x: tensor<1x49x2xf32>) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<0.0204081628> : !row} : () -> !row
  %sum = "relay.sum"(%x) {axis = array<i64: 1>} : (tensor<1x49x2xf32>) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @long_mean_with_a_small_record_folds
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @long_mean_with_a_small_record_folds(%x: tensor<1x4096x2xf32>) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<2.44140625e-4> : !row} : () -> !row
  %sum = "relay.sum"(%x) {axis = array<i64: 1>, precast.range = array<f64: 0.0, 30000.0>} : (tensor<1x4096x2xf32>) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @record_without_headroom_does_not_count
// CHECK: relay.multiply
func.func @record_without_headroom_does_not_count(%x: tensor<1x4096x2xf32>) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<2.44140625e-4> : !row} : () -> !row
  %sum = "relay.sum"(%x) {axis = array<i64: 1>, precast.range = array<f64: 0.0, 40000.0>} : (tensor<1x4096x2xf32>) -> !row
  // expected-remark @+1 {{the layer's input would reach 40000, over half of f16's limit of 65504}}
  %scaled = "relay.multiply"(%sum, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @one_deliberate_factor_stays
// CHECK: relay.multiply
func.func @one_deliberate_factor_stays(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<0.125> : !row} : () -> !row
  %h = "relay.relu"(%x) : (!row) -> !row
  // expected-remark @+1 {{may keep the layer's input within f16}}
  %scaled = "relay.multiply"(%h, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @trained_scales_of_that_size_fold
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @trained_scales_of_that_size_fold(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[0.125, 0.1]]> : !row} : () -> !row
  %h = "relay.relu"(%x) : (!row) -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%h, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @one_small_channel_is_enough
// CHECK: relay.multiply
func.func @one_small_channel_is_enough(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 0.001]]> : !row} : () -> !row
  %h = "relay.relu"(%x) : (!row) -> !row
  // expected-remark @+1 {{within f16 (scale 0.001)}}
  %scaled = "relay.multiply"(%h, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @promise_outweighs_the_guess
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @promise_outweighs_the_guess(%x: !row {precast.range = array<f64: 0.0, 1000.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<0.001> : !row} : () -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @small_factor_stays_where_a_record_needs_it
// CHECK: relay.multiply
func.func @small_factor_stays_where_a_record_needs_it(%x: !row {precast.observed = array<f64: 0.0, 1.0e5>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<0.25> : !row} : () -> !row
  // expected-remark @+1 {{the layer's input would reach 100000}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @pixels_fold
// CHECK-NOT: relay.multiply
// CHECK: return
func.func @pixels_fold(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<0.00392156886> : !row} : () -> !row
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @image_normalisation_folds
// CHECK: "relay.dense"(%arg0
func.func @image_normalisation_folds(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %m = "relay.const"() {value = dense<[[123.7, 116.3]]> : !row} : () -> !row
  %k = "relay.const"() {value = dense<[[0.0171, 0.0175]]> : !row} : () -> !row
  // expected-remark @+1 {{folded relay.subtract into the relay.dense after it}}
  %centred = "relay.subtract"(%x, %m) : (!row, !row) -> !row
  %scaled = "relay.multiply"(%centred, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @centring_far_from_zero_stays
// CHECK: relay.subtract
func.func @centring_far_from_zero_stays(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %m = "relay.const"() {value = dense<288.0> : !row} : () -> !row
  %k = "relay.const"() {value = dense<0.1> : !row} : () -> !row
  // expected-remark @+1 {{would lose its digits without that (shift 28.8)}}
  %centred = "relay.subtract"(%x, %m) : (!row, !row) -> !row
  %scaled = "relay.multiply"(%centred, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @centring_within_a_promised_range_folds
// CHECK: "relay.dense"(%arg0
func.func @centring_within_a_promised_range_folds(%x: !row {precast.range = array<f64: 0.0, 255.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %m = "relay.const"() {value = dense<60.0> : !row} : () -> !row
  // expected-remark @+1 {{folded relay.subtract into the relay.dense after it}}
  %half = "relay.subtract"(%x, %m) : (!row, !row) -> !row
  %centred = "relay.subtract"(%half, %m) : (!row, !row) -> !row
  %y = "relay.dense"(%centred, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @centring_of_a_narrow_range_stays
// CHECK: "relay.add"(%arg0
func.func @centring_of_a_narrow_range_stays(%x: !row {precast.range = array<f64: 119.0, 121.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %m = "relay.const"() {value = dense<60.0> : !row} : () -> !row
  // expected-remark @+1 {{may centre the layer's input}}
  %half = "relay.subtract"(%x, %m) : (!row, !row) -> !row
  %centred = "relay.subtract"(%half, %m) : (!row, !row) -> !row
  %y = "relay.dense"(%centred, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @magnifying_scale_stays
// CHECK: relay.multiply
func.func @magnifying_scale_stays(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<4096.0> : !row} : () -> !row
  // expected-remark @+1 {{may keep the layer's input from vanishing in f16 (scale 4096) [a guess]}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @input_known_to_be_tiny_keeps_its_scale
// CHECK: relay.multiply
func.func @input_known_to_be_tiny_keeps_its_scale(%x: !row {precast.range = array<f64: 0.0, 1.0e-6>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<100.0> : !row} : () -> !row
  // expected-remark @+1 {{the layer's input would be at most 1e-06, too small for f16}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @input_channel_would_vanish
// CHECK: relay.multiply
func.func @input_channel_would_vanish(%x: !row {precast.range = array<f64: 0.0, 30000.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.0e-7]]> : !row} : () -> !row
  // expected-remark @+1 {{too small for f16 (input channel 1)}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @shift_that_large_weights_would_sum_up
// CHECK: relay.subtract
// CHECK: relay.dense
func.func @shift_that_large_weights_would_sum_up(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[2500.0, 2000.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<2.0> : !row} : () -> !row
  %m = "relay.const"() {value = dense<12.0> : !row} : () -> !row
  // expected-remark @+1 {{the layer's sum may overflow f16 before it is shifted (shift 54000)}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %centred = "relay.subtract"(%scaled, %m) : (!row, !row) -> !row
  %y = "relay.dense"(%centred, %w) : (!row, !w) -> !row
  return %y : !row
}

// CHECK-LABEL: @shift_that_many_weights_would_sum_up
// CHECK: relay.subtract
// CHECK: relay.dense
func.func @shift_that_many_weights_would_sum_up(%x: tensor<1x64xf32>) -> !row {
  %w = "relay.const"() {value = dense<0.25> : tensor<2x64xf32>} : () -> tensor<2x64xf32>
  %k = "relay.const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %m = "relay.const"() {value = dense<18.0> : tensor<f32>} : () -> tensor<f32>
  // expected-remark @+1 {{its shift would cancel most digits of the layer's sum (shift 288)}}
  %scaled = "relay.multiply"(%x, %k) : (tensor<1x64xf32>, tensor<f32>) -> tensor<1x64xf32>
  %centred = "relay.subtract"(%scaled, %m) : (tensor<1x64xf32>, tensor<f32>) -> tensor<1x64xf32>
  %y = "relay.dense"(%centred, %w) : (tensor<1x64xf32>, tensor<2x64xf32>) -> !row
  return %y : !row
}

// CHECK-LABEL: @shift_that_would_grow_before_a_relu
// CHECK: relay.multiply
func.func @shift_that_would_grow_before_a_relu(%x: !row {precast.range = array<f64: -4.0, 4.0>}) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %k = "relay.const"() {value = dense<[[1.0, 1.52587890625e-5]]> : !row} : () -> !row
  %b = "relay.const"() {value = dense<1.5> : !row} : () -> !row
  // expected-remark @+1 {{its shift, divided by its scale, may take the layer's input out of f16 (shift 98304)}}
  %scaled = "relay.multiply"(%x, %k) : (!row, !row) -> !row
  %shifted = "relay.add"(%scaled, %b) : (!row, !row) -> !row
  %positive = "relay.relu"(%shifted) : (!row) -> !row
  %y = "relay.dense"(%positive, %w) : (!row, !w) -> !row
  return %y : !row
}
