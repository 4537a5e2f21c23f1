// Constants fold in linalg, arith, math and tensor, by what a body computes.
// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-fold-constants | diff %t -
// RUN: precast-run %t --compare %s --function transposing_and_broadcasting_maps --tolerance 0
// RUN: precast-run %t --compare %s --function reduction --tolerance 0
// RUN: precast-run %t --compare %s --function lookup_by_index --tolerance 0
// RUN: precast-run %t --compare %s --function tensor_ops --tolerance 0

!pair = tensor<2xf32>
!square = tensor<2x2xf32>
#all = affine_map<(i, j) -> (i, j)>
#vector = affine_map<(i) -> (i)>
#each = {indexing_maps = [#vector, #vector], iterator_types = ["parallel"]}

// CHECK-LABEL: @transposing_and_broadcasting_maps
// CHECK-NEXT: dense<{{\[}}[1.100000e+01, 2.300000e+01], [1.200000e+01, 2.400000e+01]]>
// CHECK-NEXT: return
func.func @transposing_and_broadcasting_maps() -> !square {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !square
  %b = arith.constant dense<[10.0, 20.0]> : !pair
  %empty = tensor.empty() : !square
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, #all], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : !square, !pair) outs(%empty : !square) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %sum = arith.addf %l, %r : f32
    linalg.yield %sum : f32
  } -> !square
  return %y : !square
}

// CHECK-LABEL: @resource
// CHECK-NEXT: dense_resource<{{.+}}> : tensor<2x2xf32>
// CHECK-NEXT: return
func.func @resource() -> !square {
  %a = arith.constant dense_resource<weight> : !square
  %empty = tensor.empty() : !square
  %y = linalg.transpose ins(%a : !square) outs(%empty : !square) permutation = [1, 0]
  return %y : !square
}

// CHECK-LABEL: @reduction
// CHECK-NEXT: dense<[1.030000e+02, 1.070000e+02]>
// CHECK-NEXT: return
func.func @reduction() -> !pair {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !square
  %hundred = arith.constant 100.0 : f32
  %empty = tensor.empty() : !pair
  %start = linalg.fill ins(%hundred : f32) outs(%empty : !pair) -> !pair
  %y = linalg.reduce { arith.addf } ins(%a : !square) outs(%start : !pair) dimensions = [1]
  return %y : !pair
}

// As torch-mlir flips the weight of a transposed convolution.
// CHECK-LABEL: @lookup_by_index
// CHECK-NEXT: dense<[2.000000e+00, 1.000000e+00]>
// CHECK-NEXT: return
func.func @lookup_by_index() -> !pair {
  %a = arith.constant dense<[1.0, 2.0]> : !pair
  %last = arith.constant 1 : index
  %empty = tensor.empty() : !pair
  %y = linalg.generic {indexing_maps = [#vector], iterator_types = ["parallel"]} outs(%empty : !pair) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %flipped = arith.subi %last, %i : index
    %element = tensor.extract %a[%flipped] : !pair
    linalg.yield %element : f32
  } -> !pair
  return %y : !pair
}

// CHECK-LABEL: @tensor_ops
// CHECK-NEXT: dense<[9, 2, 4, 2, 4]>
// CHECK-NEXT: return
func.func @tensor_ops() -> tensor<5xi32> {
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %nine = arith.constant 9 : i32
  %square = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %column = tensor.extract_slice %square[0, 1] [2, 1] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
  %twice = tensor.concat dim(0) %column, %column : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %y = tensor.pad %twice low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<4xi32> to tensor<5xi32>
  return %y : tensor<5xi32>
}

// CHECK-LABEL: @comparisons_with_nan
// CHECK-NEXT: dense<[true, false]>
// CHECK-NEXT: dense<false>
func.func @comparisons_with_nan() -> (tensor<2xi1>, tensor<2xi1>) {
  %a = arith.constant dense<[0x7FC00000, 1.0]> : !pair
  %one = arith.constant dense<1.0> : !pair
  %unordered = arith.cmpf ugt, %a, %one : !pair
  %ordered = arith.cmpf one, %a, %one : !pair
  return %unordered, %ordered : tensor<2xi1>, tensor<2xi1>
}

// CHECK-LABEL: @assertion_that_holds
// CHECK-NEXT: dense<[5.000000e-01, 2.500000e-01]>
// CHECK-NEXT: return
func.func @assertion_that_holds() -> !pair {
  %a = arith.constant dense<[2.0, 4.0]> : !pair
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %holds = arith.cmpf olt, %zero, %one : f32
  cf.assert %holds, "outside"
  %y = linalg.generic #each ins(%a : !pair) outs(%a : !pair) {
  ^bb0(%in: f32, %out: f32):
    %isNotZero = arith.cmpf one, %in, %zero : f32
    cf.assert %isNotZero, "zero element"
    %inverse = arith.divf %one, %in : f32
    linalg.yield %inverse : f32
  } -> !pair
  return %y : !pair
}

// CHECK-LABEL: @assertion_that_fails_stays
// CHECK: cf.assert
func.func @assertion_that_fails_stays() -> !pair {
  %a = arith.constant dense<[2.0, 0.0]> : !pair
  %zero = arith.constant 0.0 : f32
  // expected-remark @+1 {{left linalg.generic: its assertion fails: zero element}}
  %y = linalg.generic #each ins(%a : !pair) outs(%a : !pair) {
  ^bb0(%in: f32, %out: f32):
    %isNotZero = arith.cmpf one, %in, %zero : f32
    cf.assert %isNotZero, "zero element"
    linalg.yield %in : f32
  } -> !pair
  return %y : !pair
}

// CHECK-LABEL: @broadcast_stays_a_view
// CHECK: arith.constant dense<[-1.000000e+00, -2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: linalg.broadcast
// CHECK-NEXT: return
func.func @broadcast_stays_a_view() -> tensor<64x2xf32> {
  %a = arith.constant dense<[1.0, 2.0]> : !pair
  %empty = tensor.empty() : tensor<64x2xf32>
  %rows = linalg.broadcast ins(%a : !pair) outs(%empty : tensor<64x2xf32>) dimensions = [0]
  %y = linalg.negf ins(%rows : tensor<64x2xf32>) outs(%empty : tensor<64x2xf32>) -> tensor<64x2xf32>
  return %y : tensor<64x2xf32>
}

// CHECK-LABEL: @unsigned_reading_stays
// CHECK: arith.divui
func.func @unsigned_reading_stays() -> tensor<2xi8> {
  %a = arith.constant dense<[-2, 2]> : tensor<2xi8>
  // expected-remark @+1 {{it reads a negative number as unsigned}}
  %y = arith.divui %a, %a : tensor<2xi8>
  return %y : tensor<2xi8>
}

// CHECK-LABEL: @sign_of_a_truth_value_stays
// CHECK: arith.extsi
func.func @sign_of_a_truth_value_stays() -> tensor<2xi8> {
  %a = arith.constant dense<[true, false]> : tensor<2xi1>
  // expected-remark @+1 {{it is not a plain conversion}}
  %y = arith.extsi %a : tensor<2xi1> to tensor<2xi8>
  return %y : tensor<2xi8>
}

// 1, 3, 2, 4
// CHECK: "0x{{........}}0000803F000040400000004000008040"
{-#
  dialect_resources: {builtin: {weight: "0x040000000000803F000000400000404000008040"}}
#-}
