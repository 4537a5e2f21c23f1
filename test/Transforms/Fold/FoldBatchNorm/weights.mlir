// What a fold does to shared weights, recorded ranges and locations.
// RUN: precast-opt %s --precast-fold-batch-norm | FileCheck %s
// RUN: precast-opt %s --precast-fold-batch-norm='max-growth=0 explain=true' --verify-diagnostics=only-expected | FileCheck %s --check-prefix=TIGHT
// RUN: precast-opt %s --precast-fold-batch-norm --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOCATION

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>

// CHECK-LABEL: @splat_grows_within_max_growth
// CHECK-NEXT{LITERAL}: dense<[[2.000000e+00, 3.000000e+00], [2.000000e+00, 3.000000e+00]]>
// TIGHT-LABEL: @splat_grows_within_max_growth
// TIGHT: relay.multiply
func.func @splat_grows_within_max_growth(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  // expected-remark @+1 {{left relay.multiply: folding would add 12 bytes, and max-growth is 0}}
  %scaled = "relay.multiply"(%x, %scale) : (!row, !pair) -> !row
  %y = "relay.dense"(%scaled, %w) : (!row, !square) -> !row
  return %y : !row
}

// CHECK-LABEL: @shared_weight_is_copied_within_max_growth
// CHECK-NEXT: %[[OLD:.+]] = "relay.const"() {{.*}}[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]
// CHECK-NEXT: %[[NEW:.+]] = "relay.const"() {{.*}}[2.000000e+00, 4.000000e+00], [9.000000e+00, 1.200000e+01]
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%arg0, %[[NEW]])
// CHECK-NEXT: return %[[Y]], %[[OLD]]
// TIGHT-LABEL: @shared_weight_is_copied_within_max_growth
// TIGHT: relay.multiply
func.func @shared_weight_is_copied_within_max_growth(%x: !row) -> (!row, !square) {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  // expected-remark @+1 {{left relay.multiply: folding would add 16 bytes, and max-growth is 0}}
  %y = "relay.multiply"(%sum, %scale) : (!row, !pair) -> !row
  return %y, %w : !row, !square
}

// The layer now gives the product's value, so it takes its range, and its location comes last.
// CHECK-LABEL: @range_and_location_follow_the_value
// CHECK: "relay.dense"{{.*}} {precast.range = array<f64: 0.000000e+00, 2.000000e+00>}
// TIGHT-LABEL: @range_and_location_follow_the_value
// LOCATION: "relay.dense"{{.*}} loc(fused["layer", "scale"])
func.func @range_and_location_follow_the_value(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %two = "relay.const"() {value = dense<2.0> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) {precast.range = array<f64: 0.0, 1.0>} : (!row, !square) -> !row loc("layer")
  %y = "relay.multiply"(%sum, %two) {precast.range = array<f64: 0.0, 2.0>} : (!row, !pair) -> !row loc("scale")
  return %y : !row
}

// The blob holds 2.0.
// CHECK-LABEL: @two_weights_on_one_blob
// CHECK-DAG: %[[OLD:.+]] = "relay.const"() {value = dense_resource<shared>
// CHECK-DAG: %[[NEW:.+]] = "relay.const"() {value = dense<6.000000e+00>
// CHECK: "relay.dense"(%arg0, %[[NEW]])
// CHECK-NEXT: "relay.dense"(%arg0, %[[OLD]])
// CHECK: shared: "0x0400000000000040"
func.func @two_weights_on_one_blob(%x: tensor<1x1xf32>) -> (tensor<1x1xf32>, tensor<1x1xf32>) {
  %v = "relay.const"() {value = dense_resource<shared> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %w = "relay.const"() {value = dense_resource<shared> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %three = "relay.const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %a = "relay.dense"(%x, %v) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %b = "relay.dense"(%x, %w) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %c = "relay.multiply"(%a, %three) : (tensor<1x1xf32>, tensor<f32>) -> tensor<1x1xf32>
  return %c, %b : tensor<1x1xf32>, tensor<1x1xf32>
}

{-# dialect_resources: {builtin: {shared: "0x0400000000000040"}} #-}
