// Ops that only the table in Host.c describes. Its convolutions have channels last, and weights
// of [inputs, outputs].
// RUN: test-host run %s precast-optimize explain=true 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks

!v = tensor<2xf32>
!m = tensor<2x2xf32>
!x = tensor<3x2xf32>

// The norm in every case: a scale of [3/2, 15/4] and a shift of [2 - 3, 4 - 15].
// CHECK-LABEL: @alone(
// CHECK-DAG: %[[S:.*]] = "my.const"() {data = dense<[1.500000e+00, 3.750000e+00]>
// CHECK-DAG: %[[T:.*]] = "my.const"() {data = dense<[-1.000000e+00, -1.100000e+01]>
// CHECK-DAG: %[[M:.*]] = "my.mul"(%arg0, %[[S]])
// CHECK: "my.add"(%[[M]], %[[T]])
func.func @alone(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %y = "my.norm"(%x, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @after(
// CHECK-DAG: dense<{{\[}}[1.500000e+00, 7.500000e+00], [4.500000e+00, 1.500000e+01]]>
// CHECK-DAG: dense<[2.000000e+00, 4.000000e+00]>
// CHECK: "my.conv"(%arg0
// CHECK-NEXT: return
func.func @after(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %c = "my.conv"(%x, %w, %b) : (!x, !m, !v) -> !x
  %y = "my.norm"(%c, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @without_bias(
// CHECK-DAG: dense<{{\[}}[1.500000e+00, 7.500000e+00], [4.500000e+00, 1.500000e+01]]>
// CHECK-DAG: %[[T:.*]] = "my.const"() {data = dense<[-1.000000e+00, -1.100000e+01]>
// CHECK-DAG: %[[C:.*]] = "my.conv"(%arg0
// CHECK: "my.add"(%[[C]], %[[T]])
func.func @without_bias(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %c = "my.conv"(%x, %w) : (!x, !m) -> !x
  %y = "my.norm"(%c, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// The bias is [2 - 1 - 33, 4 - 2 - 44].
// CHECK-LABEL: @before(
// CHECK-DAG: dense<{{\[}}[1.500000e+00, 3.000000e+00], [1.125000e+01, 1.500000e+01]]>
// CHECK-DAG: dense<[-3.200000e+01, -4.200000e+01]>
// CHECK: "my.conv"(%arg0
// CHECK-NEXT: return
func.func @before(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %n = "my.norm"(%x, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %y = "my.conv"(%n, %w, %b) : (!x, !m, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @before_groups(
// CHECK-DAG: dense<{{\[}}[3.000000e+00, 1.500000e+01]]>
// CHECK-DAG: dense<[0.000000e+00, -4.000000e+01]>
// CHECK: "my.conv"(%arg0
// CHECK-NEXT: return
func.func @before_groups(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[2.0, 4.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %n = "my.norm"(%x, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %y = "my.conv"(%n, %w, %b) {groups = 2} : (!x, tensor<1x2xf32>, !v) -> !x
  return %y : !x
}

// The padding would be shifted too.
// CHECK-LABEL: @before_padding(
// CHECK: %[[A:.*]] = "my.add"
// CHECK: "my.conv"(%[[A]]
func.func @before_padding(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %n = "my.norm"(%x, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %y = "my.conv"(%n, %w, %b) {pad = 1} : (!x, !m, !v) -> !x
  return %y : !x
}

// A table with no constant, add or multiply still gets the fold that needs none.
// CHECK-LABEL: @bare(
// CHECK-DAG: arith.constant dense<{{\[}}[1.500000e+00, 7.500000e+00], [4.500000e+00, 1.500000e+01]]>
// CHECK: %[[C:.*]] = "bare.conv"(%arg0
// CHECK-NEXT: "my.unlisted"(%[[C]])
// CHECK-NEXT: "bare.norm"
// CHECK-NEXT: return
// WHY-DAG: cannot broadcast a vector
func.func @bare(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %c = "bare.conv"(%x, %w, %b) : (!x, !m, !v) -> !x
  %n = "bare.norm"(%c, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %u = "my.unlisted"(%n) : (!x) -> !x
  %y = "bare.norm"(%u, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @declined_norms(
// CHECK-COUNT-4: "my.norm"
// WHY-DAG: the host asked for it to be left alone
// WHY-DAG: the host did not set its axis
// WHY-DAG: the host gave 2 as its axis
// WHY-DAG: its epsilon is negative or not finite
func.func @declined_norms(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %0 = "my.norm"(%x, %g, %b, %b, %g) {axis = 1, eps = 1, training = 1} : (!x, !v, !v, !v, !v) -> !x
  %1 = "my.norm"(%0, %g, %b, %b, %g) {eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %2 = "my.norm"(%1, %g, %b, %b, %g) {axis = 2, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %y = "my.norm"(%2, %g, %b, %b, %g) {axis = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @declined_layers(
// CHECK-COUNT-2: "my.mul"
// WHY-DAG: one axis for both inputs and outputs
// WHY-DAG: fewer than one group
func.func @declined_layers(%x: !x) -> !x {
  %g = "my.const"() {data = dense<[3.0, 15.0]> : !v} : () -> !v
  %b = "my.const"() {data = dense<[2.0, 4.0]> : !v} : () -> !v
  %w = "my.const"() {data = dense<[[1.0, 2.0], [3.0, 4.0]]> : !m} : () -> !m
  %0 = "my.conv"(%x, %w) {weight_axis = 0} : (!x, !m) -> !x
  %1 = "my.norm"(%0, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  %2 = "my.conv"(%1, %w) {groups = 0} : (!x, !m) -> !x
  %y = "my.norm"(%2, %g, %b, %b, %g) {axis = -1, eps = 1} : (!x, !v, !v, !v, !v) -> !x
  return %y : !x
}

// CHECK-LABEL: @pack(
// CHECK-DAG: "my.const"() {data = dense<{{\[}}[1, 3], [2, 4]]>
// CHECK-DAG: "my.pack"({{.*}}) : (
func.func @pack() -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %a = "my.const"() {data = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "my.const"() {data = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "my.pack"(%a, %b) {dim = -1} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  %1 = "my.pack"(%a, %b) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<2x2xi32>
}
