// Nobody else verifies a front end's ops, so a malformed layer or step is declined, not trusted.
// Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t

!x = tensor<2x2x2xf32>
!image = tensor<1x1x1x1xf32>

func.func @too_few_operands(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x) : (!x) -> !x
  // expected-remark @+1 {{left onnx.Mul: it has the wrong number of operands or results}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @weight_of_unknown_rank(%x: !x, %w: tensor<*xf32>) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %w) : (!x, tensor<*xf32>) -> !x
  // expected-remark @+1 {{left onnx.Mul: the layer's weight has no known shape}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @weight_with_too_few_axes(%x: !x, %w: tensor<2xf32>) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %w) : (!x, tensor<2xf32>) -> !x
  // expected-remark @+1 {{left onnx.Mul: its weight has the unexpected shape [2]}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @groups_that_do_not_divide(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %c) {group = 3 : si64} : (!x, !x) -> !x
  // expected-remark @+1 {{left onnx.Mul: its groups do not divide its channels}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @weight_with_other_channels(%x: !x, %w: tensor<3x2x1xf32>) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %w) : (!x, tensor<3x2x1xf32>) -> !x
  // expected-remark @+1 {{left onnx.Mul: its weight does not match the channels of its input and result}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @bias_that_is_no_vector(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %c, %c) : (!x, !x, !x) -> !x
  // expected-remark @+1 {{left onnx.Mul: the layer's bias does not match its result}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @step_of_two_element_types(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : tensor<f16>
  %sum = "onnx.Conv"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{left onnx.Mul: its operands differ in element type}}
  %y = "onnx.Mul"(%sum, %c) : (!x, tensor<f16>) -> !x
  return %y : !x
}

func.func @onnx_attributes(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %c) {pads = "none"} : (!x, !x) -> !x
  // expected-remark @+1 {{left onnx.Mul: its group, pads or auto_pad attribute is malformed}}
  %y = "onnx.Mul"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @onnx_old_broadcast(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  %sum = "onnx.Conv"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left onnx.Mul: it broadcasts by the rules before opset 7}}
  %y = "onnx.Mul"(%sum, %c) {axis = 1 : si64} : (!x, !x) -> !x
  return %y : !x
}

func.func @stablehlo_dimension_numbers(%x: !x) -> !x {
  %c = arith.constant dense<2.0> : !x
  // expected-warning @+1 {{its dimension_numbers are not of the form}}
  %sum = "stablehlo.convolution"(%x, %c) : (!x, !x) -> !x
  %y = "stablehlo.multiply"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @stablehlo_batch_groups(%x: tensor<4x2x2xf32>) -> !x {
  %c = arith.constant dense<2.0> : !x
  %w = arith.constant dense<2.0> : tensor<1x2x2xf32>
  %sum = "stablehlo.convolution"(%x, %w) {batch_group_count = 2, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>} : (tensor<4x2x2xf32>, tensor<1x2x2xf32>) -> !x
  // expected-remark @+1 {{left stablehlo.multiply: it has batch groups}}
  %y = "stablehlo.multiply"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

func.func @tf_filter(%x: !image, %w: !x) -> !image {
  %c = arith.constant dense<2.0> : !image
  %sum = "tf.Conv2D"(%x, %w) : (!image, !x) -> !image
  // expected-remark @+1 {{left tf.Mul: its filter is not a tensor of four known dimensions}}
  %y = "tf.Mul"(%sum, %c) : (!image, !image) -> !image
  return %y : !image
}

func.func @tf_bias_add(%x: !image, %bias: tensor<1xf32>) -> !image {
  %sum = "tf.Conv2D"(%x, %x) : (!image, !image) -> !image
  // expected-remark @+1 {{left tf.BiasAdd: its operands or its data_format are not what tf.BiasAdd takes}}
  %y = "tf.BiasAdd"(%sum, %bias) {data_format = "HWC"} : (!image, tensor<1xf32>) -> !image
  return %y : !image
}
