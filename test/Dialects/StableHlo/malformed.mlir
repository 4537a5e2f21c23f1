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

// -----

!x = tensor<1x4x1xf32>
func.func @convolution_of_the_wrong_size(%x: !x) -> !x {
  %w = "stablehlo.constant"() <{value = dense<1.0> : tensor<2x1x1xf32>}> : () -> tensor<2x1x1xf32>
  // expected-warning @+1 {{its operands give shape [1, 3,}}
  %y = "stablehlo.convolution"(%x, %w) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}> : (!x, tensor<2x1x1xf32>) -> !x
  return %y : !x
}

// -----

!x = tensor<1x1x1xf32>
func.func @convolution_without_a_step(%x: !x) -> !x {
  // expected-warning @+1 {{it must have positive steps}}
  %y = "stablehlo.convolution"(%x, %x) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, window_strides = array<i64: 0>}> : (!x, !x) -> !x
  return %y : !x
}

// -----

func.func @constant_of_another_shape() -> tensor<2xf32> {
  // expected-warning @+1 {{its value does not have the type of its result}}
  %y = "stablehlo.constant"() <{value = dense<1.0> : tensor<3xf32>}> : () -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @gather_without_attributes(%x: tensor<2xf32>, %i: tensor<2xi32>) -> tensor<2xf32> {
  // expected-warning @+1 {{attribute 'slice_sizes' must be a list}}
  %y = "stablehlo.gather"(%x, %i) : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @uses_its_own_result(%i: tensor<i32>) -> tensor<2xf32> {
  %y = "stablehlo.case"(%i) ({
    // expected-warning @+1 {{stablehlo.reshape depends on a cycle}}
    %a = "stablehlo.reshape"(%a) : (tensor<2xf32>) -> tensor<2xf32>
    "stablehlo.return"(%a) : (tensor<2xf32>) -> ()
  }) : (tensor<i32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
