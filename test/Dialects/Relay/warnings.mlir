// MLIR verifies an op after every pass, but its warning comes once.
// RUN: precast-opt %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: precast-opt %s --precast-optimize=precision=f16 -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %stock-opt %s --pass-pipeline='builtin.module(cse,precast-optimize,func.func(cse))' -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:

func.func @main(%x: tensor<2x3x4xf32>, %y: tensor<2x3x4xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>, tensor<2x3x1xf32>) {
  // CHECK: :[[@LINE+1]]:8: warning: in Relay, this 'newshape' would not take [2, 3, 4] to [4, 6]
  %a = "relay.reshape"(%x) {newshape = array<i64: 0, -1>} : (tensor<2x3x4xf32>) -> tensor<4x6xf32>
  // CHECK: :[[@LINE+1]]:8: warning: in Relay, this 'newshape' would not take [2, 3, 4] to [4, 6]
  %b = "relay.reshape"(%y) {newshape = array<i64: 0, -1>} : (tensor<2x3x4xf32>) -> tensor<4x6xf32>
  // CHECK: :[[@LINE+1]]:8: warning: attribute 'k' is no integer, and counts as 1
  %c = "relay.topk"(%x) {k = 2.0, ret_type = "values"} : (tensor<2x3x4xf32>) -> tensor<2x3x1xf32>
  return %a, %b, %c : tensor<4x6xf32>, tensor<4x6xf32>, tensor<2x3x1xf32>
}
