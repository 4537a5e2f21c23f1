// Pools. TOSA's last window must end exactly where the padded data does.
// RUN: precast-opt %s --precast-relay-to-tosa=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --implicit-check-not=relay. < %t
// RUN: %validate %t

// CHECK-LABEL: @unread_padding_goes
// CHECK-NEXT: %[[X:.+]] = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NEXT: %[[Y:.+]] = tosa.max_pool2d %[[X]] {kernel = array<i64: 3, 3>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>}
// CHECK-NEXT: tosa.transpose %[[Y]] {perms = array<i32: 0, 3, 1, 2>}
func.func @unread_padding_goes(%x: tensor<1x2x8x8xf32>) -> tensor<1x2x4x4xf32> {
  // expected-remark @+1 {{lowered relay.max_pool2d to 3 TOSA op(s)}}
  %y = "relay.max_pool2d"(%x) {pool_size = array<i64: 3>, strides = array<i64: 2>, padding = array<i64: 1>} : (tensor<1x2x8x8xf32>) -> tensor<1x2x4x4xf32>
  return %y : tensor<1x2x4x4xf32>
}

// CHECK-LABEL: @unread_data_is_sliced_off
// CHECK: %[[X:.+]] = tosa.slice %arg0, {{.*}} -> tensor<1x2x4x1xf32>
// CHECK-NEXT: tosa.max_pool2d %[[X]] {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>
func.func @unread_data_is_sliced_off(%x: tensor<1x2x5x1xf32>) -> tensor<1x1x2x1xf32> {
  %y = "relay.max_pool2d"(%x) {layout = "NHWC", pool_size = array<i64: 2>, strides = array<i64: 2>} : (tensor<1x2x5x1xf32>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

// CHECK-LABEL: @ceil_mode_pads_the_end
// CHECK-NEXT: tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 1>
func.func @ceil_mode_pads_the_end(%x: tensor<1x2x5x1xf32>) -> tensor<1x1x3x1xf32> {
  %y = "relay.max_pool2d"(%x) {ceil_mode = true, layout = "NHWC", pool_size = array<i64: 2>, strides = array<i64: 2>} : (tensor<1x2x5x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// CHECK-LABEL: @average_of_halves_sums_in_f32
// CHECK: tosa.avg_pool2d %arg0, {{.*}} {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 1, 1>
func.func @average_of_halves_sums_in_f32(%x: tensor<1x2x2x1xf16>) -> tensor<1x1x3x1xf16> {
  %y = "relay.avg_pool2d"(%x) {layout = "NHWC", padding = array<i64: 0, 1>, pool_size = array<i64: 2>} : (tensor<1x2x2x1xf16>) -> tensor<1x1x3x1xf16>
  return %y : tensor<1x1x3x1xf16>
}

// TOSA's average never counts its own padding.
// CHECK-LABEL: @count_include_pad_pads_with_zeros_first
// CHECK-NEXT: %[[ZEROS:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x2x1x1xf32>}>
// CHECK-NEXT: %[[X:.+]] = tosa.concat %[[ZEROS]], %arg0, %[[ZEROS]] {axis = 2 : i32}
// CHECK: tosa.avg_pool2d %[[X]], {{.*}} pad = array<i64: 0, 0, 0, 0>
func.func @count_include_pad_pads_with_zeros_first(%x: tensor<1x2x2x1xf32>) -> tensor<1x1x3x1xf32> {
  %y = "relay.avg_pool2d"(%x) {count_include_pad = true, layout = "NHWC", padding = array<i64: 0, 1>, pool_size = array<i64: 2>} : (tensor<1x2x2x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}
