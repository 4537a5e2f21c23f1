// Each pass of the pipeline clears the way for another. By default it only folds.
// RUN: precast-opt %s --precast-optimize -o %t
// RUN: FileCheck %s --implicit-check-not=f16 < %t
// RUN: precast-opt %t --precast-optimize | diff - %t

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>

// The scale is [6, 4] / sqrt(3 + 1) = [3, 2], and the shift 3 - 3 * scale.
// CHECK-LABEL: @packed_weight_dropout_and_norm
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[1.800000e+01, 1.200000e+01], [6.000000e+00, 6.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[BIAS:.+]] = "relay.const"() {value = dense<[-6.000000e+00, -3.000000e+00]>
// CHECK-NEXT: %[[Y:.+]] = "relay.bias_add"(%[[SUM]], %[[BIAS]])
// CHECK-NEXT: return %[[Y]]
func.func @packed_weight_dropout_and_norm(%x: !row) -> !row {
  %gamma = "relay.const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %c = "relay.const"() {value = dense<3.0> : !pair} : () -> !pair
  %w = "relay.pack"(%gamma, %c) : (!pair, !pair) -> !square
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %kept = "relay.dropout"(%sum) : (!row) -> !row
  %y = "relay.batch_norm"(%kept, %gamma, %c, %c, %c) {epsilon = 1.0} : (!row, !pair, !pair, !pair, !pair) -> !row
  return %y : !row
}

// The second round joins the reshapes that the product stood between.
// CHECK-LABEL: @folded_scale_brings_reshapes_together
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00], [3.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: return %[[Y]]
func.func @folded_scale_brings_reshapes_together(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %flat = "relay.reshape"(%sum) : (!row) -> !pair
  %scaled = "relay.multiply"(%flat, %scale) : (!pair, !pair) -> !pair
  %y = "relay.reshape"(%scaled) : (!pair) -> !row
  return %y : !row
}

// (c - c) / sqrt(c) * c + c is c.
// CHECK-LABEL: @norm_of_a_constant
// CHECK-NEXT: %[[Y:.+]] = "relay.const"() {value = dense<[4.000000e+00, 1.600000e+01]>
// CHECK-NEXT: return %[[Y]]
func.func @norm_of_a_constant() -> !pair {
  %c = "relay.const"() {value = dense<[4.0, 16.0]> : !pair} : () -> !pair
  %y = "relay.batch_norm"(%c, %c, %c, %c, %c) {axis = 0, epsilon = 0.0} : (!pair, !pair, !pair, !pair, !pair) -> !pair
  return %y : !pair
}
