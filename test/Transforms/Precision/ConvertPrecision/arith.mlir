// The new type goes into the ops of arith, math and tensor, on scalars and on tensors.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i64 to=f16,i32 convert-io=true' | FileCheck %s

// CHECK-LABEL: @scalar_floats(%arg0: f16) -> f16
// CHECK-NEXT: %[[C:.+]] = arith.constant 1.500000e+00 : f16
// CHECK-NEXT: %[[SUM:.+]] = arith.addf %arg0, %[[C]] : f16
// CHECK-NEXT: math.sqrt %[[SUM]] : f16
func.func @scalar_floats(%x: f32) -> f32 {
  %c = arith.constant 1.5 : f32
  %sum = arith.addf %x, %c : f32
  %y = math.sqrt %sum : f32
  return %y : f32
}

// CHECK-LABEL: @integer_tensors
// CHECK-NEXT: %[[C:.+]] = arith.constant dense<[1, -2]> : tensor<2xi32>
// CHECK-NEXT: %[[IS:.+]] = arith.cmpi slt, %arg0, %[[C]] : tensor<2xi32>
// CHECK-NEXT: arith.select %[[IS]], %arg0, %[[C]] : tensor<2xi1>, tensor<2xi32>
func.func @integer_tensors(%x: tensor<2xi64>) -> tensor<2xi64> {
  %c = arith.constant dense<[1, -2]> : tensor<2xi64>
  %is = arith.cmpi slt, %x, %c : tensor<2xi64>
  %y = arith.select %is, %x, %c : tensor<2xi1>, tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @test_of_a_float_still_gives_bool(%arg0: f16) -> i1
// CHECK-NEXT: math.isnan %arg0 : f16
func.func @test_of_a_float_still_gives_bool(%x: f32) -> i1 {
  %y = math.isnan %x : f32
  return %y : i1
}

// CHECK-LABEL: @index_type_never_changes
// CHECK-NEXT: %[[I:.+]] = arith.index_cast %arg1 : i32 to index
// CHECK-NEXT: tensor.extract %arg0[%[[I]]] : tensor<4xf16>
func.func @index_type_never_changes(%x: tensor<4xf32>, %at: i64) -> f32 {
  %i = arith.index_cast %at : i64 to index
  %y = tensor.extract %x[%i] : tensor<4xf32>
  return %y : f32
}

// CHECK-LABEL: @body_of_a_pad
// CHECK-NEXT: tensor.pad %arg0
// CHECK-NEXT: ^bb0(%{{.+}}: index):
// CHECK-NEXT: tensor.yield %arg1 : f16
// CHECK-NEXT: } : tensor<4xf16> to tensor<6xf16>
func.func @body_of_a_pad(%x: tensor<4xf32>, %fill: f32) -> tensor<6xf32> {
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %fill : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: @extension_becomes_an_identity(%arg0: i32) -> i32
// CHECK-NEXT: return %arg0
func.func @extension_becomes_an_identity(%x: i32) -> i64 {
  %y = arith.extsi %x : i32 to i64
  return %y : i64
}

// arith.extui from i32 to i32 would not verify.
// CHECK-LABEL: @unsigned_extension_must_still_widen
// CHECK-NEXT: %[[WIDE:.+]] = arith.extui %arg0 : i32 to i64
// CHECK-NEXT: arith.trunci %[[WIDE]] : i64 to i32
// CHECK-NEXT: arith.extui %arg1 : i8 to i32
func.func @unsigned_extension_must_still_widen(%word: i32, %byte: i8) -> (i64, i64) {
  %0 = arith.extui %word : i32 to i64
  %1 = arith.extui %byte : i8 to i64
  return %0, %1 : i64, i64
}

// arith has no cast between floats of one width.
// CHECK-LABEL: @bf16_to_f16_passes_through_f32
// CHECK-NEXT: %[[WIDE:.+]] = arith.extf %arg0 : bf16 to f32
// CHECK-NEXT: %[[Y:.+]] = arith.truncf %[[WIDE]] : f32 to f16
// CHECK-NEXT: return %[[Y]]
func.func @bf16_to_f16_passes_through_f32(%x: bf16) -> f32 {
  %y = arith.extf %x : bf16 to f32
  return %y : f32
}
