// RUN: test-print-bounds %s | FileCheck %s
// RUN: test-print-bounds %s --narrow=bf16 | FileCheck %s --check-prefix=BF16

// CHECK-LABEL: @narrower_and_back
// CHECK: arith.truncf: [1025, 1031] looseness 0, peak 1031 looseness 0{{$}}
// CHECK: arith.extf: [1025, 1031] looseness 0
func.func @narrower_and_back(%x: f32 {precast.range = array<f64: 1025.5, 1030.25>}) {
  %0 = arith.truncf %x : f32 to f16
  %1 = arith.extf %0 : f16 to f32
  return
}

// 65520 is the first number that rounds to inf.
// CHECK-LABEL: @edge_of_f16
// CHECK: arith.truncf: [0, 65504] looseness 0, peak 65519 looseness 0{{$}}
// CHECK: arith.truncf: [0, 65504] +inf looseness 0, peak 65520 looseness 0, hazard overflow
func.func @edge_of_f16(%x: f32 {precast.range = array<f64: 0.0, 65519.0>},
                       %y: f32 {precast.range = array<f64: 0.0, 65520.0>}) {
  %0 = arith.truncf %x : f32 to f16
  %1 = arith.truncf %y : f32 to f16
  return
}

// Rounded upward, 65505 is inf already.
// CHECK-LABEL: @other_rounding_mode
// CHECK: arith.truncf: [-65504, 65504] nan -inf +inf unanchored, {{.*}} hazard unknown
func.func @other_rounding_mode(%x: f32 {precast.range = array<f64: 0.0, 65519.0>}) {
  %0 = arith.truncf %x upward : f32 to f16
  return
}

// CHECK-LABEL: @fp8_overflows_to_nan
// CHECK: arith.truncf: [0, 448] nan {{.*}} hazard overflow
func.func @fp8_overflows_to_nan(%x: f32 {precast.range = array<f64: 0.0, 1024.0>}) {
  %0 = arith.truncf %x : f32 to f8E4M3FN
  return
}

// CHECK-LABEL: @from_integers
// CHECK: arith.sitofp: [-128, 127] unanchored
// CHECK: arith.uitofp: [0, 255] unanchored
// CHECK: arith.uitofp: [0, 1]
// CHECK: arith.sitofp: [-65504, 65504] -inf +inf {{.*}} hazard overflow
func.func @from_integers(%byte: i8, %truth: i1, %word: i32) {
  %0 = arith.sitofp %byte : i8 to f32
  %1 = arith.uitofp %byte : i8 to f32
  %2 = arith.uitofp %truth : i1 to f32
  %3 = arith.sitofp %word : i32 to f16
  return
}

// TOSA rounds a half to the even side.
// CHECK-LABEL: @tie_to_integer
// CHECK: tosa.cast: [2, 4]
func.func @tie_to_integer(%x: tensor<1xf32> {precast.range = array<f64: 2.5, 3.5>}) {
  %0 = tosa.cast %x : (tensor<1xf32>) -> tensor<1xi32>
  return
}

// CHECK-LABEL: @channels_survive
// CHECK:      tosa.cast: [1, 2050]
// CHECK-NEXT:   channels along 0: [1, 1] [2048, 2050]
func.func @channels_survive() {
  %c = "tosa.const"() {values = dense<[1.0, 2049.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = tosa.cast %c : (tensor<2xf32>) -> tensor<2xf16>
  return
}

// The greatest f16 is no bf16, so the next op may round it up.
// BF16-LABEL: @end_of_f16_in_bf16
// BF16: math.absf: [0, 65536]
func.func @end_of_f16_in_bf16(%x: f16 {precast.range = array<f64: 0.0, 65504.0>}) {
  %0 = arith.addf %x, %x : f16
  %1 = arith.extf %0 : f16 to f32
  %2 = math.absf %1 : f32
  return
}
