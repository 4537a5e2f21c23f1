// A bound past the new type's range bounds nothing there, so it saturates without a warning.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i64,i16 to=f16,i32,i8 convert-io=true' --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @float_bounds
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 6.550400e+04 : f16, min_val = -6.550400e+04 : f16} : (tensor<2xf16>) -> tensor<2xf16>
func.func @float_bounds(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = tosa.clamp %x {min_val = -1.0e6 : f32, max_val = 3.40282347E+38 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @integer_bounds
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 127 : i8, min_val = -5 : i8} : (tensor<2xi8>) -> tensor<2xi8>
func.func @integer_bounds(%x: tensor<2xi16>) -> tensor<2xi16> {
  %y = tosa.clamp %x {min_val = -5 : i16, max_val = 1000 : i16} : (tensor<2xi16>) -> tensor<2xi16>
  return %y : tensor<2xi16>
}

// TOSA has no clamp of i64 or i32, but MLIR accepts both and exporters write them.
// CHECK-LABEL: @wide_integer_bounds
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 2147483647 : i32, min_val = 0 : i32} : (tensor<2xi32>) -> tensor<2xi32>
func.func @wide_integer_bounds(%x: tensor<2xi64>) -> tensor<2xi64> {
  %y = tosa.clamp %x {min_val = 0 : i64, max_val = 9223372036854775807 : i64} : (tensor<2xi64>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}
