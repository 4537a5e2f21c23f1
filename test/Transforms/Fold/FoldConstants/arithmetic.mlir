// Arithmetic on constants. Floats are computed in f64 and rounded once; integers follow TOSA.
// RUN: precast-opt %s --precast-fold-constants | FileCheck %s

!floats = tensor<2xf32>
!words = tensor<2xi32>
!byte = tensor<1xi8>

// CHECK-LABEL: @operands_broadcast
// CHECK-NEXT{LITERAL}: dense<[[9, 8], [19, 18]]> : tensor<2x2xi32>
// CHECK-NEXT: return
func.func @operands_broadcast() -> tensor<2x2xi32> {
  %a = "relay.const"() {value = dense<[[10], [20]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
  %b = "relay.const"() {value = dense<[1, 2]> : !words} : () -> !words
  %y = "relay.subtract"(%a, %b) : (tensor<2x1xi32>, !words) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// CHECK-LABEL: @chain_of_functions
// CHECK-NEXT: dense<[5.000000e-01, 2.500000e-01]> : tensor<2xf32>
// CHECK-NEXT: return
func.func @chain_of_functions() -> !floats {
  %x = "tosa.const"() {values = dense<[-4.0, 16.0]> : !floats} : () -> !floats
  %abs = tosa.abs %x : (!floats) -> !floats
  %y = tosa.rsqrt %abs : (!floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @clamp
// CHECK-NEXT: dense<[0.000000e+00, 6.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: return
func.func @clamp() -> !floats {
  %x = "tosa.const"() {values = dense<[-4.0, 16.0]> : !floats} : () -> !floats
  %y = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @comparison_and_select
// CHECK-NEXT: dense<[3, 5]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @comparison_and_select() -> !words {
  %a = "tosa.const"() {values = dense<[1, 5]> : !words} : () -> !words
  %b = "tosa.const"() {values = dense<3> : !words} : () -> !words
  %is = tosa.greater %a, %b : (!words, !words) -> tensor<2xi1>
  %y = tosa.select %is, %a, %b : (tensor<2xi1>, !words, !words) -> !words
  return %y : !words
}

// CHECK-LABEL: @nan_mode
// CHECK-NEXT: dense<[0x7FC00000, 2.000000e+00]>
// CHECK-NEXT: dense<[1.000000e+00, 2.000000e+00]>
// CHECK-NEXT: return
func.func @nan_mode() -> (!floats, !floats) {
  %a = "tosa.const"() {values = dense<[0x7FC00000, 2.0]> : !floats} : () -> !floats
  %b = "tosa.const"() {values = dense<1.0> : !floats} : () -> !floats
  %0 = tosa.maximum %a, %b : (!floats, !floats) -> !floats
  %1 = tosa.maximum %a, %b {nan_mode = IGNORE} : (!floats, !floats) -> !floats
  return %0, %1 : !floats, !floats
}

// In f16, 2048 + 1 would round back to 2048 each time.
// CHECK-LABEL: @sum_is_rounded_once
// CHECK-NEXT: dense<2.050000e+03> : tensor<1xf16>
// CHECK-NEXT: return
func.func @sum_is_rounded_once() -> tensor<1xf16> {
  %x = "tosa.const"() {values = dense<[2048.0, 1.0, 1.0]> : tensor<3xf16>} : () -> tensor<3xf16>
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<3xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

// CHECK-LABEL: @mean_of_the_axes_that_are_not_listed
// CHECK-NEXT: dense<[2.000000e+00, 6.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: return
func.func @mean_of_the_axes_that_are_not_listed() -> !floats {
  %x = "relay.const"() {value = dense<[[1.0, 3.0], [5.0, 7.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %y = "relay.mean"(%x) {axis = array<i64: 0>, exclude = true} : (tensor<2x2xf32>) -> !floats
  return %y : !floats
}

// 65537 squared is 2^32 + 2^17 + 1.
// CHECK-LABEL: @product_wraps
// CHECK-NEXT: dense<[131073, 9]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @product_wraps() -> !words {
  %x = "tosa.const"() {values = dense<[65537, 3]> : !words} : () -> !words
  %shift = "tosa.const"() {values = dense<0> : !byte} : () -> !byte
  %y = tosa.mul %x, %x, %shift : (!words, !words, !byte) -> !words
  return %y : !words
}

// 9 / 2 and 25 / 2 round up.
// CHECK-LABEL: @product_shifts_with_rounding
// CHECK-NEXT: dense<[5, 13]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @product_shifts_with_rounding() -> !words {
  %x = "tosa.const"() {values = dense<[3, 5]> : !words} : () -> !words
  %shift = "tosa.const"() {values = dense<1> : !byte} : () -> !byte
  %y = tosa.mul %x, %x, %shift : (!words, !words, !byte) -> !words
  return %y : !words
}

// CHECK-LABEL: @negation_clips
// CHECK-NEXT: dense<[127, -5]> : tensor<2xi8>
// CHECK-NEXT: return
func.func @negation_clips() -> tensor<2xi8> {
  %x = "tosa.const"() {values = dense<[-128, 5]> : tensor<2xi8>} : () -> tensor<2xi8>
  %zero = "tosa.const"() {values = dense<0> : !byte} : () -> !byte
  %y = tosa.negate %x, %zero, %zero : (tensor<2xi8>, !byte, !byte) -> tensor<2xi8>
  return %y : tensor<2xi8>
}

// CHECK-LABEL: @tosa_cast_rounds_to_even_and_saturates
// CHECK-NEXT: dense<[2, -4, 127]> : tensor<3xi8>
// CHECK-NEXT: return
func.func @tosa_cast_rounds_to_even_and_saturates() -> tensor<3xi8> {
  %x = "tosa.const"() {values = dense<[2.5, -3.5, 1000.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %y = tosa.cast %x : (tensor<3xf32>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @relay_cast_truncates
// CHECK-NEXT: dense<[2, -3]> : tensor<2xi32>
// CHECK-NEXT: return
func.func @relay_cast_truncates() -> !words {
  %x = "relay.const"() {value = dense<[2.75, -3.75]> : !floats} : () -> !floats
  %y = "relay.cast"(%x) : (!floats) -> !words
  return %y : !words
}
