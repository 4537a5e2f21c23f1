// explain=summary gives one remark for each reason, with a count, at the first op that has it.
// RUN: precast-opt %s --precast-mixed-precision=explain=summary -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: precast-opt %s --precast-optimize='precision=f16 explain=summary' -o /dev/null 2>&1 | FileCheck %s
// RUN: precast-opt %s --precast-optimize='explain precision=f16' -o /dev/null 2>&1 | FileCheck %s --check-prefix=EACH
// RUN: precast-opt %s --precast-mixed-precision=explain --dump-pass-pipeline -o /dev/null 2>&1 | FileCheck %s --check-prefixes=PRINTED,EACH

// PRINTED: explain=true
// EACH-COUNT-2: remark: narrowed relay.dense

!x = tensor<2x2xf32>
func.func @main(%x: !x {precast.range = array<f64: 0.0, 1.0>}) -> (!x, !x, !x, !x, !x) {
  // CHECK: :[[#@LINE+1]]:8: remark: 3 ops, such as this one: kept tosa.sin in f32: it is or feeds a sine
  %0 = tosa.sin %x : (!x) -> !x
  %1 = tosa.cos %x : (!x) -> !x
  %2 = tosa.cos %1 : (!x) -> !x
  %w = "relay.const"() {value = dense<3.0> : !x} : () -> !x
  // CHECK: :[[#@LINE+1]]:8: remark: 2 ops, such as this one: narrowed relay.dense to f16: proved to fit
  %3 = "relay.dense"(%x, %w) : (!x, !x) -> !x
  %4 = "relay.dense"(%3, %w) : (!x, !x) -> !x
  return %0, %1, %2, %3, %4 : !x, !x, !x, !x, !x
}
