// The linalg ops that keep their types, bodies and all. Nothing in this file changes.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i8,ui8 to=f16,i16,ui16 explain=true' --verify-diagnostics=only-expected -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!bytes = tensor<2x2xi8>
!words = tensor<2x2xi32>

// CHECK-LABEL: @memrefs_never_change
func.func @memrefs_never_change(%x: memref<4xf32>, %value: f32) {
  // expected-remark @+1 {{kept linalg.fill in f32: it is, or is in, a linalg op whose operands keep their types}}
  linalg.fill ins(%value : f32) outs(%x : memref<4xf32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : memref<4xf32>) {
  ^bb0(%out: f32):
    // expected-remark @+1 {{kept math.exp in f32: it is, or is in, a linalg op whose operands keep their types}}
    %0 = math.exp %out : f32
    linalg.yield %0 : f32
  }
  return
}

// A named op's body is not printed, so a cast in it that kept this meaning would be lost.
// CHECK-LABEL: @unsigned_by_its_attribute
func.func @unsigned_by_its_attribute(%x: !bytes, %init: !words) -> !words {
  // expected-remark @+1 {{kept linalg.matmul in i8: it reads its operands as unsigned}}
  %y = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%x, %x : !bytes, !bytes) outs(%init : !words) -> !words
  return %y : !words
}

// CHECK-LABEL: @unsigned_by_its_name
func.func @unsigned_by_its_name(%x: tensor<1x1x1xi8>, %window: tensor<1xi8>) -> tensor<1x1x1xi8> {
  // expected-remark @+1 {{kept linalg.pooling_nwc_max_unsigned in i8: it reads its operands as unsigned}}
  %y = linalg.pooling_nwc_max_unsigned ins(%x, %window : tensor<1x1x1xi8>, tensor<1xi8>) outs(%x : tensor<1x1x1xi8>) -> tensor<1x1x1xi8>
  return %y : tensor<1x1x1xi8>
}

// arith has no unsigned types.
// CHECK-LABEL: @unsigned_type
func.func @unsigned_type(%x: tensor<2x2xui8>) -> tensor<2x2xui8> {
  // expected-remark @+1 {{kept linalg.transpose in ui8: its body cannot compute in another type}}
  %y = linalg.transpose ins(%x : tensor<2x2xui8>) outs(%x : tensor<2x2xui8>) permutation = [1, 0]
  return %y : tensor<2x2xui8>
}
