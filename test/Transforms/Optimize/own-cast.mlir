// Narrowing the layer removes the model's own cast, and the pipeline then folds across the gap.
// RUN: precast-opt --precast-optimize=precision=f16 %s -o %t
// RUN: FileCheck %s --implicit-check-not=relay.multiply < %t
// RUN: precast-opt --precast-optimize=precision=f16 %t | diff - %t
// RUN: precast-run %t --compare %s

// CHECK-LABEL: @main
// CHECK: dense<{{\[\[}}2.000000e+00, 4.000000e+00]]> : tensor<1x2xf16>
// CHECK: "relay.dense"(%arg0,
func.func @main(%x: tensor<3x2xf16>) -> tensor<3x1xf32> {
  %scale = "relay.const"() {value = dense<[2.0, 4.0]> : tensor<2xf16>} : () -> tensor<2xf16>
  %w = "relay.const"() {value = dense<1.0> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %0 = "relay.multiply"(%x, %scale) : (tensor<3x2xf16>, tensor<2xf16>) -> tensor<3x2xf16>
  %1 = "relay.cast"(%0) : (tensor<3x2xf16>) -> tensor<3x2xf32>
  %2 = "relay.dense"(%1, %w) : (tensor<3x2xf32>, tensor<1x2xf32>) -> tensor<3x1xf32>
  return %2 : tensor<3x1xf32>
}
