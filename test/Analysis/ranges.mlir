// The evidence that a narrow op fits, in remarks and in the summary; and malformed ranges.
// RUN: split-file %s %t
// RUN: precast-opt --precast-mixed-precision=explain=true --precast-summary %t/evidence.mlir -o /dev/null 2>&1 | FileCheck %s
// RUN: not precast-opt --precast-mixed-precision %t/inverted.mlir 2>&1 | FileCheck %s --check-prefix=INVERTED
// RUN: not precast-opt --precast-mixed-precision %t/malformed.mlir 2>&1 | FileCheck %s --check-prefix=MALFORMED

//--- evidence.mlir
!row = tensor<1x2xf32>
!square = tensor<2x2xf32>
func.func @main(%small: !row {precast.range = array<f64: -1.0, 1.0>},
                %large: !row {precast.range = array<f64: 0.0, 20000.0>}, %any: !row)
    -> (!row, !row, !row, !row) {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, -4.0]]> : !square} : () -> !square
  // CHECK: remark: narrowed relay.dense to f16: proved to fit
  %0 = "relay.dense"(%small, %w) : (!row, !square) -> !row
  // The second row of weights can multiply its input by seven.
  // CHECK: remark: kept relay.dense in f32: its range comes near overflow
  %1 = "relay.dense"(%large, %w) : (!row, !square) -> !row
  // CHECK: remark: narrowed relay.dense to f16: assumed to fit
  %2 = "relay.dense"(%any, %w) {precast.range = array<f64: -9.0, 9.0>} : (!row, !square) -> !row
  // CHECK: remark: narrowed relay.dense to f16: observed to fit
  %3 = "relay.dense"(%2, %w) : (!row, !square) -> !row
  return %0, %1, %2, %3 : !row, !row, !row, !row
}
// CHECK: ops: {{[0-9]+}}
// CHECK: relay.dense 4
// CHECK: constant bytes: 24
// CHECK-NEXT: f32 16
// CHECK-NEXT: f16 8
// CHECK-NEXT: multiply-adds: 16, 75.0% narrow
// CHECK-NEXT: narrow ops: 1 proved to fit, 1 observed to, 1 assumed to

//--- inverted.mlir
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  // INVERTED: inverted.mlir:3:8: error: precast.range is [2, 1], but its low must not exceed its high
  %0 = tosa.abs %x {precast.range = array<f64: 2.0, 1.0>} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

//--- malformed.mlir
// MALFORMED: malformed.mlir:2:1: error: precast.range must be array<f64: low, high>
func.func @main(%x: tensor<2xf32> {precast.range = [0, 1]}) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
