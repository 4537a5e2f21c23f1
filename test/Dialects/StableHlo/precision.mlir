// StableHLO is retyped with its regions, and its sums stay in f32.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i64 to=f16,i32 convert-io=true' | FileCheck %s
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 accumulate=narrow' | FileCheck %s --check-prefix=NARROW
// RUN: precast-opt %s --precast-mixed-precision | FileCheck %s --check-prefix=MIXED

!x = tensor<4x64xf32>
!w = tensor<64x64xf32>
!one = tensor<f32>
#plain = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>

// CHECK-LABEL: @product
// CHECK: "stablehlo.dot_general"{{.*}} : (tensor<4x64xf16>, tensor<64x64xf16>) -> tensor<4x64xf32>
// NARROW-LABEL: @product
// NARROW: "stablehlo.dot_general"{{.*}} -> tensor<4x64xf16>
// MIXED-LABEL: @product
// MIXED: "stablehlo.dot_general"{{.*}} : (tensor<4x64xf16>, tensor<64x64xf16>) -> tensor<4x64xf32>
func.func @product(%x: !x, %w: !w) -> !x {
  %y = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #plain}> : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @product_with_an_algorithm
// CHECK: "stablehlo.dot_general"{{.*}} : (tensor<1x1xf32>, tensor<1x1xf32>)
func.func @product_with_an_algorithm(%x: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %y = "stablehlo.dot_general"(%x, %x) <{dot_dimension_numbers = #plain, algorithm = #stablehlo.dot_algorithm<lhs_precision_type = f32>}> : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CHECK-LABEL: @long_sum
// CHECK: "stablehlo.add"{{.*}} -> tensor<f32>
// NARROW-LABEL: @long_sum
// NARROW: "stablehlo.add"{{.*}} -> tensor<f16>
func.func @long_sum(%x: !x) -> tensor<4xf32> {
  %zero = "stablehlo.constant"() <{value = dense<0.0> : !one}> : () -> !one
  %y = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %s = "stablehlo.add"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%s) : (!one) -> ()
  }) : (!x, !one) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// MIXED-LABEL: @pool_follows_its_neighbours
// MIXED: dense<0xFC00> : tensor<f16>
// MIXED: "stablehlo.maximum"{{.*}} -> tensor<f16>
// MIXED: }) : (tensor<4x64xf16>, tensor<f16>) -> tensor<2x64xf16>
func.func @pool_follows_its_neighbours(%x: !x, %w: !w) -> tensor<2x64xf32> {
  %least = "stablehlo.constant"() <{value = dense<0xFF800000> : !one}> : () -> !one
  %pooled = "stablehlo.reduce_window"(%x, %least) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %m = "stablehlo.maximum"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%m) : (!one) -> ()
  }) : (!x, !one) -> tensor<2x64xf32>
  %y = "stablehlo.dot_general"(%pooled, %w) <{dot_dimension_numbers = #plain}> : (tensor<2x64xf32>, !w) -> tensor<2x64xf32>
  return %y : tensor<2x64xf32>
}

// CHECK-LABEL: @argmax
// CHECK: "stablehlo.iota"(){{.*}} -> tensor<4x64xi32>
// CHECK: ^bb0(%{{.+}}: tensor<f16>, %{{.+}}: tensor<i32>, %{{.+}}: tensor<f16>, %{{.+}}: tensor<i32>):
// CHECK: -> (tensor<4xf16>, tensor<4xi32>)
func.func @argmax(%x: !x) -> tensor<4xi64> {
  %positions = "stablehlo.iota"() <{iota_dimension = 1}> : () -> tensor<4x64xi64>
  %least = "stablehlo.constant"() <{value = dense<0xFF800000> : !one}> : () -> !one
  %zero = "stablehlo.constant"() <{value = dense<0> : tensor<i64>}> : () -> tensor<i64>
  %y:2 = "stablehlo.reduce"(%x, %positions, %least, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%a: !one, %i: tensor<i64>, %b: !one, %j: tensor<i64>):
    %first = "stablehlo.compare"(%a, %b) <{comparison_direction = #stablehlo<comparison_direction GE>}> : (!one, !one) -> tensor<i1>
    %value = "stablehlo.select"(%first, %a, %b) : (tensor<i1>, !one, !one) -> !one
    %position = "stablehlo.select"(%first, %i, %j) : (tensor<i1>, tensor<i64>, tensor<i64>) -> tensor<i64>
    "stablehlo.return"(%value, %position) : (!one, tensor<i64>) -> ()
  }) : (!x, tensor<4x64xi64>, !one, tensor<i64>) -> (tensor<4xf32>, tensor<4xi64>)
  return %y#1 : tensor<4xi64>
}

// CHECK-LABEL: @loop_and_cases
// CHECK-NOT: f32
// CHECK: return
func.func @loop_and_cases(%x: !x, %which: tensor<i32>, %goesOn: tensor<i1>) -> !x {
  %y = "stablehlo.while"(%x) ({
  ^bb0(%h: !x):
    "stablehlo.return"(%goesOn) : (tensor<i1>) -> ()
  }, {
  ^bb0(%h: !x):
    %next = "stablehlo.case"(%which) ({
      %t = "stablehlo.tanh"(%h) : (!x) -> !x
      "stablehlo.return"(%t) : (!x) -> ()
    }, {
      %s = "chlo.square"(%h) : (!x) -> !x
      "stablehlo.return"(%s) : (!x) -> ()
    }) : (tensor<i32>) -> !x
    "stablehlo.return"(%next) : (!x) -> ()
  }) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @table_and_indices
// CHECK: "stablehlo.gather"{{.*}} : (tensor<64x64xf16>, tensor<4x1xi32>) -> tensor<4x64xf16>
// MIXED-LABEL: @table_and_indices
// MIXED: "stablehlo.gather"{{.*}} : (tensor<64x64xf16>, tensor<4x1xi64>) -> tensor<4x64xf16>
func.func @table_and_indices(%ids: tensor<4x1xi64>) -> !x {
  %table = "stablehlo.constant"() <{value = dense<0.5> : !w}> : () -> !w
  %y = "stablehlo.gather"(%table, %ids) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 64>}> : (!w, tensor<4x1xi64>) -> !x
  return %y : !x
}

// MIXED-LABEL: @tiny_factor_behind_a_broadcast
// MIXED: "stablehlo.multiply"{{.*}} -> tensor<2x2xf32>
func.func @tiny_factor_behind_a_broadcast(%x: tensor<2x2xf16>) -> tensor<2x2xf16> {
  %wide = "stablehlo.convert"(%x) : (tensor<2x2xf16>) -> tensor<2x2xf32>
  %factors = "stablehlo.constant"() <{value = dense<[1.0, 3.0e-5]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %rows = "stablehlo.broadcast_in_dim"(%factors) <{broadcast_dimensions = array<i64: 1>}> : (tensor<2xf32>) -> tensor<2x2xf32>
  %scaled = "stablehlo.multiply"(%wide, %rows) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = "stablehlo.convert"(%scaled) : (tensor<2x2xf32>) -> tensor<2x2xf16>
  return %y : tensor<2x2xf16>
}
