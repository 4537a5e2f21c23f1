// A plan as version 1 stored it. Inputs/plan-1.json may not change.
// RUN: precast-opt %s --precast-optimize=plan=%S/Inputs/plan-1.json | FileCheck %s

// CHECK-DAG: "relay.const"{{.*}} -> tensor<2x16x1x16xi8>
// CHECK-DAG: "relay.const"{{.*}} -> tensor<2x1x512xi8>
// CHECK-DAG: "relay.dense"{{.*}} -> tensor<2xf16>
// CHECK-DAG: "relay.dense"{{.*}} -> tensor<2xbf16>
// CHECK-DAG: "relay.dense"{{.*}} -> tensor<2xf32>

!x = tensor<512xf32>
!column = tensor<2x1xf32>
!w = tensor<2x512xf32>
!y = tensor<2xf32>
func.func @main(%x: !x, %given: !w) -> (!y, !y, !y) {
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %a = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %b = "relay.const"() {value = dense<[[2.0], [5.0]]> : !column} : () -> !column
  %v = "relay.multiply"(%a, %ones) : (!column, !x) -> !w
  %w = "relay.multiply"(%b, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %v) : (!x, !w) -> !y loc("first")
  %1 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("first")
  %2 = "relay.dense"(%x, %given) : (!x, !w) -> !y loc("model.py":7:3)
  return %0, %1, %2 : !y, !y, !y
}
