// What happens to the other values that enter or leave a group when it changes its layout.
// RUN: precast-opt %s --precast-fold-transposes=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t
// RUN: precast-opt %s --precast-fold-transposes=max-growth=0 | FileCheck %s --check-prefix=TIGHT

!x = tensor<3x2xi32>
!t = tensor<2x3xi32>

// CHECK-LABEL: @constant_is_transposed_now
// CHECK-NEXT: %[[C:.+]] = "tosa.const"
// CHECK-SAME{LITERAL}: dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
// CHECK-NEXT: %[[Y:.+]] = tosa.add %arg0, %[[C]]
// CHECK-NEXT: return %[[Y]]
func.func @constant_is_transposed_now(%x: !x) -> !x {
  %c = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : !t} : () -> !t
  // expected-remark @+1 {{moved tosa.transpose through 1 op(s), which saves 2 transpose(s)}}
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = tosa.add %t, %c : (!t, !t) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @shared_constant_is_copied_within_max_growth
// CHECK-NEXT: %[[OLD:.+]] = "tosa.const"{{.*}} -> tensor<2x3xi32>
// CHECK-NEXT: %[[NEW:.+]] = "tosa.const"{{.*}} -> tensor<3x2xi32>
// CHECK-NEXT: %[[Y:.+]] = tosa.add %arg0, %[[NEW]]
// CHECK-NEXT: return %[[Y]], %[[OLD]]
// TIGHT-LABEL: @shared_constant_is_copied_within_max_growth
// TIGHT-NEXT: %[[OLD:.+]] = "tosa.const"
// TIGHT-NEXT: %[[NEW:.+]] = tosa.transpose %[[OLD]]
// TIGHT-NEXT: tosa.add %arg0, %[[NEW]]
func.func @shared_constant_is_copied_within_max_growth(%x: !x) -> (!x, !t) {
  %c = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : !t} : () -> !t
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = tosa.add %t, %c : (!t, !t) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y, %c : !x, !t
}

// CHECK-LABEL: @broadcast_operand_needs_only_a_reshape
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[3, 1]>
// CHECK-NEXT: %[[COLUMN:.+]] = tosa.reshape %arg1, %[[SHAPE]]
// CHECK-NEXT: %[[Y:.+]] = tosa.add %arg0, %[[COLUMN]]
// CHECK-NEXT: return %[[Y]]
func.func @broadcast_operand_needs_only_a_reshape(%x: !x, %row: tensor<1x3xi32>) -> !x {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = tosa.add %t, %row : (!t, tensor<1x3xi32>) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @relay_vector_gains_an_axis_and_a_scalar_stays
// CHECK-NEXT: %[[COLUMN:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[1], [2], [3]]> : tensor<3x1xi32>
// CHECK-NEXT: %[[A:.+]] = "relay.add"(%arg0, %[[COLUMN]])
// CHECK-NEXT: %[[B:.+]] = "relay.multiply"(%[[A]], %arg1)
// CHECK-NEXT: return %[[B]]
func.func @relay_vector_gains_an_axis_and_a_scalar_stays(%x: !x, %scalar: tensor<i32>) -> !x {
  %row = "relay.const"() {value = dense<[1, 2, 3]> : tensor<3xi32>} : () -> tensor<3xi32>
  %t = "relay.transpose"(%x) : (!x) -> !t
  %a = "relay.add"(%t, %row) : (!t, tensor<3xi32>) -> !t
  %b = "relay.multiply"(%a, %scalar) : (!t, tensor<i32>) -> !t
  %y = "relay.transpose"(%b) : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @two_transposes_before_become_one_after
// CHECK-NEXT: %[[SUM:.+]] = tosa.sub %arg0, %arg1 : {{.*}} -> tensor<3x2xi32>
// CHECK-NEXT: %[[Y:.+]] = tosa.transpose %[[SUM]] {perms = array<i32: 1, 0>}
// CHECK-NEXT: return %[[Y]]
func.func @two_transposes_before_become_one_after(%a: !x, %b: !x) -> !t {
  // expected-remark @+1 {{moved tosa.transpose through 1 op(s), which saves 1 transpose(s)}}
  %0 = tosa.transpose %a {perms = array<i32: 1, 0>} : (!x) -> !t
  %1 = tosa.transpose %b {perms = array<i32: 1, 0>} : (!x) -> !t
  %y = tosa.sub %0, %1 : (!t, !t) -> !t
  return %y : !t
}

// CHECK-LABEL: @other_operand_gets_the_inverse_transpose
// CHECK-NEXT: %[[OTHER:.+]] = tosa.transpose %arg1 {perms = array<i32: 1, 0>}
// CHECK-NEXT: %[[Y:.+]] = tosa.sub %arg0, %[[OTHER]]
// CHECK-NEXT: return %[[Y]]
func.func @other_operand_gets_the_inverse_transpose(%x: !x, %other: !t) -> !x {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = tosa.sub %t, %other : (!t, !t) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @outside_user_gets_the_old_layout
// CHECK-NEXT: %[[A:.+]] = tosa.abs %arg0
// CHECK-NEXT: %[[OLD:.+]] = tosa.transpose %[[A]] {perms = array<i32: 1, 0>}
// CHECK-NEXT: return %[[A]], %[[OLD]]
func.func @outside_user_gets_the_old_layout(%x: !x) -> (!x, !t) {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = tosa.abs %t : (!t) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y, %a : !x, !t
}
