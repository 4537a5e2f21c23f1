// The model's own casts are made again for their new types, and still mean what they meant.
// RUN: split-file %s %t
// RUN: precast-opt %t/to-bf16.mlir --precast-convert-precision='from=f32,i64 to=bf16,i32 convert-io=true' -o %t/to-bf16.out
// RUN: FileCheck %t/to-bf16.mlir < %t/to-bf16.out
// RUN: %validate %t/to-bf16.out
// RUN: precast-opt %t/widen.mlir --precast-convert-precision='from=f16,i8,i1 to=f32,i32,i8 convert-io=true explain=true' --verify-diagnostics=only-expected | FileCheck %t/widen.mlir

//--- to-bf16.mlir
// CHECK-LABEL: @identity_goes(%arg0: tensor<2xi32>) -> tensor<2xi32>
// CHECK-NEXT: return %arg0
func.func @identity_goes(%x: tensor<2xi32>) -> tensor<2xi64> {
  %y = tosa.cast %x : (tensor<2xi32>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @both_sides_change
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %arg0 : (tensor<2xi32>) -> tensor<2xbf16>
// CHECK-NEXT: return %[[Y]]
func.func @both_sides_change(%x: tensor<2xi64>) -> tensor<2xf32> {
  %y = tosa.cast %x : (tensor<2xi64>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// TOSA has no cast between f16 and bf16.
// CHECK-LABEL: @illegal_cast_passes_through_a_legal_type
// CHECK-NEXT: %[[WIDE:.+]] = tosa.cast %arg0 : (tensor<2xf16>) -> tensor<2xf32>
// CHECK-NEXT: %[[X:.+]] = tosa.cast %[[WIDE]] : (tensor<2xf32>) -> tensor<2xbf16>
// CHECK-NEXT: tosa.abs %[[X]] : (tensor<2xbf16>) -> tensor<2xbf16>
func.func @illegal_cast_passes_through_a_legal_type(%half: tensor<2xf16>) -> tensor<2xf32> {
  %x = tosa.cast %half : (tensor<2xf16>) -> tensor<2xf32>
  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @marks_stay_on_the_cast
// CHECK-NEXT: tosa.cast %arg0 {precast.compressed, precast.range = array<f64: -1.000000e+00, 1.000000e+00>} : (tensor<2xf8E5M2>) -> tensor<2xbf16>
func.func @marks_stay_on_the_cast(%x: tensor<2xf8E5M2>) -> tensor<2xf32> {
  %y = tosa.cast %x {precast.compressed, precast.range = array<f64: -1.0, 1.0>} : (tensor<2xf8E5M2>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

//--- widen.mlir
// CHECK-LABEL: @lossy_pair_still_rounds
// CHECK-NEXT: %[[HALF:.+]] = tosa.cast %arg0 : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %[[HALF]] : (tensor<2xf16>) -> tensor<2xf32>
// CHECK-NEXT: return %[[Y]]
func.func @lossy_pair_still_rounds(%x: tensor<2xf32>) -> tensor<2xf32> {
  %half = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf16>
  // expected-remark @+1 {{kept tosa.cast in f16: the model rounds to this type on purpose}}
  %y = tosa.cast %half : (tensor<2xf16>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @cast_still_saturates_at_its_old_type
// CHECK-NEXT: %[[BYTE:.+]] = tosa.cast %arg0 : (tensor<2xf32>) -> tensor<2xi8>
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %[[BYTE]] : (tensor<2xi8>) -> tensor<2xi32>
// CHECK-NEXT: return %[[Y]]
func.func @cast_still_saturates_at_its_old_type(%x: tensor<2xf32>) -> tensor<2xi8> {
  %y = tosa.cast %x : (tensor<2xf32>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// CHECK-LABEL: @cast_still_wraps_at_its_old_type
// CHECK-NEXT: %[[BYTE:.+]] = "relay.cast"(%arg0) : (tensor<2xi16>) -> tensor<2xi8>
// CHECK-NEXT: %[[Y:.+]] = "relay.cast"(%[[BYTE]]) : (tensor<2xi8>) -> tensor<2xi32>
// CHECK-NEXT: return %[[Y]]
func.func @cast_still_wraps_at_its_old_type(%x: tensor<2xi16>) -> tensor<2xi8> {
  %y = "relay.cast"(%x) : (tensor<2xi16>) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// A direct cast to i8 would turn 256 into false.
// CHECK-LABEL: @cast_to_bool_passes_through_bool
// CHECK-NEXT: %[[IS:.+]] = tosa.cast %arg0 : (tensor<2xi32>) -> tensor<2xi1>
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %[[IS]] : (tensor<2xi1>) -> tensor<2xi8>
// CHECK-NEXT: return %[[Y]]
func.func @cast_to_bool_passes_through_bool(%x: tensor<2xi32>) -> tensor<2xi1> {
  %y = tosa.cast %x : (tensor<2xi32>) -> tensor<2xi1>
  return %y : tensor<2xi1>
}
