// Relay's ops are pure, survive bytecode, and may have dynamic dimensions.
// RUN: precast-opt %s --cse | FileCheck %s
// RUN: precast-opt %s --emit-bytecode -o %t.mlirbc
// RUN: %stock-opt %t.mlirbc --pass-pipeline='builtin.module(cse)' | FileCheck %s

// CHECK-LABEL: @dead
// CHECK-NEXT: return %arg0
func.func @dead(%x: tensor<2x3xf32>, %c: tensor<3xf32>) -> tensor<2x3xf32> {
  %unused = "relay.const"() {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %y:3 = "relay.batch_norm"(%x, %c, %c, %c, %c) : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %x : tensor<2x3xf32>
}

// CHECK-LABEL: @common
// CHECK-NEXT: %[[A:[0-9]+]] = "relay.softmax"(%arg0) {axis = 0 : i64}
// CHECK-NEXT: %[[B:[0-9]+]] = "relay.softmax"(%arg0) {axis = 1 : i8}
// CHECK-NEXT: return %[[A]], %[[A]], %[[B]]
func.func @common(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %a = "relay.softmax"(%x) {axis = 0} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = "relay.softmax"(%x) {axis = 0} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %c = "relay.softmax"(%x) {axis = 1 : i8} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %a, %b, %c : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @dynamic
// CHECK-NEXT: "relay.conv2d"(%arg0, %arg1) {strides = array<i64: 2, 2>}
// CHECK-NEXT: "relay.pack"
func.func @dynamic(%x: tensor<?x3x?x8xf32>, %w: tensor<4x3x2x2xf32>) -> tensor<?x4x?x4x2xf32> {
  %y = "relay.conv2d"(%x, %w) {strides = array<i64: 2, 2>} : (tensor<?x3x?x8xf32>, tensor<4x3x2x2xf32>) -> tensor<?x4x?x4xf32>
  %z = "relay.pack"(%y, %y) {axis = -1} : (tensor<?x4x?x4xf32>, tensor<?x4x?x4xf32>) -> tensor<?x4x?x4x2xf32>
  return %z : tensor<?x4x?x4x2xf32>
}
