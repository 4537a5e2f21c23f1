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

// A bound that is too small for the type becomes its least value, so a logarithm stays finite.
// CHECK-LABEL: @tiny_bounds
// CHECK-NEXT: min_val = 5.960460e-08 : f16
// CHECK-NEXT: max_val = -5.960460e-08 : f16
// CHECK-NEXT: min_val = 0.000000e+00 : f16
func.func @tiny_bounds(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %0 = tosa.clamp %x {min_val = 1.0e-12 : f32, max_val = 1.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %1 = tosa.clamp %x {min_val = -1.0 : f32, max_val = -1.0e-12 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @tiny_operand_of_a_maximum
// CHECK-NEXT: dense<[5.960460e-08, 0.000000e+00]> : tensor<2xf16>
func.func @tiny_operand_of_a_maximum(%x: tensor<2x1xf32>) -> tensor<2x1xf32> {
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %c = "relay.const"() {value = dense<[1.0e-12, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %least = "relay.reshape"(%c) {newshape = [2, 1]} : (tensor<2xf32>) -> tensor<2x1xf32>
  %y = "relay.maximum"(%x, %least) : (tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @tiny_operand_of_a_named_op
// CHECK-NEXT: dense<5.960460e-08> : tensor<2xf16>
func.func @tiny_operand_of_a_named_op(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %least = arith.constant dense<1.0e-12> : tensor<2xf32>
  %y = linalg.max ins(%x, %least : tensor<2xf32>, tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// torch-mlir's spelling: an f64 number, a cast, a comparison and a selection.
// CHECK-LABEL: @tiny_number_behind_a_cast
// CHECK-NEXT: %[[LEAST:.+]] = arith.constant 5.960460e-08 : f16
// CHECK-NEXT: arith.cmpf ult, %arg0, %[[LEAST]]
func.func @tiny_number_behind_a_cast(%x: f32) -> f32 {
  %c = arith.constant 1.0e-12 : f64
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %least = arith.truncf %c : f64 to f32
  %isLess = arith.cmpf ult, %x, %least : f32
  %y = arith.select %isLess, %least, %x : f32
  return %y : f32
}

// CHECK-LABEL: @tiny_factor_is_no_bound
// CHECK-NEXT: arith.constant 0.000000e+00 : f16
func.func @tiny_factor_is_no_bound(%x: f32) -> f32 {
  %c = arith.constant 1.0e-12 : f64
  // expected-warning @+1 {{converting this constant to f16 clamped 0 and flushed 1 to zero}}
  %factor = arith.truncf %c : f64 to f32
  %y = arith.mulf %x, %factor : f32
  return %y : f32
}

// CHECK-LABEL: @tiny_operand_of_clampf
// CHECK-NEXT: arith.constant 5.960460e-08 : f16
func.func @tiny_operand_of_clampf(%x: f32, %most: f32) -> f32 {
  // expected-warning @+1 {{too near zero for f16, and grows to a magnitude of 6e-08}}
  %least = arith.constant 1.0e-12 : f32
  %y = math.clampf %x to [%least, %most] : f32
  return %y : f32
}
