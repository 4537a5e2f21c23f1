// A linalg op's body changes with its operands. An output that the body sums into is an
// accumulator, and stays in f32 unless accumulate=narrow.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true' -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,WIDE < %t
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true accumulate=narrow' | FileCheck %s --check-prefixes=CHECK,NARROW

#each = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>
!row = tensor<4xf32>
!square = tensor<4x4xf32>

// CHECK-LABEL: @body_of_a_generic
// CHECK-NEXT: %[[EMPTY:.+]] = tensor.empty() : tensor<4xf16>
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : tensor<4xf16>) outs(%[[EMPTY]] : tensor<4xf16>)
// CHECK-NEXT: ^bb0(%[[IN:.+]]: f16, %{{.+}}: f16):
// CHECK-NEXT: %[[Y:.+]] = math.tanh %[[IN]] : f16
// CHECK-NEXT: linalg.yield %[[Y]] : f16
func.func @body_of_a_generic(%x: !row) -> !row {
  %empty = tensor.empty() : !row
  %y = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%x : !row) outs(%empty : !row) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.tanh %in : f32
    linalg.yield %0 : f32
  } -> !row
  return %y : !row
}

// CHECK-LABEL: @parallel_add_to_the_output_is_no_sum
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : tensor<4xf16>) outs(%arg1 : tensor<4xf16>)
// CHECK-NEXT: ^bb0(%[[IN:.+]]: f16, %[[OUT:.+]]: f16):
// CHECK-NEXT: arith.addf %[[IN]], %[[OUT]] : f16
func.func @parallel_add_to_the_output_is_no_sum(%x: !row, %init: !row) -> !row {
  %y = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} ins(%x : !row) outs(%init : !row) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.addf %in, %out : f32
    linalg.yield %0 : f32
  } -> !row
  return %y : !row
}

// The arithmetic in the body of a sum has the type of the sum.
// CHECK-LABEL: @generic_sum
// WIDE-NEXT: %[[INIT:.+]] = arith.extf %arg1 : tensor<f16> to tensor<f32>
// WIDE-NEXT: %[[SUM:.+]] = linalg.generic {{.*}} ins(%arg0 : tensor<4xf16>) outs(%[[INIT]] : tensor<f32>)
// WIDE-NEXT: ^bb0(%[[IN:.+]]: f16, %[[OUT:.+]]: f32):
// WIDE-NEXT: %[[X:.+]] = arith.extf %[[IN]] : f16 to f32
// WIDE-NEXT: %[[SQUARE:.+]] = arith.mulf %[[X]], %[[X]] : f32
// WIDE-NEXT: arith.addf %[[SQUARE]], %[[OUT]] : f32
// WIDE: arith.truncf %[[SUM]] : tensor<f32> to tensor<f16>
// NARROW-NEXT: linalg.generic {{.*}} ins(%arg0 : tensor<4xf16>) outs(%arg1 : tensor<f16>)
// NARROW: arith.addf {{.*}} : f16
func.func @generic_sum(%x: !row, %init: tensor<f32>) -> tensor<f32> {
  %y = linalg.generic {indexing_maps = [#each, #all], iterator_types = ["reduction"]} ins(%x : !row) outs(%init : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.mulf %in, %in : f32
    %1 = arith.addf %0, %out : f32
    linalg.yield %1 : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @generic_maximum_is_no_sum
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : tensor<4xf16>) outs(%arg1 : tensor<f16>)
// CHECK-NEXT: ^bb0(%[[IN:.+]]: f16, %[[OUT:.+]]: f16):
// CHECK-NEXT: arith.maximumf %[[IN]], %[[OUT]] : f16
func.func @generic_maximum_is_no_sum(%x: !row, %init: tensor<f32>) -> tensor<f32> {
  %y = linalg.generic {indexing_maps = [#each, #all], iterator_types = ["reduction"]} ins(%x : !row) outs(%init : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.maximumf %in, %out : f32
    linalg.yield %0 : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @reduce_op
// WIDE: linalg.reduce ins(%arg0 : tensor<4xf16>) outs(%{{.+}} : tensor<f32>)
// WIDE: arith.addf {{.*}} : f32
// NARROW-NEXT: linalg.reduce {{.*}}ins(%arg0 : tensor<4xf16>) outs(%arg1 : tensor<f16>)
func.func @reduce_op(%x: !row, %init: tensor<f32>) -> tensor<f32> {
  %y = linalg.reduce { arith.addf } ins(%x : !row) outs(%init : tensor<f32>) dimensions = [0]
  return %y : tensor<f32>
}

// A fill that only starts a sum has no reason to pass through f16.
// CHECK-LABEL: @matmul_and_its_fill
// WIDE-NEXT: %[[ZERO:.+]] = arith.constant 0.000000e+00 : f32
// WIDE-NEXT: %[[EMPTY:.+]] = tensor.empty() : tensor<4x4xf32>
// WIDE-NEXT: %[[INIT:.+]] = linalg.fill ins(%[[ZERO]] : f32) outs(%[[EMPTY]] : tensor<4x4xf32>)
// WIDE-NEXT: %[[SUM:.+]] = linalg.matmul ins(%arg0, %arg0 : tensor<4x4xf16>, tensor<4x4xf16>) outs(%[[INIT]] : tensor<4x4xf32>)
// WIDE-NEXT: arith.truncf %[[SUM]] : tensor<4x4xf32> to tensor<4x4xf16>
// NARROW: %[[INIT:.+]] = linalg.fill ins(%{{.+}} : f16)
// NARROW-NEXT: linalg.matmul {{.*}} outs(%[[INIT]] : tensor<4x4xf16>) -> tensor<4x4xf16>
func.func @matmul_and_its_fill(%x: !square) -> !square {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !square
  %init = linalg.fill ins(%zero : f32) outs(%empty : !square) -> !square
  %y = linalg.matmul ins(%x, %x : !square, !square) outs(%init : !square) -> !square
  return %y : !square
}

// CHECK-LABEL: @convolution
// WIDE: linalg.conv_1d ins(%arg0, %arg1 : tensor<4xf16>, tensor<1xf16>) outs(%{{.+}} : tensor<4xf32>)
// NARROW-NEXT: linalg.conv_1d ins(%arg0, %arg1 : tensor<4xf16>, tensor<1xf16>) outs(%arg2 : tensor<4xf16>)
func.func @convolution(%x: !row, %w: tensor<1xf32>, %init: !row) -> !row {
  %y = linalg.conv_1d ins(%x, %w : !row, tensor<1xf32>) outs(%init : !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @named_elementwise_op_and_transpose
// CHECK-NEXT: %[[T:.+]] = linalg.transpose ins(%arg0 : tensor<4x4xf16>) outs(%arg1 : tensor<4x4xf16>)
// CHECK-NEXT: linalg.add ins(%[[T]], %arg0 : tensor<4x4xf16>, tensor<4x4xf16>) outs(%arg1 : tensor<4x4xf16>)
func.func @named_elementwise_op_and_transpose(%x: !square, %init: !square) -> !square {
  %t = linalg.transpose ins(%x : !square) outs(%init : !square) permutation = [1, 0]
  %y = linalg.add ins(%t, %x : !square, !square) outs(%init : !square) -> !square
  return %y : !square
}
