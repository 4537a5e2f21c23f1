// torch-mlir's linalg looks an embedding up one element at a time. The table goes narrow there too.
// RUN: precast-opt %s --precast-mixed-precision=evidence=proved -o %t
// RUN: FileCheck %s < %t
// RUN: precast-run %t --compare %s

#ids = affine_map<(token, channel) -> (token)>
#rows = affine_map<(token, channel) -> (token, channel)>

// CHECK-LABEL: @main
// CHECK:      %[[ELEMENT:.+]] = tensor.extract {{.*}} : tensor<256x4xf16>
// CHECK-NEXT: linalg.yield %[[ELEMENT]] : f16
func.func @main() -> tensor<2x4xf32> {
  %ids = arith.constant dense<[7, 200]> : tensor<2xindex>
  %table = arith.constant dense<0.3> : tensor<256x4xf32>
  %empty = tensor.empty() : tensor<2x4xf32>
  %rows = linalg.generic {indexing_maps = [#ids, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<2xindex>) outs(%empty : tensor<2x4xf32>) {
  ^bb0(%id: index, %unused: f32):
    %channel = linalg.index 1 : index
    %element = tensor.extract %table[%id, %channel] : tensor<256x4xf32>
    linalg.yield %element : f32
  } -> tensor<2x4xf32>
  return %rows : tensor<2x4xf32>
}
