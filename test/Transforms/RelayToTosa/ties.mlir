// TOSA's quotient can miss by the last digit, which a comparison of equal sides shows.
// RUN: precast-opt %s --precast-relay-to-tosa --verify-diagnostics -o /dev/null
// RUN: precast-opt %s --precast-relay-to-tosa=strict=false | precast-run - | FileCheck %s
// CHECK-NOT: false
// CHECK: true
// CHECK-NOT: false
!x = tensor<4xf32>
func.func @main() -> tensor<4xi1> {
  %x = "relay.const"() {value = dense<[41.0, 47.0, 55.0, 61.0]> : !x} : () -> !x
  %one = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  // expected-warning @+1 {{a comparison after it may find equal sides unequal; strict=false computes it in f64}}
  %quotient = "relay.divide"(%x, %x) : (!x, !x) -> !x
  %y = "relay.greater_equal"(%quotient, %one) : (!x, !x) -> tensor<4xi1>
  return %y : tensor<4xi1>
}
