// A named linalg op converts its inputs in a body that is not printed. The output must parse again,
// and mean the same.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i8 to=f16,i16 convert-io=true' | precast-opt | FileCheck %s

// CHECK-LABEL: @copy_into_the_other_half_type
// CHECK-NEXT: %[[X:.+]] = arith.extf %arg0 : tensor<3xf16> to tensor<3xf32>
// CHECK-NEXT: linalg.copy ins(%[[X]] : tensor<3xf32>) outs(%arg1 : tensor<3xbf16>)
func.func @copy_into_the_other_half_type(%x: tensor<3xf32>, %out: tensor<3xbf16>) -> tensor<3xbf16> {
  %y = linalg.copy ins(%x : tensor<3xf32>) outs(%out : tensor<3xbf16>) -> tensor<3xbf16>
  return %y : tensor<3xbf16>
}

// CHECK-LABEL: @copy_from_the_other_half_type
// CHECK-NEXT: %[[X:.+]] = arith.extf %arg0 : tensor<3xbf16> to tensor<3xf32>
// CHECK-NEXT: linalg.copy ins(%[[X]] : tensor<3xf32>) outs(%arg1 : tensor<3xf16>)
func.func @copy_from_the_other_half_type(%x: tensor<3xbf16>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %y = linalg.copy ins(%x : tensor<3xbf16>) outs(%out : tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @copy_into_the_same_half_type
// CHECK-NEXT: linalg.copy ins(%arg0 : tensor<3xf16>) outs(%arg1 : tensor<3xf16>)
func.func @copy_into_the_same_half_type(%x: tensor<3xf32>, %out: tensor<3xf16>) -> tensor<3xf16> {
  %y = linalg.copy ins(%x : tensor<3xf32>) outs(%out : tensor<3xf16>) -> tensor<3xf16>
  return %y : tensor<3xf16>
}

// CHECK-LABEL: @copy_still_wraps_at_its_old_type
// CHECK: %[[Y:.+]] = linalg.copy ins(%arg0 : tensor<3xi32>) outs(%{{.+}} : tensor<3xi8>)
// CHECK-NEXT: arith.extsi %[[Y]]
func.func @copy_still_wraps_at_its_old_type(%x: tensor<3xi32>, %out: tensor<3xi8>) -> tensor<3xi8> {
  %y = linalg.copy ins(%x : tensor<3xi32>) outs(%out : tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}
