// A sum that Precast does not recognise keeps its types, and so must still add in f32.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16' | FileCheck %s

// CHECK: "stablehlo.reduce"
// CHECK-NOT: f16
// CHECK: "stablehlo.return"
func.func @sum_from_data(%x: tensor<4096xf32>, %start: tensor<f32>) -> tensor<f32> {
  %y = "stablehlo.reduce"(%x, %start) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = "stablehlo.add"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%sum) : (tensor<f32>) -> ()
  }) : (tensor<4096xf32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
