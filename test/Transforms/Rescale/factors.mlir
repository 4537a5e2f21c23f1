// Which values get a factor, and which factor. A second run changes nothing.
// RUN: precast-opt %s --precast-rescale=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale | diff %t -

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// The first layer gives up to 100000.
// CHECK-LABEL: @least_factor
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<1.562500e-02>
// CHECK-NEXT: relay.dense
// CHECK-NEXT: relay.relu
// CHECK-NEXT: relay.dense
// CHECK-NEXT: return
func.func @least_factor(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.0078125> : !w} : () -> !w
  // expected-remark-re @+1 {{rescaled relay.dense, weight by 2^-1, result by 2^-1: its result has bound 100{{[0-9]+}}, limit 65504}}
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.relu"(%a) : (!x) -> !x
  // expected-remark @+1 {{rescaled relay.dense, input by 2^-1, weight by 2^1}}
  %y = "relay.dense"(%b, %v) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @bound_just_fits
// CHECK-NEXT: dense<3.200000e+01>
// CHECK-NEXT: dense<7.812500e-03>
func.func @bound_just_fits(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<32.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.0078125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  return %y : !x
}

// Values of about 2^-17 come up to the floor, 2^-10.
// CHECK-LABEL: @too_small
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NEXT: dense<8.000000e+00>
// CHECK-NOT: multiply
// CHECK: return
func.func @too_small(%x: !x {precast.range = array<f64: -0.015625, 0.015625>}) -> !x {
  %w = "relay.const"() {value = dense<0.001953125> : !w} : () -> !w
  %v = "relay.const"() {value = dense<1024.0> : !w} : () -> !w
  // expected-remark @+1 {{weight by 2^7, result by 2^7: its result is typically 1.08e-05, and f16 loses digits below 6.1e-05}}
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @weights_too_small
// CHECK-NEXT: dense<2.000000e+00>
// CHECK-NEXT: dense<9.765625E-4>
// CHECK-NOT: multiply
// CHECK: return
func.func @weights_too_small(%x: !x {precast.range = array<f64: -100.0, 100.0>}) -> !x {
  %w = "relay.const"() {value = dense<64.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<3.0517578125e-05> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  // expected-remark @+1 {{input by 2^-5, weight by 2^5: its weight is typically 3.05e-05}}
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  return %y : !x
}

// The second weights cannot be doubled, so the factor goes on to the third.
// CHECK-LABEL: @passes_weights_that_would_overflow
// CHECK-NEXT: dense<{{\[\[}}5.000000e+01, 0.000000e+00], [0.000000e+00, 2.44140625E-4]]>
// CHECK-NEXT: dense<{{\[\[}}0.000000e+00, 0.000000e+00], [0.000000e+00, 3.000000e+04]]>
// CHECK-NEXT: dense<1.000000e+00>
// CHECK-NOT: multiply
// CHECK: return
func.func @passes_weights_that_would_overflow(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<[[100.0, 0.0], [0.0, 0.00048828125]]> : !w} : () -> !w
  %v = "relay.const"() {value = dense<[[0.0, 0.0], [0.0, 30000.0]]> : !w} : () -> !w
  %u = "relay.const"() {value = dense<0.5> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.dense"(%a, %v) : (!x, !w) -> !x
  %y = "relay.dense"(%b, %u) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @nothing_bounds_the_input
// CHECK-NEXT: dense<1.000000e+06>
// CHECK-NEXT: dense<9.99999997E-7>
func.func @nothing_bounds_the_input(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<1.0e6> : !w} : () -> !w
  %v = "relay.const"() {value = dense<1.0e-6> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  return %y : !x
}
