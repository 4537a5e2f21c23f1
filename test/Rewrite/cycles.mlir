// An op may use its own result in a module's body, in an unknown op's region, or in a block that
// nothing reaches. Every pass ends, and prints what can be parsed again.
// RUN: precast-opt %s --split-input-file --allow-unregistered-dialect --precast-optimize=precision=f16 --verify-diagnostics=only-expected | mlir-opt --split-input-file --allow-unregistered-dialect | FileCheck %s

!t = tensor<2x2xf32>
// CHECK-LABEL: module @in_a_module
// CHECK-COUNT-2: tosa.transpose
module @in_a_module {
  // expected-warning @+1 {{tosa.transpose depends on a cycle of ops, and is left as it is}}
  %0 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!t) -> !t
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (!t) -> !t
}

// -----

!t = tensor<2xf32>
// CHECK-LABEL: @in_an_unknown_region
// CHECK: %[[SUM:.*]] = tosa.add %[[SUM]]
func.func @in_an_unknown_region() {
  "host.graph"() ({
    %k = "tosa.const"() {values = dense<[1.0, 2.0]> : !t} : () -> !t
    // expected-warning @+1 {{depends on a cycle}}
    %0 = tosa.add %0, %k : (!t, !t) -> !t
    "host.end"(%0) : (!t) -> ()
  }) : () -> ()
  return
}

// -----

!t = tensor<2xf32>
// CHECK-LABEL: @in_dead_blocks
// CHECK-COUNT-2: tosa.add
func.func @in_dead_blocks(%x: !t) -> !t {
  %k = "tosa.const"() {values = dense<[1.0, 2.0]> : !t} : () -> !t
  return %x : !t
^first:
  // expected-warning @+1 {{depends on a cycle}}
  %0 = tosa.add %1, %k : (!t, !t) -> !t
  cf.br ^second
^second:
  %1 = tosa.add %0, %k : (!t, !t) -> !t
  return %1 : !t
}

// -----

!t = tensor<2xf32>
// CHECK-LABEL: module @out_of_order_is_no_cycle
// CHECK-NEXT: "host.use"
// CHECK-NEXT: dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NOT: tosa.abs
module @out_of_order_is_no_cycle {
  "host.use"(%0) : (!t) -> ()
  %0 = tosa.abs %k : (!t) -> !t
  %k = "tosa.const"() {values = dense<[-1.0, 2.0]> : !t} : () -> !t
}
