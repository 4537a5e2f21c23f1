// RUN: precast-opt %s --precast-simplify-inference | test-find-norms - | FileCheck %s
// RUN: precast-opt %s --precast-relay-to-tosa -o %t.mlir
// RUN: test-find-norms %t.mlir | FileCheck %s --check-prefixes=CHECK,TOSA
// RUN: precast-opt %t.mlir --precast-optimize | test-find-norms - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,TOSA
//
// Norms and softmaxes as Precast's own passes spell them.

!image = tensor<2x4x3x3xf32>
!four = tensor<4xf32>

// CHECK-LABEL: @layer_norm
// CHECK-NEXT: {{.*}}: length along [1] <= 2,
func.func @layer_norm(%x: !image) -> !image {
  %gamma = "relay.const"() {value = dense<1.0> : !four} : () -> !four
  %beta = "relay.const"() {value = dense<0.0> : !four} : () -> !four
  %y = "relay.layer_norm"(%x, %gamma, %beta) {axis = 1} : (!image, !four, !four) -> !image
  return %y : !image
}

// CHECK-LABEL: @layer_norm_in_f16
// CHECK-NEXT: {{.*}}: length along [1] <= 2,
func.func @layer_norm_in_f16(%x: tensor<2x4xf16>) -> tensor<2x4xf16> {
  %gamma = "relay.const"() {value = dense<1.0> : tensor<4xf16>} : () -> tensor<4xf16>
  %beta = "relay.const"() {value = dense<0.0> : tensor<4xf16>} : () -> tensor<4xf16>
  %y = "relay.layer_norm"(%x, %gamma, %beta) : (tensor<2x4xf16>, tensor<4xf16>, tensor<4xf16>) -> tensor<2x4xf16>
  return %y : tensor<2x4xf16>
}

// CHECK-LABEL: @layer_norm_of_any_batch
// CHECK-NEXT: {{.*}}: length along [2] <= 2,
func.func @layer_norm_of_any_batch(%x: tensor<?x?x4xf32>) -> tensor<?x?x4xf32> {
  %gamma = "relay.const"() {value = dense<1.0> : !four} : () -> !four
  %beta = "relay.const"() {value = dense<0.0> : !four} : () -> !four
  %y = "relay.layer_norm"(%x, %gamma, %beta) : (tensor<?x?x4xf32>, !four, !four) -> tensor<?x?x4xf32>
  return %y : tensor<?x?x4xf32>
}

// CHECK-LABEL: @instance_norm
// CHECK-NEXT: {{.*}}: length along [{{[0-9, ]+}}] <= 3,
func.func @instance_norm(%x: !image) -> !image {
  %gamma = "relay.const"() {value = dense<1.0> : !four} : () -> !four
  %beta = "relay.const"() {value = dense<0.0> : !four} : () -> !four
  %y = "relay.instance_norm"(%x, %gamma, %beta) : (!image, !four, !four) -> !image
  return %y : !image
}

// CHECK-LABEL: @group_norm
// CHECK-NEXT: {{.*}}: length along [{{[0-9, ]+}}] <= 4.24,
func.func @group_norm(%x: !image) -> !image {
  %gamma = "relay.const"() {value = dense<1.0> : !four} : () -> !four
  %beta = "relay.const"() {value = dense<0.0> : !four} : () -> !four
  %y = "relay.group_norm"(%x, %gamma, %beta) {num_groups = 2} : (!image, !four, !four) -> !image
  return %y : !image
}

// CHECK-LABEL: @l2_normalize
// CHECK-NEXT: {{.*}}: length along [1] <= 1,
func.func @l2_normalize(%x: !image) -> !image {
  %y = "relay.l2_normalize"(%x) {axis = array<i64: 1>, eps = 0.25} : (!image) -> !image
  return %y : !image
}

// CHECK-LABEL: @softmax
// TOSA-NEXT: tosa.sub: subtracts its maximum
// TOSA-NEXT: tosa.reduce_sum: has a term of one
// TOSA-NEXT: tosa.mul: sum along [3] <= 1,
func.func @softmax(%x: !image) -> !image {
  %y = "relay.softmax"(%x) : (!image) -> !image
  return %y : !image
}
