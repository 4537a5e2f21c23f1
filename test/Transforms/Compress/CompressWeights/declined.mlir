// The weights that stay wide in f16, and why. precast-fold-constants makes each case's weight, and
// precast-compress-weights then changes nothing.
// RUN: precast-opt %s --precast-fold-constants --precast-compress-weights=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s --precast-fold-constants | diff - %t
// RUN: FileCheck %s < %t

!half = tensor<512xf32>
!weight = tensor<1024xf32>

// CHECK-LABEL: @fewer_than_1024_values
func.func @fewer_than_1024_values() -> tensor<1023xf32> {
  %a = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<2.0> : tensor<511xf32>} : () -> tensor<511xf32>
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, tensor<511xf32>) -> tensor<1023xf32>
  return %w : tensor<1023xf32>
}

// CHECK-LABEL: @splat_stores_one_value
func.func @splat_stores_one_value() -> !weight {
  %w = "tosa.const"() {values = dense<1.0> : !weight} : () -> !weight
  return %w : !weight
}

// Neither is a candidate, so there is no warning that they are elided.
// CHECK-LABEL: @integers_and_16_bit_floats
func.func @integers_and_16_bit_floats() -> (tensor<1024xi32>, tensor<1024xbf16>) {
  %a = "tosa.const"() {values = dense_resource<__elided__> : tensor<1024xi32>} : () -> tensor<1024xi32>
  %b = "tosa.const"() {values = dense_resource<__elided__> : tensor<1024xbf16>} : () -> tensor<1024xbf16>
  return %a, %b : tensor<1024xi32>, tensor<1024xbf16>
}

// CHECK-LABEL: @elided
func.func @elided() -> !weight {
  // expected-warning @+2 {{some weights are elided or are function arguments}}
  // expected-remark @+1 {{left tosa.const: a constant is elided, so its values are unknown}}
  %w = "tosa.const"() {values = dense_resource<__elided__> : !weight} : () -> !weight
  return %w : !weight
}

// CHECK-LABEL: @a_value_would_overflow
func.func @a_value_would_overflow() -> !weight {
  // expected-remark @+1 {{left tosa.const: some of its values are too large for f16}}
  %a = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<65536.0> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  return %w : !weight
}

// 52 of 1024 is just over 5%.
// CHECK-LABEL: @too_many_values_would_become_zero
func.func @too_many_values_would_become_zero() -> !weight {
  // expected-warning @+2 {{of the weight bytes stay wide, mainly as this tosa.const does: its values are too small}}
  // expected-remark @+1 {{left tosa.const: its values are too small for f16}}
  %tiny = "tosa.const"() {values = dense<1.0e-10> : tensor<52xf32>} : () -> tensor<52xf32>
  %ones = "tosa.const"() {values = dense<1.0> : tensor<972xf32>} : () -> tensor<972xf32>
  %w = tosa.concat %tiny, %ones {axis = 0 : i32} : (tensor<52xf32>, tensor<972xf32>) -> !weight
  return %w : !weight
}

// Both are normal in f16, but most of a weight's values lie well below its largest.
// CHECK-LABEL: @largest_value_is_near_the_subnormals
func.func @largest_value_is_near_the_subnormals() -> !weight {
  // expected-remark @+1 {{left tosa.const: its values are too small for f16}}
  %a = "tosa.const"() {values = dense<1.0e-4> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<4.0e-4> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  return %w : !weight
}

// CHECK-LABEL: @feeds_an_angle
func.func @feeds_an_angle(%x: !weight) -> !weight {
  // expected-remark @+1 {{left tosa.const: it is or feeds a sine or a cosine [a guess]}}
  %a = "tosa.const"() {values = dense<1.1> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<2.0> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  %angle = tosa.add %x, %w : (!weight, !weight) -> !weight
  %y = tosa.cos %angle : (!weight) -> !weight
  return %y : !weight
}

// CHECK-LABEL: @guards_a_division
func.func @guards_a_division(%x: !weight) -> !weight {
  // expected-remark @+1 {{left tosa.const: it is part of a division that an epsilon guards [a guess]}}
  %a = "tosa.const"() {values = dense<1.0e-6> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  %guarded = tosa.maximum %x, %w : (!weight, !weight) -> !weight
  %y = tosa.rsqrt %guarded : (!weight) -> !weight
  return %y : !weight
}

// CHECK-LABEL: @large_offset
func.func @large_offset(%x: !weight) -> !weight {
  // expected-remark @+1 {{left tosa.const: it computes with a large offset}}
  %a = "tosa.const"() {values = dense<1000.1> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<2000.1> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  %y = tosa.add %x, %w : (!weight, !weight) -> !weight
  return %y : !weight
}

// CHECK-LABEL: @user_is_marked
func.func @user_is_marked(%x: !weight) -> !weight {
  // expected-remark @+1 {{marked precast.keep}}
  %a = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<2.0> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 0 : i32} : (!half, !half) -> !weight
  %y = tosa.add %x, %w {precast.keep} : (!weight, !weight) -> !weight
  return %y : !weight
}

// The mark is read before the values are.
// CHECK-LABEL: @weight_is_marked
func.func @weight_is_marked() -> !weight {
  // expected-remark @+1 {{marked precast.keep}}
  %w = "tosa.const"() {precast.keep, values = dense_resource<__elided__> : !weight} : () -> !weight
  return %w : !weight
}
