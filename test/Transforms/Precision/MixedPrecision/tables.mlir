// RUN: precast-opt --precast-mixed-precision %s -o %t
// RUN: FileCheck %s < %t
// RUN: %validate %t

// A look-up has no multiply-adds to speed up, so its table takes the type of what it feeds.

!table = tensor<1x2x2xf32>
!ids = tensor<1x2xi32>

// CHECK-LABEL: func @feeds_a_wide_op
// CHECK-NOT: f16
// CHECK: return
func.func @feeds_a_wide_op(%ids: !ids) -> !table {
  %table = "tosa.const"() {values = dense<[[[0.1, 0.2], [0.3, 0.4]]]> : !table} : () -> !table
  %0 = tosa.gather %table, %ids : (!table, !ids) -> !table
  %1 = tosa.exp %0 : (!table) -> !table
  return %1 : !table
}

// CHECK-LABEL: func @feeds_a_product
// CHECK: %[[ROWS:.*]] = tosa.gather {{.*}} -> tensor<1x2x2xf16>
// CHECK-NEXT: tosa.matmul %[[ROWS]], %[[ROWS]]
func.func @feeds_a_product(%ids: !ids) -> !table {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %table = "tosa.const"() {values = dense<[[[0.1, 0.2], [0.3, 0.4]]]> : !table} : () -> !table
  %0 = tosa.gather %table, %ids : (!table, !ids) -> !table
  %1 = tosa.matmul %0, %0, %zero, %zero : (!table, !table, tensor<1xf32>, tensor<1xf32>) -> !table
  return %1 : !table
}
