// Scales and shifts fold into linalg's layers. A bias is the value that the sum starts from.
// RUN: precast-opt %s --precast-fold-batch-norm --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: precast-run %t --compare %s --function whole_norm_in_one_body --tolerance 1e-6
// RUN: precast-run %t --compare %s --function depthwise --tolerance 1e-6
// RUN: precast-run %t --compare %s --function grouped --tolerance 1e-6
// RUN: precast-opt %s --precast-optimize -o %t.whole
// RUN: FileCheck %s --check-prefix=WHOLE < %t.whole
// RUN: precast-run %t.whole --compare %s --function grouped_with_a_bias --tolerance 1e-6
// RUN: precast-run %t --compare %s --function generic_product --tolerance 1e-6
// RUN: precast-run %t --compare %s --function into_the_next_layer --tolerance 1e-6

!x = tensor<3x2xf32>
!w = tensor<2x2xf32>
!pair = tensor<2xf32>
#all = affine_map<(i, j) -> (i, j)>
#byColumn = {indexing_maps = [#all, affine_map<(i, j) -> (j)>, #all], iterator_types = ["parallel", "parallel"]}
#image = affine_map<(n, c, w) -> (n, c, w)>
#byChannel = {indexing_maps = [#image, affine_map<(n, c, w) -> (c)>, #image], iterator_types = ["parallel", "parallel", "parallel"]}

// (y - v) * rsqrt(v) + v, for v = [4, 16]
// CHECK-LABEL: @whole_norm_in_one_body
// CHECK-DAG: %[[W:.+]] = arith.constant dense<{{\[}}[5.000000e-01, 5.000000e-01], [1.500000e+00, 1.000000e+00]]>
// CHECK-DAG: %[[B:.+]] = arith.constant dense<[2.000000e+00, 1.200000e+01]>
// CHECK: %[[START:.+]] = linalg.broadcast ins(%[[B]]
// CHECK-NEXT: %[[Y:.+]] = linalg.matmul ins(%arg0, %[[W]] : {{.*}} outs(%[[START]]
// CHECK-NEXT: return %[[Y]]
func.func @whole_norm_in_one_body(%x: !x) -> !x {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %v = arith.constant dense<[4.0, 16.0]> : !pair
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %y = linalg.matmul ins(%x, %w : !x, !w) outs(%zeros : !x) -> !x
  %z = linalg.generic #byColumn ins(%y, %v : !x, !pair) outs(%y : !x) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %isPositive = arith.cmpf ogt, %p, %zero : f32
    cf.assert %isPositive, "variance"
    %inverse = math.rsqrt %p : f32
    %centred = arith.subf %in, %p : f32
    %scaled = arith.mulf %centred, %inverse : f32
    %shifted = arith.addf %scaled, %p : f32
    linalg.yield %shifted : f32
  } -> !x
  return %z : !x
}

// CHECK-LABEL: @depthwise
// CHECK: dense<{{\[}}[2.000000e+00, 4.000000e+00], [9.000000e+00, 1.200000e+01]]>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @depthwise(%x: tensor<1x2x4xf32>) -> tensor<1x2x3xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %s = arith.constant dense<[2.0, 3.0]> : !pair
  %ones = arith.constant dense<1.0> : tensor<1x2x3xf32>
  %y = linalg.depthwise_conv_1d_ncw_cw ins(%x, %w : tensor<1x2x4xf32>, !w) outs(%ones : tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  %z = linalg.generic #byChannel ins(%y, %s : tensor<1x2x3xf32>, !pair) outs(%ones : tensor<1x2x3xf32>) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    linalg.yield %scaled : f32
  } -> tensor<1x2x3xf32>
  return %z : tensor<1x2x3xf32>
}

// CHECK-LABEL: @grouped
// CHECK: linalg.broadcast ins(%{{.+}} : tensor<2x2xf32>)
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @grouped(%x: tensor<1x2x1x1x3xf32>) -> tensor<1x4x3xf32> {
  %w = arith.constant dense<[[[[[1.0]]], [[[2.0]]]], [[[[3.0]]], [[[4.0]]]]]> : tensor<2x2x1x1x1xf32>
  %s = arith.constant dense<[2.0, 3.0, 4.0, 5.0]> : tensor<4xf32>
  %ones = arith.constant dense<1.0> : tensor<1x2x2x1x3xf32>
  %y = linalg.conv_2d_ngchw_gfchw ins(%x, %w : tensor<1x2x1x1x3xf32>, tensor<2x2x1x1x1xf32>) outs(%ones : tensor<1x2x2x1x3xf32>) -> tensor<1x2x2x1x3xf32>
  %flat = tensor.collapse_shape %y [[0], [1, 2], [3, 4]] : tensor<1x2x2x1x3xf32> into tensor<1x4x3xf32>
  %z = linalg.generic #byChannel ins(%flat, %s : tensor<1x4x3xf32>, tensor<4xf32>) outs(%flat : tensor<1x4x3xf32>) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    linalg.yield %scaled : f32
  } -> tensor<1x4x3xf32>
  return %z : tensor<1x4x3xf32>
}

// torch-mlir splits the broadcast of a bias into groups. It is never stored at that size.
// WHOLE-LABEL: @grouped_with_a_bias
// WHOLE-NOT: arith.constant {{.*}}x3xf32>
// WHOLE: arith.constant dense<{{\[}}[2.000000e+00, 6.000000e+00], [1.200000e+01, 2.000000e+01]]>
// WHOLE-NOT: linalg.generic
// WHOLE: return
func.func @grouped_with_a_bias(%x: tensor<1x2x1x1x3xf32>) -> tensor<1x4x3xf32> {
  %w = arith.constant dense<[[[[[1.0]]], [[[2.0]]]], [[[[3.0]]], [[[4.0]]]]]> : tensor<2x2x1x1x1xf32>
  %s = arith.constant dense<[2.0, 3.0, 4.0, 5.0]> : tensor<4xf32>
  %b = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %empty = tensor.empty() : tensor<1x4x1x3xf32>
  %repeated = linalg.broadcast ins(%b : tensor<4xf32>) outs(%empty : tensor<1x4x1x3xf32>) dimensions = [0, 2, 3]
  %start = tensor.expand_shape %repeated [[0], [1, 2], [3], [4]] output_shape [1, 2, 2, 1, 3] : tensor<1x4x1x3xf32> into tensor<1x2x2x1x3xf32>
  %y = linalg.conv_2d_ngchw_gfchw ins(%x, %w : tensor<1x2x1x1x3xf32>, tensor<2x2x1x1x1xf32>) outs(%start : tensor<1x2x2x1x3xf32>) -> tensor<1x2x2x1x3xf32>
  %flat = tensor.collapse_shape %y [[0], [1, 2], [3, 4]] : tensor<1x2x2x1x3xf32> into tensor<1x4x3xf32>
  %z = linalg.generic #byChannel ins(%flat, %s : tensor<1x4x3xf32>, tensor<4xf32>) outs(%flat : tensor<1x4x3xf32>) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    linalg.yield %scaled : f32
  } -> tensor<1x4x3xf32>
  return %z : tensor<1x4x3xf32>
}

// Its weight has a row for each output.
// CHECK-LABEL: @generic_product
// CHECK: dense<{{\[}}[2.000000e+00, 4.000000e+00], [9.000000e+00, 1.200000e+01]]>
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @generic_product(%x: !x) -> !x {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %s = arith.constant dense<[2.0, 3.0]> : !pair
  %zeros = arith.constant dense<0.0> : !x
  %y = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : !x, !w) outs(%zeros : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> !x
  %z = linalg.generic #byColumn ins(%y, %s : !x, !pair) outs(%zeros : !x) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    linalg.yield %scaled : f32
  } -> !x
  return %z : !x
}

// CHECK-LABEL: @into_the_next_layer
// CHECK: dense<[1.100000e+01, 1.600000e+01]>
// CHECK: linalg.matmul ins(%arg0
func.func @into_the_next_layer(%x: !x) -> !x {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %t = arith.constant dense<[2.0, 3.0]> : !pair
  %zeros = arith.constant dense<0.0> : !x
  %y = linalg.generic #byColumn ins(%x, %t : !x, !pair) outs(%zeros : !x) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %shifted = arith.addf %in, %p : f32
    linalg.yield %shifted : f32
  } -> !x
  %z = linalg.matmul ins(%y, %w : !x, !w) outs(%zeros : !x) -> !x
  return %z : !x
}

// CHECK-LABEL: @dynamic_batch
// CHECK: linalg.broadcast {{.*}} tensor<?x2xf32>
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @dynamic_batch(%x: tensor<?x2xf32>, %n: index) -> tensor<?x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %t = arith.constant dense<[2.0, 3.0]> : !pair
  %zero = arith.constant 0.0 : f32
  %first = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = linalg.matmul ins(%x, %w : tensor<?x2xf32>, !w) outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %rows = tensor.dim %y, %first : tensor<?x2xf32>
  %other = tensor.empty(%rows) : tensor<?x2xf32>
  %z = linalg.generic #byColumn ins(%y, %t : tensor<?x2xf32>, !pair) outs(%other : tensor<?x2xf32>) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %shifted = arith.addf %in, %p : f32
    linalg.yield %shifted : f32
  } -> tensor<?x2xf32>
  return %z : tensor<?x2xf32>
}

// CHECK-LABEL: @sum_that_starts_from_data_stays
// CHECK: linalg.generic
func.func @sum_that_starts_from_data_stays(%x: !x) -> !x {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %s = arith.constant dense<[2.0, 3.0]> : !pair
  %start = math.tanh %x : !x
  %again = math.exp %start : !x
  %first = linalg.matmul ins(%x, %w : !x, !w) outs(%again : !x) -> !x
  %y = linalg.matmul ins(%x, %w : !x, !w) outs(%first : !x) -> !x
  // expected-remark @+1 {{left linalg.generic: an operand is not a constant}}
  %z = linalg.generic #byColumn ins(%y, %s : !x, !pair) outs(%x : !x) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    %shifted = arith.addf %scaled, %p : f32
    linalg.yield %shifted : f32
  } -> !x
  return %z : !x
}

// CHECK-LABEL: @body_that_is_not_affine_stays
// CHECK: linalg.generic
func.func @body_that_is_not_affine_stays(%x: !x) -> !x {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %s = arith.constant dense<[2.0, 3.0]> : !pair
  %zeros = arith.constant dense<0.0> : !x
  %y = linalg.matmul ins(%x, %w : !x, !w) outs(%zeros : !x) -> !x
  %z = linalg.generic #byColumn ins(%y, %s : !x, !pair) outs(%zeros : !x) {
  ^bb0(%in: f32, %p: f32, %out: f32):
    %scaled = arith.mulf %in, %p : f32
    %squared = arith.mulf %scaled, %in : f32
    linalg.yield %squared : f32
  } -> !x
  return %z : !x
}
