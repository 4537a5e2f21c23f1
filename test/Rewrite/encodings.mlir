// The folds leave tensors with an encoding, and retyping keeps the encoding.
// RUN: precast-opt %s --precast-optimize --verify-diagnostics | FileCheck %s
// RUN: precast-opt %s --precast-optimize=precision=f16 --verify-diagnostics | mlir-opt -o /dev/null
// RUN: precast-opt %s --precast-simplify-inference --precast-convert-precision='from=f32 to=f16' --verify-diagnostics | FileCheck %s --check-prefix=HALF

!plain = tensor<1x2xf32>
!tagged = tensor<1x2xf32, "tag">

// CHECK-LABEL: @chain
// CHECK-COUNT-2: tosa.add {{.*}} -> tensor<1x2xf32, "tag">
// HALF-LABEL: @chain
// HALF-COUNT-2: tosa.add {{.*}} -> tensor<1x2xf16, "tag">
func.func @chain(%x: !tagged) -> !tagged {
  %k = "tosa.const"() {values = dense<[[2.0, 3.0]]> : !plain} : () -> !plain
  // expected-warning @+1 {{tosa.add is not folded, nor is any other op on a tensor with an encoding}}
  %0 = tosa.add %x, %k : (!tagged, !plain) -> !tagged
  %1 = tosa.add %0, %k : (!tagged, !plain) -> !tagged
  return %1 : !tagged
}

// CHECK-LABEL: @layouts
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: tosa.transpose
// CHECK-NEXT: return
func.func @layouts(%x: tensor<2x3xf32, "tag">) -> tensor<2x3xf32, "tag"> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32, "tag">) -> tensor<3x2xf32, "tag">
  %1 = tosa.abs %0 : (tensor<3x2xf32, "tag">) -> tensor<3x2xf32, "tag">
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32, "tag">) -> tensor<2x3xf32, "tag">
  return %2 : tensor<2x3xf32, "tag">
}

// CHECK-LABEL: @plain_ops_beside_them_fold
// CHECK-NEXT: dense<{{\[\[}}4.000000e+00, 6.000000e+00]]>
// CHECK-NEXT: tosa.sub
func.func @plain_ops_beside_them_fold(%x: !tagged) -> !tagged {
  %k = "tosa.const"() {values = dense<[[2.0, 3.0]]> : !plain} : () -> !plain
  %0 = tosa.add %k, %k : (!plain, !plain) -> !plain
  %1 = tosa.sub %x, %0 : (!tagged, !plain) -> !tagged
  return %1 : !tagged
}
