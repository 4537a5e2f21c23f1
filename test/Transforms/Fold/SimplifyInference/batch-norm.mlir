// A batch norm becomes x * scale + shift, with scale = gamma / sqrt(variance + epsilon) and
// shift = beta - mean * scale.
// RUN: precast-opt %s --precast-simplify-inference=explain=true --verify-diagnostics=only-expected | FileCheck %s

!data = tensor<4x2x3xf16>
!pair = tensor<2xf16>
!wide = tensor<2xf32>

// The scale is [6, 4] / sqrt([3, 15] + 1) = [3, 1], and the shift 1 - 1 * scale.
// CHECK-LABEL: @constant_parameters
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[3.000000e+00], [1.000000e+00]]> : tensor<2x1xf16>
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%arg0, %[[SCALE]])
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[-2.000000e+00], [0.000000e+00]]> : tensor<2x1xf16>
// CHECK-NEXT: %[[Y:.+]] = "relay.add"(%[[SCALED]], %[[SHIFT]])
// CHECK-NEXT: return %[[Y]]
func.func @constant_parameters(%x: !data) -> !data {
  %gamma = "relay.const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %one = "relay.const"() {value = dense<1.0> : !pair} : () -> !pair
  %variance = "relay.const"() {value = dense<[3.0, 15.0]> : !pair} : () -> !pair
  // expected-remark @+1 {{expanded relay.batch_norm into arithmetic}}
  %y = "relay.batch_norm"(%x, %gamma, %one, %one, %variance) {epsilon = 1.0} : (!data, !pair, !pair, !pair, !pair) -> !data
  return %y : !data
}

// Without gamma and beta, the scale is 1 / sqrt([4, 16]), and the shift -[4, 16] * scale.
// CHECK-LABEL: @no_scale_and_no_center_along_the_last_axis
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"() {value = dense<[5.000000e-01, 2.500000e-01]> : tensor<2xf32>}
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%arg0, %[[SCALE]])
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"() {value = dense<[-2.000000e+00, -4.000000e+00]> : tensor<2xf32>}
// CHECK-NEXT: "relay.add"(%[[SCALED]], %[[SHIFT]])
func.func @no_scale_and_no_center_along_the_last_axis(%x: tensor<3x3x2xf32>) -> tensor<3x3x2xf32> {
  %c = "relay.const"() {value = dense<[4.0, 16.0]> : !wide} : () -> !wide
  %y = "relay.batch_norm"(%x, %c, %c, %c, %c) {axis = -1, center = false, epsilon = 0.0, scale = false} : (tensor<3x3x2xf32>, !wide, !wide, !wide, !wide) -> tensor<3x3x2xf32>
  return %y : tensor<3x3x2xf32>
}

// CHECK-LABEL: @scale_of_one_and_shift_of_zero_go
// CHECK-NEXT: return %arg0
func.func @scale_of_one_and_shift_of_zero_go(%x: !data) -> !data {
  %one = "relay.const"() {value = dense<1.0> : !pair} : () -> !pair
  %y = "relay.batch_norm"(%x, %one, %one, %one, %one) {epsilon = 0.0} : (!data, !pair, !pair, !pair, !pair) -> !data
  return %y : !data
}

// f16 cannot hold 2^20, but it holds 2^20 / sqrt(2^20).
// CHECK-LABEL: @wide_constants_are_rounded_once
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"() {value = dense<1.024000e+03> : tensor<f16>}
// CHECK-NEXT: %[[Y:.+]] = "relay.multiply"(%arg0, %[[SCALE]])
// CHECK-NEXT: return %[[Y]]
func.func @wide_constants_are_rounded_once(%x: !data) -> !data {
  %large = "relay.const"() {value = dense<1048576.0> : !wide} : () -> !wide
  %zero = "relay.const"() {value = dense<0.0> : !wide} : () -> !wide
  %y = "relay.batch_norm"(%x, %large, %zero, %zero, %large) {epsilon = 0.0} : (!data, !wide, !wide, !wide, !wide) -> !data
  return %y : !data
}

// CHECK-LABEL: @scale_that_f16_cannot_hold_is_applied_in_f32
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0) : {{.*}} -> tensor<4x2x3xf32>
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"() {value = dense<1.000000e+05> : tensor<f32>}
// CHECK-NEXT: %[[Y:.+]] = "relay.multiply"(%[[X]], %[[SCALE]])
// CHECK-NEXT: "relay.cast"(%[[Y]]) : {{.*}} -> tensor<4x2x3xf16>
func.func @scale_that_f16_cannot_hold_is_applied_in_f32(%x: !data) -> !data {
  %large = "relay.const"() {value = dense<1.0e5> : !wide} : () -> !wide
  %zero = "relay.const"() {value = dense<0.0> : !wide} : () -> !wide
  %y = "relay.batch_norm"(%x, %large, %zero, %zero, %zero) {epsilon = 1.0} : (!data, !wide, !wide, !wide, !wide) -> !data
  return %y : !data
}

// f16 rounds the mean to 1000, and the shift makes up for it: -0.25 * 2.
// CHECK-LABEL: @large_mean_is_taken_away_first
// CHECK-NEXT: %[[OFFSET:.+]] = "relay.const"() {value = dense<-1.000000e+03> : tensor<f16>}
// CHECK-NEXT: %[[CENTRED:.+]] = "relay.add"(%arg0, %[[OFFSET]])
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"() {value = dense<2.000000e+00> : tensor<f16>}
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%[[CENTRED]], %[[SCALE]])
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"() {value = dense<-5.000000e-01> : tensor<f16>}
// CHECK-NEXT: "relay.add"(%[[SCALED]], %[[SHIFT]])
func.func @large_mean_is_taken_away_first(%x: !data) -> !data {
  %gamma = "relay.const"() {value = dense<2.0> : !wide} : () -> !wide
  %mean = "relay.const"() {value = dense<1000.25> : !wide} : () -> !wide
  %zero = "relay.const"() {value = dense<0.0> : !wide} : () -> !wide
  %y = "relay.batch_norm"(%x, %gamma, %zero, %mean, %zero) {epsilon = 1.0} : (!data, !wide, !wide, !wide, !wide) -> !data
  return %y : !data
}

// CHECK-LABEL: @add_of_zero_stays_before_a_division
// CHECK: relay.multiply
// CHECK-NEXT: dense<0.000000e+00>
// CHECK-NEXT: relay.add
func.func @add_of_zero_stays_before_a_division(%x: !data) -> !data {
  %gamma = "relay.const"() {value = dense<-2.0> : !wide} : () -> !wide
  %zero = "relay.const"() {value = dense<0.0> : !wide} : () -> !wide
  %0 = "relay.batch_norm"(%x, %gamma, %zero, %zero, %zero) {epsilon = 1.0} : (!data, !wide, !wide, !wide, !wide) -> !data
  %y = "relay.divide"(%x, %0) : (!data, !data) -> !data
  return %y : !data
}

// CHECK-LABEL: @parameters_that_are_not_constants
// CHECK-NEXT: %[[EPSILON:.+]] = "relay.const"() {value = dense<5.000000e-01> : tensor<f32>}
// CHECK-NEXT: %[[GUARDED:.+]] = "relay.add"(%arg4, %[[EPSILON]])
// CHECK-NEXT: %[[DEVIATION:.+]] = "relay.sqrt"(%[[GUARDED]])
// CHECK-NEXT: %[[SCALE:.+]] = "relay.divide"(%arg1, %[[DEVIATION]])
// CHECK-NEXT: %[[CENTRED:.+]] = "relay.subtract"(%arg0, %arg3)
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%[[CENTRED]], %[[SCALE]])
// CHECK-NEXT: %[[Y:.+]] = "relay.add"(%[[SCALED]], %arg2)
// CHECK-NEXT: return %[[Y]]
func.func @parameters_that_are_not_constants(%x: tensor<?x2xf32>, %gamma: !wide, %beta: !wide, %mean: !wide, %variance: !wide) -> tensor<?x2xf32> {
  %y = "relay.batch_norm"(%x, %gamma, %beta, %mean, %variance) {epsilon = 0.5} : (tensor<?x2xf32>, !wide, !wide, !wide, !wide) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// CHECK-LABEL: @wide_parameters_are_combined_wide
// CHECK: %[[SCALE:.+]] = "relay.divide"{{.*}} -> tensor<2xf32>
// CHECK: %[[NARROW:.+]] = "relay.cast"(%[[SCALE]]) : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-NEXT: %[[COLUMN:.+]] = "relay.reshape"(%[[NARROW]]) {{.*}} -> tensor<2x1xf16>
// CHECK-NEXT: "relay.multiply"(%{{.+}}, %[[COLUMN]])
func.func @wide_parameters_are_combined_wide(%x: !data, %p: !wide) -> !data {
  %y = "relay.batch_norm"(%x, %p, %p, %p, %p) : (!data, !wide, !wide, !wide, !wide) -> !data
  return %y : !data
}

// The epsilon becomes the least f16 above zero, and no f32 appears.
// CHECK-LABEL: @epsilon_never_rounds_to_zero
// CHECK-NEXT: dense<5.960460e-08> : tensor<f16>
// CHECK-NOT: f32
// CHECK: return
func.func @epsilon_never_rounds_to_zero(%x: !data, %p: !pair) -> !data {
  %y = "relay.batch_norm"(%x, %p, %p, %p, %p) {epsilon = 1.0e-12} : (!data, !pair, !pair, !pair, !pair) -> !data
  return %y : !data
}

// CHECK-LABEL: @other_results_are_the_mean_and_the_variance
// CHECK: return %{{.+}}, %arg2, %arg3
func.func @other_results_are_the_mean_and_the_variance(%x: !data, %p: !pair, %mean: !pair, %variance: !pair) -> (!data, !pair, !pair) {
  %y:3 = "relay.batch_norm"(%x, %p, %p, %mean, %variance) : (!data, !pair, !pair, !pair, !pair) -> (!data, !pair, !pair)
  return %y#0, %y#1, %y#2 : !data, !pair, !pair
}

// CHECK-LABEL: @marks_pass_to_the_new_ops
// CHECK: "relay.multiply"{{.*}} {precast.keep} :
// CHECK-NEXT: "relay.add"{{.*}} {precast.keep, precast.range = array<f64: 0.000000e+00, 1.000000e+00>}
func.func @marks_pass_to_the_new_ops(%x: tensor<1x2xf32>, %p: !wide) -> tensor<1x2xf32> {
  %y = "relay.batch_norm"(%x, %p, %p, %p, %p) {precast.keep, precast.range = array<f64: 0.0, 1.0>} : (tensor<1x2xf32>, !wide, !wide, !wide, !wide) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// The scale is [2, 4] / sqrt(0 + 1). StableHLO's ops do not broadcast.
// CHECK-LABEL: @stablehlo_stays_in_its_dialect
// CHECK-NEXT: %[[SCALE:.+]] = "stablehlo.constant"() {value = dense<[2.000000e+00, 4.000000e+00]>
// CHECK-NEXT: %[[WIDE:.+]] = "stablehlo.broadcast_in_dim"(%[[SCALE]]) {broadcast_dimensions = array<i64: 0>}
// CHECK-NEXT: %[[Y:.+]] = "stablehlo.multiply"(%arg0, %[[WIDE]])
// CHECK-NEXT: return %[[Y]]
func.func @stablehlo_stays_in_its_dialect(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %gamma = arith.constant dense<[2.0, 4.0]> : !wide
  %zero = arith.constant dense<0.0> : !wide
  %y = "stablehlo.batch_norm_inference"(%x, %gamma, %zero, %zero, %zero) {epsilon = 1.0 : f32, feature_index = 0} : (tensor<2x3xf32>, !wide, !wide, !wide, !wide) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
