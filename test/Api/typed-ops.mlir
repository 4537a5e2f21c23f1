// Ops that only the table in TypedHost.c describes.
// RUN: test-typed-host %s 'precision=f16 explain=true' 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t
// RUN: test-typed-host %s 'precision=f16 evidence=proved' | FileCheck %s --check-prefix=PROVED
// RUN: test-typed-host %s precision=bf16 | FileCheck %s --check-prefix=NO-CAST
// RUN: test-typed-host | FileCheck %s --check-prefix=TABLE

// TABLE: the ports of 'bad.ports' are 'TT', not of a form such as
// TABLE-NEXT: 'bad.sum' has an accumulator, but its role has no sum
// TABLE-NEXT: the types of 'bad.types' are not a set of PrecastType
// TABLE-NEXT: the role of 'bad.product' needs its describeProduct
// TABLE-NEXT: the role of 'bad.reduction' needs its function
// TABLE-NEXT: the role in row 0 needs precastDescribeTypedOps

!x = tensor<3x2xf32>
!w = tensor<2x2xf32>

// The scale goes into the weight's rows, and the ReLU follows both layers.
// CHECK-LABEL: @layers
// CHECK-DAG: %[[X:.+]] = "my.cast"(%arg0)
// CHECK-DAG: %[[W:.+]] = "my.const"() {data = dense<{{\[}}[2.000000e+00, 4.000000e+00], [9.000000e+00, 1.200000e+01]]> : tensor<2x2xf16>}
// CHECK: %[[A:.+]] = "my.dense"(%[[X]], %[[W]]) {formula = "mk,nk->mn", sum = f32} {{.*}} -> tensor<3x2xf16>
// CHECK-NEXT: %[[B:.+]] = "my.relu"(%[[A]]) {{.*}} -> tensor<3x2xf16>
// CHECK-NEXT: "my.product"(%[[B]], %[[B]]) {{.*}} -> tensor<3x3xf32>
// NO-CAST-LABEL: @layers
// NO-CAST: arith.truncf %arg0
func.func @layers(%x: !x) -> tensor<3x3xf32> {
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %s = "my.const"() {data = dense<[2.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "my.dense"(%x, %w) {formula = "mk,nk->mn"} : (!x, !w) -> !x
  %1 = "my.mul"(%0, %s) : (!x, tensor<2xf32>) -> !x
  %2 = "my.relu"(%1) : (!x) -> !x
  %3 = "my.product"(%2, %2) {formula = "mk,nk->mn"} : (!x, !x) -> tensor<3x3xf32>
  return %3 : tensor<3x3xf32>
}

// An RMS norm is recognised in the host's ops, so the layer after it is proved for any input.
// PROVED-LABEL: @norm
// PROVED: "my.rsqrt"{{.*}} -> tensor<3x1xf32>
// PROVED: "my.product"{{.*}} : (tensor<3x2xf16>, tensor<2x2xf16>)
func.func @norm(%x: !x) -> !x {
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %epsilon = "my.const"() {data = dense<1.0e-5> : tensor<f32>} : () -> tensor<f32>
  %squares = "my.mul"(%x, %x) : (!x, !x) -> !x
  %sum = "my.sum"(%squares) {axes = 2} : (!x) -> tensor<3xf32>
  %column = "my.reshape"(%sum) : (tensor<3xf32>) -> tensor<3x1xf32>
  %guarded = "my.add"(%column, %epsilon) : (tensor<3x1xf32>, tensor<f32>) -> tensor<3x1xf32>
  %inverse = "my.rsqrt"(%guarded) : (tensor<3x1xf32>) -> tensor<3x1xf32>
  %unit = "my.mul"(%x, %inverse) : (!x, tensor<3x1xf32>) -> !x
  %y = "my.product"(%unit, %w) {formula = "mk,kn->mn"} : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @constants
// CHECK-NEXT: dense<[4.000000e+00, 6.000000e+00]>
// CHECK-NEXT: return
func.func @constants() -> tensor<2xf32> {
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %y = "my.sum"(%w) {axes = 1} : (!w) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// WHY-DAG: my.relu is malformed, and is left as it is: it has the wrong number of operands
// WHY-DAG: kept my.tanh in f32: its dialect has no such op in the narrow type
// WHY-DAG: kept my.mish in f32: no rule shows
// WHY-DAG: kept my.sum in f32: the host gave an axis that its operand lacks
// WHY-DAG: left my.mul: the host gave 'mk,kn->km', which does not fit its shapes
func.func @ops_that_stay(%x: !x) -> (!x, !x, !x, !x, !x) {
  %w = "my.const"() {data = dense<2.0> : !w} : () -> !w
  %two = "my.const"() {data = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "my.relu"(%x, %x) : (!x, !x) -> !x
  %1 = "my.tanh"(%x) : (!x) -> !x
  %2 = "my.mish"(%x) : (!x) -> !x
  %3 = "my.sum"(%x) {axes = 4} : (!x) -> !x
  %4 = "my.product"(%x, %w) {formula = "mk,kn->km"} : (!x, !w) -> !x
  %5 = "my.mul"(%4, %two) : (!x, tensor<f32>) -> !x
  return %0, %1, %2, %3, %5 : !x, !x, !x, !x, !x
}
