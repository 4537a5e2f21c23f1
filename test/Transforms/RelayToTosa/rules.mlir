// RUN: precast-opt %s --precast-relay-to-tosa=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s <%t
// RUN: %validate %t

// A signalling NaN with a payload, and a negative zero.
// CHECK-LABEL: @constants
// CHECK-NEXT: "tosa.const"() <{values = dense<[0x7FA00001, -0.000000e+00]>
// CHECK-NEXT: "tosa.const"() <{values = dense_resource<blob>
// CHECK-NEXT: "tosa.const"() <{values = dense_resource<__elided__>
func.func @constants() -> (tensor<2xf32>, tensor<2xi8>, tensor<2xi8>) {
  %a = "relay.const"() {value = dense<[0x7FA00001, -0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = "relay.const"() {value = dense_resource<blob> : tensor<2xi8>} : () -> tensor<2xi8>
  %c = "relay.const"() {value = dense_resource<__elided__> : tensor<2xi8>} : () -> tensor<2xi8>
  return %a, %b, %c : tensor<2xf32>, tensor<2xi8>, tensor<2xi8>
}

// No window reads the padding at the end, so it goes.
// CHECK-LABEL: @unread_padding
// CHECK-NEXT: tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NEXT: tosa.max_pool2d {{.*}} pad = array<i64: 1, 0, 1, 0>
// CHECK-NEXT: tosa.transpose {{.*}} {perms = array<i32: 0, 3, 1, 2>}
func.func @unread_padding(%x: tensor<1x2x8x8xf32>) -> tensor<1x2x4x4xf32> {
  // expected-remark @+1 {{lowered relay.max_pool2d to 3 TOSA op(s)}}
  %y = "relay.max_pool2d"(%x) {pool_size = array<i64: 3>, strides = array<i64: 2>, padding = array<i64: 1>} : (tensor<1x2x8x8xf32>) -> tensor<1x2x4x4xf32>
  return %y : tensor<1x2x4x4xf32>
}

// CHECK-LABEL: @quantised
// CHECK: tosa.conv2d {{.*}} {acc_type = i32{{.*}} -> tensor<1x1x1x2xi32>
func.func @quantised(%x: tensor<1x2x1x1xi8>, %w: tensor<2x2x1x1xi8>) -> tensor<1x2x1x1xi32> {
  %y = "relay.conv2d"(%x, %w) : (tensor<1x2x1x1xi8>, tensor<2x2x1x1xi8>) -> tensor<1x2x1x1xi32>
  return %y : tensor<1x2x1x1xi32>
}

// CHECK: blob: "0x010000000102"
{-# dialect_resources: {builtin: {blob: "0x010000000102"}} #-}
