// RUN: test-find-norms %s | FileCheck %s --implicit-check-not=:
//
// Norms that are spelled out in relay ops.

!x = tensor<4x4xf32>
!column = tensor<4x1xf32>

// CHECK-LABEL: @layer_norm
// CHECK-NEXT: relay.divide: length along [1] <= 2,
func.func @layer_norm(%x: !x) -> !x {
  %mean = "relay.mean"(%x) {axis = array<i64: 1>, keepdims = true} : (!x) -> !column
  %centred = "relay.subtract"(%x, %mean) : (!x, !column) -> !x
  %squares = "relay.multiply"(%centred, %centred) : (!x, !x) -> !x
  %variance = "relay.mean"(%squares) {axis = array<i64: 1>, keepdims = true} : (!x) -> !column
  %epsilon = "relay.const"() {value = dense<1.0e-05> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.add"(%variance, %epsilon) : (!column, tensor<f32>) -> !column
  %root = "relay.sqrt"(%guarded) : (!column) -> !column
  %y = "relay.divide"(%centred, %root) : (!x, !column) -> !x
  return %y : !x
}

// CHECK-LABEL: @excluded_axis
// CHECK-NEXT: relay.divide: length along [0] <= 2,
func.func @excluded_axis(%x: !x) -> !x {
  %squares = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %variance = "relay.mean"(%squares) {axis = array<i64: 1>, exclude = true} : (!x) -> tensor<4xf32>
  %epsilon = "relay.const"() {value = dense<1.0e-05> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.add"(%variance, %epsilon) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %root = "relay.sqrt"(%guarded) : (tensor<4xf32>) -> tensor<4xf32>
  %y = "relay.divide"(%x, %root) : (!x, tensor<4xf32>) -> !x
  return %y : !x
}

// CHECK-LABEL: @mean_by_dense
// CHECK-NEXT: relay.divide: length along [1] <= 2,
func.func @mean_by_dense(%x: !x) -> !x {
  %squares = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %weight = "relay.const"() {value = dense<0.25> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %variance = "relay.dense"(%squares, %weight) : (!x, tensor<1x4xf32>) -> !column
  %epsilon = "relay.const"() {value = dense<1.0e-05> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.add"(%variance, %epsilon) : (!column, tensor<f32>) -> !column
  %root = "relay.sqrt"(%guarded) : (!column) -> !column
  %y = "relay.divide"(%x, %root) : (!x, !column) -> !x
  return %y : !x
}

// CHECK-LABEL: @one_over_root
// CHECK-NEXT: relay.multiply: length along [1] <= 1, epsilon 1 is operand 1 of relay.maximum
func.func @one_over_root(%x: !x) -> !x {
  %squares = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %sum = "relay.sum"(%squares) {axis = array<i64: 1>, keepdims = true} : (!x) -> !column
  %one = "relay.const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.maximum"(%sum, %one) : (!column, tensor<f32>) -> !column
  %root = "relay.sqrt"(%guarded) : (!column) -> !column
  %inverse = "relay.divide"(%one, %root) : (tensor<f32>, !column) -> !column
  %y = "relay.multiply"(%x, %inverse) : (!x, !column) -> !x
  return %y : !x
}

// Without the axis that it sums, the variance of a row meets a column.
// CHECK-LABEL: @dropped_axis
func.func @dropped_axis(%x: !x) -> !x {
  %squares = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %variance = "relay.mean"(%squares) {axis = array<i64: 1>} : (!x) -> tensor<4xf32>
  %epsilon = "relay.const"() {value = dense<1.0e-05> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.add"(%variance, %epsilon) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %root = "relay.sqrt"(%guarded) : (tensor<4xf32>) -> tensor<4xf32>
  %y = "relay.divide"(%x, %root) : (!x, tensor<4xf32>) -> !x
  return %y : !x
}

// CHECK-LABEL: @dense_skips_a_term
func.func @dense_skips_a_term(%x: !x) -> !x {
  %squares = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %weight = "relay.const"() {value = dense<[[0.5, 0.5, 0.5, 0.0]]> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %variance = "relay.dense"(%squares, %weight) : (!x, tensor<1x4xf32>) -> !column
  %epsilon = "relay.const"() {value = dense<1.0e-05> : tensor<f32>} : () -> tensor<f32>
  %guarded = "relay.add"(%variance, %epsilon) : (!column, tensor<f32>) -> !column
  %root = "relay.sqrt"(%guarded) : (!column) -> !column
  %y = "relay.divide"(%x, %root) : (!x, !column) -> !x
  return %y : !x
}
