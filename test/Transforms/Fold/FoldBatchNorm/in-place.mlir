// A chain that no layer takes becomes one multiply and one add.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s

!row = tensor<1x2xf32>
!pair = tensor<2xf32>

// (x + c) * c - c has the scale c and the shift c * c - c.
// CHECK-LABEL: @three_steps_become_two
// CHECK: %[[SCALE:.+]] = "tosa.const"() {{.*}}[2.000000e+00, 3.000000e+00]]> : tensor<1x2xf32>
// CHECK: %[[SCALED:.+]] = tosa.mul %arg0, %[[SCALE]]
// CHECK-NEXT: %[[SHIFT:.+]] = "tosa.const"() {{.*}}[2.000000e+00, 6.000000e+00]]> : tensor<1x2xf32>
// CHECK-NEXT: %[[Y:.+]] = tosa.add %[[SCALED]], %[[SHIFT]]
// CHECK-NEXT: return %[[Y]]
func.func @three_steps_become_two(%x: !row) -> !row {
  %c = "tosa.const"() {values = dense<[[2.0, 3.0]]> : !row} : () -> !row
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @+1 {{merged tosa.add into one multiply and one add}}
  %0 = tosa.add %x, %c : (!row, !row) -> !row
  %1 = tosa.mul %0, %c, %shift : (!row, !row, tensor<1xi8>) -> !row
  %2 = tosa.sub %1, %c : (!row, !row) -> !row
  return %2 : !row
}

// The scale is c / sqrt(c), and the shift c - c * scale.
// CHECK-LABEL: @lone_batch_norm
// CHECK-NEXT: %[[SCALE:.+]] = "relay.const"() {value = dense<[2.000000e+00, 4.000000e+00]>
// CHECK-NEXT: %[[SCALED:.+]] = "relay.multiply"(%arg0, %[[SCALE]])
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"() {value = dense<[-4.000000e+00, -4.800000e+01]>
// CHECK-NEXT: "relay.add"(%[[SCALED]], %[[SHIFT]])
func.func @lone_batch_norm(%x: !row) -> !row {
  %c = "relay.const"() {value = dense<[4.0, 16.0]> : !pair} : () -> !pair
  %y = "relay.batch_norm"(%x, %c, %c, %c, %c) {epsilon = 0.0} : (!row, !pair, !pair, !pair, !pair) -> !row
  return %y : !row
}

// CHECK-LABEL: @steps_that_cancel_go
// CHECK-NEXT: return %arg0
func.func @steps_that_cancel_go(%x: !row) -> !row {
  %c = "relay.const"() {value = dense<[2.0, 4.0]> : !pair} : () -> !pair
  %0 = "relay.multiply"(%x, %c) : (!row, !pair) -> !row
  %1 = "relay.divide"(%0, %c) : (!row, !pair) -> !row
  return %1 : !row
}
