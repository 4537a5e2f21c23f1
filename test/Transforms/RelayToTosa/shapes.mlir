// Constants, and the ops that only move elements.
// RUN: precast-opt %s --precast-relay-to-tosa=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --implicit-check-not=relay. < %t
// RUN: %validate %t

!pair = tensor<2xf32>

// A signalling NaN with a payload, and a negative zero.
// CHECK-LABEL: @constant_keeps_its_bits
// CHECK-NEXT: "tosa.const"() <{values = dense<[0x7FA00001, -0.000000e+00]>
func.func @constant_keeps_its_bits() -> !pair {
  // expected-remark @+1 {{lowered relay.const to 1 TOSA op(s)}}
  %c = "relay.const"() {value = dense<[0x7FA00001, -0.0]> : !pair} : () -> !pair
  return %c : !pair
}

// CHECK-LABEL: @reshape_with_one_dynamic_size
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[-1, 1, 2]>
// CHECK-NEXT: tosa.reshape %arg0, %[[SHAPE]] : {{.*}} -> tensor<?x1x2xf32>
func.func @reshape_with_one_dynamic_size(%x: tensor<?x2xf32>) -> tensor<?x1x2xf32> {
  %y = "relay.expand_dims"(%x) {axis = 1} : (tensor<?x2xf32>) -> tensor<?x1x2xf32>
  return %y : tensor<?x1x2xf32>
}

// CHECK-LABEL: @transpose_reverses_by_default
// CHECK-NEXT: tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>}
func.func @transpose_reverses_by_default(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %y = "relay.transpose"(%x) : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>
  return %y : tensor<4x3x2xf32>
}

// CHECK-LABEL: @pack_is_a_concat_of_reshapes
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[2, 1]>
// CHECK-NEXT: %[[A:.+]] = tosa.reshape %arg0, %[[SHAPE]]
// CHECK-NEXT: %[[B:.+]] = tosa.reshape %arg1, %[[SHAPE]]
// CHECK-NEXT: tosa.concat %[[A]], %[[B]] {axis = 1 : i32}
func.func @pack_is_a_concat_of_reshapes(%a: !pair, %b: !pair) -> tensor<2x2xf32> {
  %y = "relay.pack"(%a, %b) {axis = -1} : (!pair, !pair) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @concat_drops_empty_inputs
// CHECK-NEXT: tosa.concat %arg0, %arg1 {axis = 0 : i32}
func.func @concat_drops_empty_inputs(%a: !pair, %b: !pair) -> tensor<4xf32> {
  %empty = "relay.const"() {value = dense<> : tensor<0xf32>} : () -> tensor<0xf32>
  %y = "relay.concatenate"(%a, %empty, %b) : (!pair, tensor<0xf32>, !pair) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @concat_has_at_most_64_inputs
// CHECK-NEXT: %[[MOST:.+]] = tosa.concat {{.*}} -> tensor<64xi8>
// CHECK-NEXT: tosa.concat %[[MOST]], %arg0 {axis = 0 : i32} : {{.*}} -> tensor<65xi8>
!x = tensor<1xi8>
func.func @concat_has_at_most_64_inputs(%x: !x) -> tensor<65xi8> {
  %y = "relay.concatenate"(
    %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x,
    %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x,
    %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x, %x
  ) : (
    !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x,
    !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x,
    !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x
  ) -> tensor<65xi8>
  return %y : tensor<65xi8>
}

// CHECK-LABEL: @shape_of_is_a_constant
// CHECK-NEXT: "tosa.const"() <{values = dense<[2, 3]> : tensor<2xi32>}>
func.func @shape_of_is_a_constant(%x: tensor<2x3xf32>) -> tensor<2xi32> {
  %y = "relay.shape_of"(%x) : (tensor<2x3xf32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// TOSA lacks the second op, but nothing uses it.
// CHECK-LABEL: @dropout_and_dead_ops_go
// CHECK-NEXT: return %arg0
func.func @dropout_and_dead_ops_go(%x: !pair) -> !pair {
  %y = "relay.dropout"(%x) : (!pair) -> !pair
  %dead = "relay.nonzero"(%x) : (!pair) -> tensor<1x?xi32>
  return %y : !pair
}

// CHECK-LABEL: @resource_is_not_copied
// CHECK-NEXT: "tosa.const"() <{values = dense_resource<blob>
// CHECK-NEXT: "tosa.const"() <{values = dense_resource<__elided__>
// CHECK: blob: "0x010000000102"
func.func @resource_is_not_copied() -> (tensor<2xi8>, tensor<2xi8>) {
  %a = "relay.const"() {value = dense_resource<blob> : tensor<2xi8>} : () -> tensor<2xi8>
  %b = "relay.const"() {value = dense_resource<__elided__> : tensor<2xi8>} : () -> tensor<2xi8>
  return %a, %b : tensor<2xi8>, tensor<2xi8>
}

{-# dialect_resources: {builtin: {blob: "0x010000000102"}} #-}
