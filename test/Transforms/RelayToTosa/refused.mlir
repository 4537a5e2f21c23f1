// What TOSA cannot express is an error that names the op and the cause.
// RUN: precast-opt %s --precast-relay-to-tosa --split-input-file --verify-diagnostics

func.func @op(%x: tensor<4xf32>) -> tensor<1x?xi32> {
  // expected-error @+1 {{cannot lower relay.nonzero: TOSA has no such op}}
  %y = "relay.nonzero"(%x) : (tensor<4xf32>) -> tensor<1x?xi32>
  return %y : tensor<1x?xi32>
}

// -----

func.func @type(%x: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @+1 {{cannot lower relay.add: TOSA has no tosa.add of f64}}
  %y = "relay.add"(%x, %x) : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

func.func @cast(%x: tensor<4xui8>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot lower relay.cast: TOSA has no cast from ui8 to f32}}
  %y = "relay.cast"(%x) : (tensor<4xui8>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @empty(%x: tensor<0xf32>) -> tensor<0xf32> {
  // expected-error @+1 {{cannot lower relay.relu: TOSA has no empty tensors}}
  %y = "relay.relu"(%x) : (tensor<0xf32>) -> tensor<0xf32>
  return %y : tensor<0xf32>
}

// -----

func.func @dilated_pool(%x: tensor<1x1x3x3xf32>) -> tensor<1x1x1x1xf32> {
  // expected-error @+1 {{cannot lower relay.max_pool2d: TOSA's pools have no dilation}}
  %y = "relay.max_pool2d"(%x) {pool_size = array<i64: 2>, dilation = array<i64: 2>} : (tensor<1x1x3x3xf32>) -> tensor<1x1x1x1xf32>
  return %y : tensor<1x1x1x1xf32>
}

// -----

func.func @dynamic_stride(%x: tensor<1x1x?x?xf32>) -> tensor<1x1x?x?xf32> {
  // expected-error @+1 {{cannot lower relay.avg_pool2d: a stride needs a static height and width}}
  %y = "relay.avg_pool2d"(%x) {strides = array<i64: 2>} : (tensor<1x1x?x?xf32>) -> tensor<1x1x?x?xf32>
  return %y : tensor<1x1x?x?xf32>
}

// -----

func.func @dynamic_mean(%x: tensor<?xf32>) -> tensor<f32> {
  // expected-error @+1 {{cannot lower relay.mean: it averages over a dynamic axis}}
  %y = "relay.mean"(%x) : (tensor<?xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @dynamic_reshape(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @+1 {{cannot lower relay.reshape: tosa.reshape can work out only one dynamic dimension}}
  %y = "relay.reshape"(%x) {newshape = array<i64: -1, 2>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

func.func @dynamic_groups(%x: tensor<?x4x?xf32>, %p: tensor<4xf32>) -> tensor<?x4x?xf32> {
  // expected-error @+1 {{cannot lower relay.group_norm: a reshape into groups can work out only one dynamic dimension}}
  %y = "relay.group_norm"(%x, %p, %p) {num_groups = 2} : (tensor<?x4x?xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<?x4x?xf32>
  return %y : tensor<?x4x?xf32>
}

// -----

func.func @unsigned_64_bit_comparison(%x: tensor<4xui64>) -> tensor<4xi1> {
  // expected-error @+1 {{cannot lower relay.less: TOSA has no type that holds tensor<4xui64>}}
  %y = "relay.less"(%x, %x) : (tensor<4xui64>, tensor<4xui64>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// -----

func.func @window_of_only_padding(%x: tensor<1x1x1x1xf32>) -> tensor<1x1x3x3xf32> {
  // expected-error @+1 {{cannot lower relay.max_pool2d: one of its windows would hold only padding}}
  %y = "relay.max_pool2d"(%x) {padding = array<i64: 1>} : (tensor<1x1x1x1xf32>) -> tensor<1x1x3x3xf32>
  return %y : tensor<1x1x3x3xf32>
}

// -----

func.func @dynamic_transposed_convolution(%x: tensor<1x1x?x1xf32>, %w: tensor<1x1x1x1xf32>) -> tensor<1x1x?x1xf32> {
  // expected-error @+1 {{cannot lower relay.conv2d_transpose: it needs a static height and width}}
  %y = "relay.conv2d_transpose"(%x, %w) : (tensor<1x1x?x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x?x1xf32>
  return %y : tensor<1x1x?x1xf32>
}

// -----

func.func @dynamic_statistics_of_a_norm(%x: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{it averages over a dynamic axis}}
  %y = "relay.layer_norm"(%x, %x, %x) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @dynamic_weight(%x: tensor<2xf32>, %w: tensor<?x2xf32>) -> tensor<?xf32> {
  // expected-error @+1 {{cannot lower relay.dense: its weight needs a static shape}}
  %y = "relay.dense"(%x, %w) : (tensor<2xf32>, tensor<?x2xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @dynamic_shape_of(%x: tensor<?xf32>) -> tensor<1xi32> {
  // expected-error @+1 {{cannot lower relay.shape_of: its operand has a dynamic shape}}
  %y = "relay.shape_of"(%x) : (tensor<?xf32>) -> tensor<1xi32>
  return %y : tensor<1xi32>
}

// -----

func.func @topk(%x: tensor<4xf32>) -> tensor<1xf32> {
  // expected-error @+1 {{cannot lower relay.topk: TOSA has no such op}}
  %y:2 = "relay.topk"(%x) : (tensor<4xf32>) -> (tensor<1xf32>, tensor<1xi32>)
  return %y#0 : tensor<1xf32>
}

// -----

func.func @products_that_need_64_bits(%x: tensor<2x2xi32>) -> tensor<2x2xi64> {
  // expected-error @+1 {{cannot lower relay.dense: TOSA has no tosa.matmul of i64}}
  %y = "relay.dense"(%x, %x) : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi64>
  return %y : tensor<2x2xi64>
}
