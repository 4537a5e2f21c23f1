// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s
// RUN: precast-opt %s --precast-fold-batch-norm=max-growth=0 | FileCheck %s --check-prefix=TIGHT

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>

// The scale is [6, 4] / sqrt([3, 15] + 1) = [3, 1], and the shift 1 - [1, 2] * scale.
// CHECK-LABEL: @backward
// CHECK-NEXT: %[[W:[0-9]+]] = {{.*}}[3.000000e+00, 6.000000e+00], [3.000000e+00, 4.000000e+00]
// CHECK-NEXT: %[[Y:[0-9]+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[B:[0-9]+]] = {{.*}}[-2.000000e+00, -1.000000e+00]
// CHECK-NEXT: "relay.bias_add"(%[[Y]], %[[B]])
// CHECK-NEXT: return
func.func @backward(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !square} : () -> !square
  %gamma = "relay.const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %beta = "relay.const"() {value = dense<1.0> : !pair} : () -> !pair
  %mean = "relay.const"() {value = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %variance = "relay.const"() {value = dense<[3.0, 15.0]> : !pair} : () -> !pair
  %y = "relay.dense"(%x, %w) : (!row, !square) -> !row
  // expected-remark @+1 {{folded relay.batch_norm into the relay.dense before it}}
  %z = "relay.batch_norm"(%y, %gamma, %beta, %mean, %variance) {epsilon = 1.0} : (!row, !pair, !pair, !pair, !pair) -> !row
  return %z : !row
}

// A splat weight grows when its channels come to differ.
// CHECK-LABEL: @forward
// CHECK-NEXT: [2.000000e+00, 3.000000e+00], [2.000000e+00, 3.000000e+00]
// CHECK-NEXT: "relay.dense"(%arg0
// TIGHT-LABEL: @forward
// TIGHT: relay.multiply
// TIGHT-LABEL: @declined
func.func @forward(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  // expected-remark @+1 {{folded relay.multiply into the relay.dense after it}}
  %y = "relay.multiply"(%scale, %x) : (!pair, !row) -> !row
  %z = "relay.dense"(%y, %w) : (!row, !square) -> !row
  return %z : !row
}

// CHECK-LABEL: @declined
// CHECK-COUNT-5: relay.multiply
func.func @declined(%x: !square) -> (!square, !square, !square, !square, !square, !square) {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, -3.0]> : !pair} : () -> !pair
  %column = "relay.const"() {value = dense<[[2.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %infinite = "relay.const"() {value = dense<0x7F800000> : !pair} : () -> !pair

  %0 = "relay.dense"(%x, %w) : (!square, !square) -> !square
  // expected-remark @+1 {{left relay.multiply: the value that it scales or shifts has other users}}
  %a = "relay.multiply"(%0, %scale) : (!square, !pair) -> !square

  %1 = "relay.dense"(%x, %w) : (!square, !square) -> !square
  // expected-remark @+1 {{it varies along axis 0, which is not the channel axis}}
  %b = "relay.multiply"(%1, %column) : (!square, tensor<2x1xf32>) -> !square

  %2 = "relay.dense"(%x, %w) : (!square, !square) -> !square
  %3 = "relay.relu"(%2) : (!square) -> !square
  // expected-remark @+1 {{only a positive scale can move back through a ReLU or a max pool}}
  %c = "relay.multiply"(%3, %scale) : (!square, !pair) -> !square

  %4 = "relay.dense"(%x, %w) : (!square, !square) -> !square
  // expected-remark @+1 {{it is marked precast.keep}}
  %d = "relay.multiply"(%4, %scale) {precast.keep} : (!square, !pair) -> !square

  %5 = "relay.dense"(%x, %w) : (!square, !square) -> !square
  // expected-remark @+1 {{its scale or shift is not finite}}
  %e = "relay.multiply"(%5, %infinite) : (!square, !pair) -> !square
  return %0, %a, %b, %c, %d, %e : !square, !square, !square, !square, !square, !square
}

// CHECK-LABEL: @padding
// CHECK: relay.add
// CHECK: relay.conv2d
func.func @padding(%x: tensor<1x1x1x3xf32>) -> tensor<1x1x1x3xf32> {
  %ones = "relay.const"() {value = dense<1.0> : tensor<1x1x1x3xf32>} : () -> tensor<1x1x1x3xf32>
  %one = "relay.const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  // expected-remark @+1 {{the layer after it does not see its shift at every tap, as with padding}}
  %y = "relay.add"(%x, %one) : (tensor<1x1x1x3xf32>, tensor<f32>) -> tensor<1x1x1x3xf32>
  %z = "relay.conv2d"(%y, %ones) {padding = array<i64: 0, 1>} : (tensor<1x1x1x3xf32>, tensor<1x1x1x3xf32>) -> tensor<1x1x1x3xf32>
  return %z : tensor<1x1x1x3xf32>
}

// CHECK-LABEL: @quantised
// CHECK: tosa.matmul
// CHECK-NEXT: tosa.mul
func.func @quantised(%x: tensor<1x2x2xi8>) -> tensor<1x2x2xi32> {
  %w = "tosa.const"() {values = dense<100> : tensor<1x2x2xi8>} : () -> tensor<1x2x2xi8>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %scale = "tosa.const"() {values = dense<[[[2, 3]]]> : tensor<1x1x2xi32>} : () -> tensor<1x1x2xi32>
  %y = tosa.matmul %x, %w, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %z = tosa.mul %y, %scale, %zero : (tensor<1x2x2xi32>, tensor<1x1x2xi32>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %z : tensor<1x2x2xi32>
}

// The blob holds 2.0.
// CHECK-LABEL: @two_weights_on_one_blob
// CHECK-DAG: %[[OLD:[0-9]+]] = {{.*}}dense_resource<shared>
// CHECK-DAG: %[[NEW:[0-9]+]] = {{.*}}dense<6.000000e+00>
// CHECK: "relay.dense"(%arg0, %[[NEW]])
// CHECK-NEXT: "relay.dense"(%arg0, %[[OLD]])
// CHECK: shared: "0x0400000000000040"
func.func @two_weights_on_one_blob(%x: tensor<1x1xf32>) -> (tensor<1x1xf32>, tensor<1x1xf32>) {
  %v = "relay.const"() {value = dense_resource<shared> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %w = "relay.const"() {value = dense_resource<shared> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %three = "relay.const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %a = "relay.dense"(%x, %v) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %b = "relay.dense"(%x, %w) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %c = "relay.multiply"(%a, %three) : (tensor<1x1xf32>, tensor<f32>) -> tensor<1x1xf32>
  return %c, %b : tensor<1x1xf32>, tensor<1x1xf32>
}

{-# dialect_resources: {builtin: {shared: "0x0400000000000040"}} #-}
