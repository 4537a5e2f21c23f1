// RUN: test-print-bounds %s | FileCheck %s --check-prefixes=CHECK,F32
// RUN: test-print-bounds %s --narrow=f16 | FileCheck %s --check-prefixes=CHECK,F16,INSIDE
// RUN: test-print-bounds %s --narrow=bf16 | FileCheck %s --check-prefixes=CHECK,BF16
// RUN: test-print-bounds %s --narrow=f16 --convert-io | FileCheck %s --check-prefixes=CHECK,F16,IO
// Each end is rounded outward, in the op's own type and in the one that it may get.

// From 1024 to 2048, f16 has a step of 1, and bf16 one of 8.
// CHECK-LABEL: @outward
// INSIDE: argument: [1025.5, 1030.25]
// IO:     argument: [1025, 1031]
// F32:    arith.negf: [-1030.25, -1025.5]
// F16:    arith.negf: [-1031, -1025]
// BF16:   arith.negf: [-1032, -1024]
func.func @outward(%x: f32 {precast.range = array<f64: 1025.5, 1030.25>}) {
  %0 = arith.negf %x : f32
  return
}

// CHECK-LABEL: @kept_op_is_not_rounded
// CHECK: arith.addf: [1025.5, 1025.5]
func.func @kept_op_is_not_rounded() {
  %a = arith.constant 1025.0 : f32
  %b = arith.constant 0.5 : f32
  %0 = arith.addf %a, %b {precast.keep} : f32
  return
}

// CHECK-LABEL: @exact_ends_stay
// CHECK-COUNT-2: arith.mulf: [0, 1] looseness
func.func @exact_ends_stay(%x: f32 {precast.range = array<f64: 0.0, 1.0>}) {
  %0 = arith.mulf %x, %x : f32
  %1 = arith.mulf %0, %x : f32
  return
}

// The operands' rounding decides: 2049 may become 2048 or 2050, and in bf16 2048 or 2064.
// CHECK-LABEL: @difference_of_near_equals
// F32:  arith.subf: [1, 1]
// F16:  arith.subf: [0, 2]
// BF16: arith.subf: [0, 16]
func.func @difference_of_near_equals() {
  %a = arith.constant 2049.0 : f32
  %b = arith.constant 2048.0 : f32
  %0 = arith.subf %a, %b : f32
  return
}

// 1e-5 is subnormal in f16, and may be flushed.
// CHECK-LABEL: @flush_makes_a_hazard
// F32:  math.log: [-11.5{{[0-9]*}}, 0] looseness 0, peak {{[0-9.]*}} looseness 0{{$}}
// BF16: math.log: [-11.{{[0-9]*}}, 0] looseness 0, peak {{[0-9.]*}} looseness 0{{$}}
// F16:  math.log: {{.*}} -inf {{.*}} hazard domain
func.func @flush_makes_a_hazard(%x: f32 {precast.range = array<f64: 1.0e-5, 1.0>}) {
  %0 = math.log %x : f32
  return
}

// The op will not move to f16, so its bound stays finite, and its peak tells the policy why.
// CHECK-LABEL: @past_the_narrow_type
// CHECK: arith.mulf: [0, 262144] looseness 0, peak 262144 looseness 0{{$}}
func.func @past_the_narrow_type(%x: f32 {precast.range = array<f64: 0.0, 512.0>}) {
  %0 = arith.mulf %x, %x : f32
  return
}

// CHECK-LABEL: @past_its_own_type
// CHECK: arith.mulf: [0, 65504] +inf looseness 0, peak 262144 looseness 0, hazard overflow
func.func @past_its_own_type(%x: f16 {precast.range = array<f64: 0.0, 512.0>}) {
  %0 = arith.mulf %x, %x : f16
  return
}

// 1024 * (1 -+ 2^-12), and in f16 1024 * (1 -+ 4 * 2^-10).
// CHECK-LABEL: @inexact_function
// F32: math.sqrt: [1023.75, 1024.25]
// F16: math.sqrt: [1020, 1028]
func.func @inexact_function() {
  %x = arith.constant 1048576.0 : f32
  %0 = math.sqrt %x : f32
  return
}

// A limit that is too small for f16 becomes its least number, 2^-24.
// CHECK-LABEL: @lifted_limit
// F32: arith.maximumf: [1e-10, 1e-10]
// F16: arith.maximumf: [0, 5.96046e-08]
func.func @lifted_limit(%x: f32 {precast.range = array<f64: -1.0, 0.0>}) {
  %least = arith.constant 1.0e-10 : f32
  %0 = arith.maximumf %x, %least : f32
  return
}

// The product stays in its accumulator's type, so its user must still round it: 3 * 683 = 2049.
// CHECK-LABEL: @wide_sum_is_not_rounded
// F16: tosa.matmul: [0, 2049
// F16: tosa.abs: [0, 2050]
func.func @wide_sum_is_not_rounded(%a: tensor<1x1x1xf64> {precast.range = array<f64: 0.0, 3.0>},
                                   %b: tensor<1x1x1xf64> {precast.range = array<f64: 0.0, 683.0>}) {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf64>} : () -> tensor<1xf64>
  %0 = tosa.matmul %a, %b, %zero, %zero
    : (tensor<1x1x1xf64>, tensor<1x1x1xf64>, tensor<1xf64>, tensor<1xf64>) -> tensor<1x1x1xf64>
  %1 = tosa.abs %0 : (tensor<1x1x1xf64>) -> tensor<1x1x1xf64>
  return
}
