// The chains whose numbers would not survive a fold. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<2x2xf16>

// CHECK-LABEL: @scale_is_infinite
func.func @scale_is_infinite(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %infinity = "relay.const"() {value = dense<0x7C00> : !x} : () -> !x
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: its scale or shift is not finite}}
  %y = "relay.multiply"(%sum, %infinity) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @weights_would_overflow
func.func @weights_would_overflow(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<256.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: the scaled weights would overflow f16}}
  %y = "relay.multiply"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @weights_would_vanish
func.func @weights_would_vanish(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<0.001> : !x} : () -> !x
  %sum = "relay.dense"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: the scaled weights would be too small for f16}}
  %y = "relay.multiply"(%sum, %c) : (!x, !x) -> !x
  return %y : !x
}

// f16 holds neither the shift, 2^16, nor the centre that could stand for it, -2^17.
// CHECK-LABEL: @merged_shift_would_overflow
func.func @merged_shift_would_overflow(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<256.0> : !x} : () -> !x
  %small = "relay.const"() {value = dense<0.001953125> : !x} : () -> !x
  %scaled = "relay.multiply"(%x, %small) : (!x, !x) -> !x
  %shifted = "relay.add"(%scaled, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: a shift of 65536 does not fit f16}}
  %y = "relay.multiply"(%shifted, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @merged_scale_would_overflow
func.func @merged_scale_would_overflow(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<256.0> : !x} : () -> !x
  %scaled = "relay.multiply"(%x, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.multiply: a scale of 65536 does not fit f16}}
  %y = "relay.multiply"(%scaled, %c) : (!x, !x) -> !x
  return %y : !x
}

// Adding and subtracting 2^10 rounds an f16 to a whole number, on purpose.
// CHECK-LABEL: @add_that_rounds_the_data
func.func @add_that_rounds_the_data(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %c = "relay.const"() {value = dense<1024.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.add: it adds a value so large that it rounds the data}}
  %up = "relay.add"(%sum, %c) : (!x, !x) -> !x
  %y = "relay.subtract"(%up, %c) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @combined_scale_is_infinite
!wide = tensor<2x2xf64>
func.func @combined_scale_is_infinite(%x: !wide) -> !wide {
  %c = "relay.const"() {value = dense<1.0e200> : !wide} : () -> !wide
  %sum = "relay.dense"(%x, %c) : (!wide, !wide) -> !wide
  // expected-remark @+1 {{left relay.multiply: the combined scale is not finite}}
  %scaled = "relay.multiply"(%sum, %c) : (!wide, !wide) -> !wide
  // expected-remark @+1 {{left relay.multiply: a scale of inf does not fit f64}}
  %y = "relay.multiply"(%scaled, %c) : (!wide, !wide) -> !wide
  return %y : !wide
}

// CHECK-LABEL: @no_channels
!none = tensor<0xf16>
func.func @no_channels(%x: !none) -> !none {
  %c = "relay.const"() {value = dense<> : !none} : () -> !none
  // expected-remark @+1 {{left relay.batch_norm: it has no channels}}
  %y = "relay.batch_norm"(%x, %c, %c, %c, %c) {axis = 0} : (!none, !none, !none, !none, !none) -> !none
  return %y : !none
}

// 41 times the inverse of 41 is less than 1.
// CHECK-LABEL: @quotient_before_a_comparison
func.func @quotient_before_a_comparison(%x: !x) -> tensor<2x2xi1> {
  %one = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %c = "relay.const"() {value = dense<41.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %one) : (!x, !x) -> !x
  // expected-remark @+1 {{left relay.divide: a quotient could miss a tie}}
  %quotient = "relay.divide"(%sum, %c) : (!x, !x) -> !x
  %y = "relay.greater_equal"(%quotient, %one) : (!x, !x) -> tensor<2x2xi1>
  return %y : tensor<2x2xi1>
}
