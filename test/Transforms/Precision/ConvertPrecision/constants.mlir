// Constants are made again in the new type, not cast. One warning a constant counts what was lost.
// RUN: precast-opt %s --allow-unregistered-dialect --precast-convert-precision='from=f32,f64,i64,ui32,i4,i1 to=half,f32,i32,i32,i8,i8 convert-io=true' --verify-diagnostics | FileCheck %s

// Between 2048 and 4096, f16 holds only even numbers.
// CHECK-LABEL: @float_rounds_to_nearest_even
// CHECK-NEXT: %[[C:.+]] = "tosa.const"() <{values = dense<[2.048000e+03, 2.052000e+03]> : tensor<2xf16>}>
// CHECK-NEXT: return %[[C]]
func.func @float_rounds_to_nearest_even() -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense<[2049.0, 2051.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  return %c : tensor<2xf32>
}

// CHECK-LABEL: @finite_stays_finite_and_the_rest_stays
// CHECK-NEXT: dense<[-6.550400e+04, 0x7C00, 0x7E00, 0.000000e+00, 1.500000e+00]> : tensor<5xf16>
func.func @finite_stays_finite_and_the_rest_stays() -> tensor<5xf32> {
  // expected-warning @+1 {{converting this constant to f16 clamped 1 and flushed 1 to zero, of 5 values}}
  %c = "relay.const"() {value = dense<[-3.4e38, 0x7F800000, 0x7FC00000, 1.0e-12, 1.5]> : tensor<5xf32>} : () -> tensor<5xf32>
  return %c : tensor<5xf32>
}

// The pairs apply at once, so f64 stops at f32.
// CHECK-LABEL: @each_type_moves_one_step
// CHECK-NEXT: arith.constant dense<1.500000e+00> : tensor<2xf32>
func.func @each_type_moves_one_step() -> tensor<2xf64> {
  %c = arith.constant dense<1.5> : tensor<2xf64>
  return %c : tensor<2xf64>
}

// CHECK-LABEL: @integer_saturates
// CHECK-NEXT: dense<[2147483647, -2147483648, 7]> : tensor<3xi32>
func.func @integer_saturates() -> tensor<3xi64> {
  // expected-warning @+1 {{converting this constant to i32 clamped 2 and flushed 0 to zero, of 3 values}}
  %c = "tosa.const"() {values = dense<[9223372036854775807, -4294967296, 7]> : tensor<3xi64>} : () -> tensor<3xi64>
  return %c : tensor<3xi64>
}

// CHECK-LABEL: @unsigned_never_turns_negative
// CHECK-NEXT: dense<[2147483647, 7]> : tensor<2xi32>
func.func @unsigned_never_turns_negative() -> tensor<2xui32> {
  // expected-warning @+1 {{converting this constant to i32 clamped 1 and flushed 0 to zero, of 2 values}}
  %c = "relay.const"() {value = dense<[4294967295, 7]> : tensor<2xui32>} : () -> tensor<2xui32>
  return %c : tensor<2xui32>
}

// CHECK-LABEL: @i4_keeps_its_sign
// CHECK-NEXT: dense<[-8, 7]> : tensor<2xi8>
func.func @i4_keeps_its_sign() -> tensor<2xi4> {
  %c = "relay.const"() {value = dense<[-8, 7]> : tensor<2xi4>} : () -> tensor<2xi4>
  return %c : tensor<2xi4>
}

// CHECK-LABEL: @bool_becomes_0_or_1
// CHECK-NEXT: dense<[1, 0]> : tensor<2xi8>
func.func @bool_becomes_0_or_1() -> tensor<2xi1> {
  %c = "relay.const"() {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
  return %c : tensor<2xi1>
}

// CHECK-LABEL: @split_if_its_users_differ
// CHECK-DAG: %[[NARROW:.+]] = "tosa.const"() <{values = dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf16>}>
// CHECK-DAG: %[[WIDE:.+]] = "tosa.const"() <{values = dense<[5.000000e-01, 2.000000e+00]> : tensor<2xf32>}>
// CHECK: "other.op"(%[[WIDE]])
// CHECK-NEXT: tosa.abs %[[NARROW]]
func.func @split_if_its_users_differ() -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense<[0.5, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  "other.op"(%c) : (tensor<2xf32>) -> ()
  %y = tosa.abs %c : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @elided_stay_elided_and_apart
// CHECK-NEXT: %[[A:.+]] = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xf16>}>
// CHECK-NEXT: %[[B:.+]] = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xf16>}>
// CHECK-NEXT: tosa.sub %[[A]], %[[B]]
func.func @elided_stay_elided_and_apart() -> tensor<2xf32> {
  %a = "tosa.const"() {values = dense_resource<__elided__> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = "tosa.const"() {values = dense_resource<__elided__> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = tosa.sub %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// Data that is supplied later under the old name would have the old type.
// CHECK-LABEL: @elided_with_a_name_gets_a_new_name
// CHECK-NEXT: dense_resource<weight_f16> : tensor<2xf16>
func.func @elided_with_a_name_gets_a_new_name() -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense_resource<weight> : tensor<2xf32>} : () -> tensor<2xf32>
  return %c : tensor<2xf32>
}

// CHECK-LABEL: @resource_stays_a_resource
// CHECK-NEXT: dense_resource<[[BLOB:.+]]> : tensor<2xf16>
// CHECK: [[BLOB]]: "0x02000000003C0040"
func.func @resource_stays_a_resource() -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense_resource<one_and_two> : tensor<2xf32>} : () -> tensor<2xf32>
  return %c : tensor<2xf32>
}

{-# dialect_resources: {builtin: {one_and_two: "0x040000000000803F00000040"}} #-}
