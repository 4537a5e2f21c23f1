// Neighbouring transposes join, and so do neighbouring reshapes. One that does nothing goes.
// RUN: precast-opt %s --precast-fold-transposes=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t

!x = tensor<2x3xf32>
!t = tensor<3x2xf32>

// CHECK-LABEL: @inverse_transposes_cancel
// CHECK-NEXT: return %arg0
func.func @inverse_transposes_cancel(%x: !x) -> !x {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  // expected-remark @+1 {{removed tosa.transpose}}
  %y = tosa.transpose %t {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @transposes_join
// CHECK-NEXT: %[[Y:.+]] = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
// CHECK-NEXT: return %[[Y]]
func.func @transposes_join(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %t = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  // expected-remark @+1 {{simplified tosa.transpose}}
  %y = tosa.transpose %t {perms = array<i32: 0, 2, 1>} : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}

// Without axes a relay transpose reverses them all. A recorded range stays with its value.
// CHECK-LABEL: @relay_transposes_join
// CHECK-NEXT: %[[Y:.+]] = "relay.transpose"(%arg0) {axes = array<i64: 2, 0, 1>, precast.range = array<f64: 0.000000e+00, 1.000000e+00>}
// CHECK-NEXT: return %[[Y]]
func.func @relay_transposes_join(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %t = "relay.transpose"(%x) : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>
  %y = "relay.transpose"(%t) {axes = array<i64: 0, -1, 1>, precast.range = array<f64: 0.0, 1.0>} : (tensor<4x3x2xf32>) -> tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

// CHECK-LABEL: @first_transpose_stays_for_its_other_user
// CHECK-NEXT: %[[T:.+]] = tosa.transpose %arg0
// CHECK-NEXT: return %[[T]], %arg0
func.func @first_transpose_stays_for_its_other_user(%x: !x) -> (!t, !x) {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %y = tosa.transpose %t {perms = array<i32: 1, 0>} : (!t) -> !x
  return %t, %y : !t, !x
}

// CHECK-LABEL: @idle_ops_go
// CHECK-NEXT: return %arg0
func.func @idle_ops_go(%x: !x) -> !x {
  %0 = tosa.transpose %x {perms = array<i32: 0, 1>} : (!x) -> !x
  // expected-remark @+1 {{removed tosa.identity}}
  %1 = tosa.identity %0 : (!x) -> !x
  %2 = "relay.reshape"(%1) : (!x) -> !x
  return %2 : !x
}

// CHECK-LABEL: @transpose_of_unit_axes_is_a_reshape
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[2, 3, 1]> : tensor<3xindex>}
// CHECK-NEXT: %[[Y:.+]] = tosa.reshape %arg0, %[[SHAPE]] : {{.*}} -> tensor<2x3x1xf32>
// CHECK-NEXT: return %[[Y]]
func.func @transpose_of_unit_axes_is_a_reshape(%x: tensor<1x2x3xf32>) -> tensor<2x3x1xf32> {
  %y = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<1x2x3xf32>) -> tensor<2x3x1xf32>
  return %y : tensor<2x3x1xf32>
}

// CHECK-LABEL: @reshapes_join
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>}
// CHECK-NEXT: %[[Y:.+]] = tosa.reshape %arg0, %[[SHAPE]] : {{.*}} -> tensor<3x2xf32>
// CHECK-NEXT: return %[[Y]]
func.func @reshapes_join(%x: !x) -> !t {
  %six = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %x, %six : (!x, !tosa.shape<1>) -> tensor<6xf32>
  %shape = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @+1 {{simplified tosa.reshape}}
  %y = tosa.reshape %flat, %shape : (tensor<6xf32>, !tosa.shape<2>) -> !t
  return %y : !t
}

// CHECK-LABEL: @relay_reshapes_join
// CHECK-NEXT: %[[Y:.+]] = "relay.reshape"(%arg0) {newshape = array<i64: 1, 6>}
// CHECK-NEXT: return %[[Y]]
func.func @relay_reshapes_join(%x: !x) -> tensor<1x6xf32> {
  %flat = "relay.reshape"(%x) : (!x) -> tensor<6xf32>
  %y = "relay.expand_dims"(%flat) {axis = 0} : (tensor<6xf32>) -> tensor<1x6xf32>
  return %y : tensor<1x6xf32>
}
