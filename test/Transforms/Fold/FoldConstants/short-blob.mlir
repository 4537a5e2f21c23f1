// A blob that is shorter than its type is an error at its op, and no output is written.
// RUN: rm -f %t
// RUN: not precast-opt %s --precast-fold-constants -o %t 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %stock-opt %s --pass-pipeline='builtin.module(precast-optimize)' 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: test ! -e %t

func.func @main() -> tensor<4xf32> {
  // CHECK: short-blob.mlir:[[#@LINE+1]]:8: error: {{.*}}'short'{{.*}} 4 bytes{{.*}} 16
  %x = "tosa.const"() {values = dense_resource<short> : tensor<4xf32>} : () -> tensor<4xf32>
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

{-# dialect_resources: {builtin: {short: "0x040000000000803F"}} #-}
