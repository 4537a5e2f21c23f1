// A front end's custom syntax cannot be parsed, and a note says how to get the generic form.
// RUN: not precast-opt %s 2>&1 | FileCheck %s
// CHECK: precast-opt: note: {{.*}}--mlir-print-op-generic

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = stablehlo.add %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}
