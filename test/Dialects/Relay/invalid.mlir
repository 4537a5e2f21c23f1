// Each verifier names the operand or attribute at fault.
// RUN: precast-opt %s --split-input-file --verify-diagnostics

func.func @axis(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{attribute 'axis' is 2, outside [-2, 1]}}
  %r = "relay.batch_norm"(%x, %y, %y, %y, %y) {axis = 2} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @parameter_length(%x: tensor<2x3xf32>, %y: tensor<3xf32>, %z: tensor<2xf32>) {
  // expected-error @+1 {{operand #3 (mean) has shape [2], but must have [3]}}
  %r = "relay.batch_norm"(%x, %y, %y, %z, %y) : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @two_results(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{must have 1 or 3 results}}
  %r:2 = "relay.batch_norm"(%x, %y, %y, %y, %y) : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>)
  return
}

// -----

func.func @epsilon(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{attribute 'epsilon' must be a number in [0,}}
  %r = "relay.layer_norm"(%x, %y, %y) {epsilon = -1.0} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @misspelt(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{has no attribute 'eps'; it takes axis, epsilon, center, scale}}
  %r = "relay.layer_norm"(%x, %y, %y) {eps = 0.1, my.note} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @flag(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{attributes 'center' and 'scale' must be true or false}}
  %r = "relay.layer_norm"(%x, %y, %y) {center = "yes"} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @norm_groups(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{attribute 'num_groups' must be a positive divisor}}
  %r = "relay.group_norm"(%x, %y, %y) {num_groups = 2} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @no_eps(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'eps' is missing}}
  %r = "relay.l2_normalize"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @rate(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'rate' must be a number in [0, 1]}}
  %r = "relay.dropout"(%x) {rate = 1.5} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @pack_shapes(%x: tensor<3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{operand #1 has shape [2], which does not fit operand #0's [3]}}
  %r = "relay.pack"(%x, %y) : (tensor<3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @pack_types(%x: tensor<3xf32>, %y: tensor<3xf16>) {
  // expected-error @+1 {{operand #1 has element type f16, but must have f32}}
  %r = "relay.pack"(%x, %y) : (tensor<3xf32>, tensor<3xf16>) -> tensor<2x3xf32>
  return
}

// -----

func.func @pack_axis(%x: tensor<3xf32>) {
  // expected-error @+1 {{attribute 'axis' is -3, outside [-2, 1]}}
  %r = "relay.pack"(%x, %x) {axis = -3} : (tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @pack_of_nothing() {
  // expected-error @+1 {{takes at least 1 operand(s), but has 0}}
  %r = "relay.pack"() : () -> tensor<0xf32>
  return
}

// -----

func.func @concatenated_size(%x: tensor<3xf32>) {
  // expected-error @+1 {{result #0 has shape [5], but must have [6]}}
  %r = "relay.concatenate"(%x, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @constant_type() {
  // expected-error @+1 {{attribute 'value' must hold elements of the result's type}}
  %r = "relay.const"() {value = dense<1.0> : tensor<2xf32>} : () -> tensor<3xf32>
  return
}

// -----

func.func @unranked(%x: tensor<*xf32>) {
  // expected-error @+1 {{operand #0 must be a ranked tensor}}
  %r = "relay.relu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @integer_root(%x: tensor<3xi32>) {
  // expected-error @+1 {{operand #0 cannot have element type i32}}
  %r = "relay.sqrt"(%x) : (tensor<3xi32>) -> tensor<3xi32>
  return
}

// -----

func.func @broadcast(%x: tensor<2x3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{operand #1 has shape [2], which does not broadcast with [2, 3]}}
  %r = "relay.add"(%x, %y) : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @reshaped_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{operand #0 has 6 elements, but the result has 5}}
  %r = "relay.reshape"(%x) : (tensor<2x3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @permutation(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'axes' must be a permutation of 2 axes}}
  %r = "relay.transpose"(%x) {axes = array<i64: 0, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @repeated_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'axis' is [0, -2], which repeats an axis}}
  %r = "relay.sum"(%x) {axis = array<i64: 0, -2>} : (tensor<2x3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @narrow_accumulator(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{attribute 'acc_type' must be a type that holds f32}}
  %r = "relay.sum"(%x) {acc_type = f16} : (tensor<2x3xf32>) -> tensor<f32>
  return
}

// -----

func.func @dense_weight(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) {
  // expected-error @+1 {{operand #1 (weight) has shape [3, 2], but must be [units, K]}}
  %r = "relay.dense"(%x, %y) : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @bias_length(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{operand #1 (bias) has shape [3], but must have [2]}}
  %r = "relay.bias_add"(%x, %y) {axis = 0} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @channels(%x: tensor<1x4x5x5xf32>, %y: tensor<4x3x1x1xf32>) {
  // expected-error @+1 {{operand #0 (data) has 4 channels, but operand #1 (weight) takes 3}}
  %r = "relay.conv2d"(%x, %y) : (tensor<1x4x5x5xf32>, tensor<4x3x1x1xf32>) -> tensor<1x4x5x5xf32>
  return
}

// -----

func.func @convolution_groups(%x: tensor<1x4x5x5xf32>, %y: tensor<4x4x1x1xf32>) {
  // expected-error @+1 {{attribute 'groups' must be a positive divisor}}
  %r = "relay.conv2d"(%x, %y) {groups = 3} : (tensor<1x4x5x5xf32>, tensor<4x4x1x1xf32>) -> tensor<1x4x5x5xf32>
  return
}

// -----

func.func @layout(%x: tensor<1x4x5x5xf32>) {
  // expected-error @+1 {{attribute 'layout' must be an order of the letters NCHW}}
  %r = "relay.max_pool2d"(%x) {layout = "NCHH"} : (tensor<1x4x5x5xf32>) -> tensor<1x4x5x5xf32>
  return
}

// -----

func.func @stride(%x: tensor<1x4x5x5xf32>) {
  // expected-error @+1 {{attribute 'strides' must hold one or two integers of at least 1}}
  %r = "relay.max_pool2d"(%x) {strides = array<i64: 0>} : (tensor<1x4x5x5xf32>) -> tensor<1x4x5x5xf32>
  return
}

// -----

func.func @window(%x: tensor<1x4x5x5xf32>) {
  // expected-error @+1 {{its window does not fit operand #0 (data)}}
  %r = "relay.avg_pool2d"(%x) {pool_size = array<i64: 6, 6>} : (tensor<1x4x5x5xf32>) -> tensor<1x4x5x5xf32>
  return
}

// -----

func.func @index_type(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result #0 cannot have element type i8}}
  %r = "relay.shape_of"(%x) : (tensor<2x3xf32>) -> tensor<2xi8>
  return
}

// -----

func.func @k(%x: tensor<3xf32>) {
  // expected-error @+1 {{attribute 'k' must be a number in [0, 3]}}
  %r:2 = "relay.topk"(%x) {k = 4} : (tensor<3xf32>) -> (tensor<4xf32>, tensor<4xi32>)
  return
}

// -----

func.func @boxes(%x: tensor<2x3xf32>, %y: tensor<2xf32>) {
  // expected-error @+1 {{operand #0 (boxes) must have shape [..., boxes, 4]}}
  %r = "relay.non_max_suppression"(%x, %y) : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<?xi64>
  return
}

// -----

func.func @sum_of_bools(%x: tensor<2xi1>) {
  // expected-error @+1 {{operand #0 cannot have element type i1}}
  %r = "relay.add"(%x, %x) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}

// -----

func.func @accumulator_of_cast_operands(%x: tensor<2x2xf16>, %y: tensor<2x2xf32>) {
  // expected-error @+1 {{attribute 'acc_type' must be a type that holds f32}}
  %r = "relay.dense"(%x, %y) {acc_type = f16} : (tensor<2x2xf16>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @out_layout_of_a_pool(%x: tensor<1x2x2x2xf32>) {
  // expected-error @+1 {{attribute 'out_layout' must be empty or equal 'layout'}}
  %r = "relay.max_pool2d"(%x) {out_layout = "NHWC"} : (tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return
}

// -----

func.func @window_a_stride_too_large(%x: tensor<1x1x2x2xf32>) {
  // expected-error @+1 {{its window does not fit operand #0 (data)}}
  %r = "relay.max_pool2d"(%x) {pool_size = array<i64: 4>, strides = array<i64: 2>, ceil_mode = true} : (tensor<1x1x2x2xf32>) -> tensor<1x1x1x1xf32>
  return
}
