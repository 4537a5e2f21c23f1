// A connected group of ops that work in any layout takes its neighbours' layout, if that leaves
// fewer transposes. Axes, slices and paddings move with it.
// RUN: precast-opt %s --precast-fold-transposes=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --implicit-check-not=.transpose < %t
// RUN: %validate --allow-unregistered-dialect %t

// %x is transposed by [2, 0, 1], which is not its own inverse, and the result by [1, 2, 0].
!x = tensor<2x3x4xf32>
!t = tensor<4x2x3xf32>

// CHECK-LABEL: @elementwise_ops_and_casts
// CHECK-NEXT: %[[A:.+]] = tosa.clamp %arg0 {{.*}} -> tensor<2x3x4xf32>
// CHECK-NEXT: %[[B:.+]] = tosa.sub %[[A]], %arg0 : {{.*}} -> tensor<2x3x4xf32>
// CHECK-NEXT: %[[C:.+]] = tosa.cast %[[B]] : {{.*}} -> tensor<2x3x4xf16>
// CHECK-NEXT: return %[[C]]
func.func @elementwise_ops_and_casts(%x: !x) -> tensor<2x3x4xf16> {
  // expected-remark @+1 {{moved tosa.transpose through 3 op(s), which saves 2 transpose(s)}}
  %t = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!x) -> !t
  %a = tosa.clamp %t {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
  %b = tosa.sub %a, %t : (!t, !t) -> !t
  %c = tosa.cast %b : (!t) -> tensor<4x2x3xf16>
  %y = tosa.transpose %c {perms = array<i32: 1, 2, 0>} : (tensor<4x2x3xf16>) -> tensor<2x3x4xf16>
  return %y : tensor<2x3x4xf16>
}

// CHECK-LABEL: @slice
// CHECK-DAG: %[[START:.+]] = tosa.const_shape {values = dense<[0, 2, 1]>
// CHECK-DAG: %[[SIZE:.+]] = tosa.const_shape {values = dense<[2, 1, 3]>
// CHECK: %[[Y:.+]] = tosa.slice %arg0, %[[START]], %[[SIZE]] : {{.*}} -> tensor<2x1x3xf32>
// CHECK-NEXT: return %[[Y]]
func.func @slice(%x: !x) -> tensor<2x1x3xf32> {
  %start = tosa.const_shape {values = dense<[1, 0, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[3, 2, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %t = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!x) -> !t
  %a = tosa.slice %t, %start, %size : (!t, !tosa.shape<3>, !tosa.shape<3>) -> tensor<3x2x1xf32>
  %y = tosa.transpose %a {perms = array<i32: 1, 2, 0>} : (tensor<3x2x1xf32>) -> tensor<2x1x3xf32>
  return %y : tensor<2x1x3xf32>
}

// CHECK-LABEL: @pad
// CHECK-NEXT: %[[FILL:.+]] = "tosa.const"
// CHECK-NEXT: %[[PAD:.+]] = tosa.const_shape {values = dense<[3, 4, 5, 6, 1, 2]>
// CHECK-NEXT: %[[Y:.+]] = tosa.pad %arg0, %[[PAD]], %[[FILL]] : {{.*}} -> tensor<9x14x7xf32>
// CHECK-NEXT: return %[[Y]]
func.func @pad(%x: !x) -> tensor<9x14x7xf32> {
  %fill = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %pad = tosa.const_shape {values = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %t = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!x) -> !t
  %a = tosa.pad %t, %pad, %fill : (!t, !tosa.shape<6>, tensor<1xf32>) -> tensor<7x9x14xf32>
  %y = tosa.transpose %a {perms = array<i32: 1, 2, 0>} : (tensor<7x9x14xf32>) -> tensor<9x14x7xf32>
  return %y : tensor<9x14x7xf32>
}

// CHECK-LABEL: @reversal_and_concat
// CHECK-NEXT: %[[A:.+]] = tosa.reverse %arg0 {axis = 0 : i32}
// CHECK-NEXT: %[[B:.+]] = tosa.concat %[[A]], %arg0 {axis = 2 : i32} : {{.*}} -> tensor<2x3x8xf32>
// CHECK-NEXT: return %[[B]]
func.func @reversal_and_concat(%x: !x) -> tensor<2x3x8xf32> {
  %t = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!x) -> !t
  %a = tosa.reverse %t {axis = 1 : i32} : (!t) -> !t
  %b = tosa.concat %a, %t {axis = 0 : i32} : (!t, !t) -> tensor<8x2x3xf32>
  %y = tosa.transpose %b {perms = array<i32: 1, 2, 0>} : (tensor<8x2x3xf32>) -> tensor<2x3x8xf32>
  return %y : tensor<2x3x8xf32>
}

// CHECK-LABEL: @reduction
// CHECK-NEXT: %[[Y:.+]] = tosa.reduce_max %arg0 {axis = 1 : i32} : {{.*}} -> tensor<2x1x4xf32>
// CHECK-NEXT: return %[[Y]]
func.func @reduction(%x: !x) -> tensor<2x1x4xf32> {
  %t = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!x) -> !t
  %a = tosa.reduce_max %t {axis = 2 : i32} : (!t) -> tensor<4x2x1xf32>
  %y = tosa.transpose %a {perms = array<i32: 1, 2, 0>} : (tensor<4x2x1xf32>) -> tensor<2x1x4xf32>
  return %y : tensor<2x1x4xf32>
}

// CHECK-LABEL: @relay_ops_and_a_negative_axis
// CHECK-NEXT: %[[A:.+]] = "relay.relu"(%arg0) : {{.*}} -> tensor<2x3x4xf32>
// CHECK-NEXT: %[[B:.+]] = "relay.concatenate"(%[[A]], %arg0) {axis = 1 : i32} : {{.*}} -> tensor<2x6x4xf32>
// CHECK-NEXT: return %[[B]]
func.func @relay_ops_and_a_negative_axis(%x: !x) -> tensor<2x6x4xf32> {
  %t = "relay.transpose"(%x) {axes = array<i64: 2, 0, 1>} : (!x) -> !t
  %a = "relay.relu"(%t) : (!t) -> !t
  %b = "relay.concatenate"(%a, %t) {axis = -1} : (!t, !t) -> tensor<4x2x6xf32>
  %y = "relay.transpose"(%b) {axes = array<i64: 1, 2, 0>} : (tensor<4x2x6xf32>) -> tensor<2x6x4xf32>
  return %y : tensor<2x6x4xf32>
}

// CHECK-LABEL: @dynamic_sizes
// CHECK-NEXT: %[[Y:.+]] = tosa.abs %arg0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
// CHECK-NEXT: return %[[Y]]
func.func @dynamic_sizes(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<?x3xf32>) -> tensor<3x?xf32>
  %a = tosa.abs %t : (tensor<3x?xf32>) -> tensor<3x?xf32>
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<3x?xf32>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}
