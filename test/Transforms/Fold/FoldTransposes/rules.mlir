// RUN: precast-opt %s --precast-fold-transposes=explain=true --verify-diagnostics=only-expected | FileCheck %s

// CHECK-LABEL: @between_layers
// CHECK-NEXT: %[[C:[0-9]+]] = {{.*}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
// CHECK-NEXT: %[[Y:[0-9]+]] = tosa.add %arg0, %[[C]]
// CHECK-NEXT: return %[[Y]]
func.func @between_layers(%x: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %c = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  // expected-remark @+1 {{moved tosa.transpose through 1 op(s), which saves 2 transpose(s)}}
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xi32>) -> tensor<2x3xi32>
  %1 = tosa.add %0, %c : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  return %2 : tensor<3x2xi32>
}

// An elided constant cannot be transposed now, so a move would save nothing.
// CHECK-LABEL: @elided
// CHECK-NEXT: dense_resource<__elided__> : tensor<2x3xi32>
// CHECK-NEXT: tosa.transpose %arg0
// CHECK-NEXT: tosa.add
// CHECK-NEXT: return
func.func @elided(%x: tensor<3x2xi32>) -> tensor<2x3xi32> {
  %c = "tosa.const"() {values = dense_resource<__elided__> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xi32>) -> tensor<2x3xi32>
  %1 = tosa.add %0, %c : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}
