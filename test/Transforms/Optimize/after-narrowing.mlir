// Constants that narrowing makes foldable are folded, unless that could outdate the evidence.
// RUN: precast-opt --precast-optimize='precision=f16 convert-io' %s -o %t
// RUN: FileCheck %s --implicit-check-not=broadcast_in_dim < %t
// RUN: precast-opt --precast-optimize='precision=f16 convert-io' %t | diff - %t
// RUN: precast-run %t --compare %s
// RUN: precast-opt --precast-optimize='precision=f16 convert-io evidence=proved' %s | FileCheck %s --check-prefix=PROVED

!x = tensor<3x2xf32>
!w = tensor<2x2xf32>

// In f16 the two values are one.
// CHECK: dense<1.000000e+00> : tensor<3x2xf16>
// PROVED: dense<1.000000e+00> : tensor<2xf16>
// PROVED: broadcast_in_dim
func.func @main(%x: !x {precast.range = array<f64: -4.0, 4.0>},
                %w: !w {precast.range = array<f64: -4.0, 4.0>}) -> !x {
  %c = "stablehlo.constant"() {value = dense<[1.0, 1.0001]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "stablehlo.dot"(%x, %w) : (!x, !w) -> !x
  %1 = "stablehlo.broadcast_in_dim"(%c) {broadcast_dimensions = array<i64: 1>} : (tensor<2xf32>) -> !x
  %2 = "stablehlo.maximum"(%0, %1) : (!x, !x) -> !x
  return %2 : !x
}
