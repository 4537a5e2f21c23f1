// Ops that the pass has no rule for. Nothing in this file changes.
// RUN: precast-opt %s --allow-unregistered-dialect --precast-mixed-precision=explain=true --verify-diagnostics=only-expected -o %t
// RUN: precast-opt %s --allow-unregistered-dialect | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<2x2xf32>

// CHECK-LABEL: @unknown_op
func.func @unknown_op(%x: !x) -> !x {
  // expected-remark @+1 {{kept other.matmul in f32: Precast does not know which types it accepts}}
  %y = "other.matmul"(%x, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @layer_of_a_front_end
func.func @layer_of_a_front_end(%x: tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> {
  // expected-remark @+1 {{kept onnx.Conv in f32: Precast does not know which types it accepts}}
  %y = "onnx.Conv"(%x, %x) : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %y : tensor<1x1x1x1xf32>
}

// CHECK-LABEL: @op_without_a_rule
func.func @op_without_a_rule(%x: !x) -> tensor<2xi32> {
  // expected-remark @+1 {{kept tosa.argmax in f32: no rule shows that it is safe in a narrow type}}
  %y = tosa.argmax %x {axis = 0 : i32} : (!x) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @linalg_generic
func.func @linalg_generic(%x: !x) -> !x {
  // expected-remark @+1 {{kept linalg.generic in f32: Precast does not narrow all that its body does}}
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%x : !x) {
  ^bb0(%out: f32):
    %0 = "other.negate"(%out) : (f32) -> f32
    linalg.yield %0 : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @op_with_a_body
func.func @op_with_a_body(%x: tensor<2xf32>, %fill: f32) -> tensor<4xf32> {
  // expected-remark @+1 {{kept tensor.pad in f32: Precast does not narrow its body}}
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    %negated = arith.negf %fill : f32
    tensor.yield %negated : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @product_of_memrefs
func.func @product_of_memrefs(%x: memref<2x2xf32>, %y: memref<2x2xf32>) {
  linalg.matmul ins(%x, %x : memref<2x2xf32>, memref<2x2xf32>) outs(%y : memref<2x2xf32>)
  return
}
