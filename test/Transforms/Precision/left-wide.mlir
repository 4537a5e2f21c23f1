// A precision pass that leaves more than a tenth of the work or of the weights wide warns once.
// RUN: precast-opt %s --split-input-file --precast-optimize=precision=f16 --verify-diagnostics -o /dev/null
// RUN: precast-opt %s --split-input-file --precast-convert-precision='from=f32 to=bf16' --verify-diagnostics -o /dev/null
// RUN: grep -v 'expected-w[a]rning' %s | precast-opt --split-input-file --precast-convert-precision='from=i64 to=i32' 2>&1 -o /dev/null | count 0

!x = tensor<1x1x2x2xf32>
func.func @onnx(%x: !x) -> !x {
  %w = "onnx.Constant"() {value = dense<[[[[1.0, 2.0], [3.0, 4.0]]]]> : !x} : () -> !x
  // expected-warning @+1 {{100% of the multiply-adds and 100% of the weight bytes stay wide, mainly as this onnx.Conv does: Precast does not retype onnx ops; lower the model to TOSA, linalg or StableHLO first}}
  %0 = "onnx.Conv"(%x, %w) {pads = [0, 0, 1, 1]} : (!x, !x) -> !x
  %1 = "onnx.Conv"(%0, %w) {pads = [0, 0, 1, 1]} : (!x, !x) -> !x
  return %1 : !x
}

// -----

!x = tensor<2x2xf32>
func.func @weight_of_an_op_that_is_no_known_layer(%x: !x) -> !x {
  %w = "tfl.pseudo_const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !x} : () -> !x
  // expected-warning @+1 {{100% of the weight bytes stay wide, mainly as this tfl.fully_connected does: Precast does not retype tfl ops}}
  %y = "tfl.fully_connected"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

// -----

!x = tensor<2x2xf32>
func.func @neither_layers_nor_weights(%x: !x) -> !x {
  // expected-warning @+1 {{100% of the float ops stay wide, mainly as this tf.MatMul does: Precast does not retype tf ops}}
  %y = "tf.MatMul"(%x, %x) : (!x, !x) -> !x
  return %y : !x
}

// -----

func.func @a_tenth_is_no_cause(%x: tensor<9x1xf32>, %w: tensor<1x1xf32>) -> (tensor<9x1xf32>, tensor<1x1xf32>) {
  %0 = "relay.dense"(%x, %w) : (tensor<9x1xf32>, tensor<1x1xf32>) -> tensor<9x1xf32>
  %1 = "relay.dense"(%w, %w) {precast.keep} : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  return %0, %1 : tensor<9x1xf32>, tensor<1x1xf32>
}

// -----

func.func @a_ninth_is(%x: tensor<8x1xf32>, %w: tensor<1x1xf32>) -> (tensor<8x1xf32>, tensor<1x1xf32>) {
  %0 = "relay.dense"(%x, %w) : (tensor<8x1xf32>, tensor<1x1xf32>) -> tensor<8x1xf32>
  // expected-warning @+1 {{11% of the multiply-adds stay wide, mainly as this relay.dense does: it is marked precast.keep}}
  %1 = "relay.dense"(%w, %w) {precast.keep} : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  return %0, %1 : tensor<8x1xf32>, tensor<1x1xf32>
}

// -----

func.func @bufferized(%x: memref<2x2xf32>, %y: memref<2x2xf32>) {
  // expected-warning @+1 {{100% of the float ops stay wide, mainly as this linalg.matmul does: it works on memrefs, which keep their types; run Precast before bufferization}}
  linalg.matmul ins(%x, %x : memref<2x2xf32>, memref<2x2xf32>) outs(%y : memref<2x2xf32>)
  return
}

// -----

func.func @memref_that_is_only_passed_on(%x: memref<2x2xf32>) -> memref<2x2xf32> {
  return %x : memref<2x2xf32>
}
