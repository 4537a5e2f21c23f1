// What is left as it is, and why.
// RUN: precast-opt %s --precast-rescale='explain=true evidence=proved' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale='evidence=proved' | diff %t -

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @kept_function
// CHECK-NEXT: dense<5.000000e+01>
func.func @kept_function(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x attributes {precast.keep} {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @kept_weight
// CHECK-NEXT: dense<1.000000e+05>
func.func @kept_weight(%x: !x {precast.range = array<f64: -0.125, 0.125>}) -> !x {
  %w = "relay.const"() {value = dense<1.0e5> : !w, precast.keep} : () -> !w
  // expected-remark @+1 {{but its weight cannot be scaled: it is marked precast.keep}}
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @weight_would_be_subnormal_in_f32
// CHECK-NEXT: dense<{{\[\[}}1.000000e+02, 2.000000e-38], [1.000000e+02, 0.000000e+00]]>
func.func @weight_would_be_subnormal_in_f32(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<[[100.0, 2.0e-38], [100.0, 0.0]]> : !w} : () -> !w
  // expected-remark @+1 {{but times 2^-1, a constant of relay.dense would be subnormal in f32}}
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @constant_would_overflow_f32
// CHECK-NEXT: dense<0.001953125>
func.func @constant_would_overflow_f32(%x: !x {precast.range = array<f64: -0.015625, 0.015625>}) -> !x {
  %w = "relay.const"() {value = dense<0.001953125> : !w} : () -> !w
  %floor = "relay.const"() {value = dense<-3.0e38> : !x} : () -> !x
  %v = "relay.const"() {value = dense<1024.0> : !w} : () -> !w
  // expected-remark @+1 {{a constant of relay.maximum would overflow f32}}
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.maximum"(%a, %floor) : (!x, !x) -> !x
  %y = "relay.dense"(%b, %v) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @typical_values_would_sink
// CHECK-NOT: multiply
// CHECK: return
func.func @typical_values_would_sink(%x: !x {precast.range = array<f64: -1.0e9, 1.0e9>, precast.observed = array<f64: -1.0, 1.0>}) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !w} : () -> !w
  // expected-remark @+1 {{left relay.dense: its input has bound 1e+09, limit 65504, but no factor makes its input fit and keeps it clear of f16's subnormals}}
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @promise_says_only_finite
// CHECK-NOT: multiply
// CHECK: return
func.func @promise_says_only_finite(%x: !x {precast.range = array<f64: -1.0e15, 1.0e15>}) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !w} : () -> !w
  // expected-remark @+1 {{no factor makes its input fit}}
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// The layer stays wide at any scale.
// CHECK-LABEL: @feeds_an_angle
// CHECK-NEXT: dense<5.000000e+01>
func.func @feeds_an_angle(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = tosa.sin %a : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @not_f32
// CHECK-NEXT: dense<5.000000e+01>
func.func @not_f32(%x: tensor<1x2xf64> {precast.range = array<f64: -1000.0, 1000.0>}) -> tensor<1x2xf64> {
  %w = "relay.const"() {value = dense<50.0> : tensor<2x2xf64>} : () -> tensor<2x2xf64>
  %y = "relay.dense"(%x, %w) : (tensor<1x2xf64>, tensor<2x2xf64>) -> tensor<1x2xf64>
  return %y : tensor<1x2xf64>
}
