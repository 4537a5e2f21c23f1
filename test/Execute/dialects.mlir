// RUN: precast-run %s --function linalg | FileCheck %s --check-prefix=LINALG
// RUN: precast-run %s --function tensors | FileCheck %s --check-prefix=TENSORS
// RUN: precast-run %s --function slices | FileCheck %s --check-prefix=SLICES
// RUN: precast-run %s --function expansion | FileCheck %s --check-prefix=EXPANSION
// RUN: precast-run %s --function empty | FileCheck %s --check-prefix=EMPTY
// RUN: precast-run %s --function odd_types | FileCheck %s --check-prefix=ODD

// The matmul must not write into its constant, which is also a result.
// LINALG{LITERAL}: [[8, 12],
// LINALG-NEXT: [18, 26]]
// LINALG{LITERAL}: [[1, 2],
// LINALG-NEXT: [3, 4]]
// LINALG: [-2, 0.25]
func.func @linalg() -> (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>) {
  %x = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %0 = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>)
      outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  %weights = arith.constant dense<[-4.0, 0.5]> : tensor<2xf8E4M3FN>
  %scale = arith.constant 0.5 : f32
  %blank = tensor.empty() : tensor<2xf32>
  %1 = linalg.map ins(%weights : tensor<2xf8E4M3FN>) outs(%blank : tensor<2xf32>)
    (%weight: f8E4M3FN, %unused: f32) {
      %wide = arith.extf %weight : f8E4M3FN to f32
      %scaled = arith.mulf %wide, %scale : f32
      linalg.yield %scaled : f32
    }
  return %0, %x, %1 : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>
}

// TENSORS{LITERAL}: [[2, 3],
// TENSORS-NEXT: [5, 6]]
// TENSORS: [4, 5, 6]
// TENSORS: {{^}}2{{$}}
// TENSORS{LITERAL}: [[1, 4, 27],
func.func @tensors() -> (tensor<?x2xi32>, tensor<3xi32>, index, tensor<*xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = tensor.extract_slice %x[0, 1] [%c2, 2] [1, 1] : tensor<2x3xi32> to tensor<?x2xi32>
  %1 = tensor.extract_slice %x[1, 0] [1, 3] [1, 1] : tensor<2x3xi32> to tensor<3xi32>
  %2 = tensor.dim %0, %c0 : tensor<?x2xi32>
  %powers = math.ipowi %x, %x : tensor<2x3xi32>
  %3 = tosa.abs %powers : (tensor<2x3xi32>) -> tensor<*xi32>
  return %0, %1, %2, %3 : tensor<?x2xi32>, tensor<3xi32>, index, tensor<*xi32>
}

// With a dynamic size, a slice's strides are known only as it runs.
// SLICES{LITERAL}: [[[1, 2]],
// SLICES-NEXT{LITERAL}: [[7, 8]]]
// SLICES{LITERAL}: [[1, 2],
// SLICES-NEXT: [7, 8]]
// SLICES{LITERAL}: [[[1, 2],
// SLICES-NEXT: [5, 6]],
// SLICES-NEXT{LITERAL}: [[7, 8],
// SLICES-NEXT: [11, 12]]]
func.func @slices() -> (tensor<?x1x2xi32>, tensor<?x2xi32>, tensor<2x2x?xi32>) {
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]> : tensor<2x3x2xi32>
  %rows = tensor.cast %x : tensor<2x3x2xi32> to tensor<?x?x2xi32>
  %0 = tensor.extract_slice %rows[0, 0, 0] [%c2, 1, 2] [1, 1, 1] : tensor<?x?x2xi32> to tensor<?x1x2xi32>
  %1 = tensor.extract_slice %rows[0, 0, 0] [%c2, 1, 2] [1, 1, 1] : tensor<?x?x2xi32> to tensor<?x2xi32>
  %wide = tensor.cast %x : tensor<2x3x2xi32> to tensor<2x3x?xi32>
  %2 = tensor.extract_slice %wide[0, 0, 0] [2, 2, %c2] [1, 2, 1] : tensor<2x3x?xi32> to tensor<2x2x?xi32>
  return %0, %1, %2 : tensor<?x1x2xi32>, tensor<?x2xi32>, tensor<2x2x?xi32>
}

// EXPANSION: tensor<3x1x2xi32>
// EXPANSION-NEXT{LITERAL}: [[[1, 2]],
// EXPANSION-NEXT{LITERAL}: [[3, 4]],
func.func @expansion() -> tensor<?x1x?xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %0 = tensor.cast %x : tensor<6xi32> to tensor<?xi32>
  %1 = tensor.expand_shape %0 [[0, 1, 2]] output_shape [%c3, 1, %c2] : tensor<?xi32> into tensor<?x1x?xi32>
  return %1 : tensor<?x1x?xi32>
}

// EMPTY: tensor<0x2xf32>
// EMPTY-NEXT: []
// EMPTY{LITERAL}: [[0, 0]]
// EMPTY: tensor<1x2xf32>
// EMPTY-NEXT{LITERAL}: [[1, 2]]
func.func @empty() -> (tensor<?x2xf32>, tensor<1x2xf32>, tensor<?x2xf32>) {
  %none = arith.constant dense<> : tensor<0x2xf32>
  %row = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  %roots = math.sqrt %none : tensor<0x2xf32>
  %x = tensor.cast %roots : tensor<0x2xf32> to tensor<?x2xf32>
  %0 = tosa.add %x, %row : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
  %1 = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<?x2xf32>) -> tensor<1x2xf32>
  %2 = tosa.concat %x, %row {axis = 0 : i32} : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
  return %0, %1, %2 : tensor<?x2xf32>, tensor<1x2xf32>, tensor<?x2xf32>
}

// 1000 * -8 + 2000 * 7 - 10^10
// ODD: tensor<1x1x1x1xi48>
// ODD-NEXT: -9999994000
// ODD: [18446744073709551615]
// ODD: [-3, 3]
func.func @odd_types() -> (tensor<1x1x1x1xi48>, tensor<1xui64>, tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  %x = arith.constant dense<[[[[1000, 2000]]]]> : tensor<1x1x1x2xi16>
  %w = arith.constant dense<[[[[-8, 7]]]]> : tensor<1x1x1x2xi4>
  %b = arith.constant dense<-10000000000> : tensor<1xi48>
  %xz = arith.constant dense<0> : tensor<1xi16>
  %wz = arith.constant dense<0> : tensor<1xi4>
  %0 = tosa.conv2d %x, %w, %b, %xz, %wz {acc_type = i48, dilation = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x1x1x2xi16>, tensor<1x1x1x2xi4>, tensor<1xi48>, tensor<1xi16>, tensor<1xi4>)
      -> tensor<1x1x1x1xi48>
  %ones = arith.constant dense<-1> : tensor<1xi64>
  %1 = tensor.bitcast %ones : tensor<1xi64> to tensor<1xui64>
  %q = "tosa.const"() <{values = dense<[3, -3]> : tensor<2xi8>}>
      : () -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  %2 = tosa.reverse %q {axis = 0 : i32}
      : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  return %0, %1, %2 : tensor<1x1x1x1xi48>, tensor<1xui64>, tensor<2x!quant.uniform<i8:f32, 0.5>>
}
