// The ops that keep their types, and why. Nothing in this file changes.
// RUN: precast-opt %s --allow-unregistered-dialect --precast-convert-precision='from=f32,i64,i8,i1,ui16 to=f16,i32,i16,i8,ui32 explain=true' --verify-diagnostics=only-expected -o %t
// RUN: precast-opt %s --allow-unregistered-dialect | diff - %t
// RUN: FileCheck %s < %t

!pair = tensor<2xf32>
!longs = tensor<2xi64>
!byte = tensor<1xi8>

// CHECK-LABEL: @marked_op
func.func @marked_op(%x: !pair) -> !pair {
  // expected-remark @+1 {{kept tosa.abs in f32: it is marked precast.keep}}
  %y = tosa.abs %x {precast.keep} : (!pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @marked_function
func.func private @marked_function(%x: !pair) -> !pair attributes {precast.keep} {
  // expected-remark @+1 {{kept math.exp in f32: it is marked precast.keep}}
  %y = math.exp %x : !pair
  return %y : !pair
}

// CHECK-LABEL: @unknown_op
func.func @unknown_op(%x: !pair) -> !pair {
  // expected-remark @+1 {{kept other.op as it is: Precast does not know which types it accepts}}
  %y = "other.op"(%x) : (!pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @tosa_has_no_narrow_fft
func.func @tosa_has_no_narrow_fft(%x: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  // expected-remark @+1 {{kept tosa.rfft2d in f32: its dialect has no such op in the new type}}
  %real, %imaginary = tosa.rfft2d %x : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  return %real : tensor<1x2x2xf32>
}

// CHECK-LABEL: @tosa_shift_and_bit_count
func.func @tosa_shift_and_bit_count(%x: !longs) -> !longs {
  // expected-remark @+1 {{kept tosa.logical_right_shift in i64: its result depends on its width}}
  %0 = tosa.logical_right_shift %x, %x : (!longs, !longs) -> !longs
  // expected-remark @+1 {{kept tosa.clz in i64: its result depends on its width}}
  %1 = tosa.clz %0 : (!longs) -> !longs
  return %1 : !longs
}

// CHECK-LABEL: @tosa_product_with_a_shift
func.func @tosa_product_with_a_shift(%y: !longs, %shift: !byte) -> !longs {
  // expected-remark @+1 {{kept tosa.mul in i64: it shifts its product}}
  %z = tosa.mul %y, %y, %shift : (!longs, !longs, !byte) -> !longs
  return %z : !longs
}

// CHECK-LABEL: @tosa_negation_with_zero_points
func.func @tosa_negation_with_zero_points(%x: !byte) -> !byte {
  %three = "tosa.const"() {values = dense<3> : !byte} : () -> !byte
  // expected-remark @+1 {{kept tosa.negate in i8: it has zero points}}
  %y = tosa.negate %x, %three, %three : (!byte, !byte, !byte) -> !byte
  return %y : !byte
}

// CHECK-LABEL: @tosa_argmax_of_wide_integers
func.func @tosa_argmax_of_wide_integers(%x: !longs) -> tensor<i32> {
  // expected-remark @+1 {{kept tosa.argmax in i64: TOSA has an argmax of wide integers only with an i64 result}}
  %y = tosa.argmax %x {axis = 0 : i32} : (!longs) -> tensor<i32>
  return %y : tensor<i32>
}

// CHECK-LABEL: @quantised_layers
func.func @quantised_layers(%x: tensor<1x2x2xi8>, %w: tensor<2x2xi8>, %zero: !byte) -> (tensor<1x2x2xi32>, tensor<1x2x2xi32>) {
  // expected-remark @+1 {{kept tosa.matmul in i8: it is quantised}}
  %0 = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, !byte, !byte) -> tensor<1x2x2xi32>
  // expected-remark @+1 {{kept relay.dense in i8: it is quantised}}
  %1 = "relay.dense"(%x, %w) : (tensor<1x2x2xi8>, tensor<2x2xi8>) -> tensor<1x2x2xi32>
  return %0, %1 : tensor<1x2x2xi32>, tensor<1x2x2xi32>
}

// The casts round this function's calls would be TOSA's, which has no unsigned types.
// CHECK-LABEL: @model_lacks_the_new_type
// expected-remark @+1 {{kept func.func in ui16: the model's dialect lacks the new type}}
func.func private @model_lacks_the_new_type(%x: tensor<2xui16>) -> tensor<2xi32> {
  // expected-remark @+1 {{kept tosa.cast in ui16: its dialect lacks the new type}}
  %y = tosa.cast %x : (tensor<2xui16>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @arith_shift_and_unsigned_division
func.func @arith_shift_and_unsigned_division(%x: i64) -> i64 {
  // expected-remark @+1 {{kept arith.shrui in i64: its result depends on its width}}
  %0 = arith.shrui %x, %x : i64
  // expected-remark @+1 {{kept arith.divui in i64: its result depends on its width}}
  %1 = arith.divui %0, %x : i64
  return %1 : i64
}

// As a signed number, true is -1.
// CHECK-LABEL: @arith_on_truth_values
func.func @arith_on_truth_values(%x: i1) -> i32 {
  // expected-remark @+1 {{kept arith.andi in i1: arith computes with truth values only as i1}}
  %0 = arith.andi %x, %x : i1
  // expected-remark @+1 {{kept arith.extsi in i1: it is not a plain conversion}}
  %1 = arith.extsi %0 : i1 to i32
  return %1 : i32
}

// CHECK-LABEL: @arith_cast_with_a_rounding_mode
func.func @arith_cast_with_a_rounding_mode(%x: f32) -> bf16 {
  // expected-remark @+1 {{kept arith.truncf in f32: it is not a plain conversion}}
  %y = arith.truncf %x toward_zero : f32 to bf16
  return %y : bf16
}
