// The ops that widen levels in TOSA. levels.py checks the values, in each dialect.
// RUN: precast-opt %s --precast-fold-constants --precast-compress-weights=to=i4 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING < %t

!one = tensor<1xf32>
!row = tensor<1x1x512xf32>
!column = tensor<1x2x1xf32>
!w = tensor<1x2x512xf32>

// CHECK-LABEL: @a_table_takes_8_bits_and_is_gathered_first
// CHECK-DAG: "tosa.const"{{.*}} -> tensor<2x16x32xi8>
// CHECK-DAG: tosa.gather {{.*}} -> tensor<1x3x512xi8>
// CHECK-DAG: tosa.gather {{.*}} -> tensor<1x3x16xf16>
// CHECK: tosa.mul {{.*}} -> tensor<3x16x32xf32>
func.func @a_table_takes_8_bits_and_is_gathered_first(%ids: tensor<1x3xi32>) -> tensor<1x3x512xf32> {
  %few = "tosa.const"() {values = dense<[[[1.0], [3.0]]]> : !column} : () -> !column
  %zeros = "tosa.const"() {values = dense<0.0> : !row} : () -> !row
  %w = tosa.add %few, %zeros : (!column, !row) -> !w
  %y = tosa.gather %w, %ids : (!w, tensor<1x3xi32>) -> tensor<1x3x512xf32>
  return %y : tensor<1x3x512xf32>
}

// CHECK-LABEL: @two_levels_share_a_byte
// CHECK: "tosa.const"{{.*}} -> tensor<2x16x1x16xi8>
// CHECK: tosa.logical_left_shift {{.*}} -> tensor<2x16x2x16xi8>
// CHECK: tosa.arithmetic_right_shift
// CHECK: tosa.mul {{.*}} -> tensor<2x16x2x16xf32>
func.func @two_levels_share_a_byte(%x: tensor<1x512x1xf32>, %next: tensor<1x1x1xf32>) -> !column {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %few = "tosa.const"() {values = dense<[[[1.0], [3.0]]]> : !column} : () -> !column
  %zeros = "tosa.const"() {values = dense<0.0> : !row} : () -> !row
  %w = tosa.add %few, %zeros : (!column, !row) -> !w
  %h = tosa.matmul %w, %x, %zero, %zero : (!w, tensor<1x512x1xf32>, !one, !one) -> !column
  %y = tosa.matmul %h, %next, %zero, %zero : (!column, tensor<1x1x1xf32>, !one, !one) -> !column
  return %y : !column
}

// CHECK-LABEL: @the_last_layer_takes_8_bits
// CHECK: "tosa.const"{{.*}} -> tensor<2x16x32xi8>
// CHECK-NOT: shift
// CHECK: tosa.matmul
func.func @the_last_layer_takes_8_bits(%x: tensor<1x512x1xf32>) -> !column {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %few = "tosa.const"() {values = dense<[[[1.0], [3.0]]]> : !column} : () -> !column
  %zeros = "tosa.const"() {values = dense<0.0> : !row} : () -> !row
  %w = tosa.add %few, %zeros : (!column, !row) -> !w
  %y = tosa.matmul %w, %x, %zero, %zero : (!w, tensor<1x512x1xf32>, !one, !one) -> !column
  return %y : !column
}

// WARNING: of the weight bytes get no levels
// CHECK-LABEL: @what_is_no_weight_takes_f16
// CHECK: "tosa.const"{{.*}} -> tensor<1x2x512xf16>
func.func @what_is_no_weight_takes_f16(%x: !w) -> !w {
  %few = "tosa.const"() {values = dense<[[[1.0], [3.0]]]> : !column} : () -> !column
  %zeros = "tosa.const"() {values = dense<0.0> : !row} : () -> !row
  %w = tosa.add %few, %zeros : (!column, !row) -> !w
  %y = tosa.add %x, %w : (!w, !w) -> !w
  return %y : !w
}

// CHECK-LABEL: @a_kept_layer_stays
// CHECK: %[[W:.+]] = "tosa.const"{{.*}} -> tensor<1x2x512xf32>
// CHECK-NEXT: tosa.matmul %[[W]], %arg0
func.func @a_kept_layer_stays(%x: tensor<1x512x1xf32>) -> !column {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %few = "tosa.const"() {values = dense<[[[1.0], [3.0]]]> : !column} : () -> !column
  %zeros = "tosa.const"() {values = dense<0.0> : !row} : () -> !row
  %w = tosa.add %few, %zeros : (!column, !row) -> !w
  %y = tosa.matmul %w, %x, %zero, %zero {precast.keep} : (!w, tensor<1x512x1xf32>, !one, !one) -> !column
  return %y : !column
}
