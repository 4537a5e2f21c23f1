// The norms that take their statistics from the data become plain arithmetic.
// RUN: precast-opt %s --precast-simplify-inference=explain=true --verify-diagnostics=only-expected | FileCheck %s

!rows = tensor<3x4xf32>
!image = tensor<1x4x2x3xf32>
!four = tensor<4xf32>

// CHECK-LABEL: @layer_norm
// CHECK-NEXT: %[[MEAN:.+]] = "relay.mean"(%arg0) {axis = array<i64: 1>, keepdims = true}
// CHECK-NEXT: %[[CENTRED:.+]] = "relay.subtract"(%arg0, %[[MEAN]])
// CHECK-NEXT: %[[SQUARES:.+]] = "relay.multiply"(%[[CENTRED]], %[[CENTRED]])
// CHECK-NEXT: %[[VARIANCE:.+]] = "relay.mean"(%[[SQUARES]]) {axis = array<i64: 1>, keepdims = true}
// CHECK-NEXT: %[[EPSILON:.+]] = "relay.const"() {value = dense<2.500000e-01> : tensor<f32>}
// CHECK-NEXT: %[[GUARDED:.+]] = "relay.add"(%[[VARIANCE]], %[[EPSILON]])
// CHECK-NEXT: %[[DEVIATION:.+]] = "relay.sqrt"(%[[GUARDED]])
// CHECK-NEXT: %[[NORMED:.+]] = "relay.divide"(%[[CENTRED]], %[[DEVIATION]])
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%[[NORMED]], %arg1)
// CHECK-NEXT: %[[Y:.+]] = "relay.add"(%[[SCALED]], %arg2)
// CHECK-NEXT: return %[[Y]]
func.func @layer_norm(%x: !rows, %gamma: !four, %beta: !four) -> !rows {
  // expected-remark @+1 {{expanded relay.layer_norm into arithmetic}}
  %y = "relay.layer_norm"(%x, %gamma, %beta) {epsilon = 0.25} : (!rows, !four, !four) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @no_scale_and_no_center
// CHECK: %[[Y:.+]] = "relay.divide"
// CHECK-NEXT: return %[[Y]]
func.func @no_scale_and_no_center(%x: !rows, %p: !four) -> !rows {
  %y = "relay.layer_norm"(%x, %p, %p) {center = false, scale = false} : (!rows, !four, !four) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @instance_norm_averages_all_but_batch_and_channel
// CHECK-COUNT-2: "relay.mean"{{.*}} {axis = array<i64: 2, 3>, keepdims = true} : {{.*}} -> tensor<1x4x1x1xf32>
// CHECK: %[[NORMED:.+]] = "relay.divide"
// CHECK-NEXT: %[[GAMMA:.+]] = "relay.reshape"(%arg1) {{.*}} -> tensor<4x1x1xf32>
// CHECK-NEXT: "relay.multiply"(%[[NORMED]], %[[GAMMA]])
func.func @instance_norm_averages_all_but_batch_and_channel(%x: !image, %gamma: !four, %beta: !four) -> !image {
  %y = "relay.instance_norm"(%x, %gamma, %beta) : (!image, !four, !four) -> !image
  return %y : !image
}

// CHECK-LABEL: @group_norm_splits_its_channels
// CHECK-NEXT: %[[GROUPS:.+]] = "relay.reshape"(%arg0) {{.*}} -> tensor<1x2x2x2x3xf32>
// CHECK-NEXT: "relay.mean"(%[[GROUPS]]) {axis = array<i64: 2, 3, 4>, keepdims = true}
// CHECK: %[[NORMED:.+]] = "relay.divide"
// CHECK-NEXT: "relay.reshape"(%[[NORMED]]) {{.*}} -> tensor<1x4x2x3xf32>
func.func @group_norm_splits_its_channels(%x: !image, %p: !four) -> !image {
  %y = "relay.group_norm"(%x, %p, %p) {num_groups = 2} : (!image, !four, !four) -> !image
  return %y : !image
}

// CHECK-LABEL: @l2_normalize
// CHECK-NEXT: %[[SQUARES:.+]] = "relay.multiply"(%arg0, %arg0)
// CHECK-NEXT: %[[SUM:.+]] = "relay.sum"(%[[SQUARES]]) {axis = array<i64: 0>, keepdims = true}
// CHECK-NEXT: %[[EPS:.+]] = "relay.const"() {value = dense<2.500000e-01> : tensor<f32>}
// CHECK-NEXT: %[[GUARDED:.+]] = "relay.maximum"(%[[SUM]], %[[EPS]])
// CHECK-NEXT: %[[LENGTH:.+]] = "relay.sqrt"(%[[GUARDED]])
// CHECK-NEXT: %[[Y:.+]] = "relay.divide"(%arg0, %[[LENGTH]])
// CHECK-NEXT: return %[[Y]]
func.func @l2_normalize(%x: !rows) -> !rows {
  // expected-remark @+1 {{expanded relay.l2_normalize into arithmetic}}
  %y = "relay.l2_normalize"(%x) {axis = array<i64: 0>, eps = 0.25} : (!rows) -> !rows
  return %y : !rows
}

// A square overflows f16 at 256.
// CHECK-LABEL: @narrow_data_is_computed_in_f32
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0) : (tensor<4xf16>) -> tensor<4xf32>
// CHECK-NEXT: "relay.mean"(%[[X]])
// CHECK: "relay.cast"(%arg1) : (tensor<4xf16>) -> tensor<4xf32>
// CHECK: %[[Y:.+]] = "relay.cast"(%{{.+}}) : (tensor<4xf32>) -> tensor<4xf16>
// CHECK-NEXT: return %[[Y]]
func.func @narrow_data_is_computed_in_f32(%x: tensor<4xf16>, %p: tensor<4xf16>) -> tensor<4xf16> {
  %y = "relay.layer_norm"(%x, %p, %p) : (tensor<4xf16>, tensor<4xf16>, tensor<4xf16>) -> tensor<4xf16>
  return %y : tensor<4xf16>
}
