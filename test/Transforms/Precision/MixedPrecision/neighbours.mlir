// Each connected group of the ops between layers takes the type that needs fewer casts.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<2x2xf32>
!matrix = tensor<1x2x2xf32>
!zero = tensor<1xf32>
!ids = tensor<1x2xi32>

// CHECK-LABEL: @between_layers
// CHECK: %[[A:.+]] = "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[B:.+]] = "relay.relu"(%[[A]]) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[C:.+]] = "relay.add"(%[[B]], %[[A]]) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: "relay.dense"(%[[C]], %[[C]])
func.func @between_layers(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{narrowed relay.relu to f16}}
  %b = "relay.relu"(%a) : (!x) -> !x
  %c = "relay.add"(%b, %a) : (!x, !x) -> !x
  %y = "relay.dense"(%c, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @between_wide_values
// CHECK-NEXT: %[[Y:.+]] = "relay.relu"(%arg0) : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: return %[[Y]]
func.func @between_wide_values(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.relu in f32: its neighbours are wide, and narrowing it would save no cast}}
  %y = "relay.relu"(%x) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @one_cast_after_beats_two_before
// CHECK-NEXT: %[[MAX:.+]] = "relay.maximum"(%arg0, %arg1) : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%[[MAX]])
// CHECK-NEXT: "relay.dense"(%[[X]], %[[X]])
func.func @one_cast_after_beats_two_before(%a: !x, %b: !x) -> !x {
  %max = "relay.maximum"(%a, %b) : (!x, !x) -> !x
  %y = "relay.dense"(%max, %max) : (!x, !x) -> !x
  return %y : !x
}

// At equal cost the bias is added to the f32 sum, and the two round once.
// CHECK-LABEL: @arithmetic_on_a_wide_value_stays_wide
// CHECK: %[[SUM:.+]] = tosa.matmul {{.*}} -> tensor<1x2x2xf32>
// CHECK-NEXT: %[[BIASED:.+]] = tosa.add %[[SUM]], %{{.+}} -> tensor<1x2x2xf32>
// CHECK-NEXT: %[[X:.+]] = tosa.cast %[[BIASED]] : {{.*}} -> tensor<1x2x2xf16>
// CHECK-NEXT: tosa.matmul %[[X]], %[[X]]
func.func @arithmetic_on_a_wide_value_stays_wide(%x: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %bias = "tosa.const"() {values = dense<1.0> : !matrix} : () -> !matrix
  %sum = tosa.matmul %x, %x, %zero, %zero : (!matrix, !matrix, !zero, !zero) -> !matrix
  %biased = tosa.add %sum, %bias : (!matrix, !matrix) -> !matrix
  %y = tosa.matmul %biased, %biased, %zero, %zero : (!matrix, !matrix, !zero, !zero) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @what_does_not_round_goes_narrow_at_equal_cost
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0)
// CHECK-NEXT: %[[T:.+]] = "relay.transpose"(%[[X]]) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%[[T]]) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: "relay.dense"(%[[RELU]], %[[RELU]])
func.func @what_does_not_round_goes_narrow_at_equal_cost(%x: !x) -> !x {
  %t = "relay.transpose"(%x) : (!x) -> !x
  %relu = "relay.relu"(%t) : (!x) -> !x
  %y = "relay.dense"(%relu, %relu) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @tensor_and_linalg_moves_follow_too
// CHECK: %[[T:.+]] = linalg.transpose ins(%{{.+}} : tensor<2x2xf16>) outs(%{{.+}} : tensor<2x2xf16>)
// CHECK-NEXT: %[[ROW:.+]] = tensor.collapse_shape %[[T]] {{.*}} into tensor<4xf16>
// CHECK-NEXT: linalg.dot ins(%[[ROW]], %[[ROW]] : {{.*}}) outs(%arg1 : tensor<f32>)
func.func @tensor_and_linalg_moves_follow_too(%x: !x, %init: tensor<f32>) -> tensor<f32> {
  %empty = tensor.empty() : !x
  %t = linalg.transpose ins(%x : !x) outs(%empty : !x) permutation = [1, 0]
  %row = tensor.collapse_shape %t [[0, 1]] : !x into tensor<4xf32>
  %y = linalg.dot ins(%row, %row : tensor<4xf32>, tensor<4xf32>) outs(%init : tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// A look-up has no multiply-adds to speed up, so its table takes the type of what it feeds.
// CHECK-LABEL: @table_that_feeds_a_product
// CHECK: %[[TABLE:.+]] = "tosa.const"() {{.*}} -> tensor<1x2x2xf16>
// CHECK-NEXT: %[[ROWS:.+]] = tosa.gather %[[TABLE]], %arg0
// CHECK-NEXT: tosa.matmul %[[ROWS]], %[[ROWS]]
func.func @table_that_feeds_a_product(%ids: !ids) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %table = "tosa.const"() {values = dense<[[[0.1, 0.2], [0.3, 0.4]]]> : !matrix} : () -> !matrix
  %rows = tosa.gather %table, %ids : (!matrix, !ids) -> !matrix
  %y = tosa.matmul %rows, %rows, %zero, %zero : (!matrix, !matrix, !zero, !zero) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @table_that_feeds_a_wide_op
// CHECK-NOT: f16
// CHECK: return
func.func @table_that_feeds_a_wide_op(%ids: !ids) -> !matrix {
  %table = "tosa.const"() {values = dense<[[[0.1, 0.2], [0.3, 0.4]]]> : !matrix} : () -> !matrix
  // expected-remark @+1 {{kept tosa.gather in f32: it is or feeds an exponential}}
  %rows = tosa.gather %table, %ids : (!matrix, !ids) -> !matrix
  %y = tosa.exp %rows : (!matrix) -> !matrix
  return %y : !matrix
}
