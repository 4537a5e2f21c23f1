// Which bounds are a reason to scale.
// RUN: precast-opt %s --split-input-file --precast-rescale | FileCheck %s --check-prefixes=CHECK,ASSUMED,RECORDS
// RUN: precast-opt %s --split-input-file --precast-rescale=evidence=observed | FileCheck %s --check-prefixes=CHECK,ASKED,RECORDS
// RUN: precast-opt %s --split-input-file --precast-rescale=evidence=proved | FileCheck %s --check-prefixes=CHECK,ASKED,PROVED

!x = tensor<1x256xf32>
!w = tensor<256x256xf32>

// The second layer gives up to 81920, by a bound that has taken the worst case twice.
// CHECK-LABEL: @loose_bound
// CHECK-NEXT: dense<1.000000e+00>
// ASSUMED-NEXT: dense<1.250000e+00>
// ASSUMED-NEXT: dense<0.001953125>
// ASKED-NEXT: dense<6.250000e-01>
// ASKED-NEXT: dense<3.906250e-03>
func.func @loose_bound(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<1.25> : !w} : () -> !w
  %u = "relay.const"() {value = dense<0.001953125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.dense"(%a, %v) : (!x, !w) -> !x
  %y = "relay.dense"(%b, %u) : (!x, !w) -> !x
  return %y : !x
}

// The same, but here the weights say that typical values are large too.
// CHECK-LABEL: @loose_bound_of_large_values
// CHECK-NEXT: dense<1.000000e+00>
// CHECK-NEXT: dense<6.250000e-01>
// CHECK-NEXT: dense<3.906250e-03>
func.func @loose_bound_of_large_values(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<20.0> : !w} : () -> !w
  %u = "relay.const"() {value = dense<0.0001220703125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.dense"(%a, %v) : (!x, !w) -> !x
  %y = "relay.dense"(%b, %u) : (!x, !w) -> !x
  return %y : !x
}

// -----

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// A record must fit twice over, and is scaled with its value.
// CHECK-LABEL: @recorded_range
// RECORDS-NEXT: dense<5.000000e-01>
// RECORDS-NEXT: dense<2.500000e-01>
// RECORDS-NEXT: "relay.dense"{{.*}}array<f64: -5.000000e+03, 2.000000e+04>
// RECORDS-NEXT: "relay.relu"{{.*}}array<f64: 0.000000e+00, 2.000000e+04>
// RECORDS-NEXT: "relay.dense"{{.*}}array<f64: 0.000000e+00, 1.000000e+04>
// PROVED-NEXT: dense<1.000000e+00>
// PROVED-NEXT: dense<1.250000e-01>
func.func @recorded_range(%x: !x {precast.observed = array<f64: -2.0e4, 2.0e4>}) -> !x {
  %w = "relay.const"() {value = dense<1.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) {precast.range = array<f64: -1.0e4, 4.0e4>} : (!x, !w) -> !x
  %b = "relay.relu"(%a) {precast.range = array<f64: 0.0, 4.0e4>} : (!x) -> !x
  %y = "relay.dense"(%b, %v) {precast.range = array<f64: 0.0, 1.0e4>} : (!x, !w) -> !x
  return %y : !x
}
