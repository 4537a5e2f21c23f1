// Nobody else verifies a front end's packs and concats, so a malformed one is declined, not
// trusted. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t

!pair = tensor<2xi32>
!any = tensor<*xi32>

func.func @no_axis() -> !pair {
  %c = arith.constant dense<1> : !pair
  // expected-remark @+1 {{left onnx.Concat: attribute 'axis' is missing}}
  %y = "onnx.Concat"(%c) : (!pair) -> !pair
  return %y : !pair
}

func.func @axis_that_is_no_integer() -> !pair {
  %c = arith.constant dense<1> : !pair
  // expected-warning @+1 {{stablehlo.concatenate is malformed, and is left as it is: attribute 'dimension' must be one of 1 axes}}
  %y = "stablehlo.concatenate"(%c) {dimension = 0.0} : (!pair) -> !pair
  return %y : !pair
}

func.func @operands_of_two_ranks() -> !any {
  %a = arith.constant dense<1> : !pair
  %b = arith.constant dense<1> : tensor<i32>
  // expected-remark @+1 {{left tf.Pack: its operands differ in rank, or have too many axes}}
  %y = "tf.Pack"(%a, %b) : (!pair, tensor<i32>) -> !any
  return %y : !any
}
