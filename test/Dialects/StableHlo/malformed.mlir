// Nobody else verifies StableHLO. A malformed op is neither folded nor retyped.
// RUN: precast-opt %s --split-input-file --precast-optimize=precision=f16 --verify-diagnostics=only-expected -o %t
// RUN: precast-opt %s --split-input-file | diff - %t

func.func @shapes_differ() -> tensor<2xf32> {
  %a = "stablehlo.constant"() <{value = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  // expected-warning @+1 {{stablehlo.add is malformed, and is left as it is: its operands give shape [1]}}
  %y = "stablehlo.add"(%a, %a) : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @no_operand() -> tensor<2xf32> {
  // expected-warning @+1 {{wrong number of operands, results or regions}}
  %y = "stablehlo.convert"() : () -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @root_of_integers() -> tensor<i32> {
  %a = "stablehlo.constant"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
  // expected-warning @+1 {{it is not defined on i32}}
  %y = "stablehlo.sqrt"(%a) : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}

// -----

func.func @broadcast_past_the_rank() -> tensor<2x2xf32> {
  %a = "stablehlo.constant"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  // expected-warning @+1 {{its broadcast_dimensions are not distinct axes of its result}}
  %y = "stablehlo.broadcast_in_dim"(%a) <{broadcast_dimensions = array<i64: 40>}> : (tensor<2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

func.func @slice_past_the_end() -> tensor<2xf32> {
  %a = "stablehlo.constant"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  // expected-warning @+1 {{it does not lie within its operand}}
  %y = "stablehlo.slice"(%a) <{start_indices = array<i64: 1>, limit_indices = array<i64: 3>, strides = array<i64: 1>}> : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @product_of_unequal_lengths(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // expected-warning @+1 {{the sizes of its operands and its result do not match}}
  %y = "stablehlo.dot_general"(%x, %x) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

func.func @signed_comparison_of_unsigned() -> tensor<i1> {
  %a = "stablehlo.constant"() <{value = dense<200> : tensor<ui8>}> : () -> tensor<ui8>
  // expected-warning @+1 {{its compare_type does not suit its operands}}
  %y = "stablehlo.compare"(%a, %a) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
  return %y : tensor<i1>
}

// -----

func.func @loop_returns_too_little(%x: tensor<f32>, %goesOn: tensor<i1>) -> tensor<f32> {
  // expected-warning @+1 {{its second region must take and return its values}}
  %y = "stablehlo.while"(%x) ({
  ^bb0(%h: tensor<f32>):
    "stablehlo.return"(%goesOn) : (tensor<i1>) -> ()
  }, {
  ^bb0(%h: tensor<f32>):
    "stablehlo.return"() : () -> ()
  }) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
