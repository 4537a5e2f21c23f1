// In f16 an embedding table goes narrow, even before a norm. In bf16 it would lose too many digits.
// RUN: precast-opt %s --precast-mixed-precision | FileCheck %s
// RUN: precast-opt %s --precast-mixed-precision=to=bf16 | FileCheck %s --check-prefix=BF16 --implicit-check-not=bf16

!table = tensor<1x512x4xf32>
!ids = tensor<1x2xi32>
!rows = tensor<1x2x4xf32>
!vector = tensor<4xf32>

// CHECK-LABEL: @table_before_a_norm
// CHECK: tosa.gather {{.*}} : (tensor<1x512x4xf16>, tensor<1x2xi32>) -> tensor<1x2x4xf16>
// CHECK: "relay.layer_norm"{{.*}} -> tensor<1x2x4xf32>
// BF16: @table_before_a_norm
func.func @table_before_a_norm(%ids: !ids, %gamma: !vector) -> !rows {
  %table = "tosa.const"() {values = dense<0.3> : !table} : () -> !table
  %rows = tosa.gather %table, %ids : (!table, !ids) -> !rows
  %y = "relay.layer_norm"(%rows, %gamma, %gamma) : (!rows, !vector, !vector) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @table_of_angles
// CHECK-NOT: f16
// CHECK: return
func.func @table_of_angles(%ids: !ids) -> !rows {
  %table = "tosa.const"() {values = dense<300.3> : !table} : () -> !table
  %rows = tosa.gather %table, %ids : (!table, !ids) -> !rows
  %y = tosa.sin %rows : (!rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @table_that_does_not_fit
// CHECK-NOT: f16
// CHECK: return
func.func @table_that_does_not_fit(%ids: !ids, %gamma: !vector) -> !rows {
  %table = "tosa.const"() {values = dense<1.0e5> : !table} : () -> !table
  %rows = tosa.gather %table, %ids : (!table, !ids) -> !rows
  %y = "relay.layer_norm"(%rows, %gamma, %gamma) : (!rows, !vector, !vector) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @rows_that_f16_would_flush
// CHECK-NOT: f16
// CHECK: return
func.func @rows_that_f16_would_flush(%ids: !ids, %gamma: !vector) -> !rows {
  %table = "tosa.const"() {values = dense<2.0e-8> : !table} : () -> !table
  %rows = tosa.gather %table, %ids : (!table, !ids) -> !rows
  %y = "relay.layer_norm"(%rows, %gamma, %gamma) : (!rows, !vector, !vector) -> !rows
  return %y : !rows
}
