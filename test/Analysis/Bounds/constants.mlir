// RUN: test-print-bounds %s --rough | FileCheck %s

// CHECK-LABEL: @dense
// CHECK:      arith.constant: [-2, 4] looseness 0
// CHECK-NEXT: math.absf
func.func @dense() {
  %c = arith.constant dense<[[1.0, -2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %0 = math.absf %c : tensor<2x2xf32>
  return
}

// CHECK-LABEL: @not_finite
// CHECK: arith.constant: [3, 3] nan -inf looseness 0
func.func @not_finite() {
  %c = arith.constant dense<[3.0, 0xFF800000, 0x7FC00000]> : tensor<3xf32>
  %0 = math.absf %c : tensor<3xf32>
  return
}

// CHECK-LABEL: @sparse_holds_zero
// CHECK: arith.constant: [0, 9] looseness 0
func.func @sparse_holds_zero() {
  %c = arith.constant sparse<[[1], [5]], [4.0, 9.0]> : tensor<8xf32>
  %0 = math.absf %c : tensor<8xf32>
  return
}

// CHECK-LABEL: @resource
// CHECK: arith.constant: [1, 2] looseness 0
func.func @resource() {
  %c = arith.constant dense_resource<one_and_two> : tensor<2xf32>
  %0 = math.absf %c : tensor<2xf32>
  return
}

// CHECK-LABEL: @elided
// CHECK: arith.constant: [-3.4e+38, 3.4e+38] nan -inf +inf unanchored
func.func @elided() {
  %c = arith.constant dense_resource<__elided__> : tensor<2xf32>
  %0 = math.absf %c : tensor<2xf32>
  return
}

// A mask's size stands for "no limit", and is no guide to the values.
// CHECK-LABEL: @mask
// CHECK: arith.constant: [-3e+38, -3e+38] unanchored
func.func @mask() {
  %c = arith.constant -3.0e38 : f32
  %0 = math.absf %c : f32
  return
}

{-# dialect_resources: { builtin: { one_and_two: "0x040000000000803F00000040" } } #-}
