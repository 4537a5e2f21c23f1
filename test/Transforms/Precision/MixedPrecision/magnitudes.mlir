// What may leave the narrow type's range stays in f32. bf16 has f32's range, so it takes all of
// these ops.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s
// RUN: precast-opt %s --precast-mixed-precision='to=bf16 convert-io=true' | FileCheck %s --check-prefix=BF16 --implicit-check-not=xf32

// BF16: @square_and_its_user(%arg0: tensor<2x2xbf16>)

!x = tensor<2x2xf32>
!pair = tensor<2xf32>
!scalar = tensor<f32>

// A square overflows f16 at 256.
// CHECK-LABEL: @square_and_its_user
// CHECK: "relay.dense"{{.*}} -> tensor<{{.+}}xf16>
// CHECK: %[[SQUARE:.+]] = "relay.multiply"{{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: "relay.negative"(%[[SQUARE]]) : {{.*}} -> tensor<2x2xf32>
func.func @square_and_its_user(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.multiply in f32: a power or an inverse may overflow f16}}
  %square = "relay.multiply"(%a, %a) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.negative in f32: it takes a sum, a power or an inverse that is kept wide}}
  %y = "relay.negative"(%square) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @inverse
// CHECK: "relay.dense"{{.*}} -> tensor<{{.+}}xf32>
// CHECK: tosa.reciprocal {{.*}} -> tensor<2x2xf32>
func.func @inverse(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a logarithm or a division, which needs its small values [a guess]}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.reciprocal in f32: it is or feeds a logarithm or a division}}
  %y = tosa.reciprocal %a : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @square_of_a_clamped_value_fits
// CHECK: "relay.multiply"{{.*}} -> tensor<2x2xf16>
func.func @square_of_a_clamped_value_fits(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = tosa.clamp %a {min_val = -6.0 : f32, max_val = 6.0 : f32} : (!x) -> !x
  // expected-remark @+1 {{narrowed relay.multiply to f16: proved to fit}}
  %y = "relay.multiply"(%b, %b) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @large_weight
// CHECK-NOT: f16
// CHECK: return
func.func @large_weight(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 40000.0]]> : !x} : () -> !x
  // expected-remark @+1 {{kept relay.dense in f32: constants have scaled its values out of the narrow type's range}}
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

// One tiny factor ruins its whole channel, whereas a tiny addend is lost among others.
// CHECK-LABEL: @tiny_factor_but_not_tiny_addend
// CHECK: "relay.add"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.multiply"{{.*}} -> tensor<2x2xf32>
func.func @tiny_factor_but_not_tiny_addend(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<[1.0, 1.0e-6]> : !pair} : () -> !pair
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.add"(%a, %c) : (!x, !pair) -> !x
  // expected-remark @+1 {{kept relay.multiply in f32: the narrow type cannot hold one of its constants}}
  %y = "relay.multiply"(%b, %c) : (!x, !pair) -> !x
  return %y : !x
}

// CHECK-LABEL: @tiny_clamp_bound
// CHECK: "relay.dense"{{.*}} -> tensor<{{.+}}xf16>
// CHECK: tosa.clamp {{.*}} -> tensor<2x2xf32>
func.func @tiny_clamp_bound(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.clamp in f32: the narrow type cannot hold one of its constants}}
  %y = tosa.clamp %a {min_val = 1.0e-10 : f32, max_val = 1.0 : f32} : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @wide_until_the_scale_is_back
// CHECK: %[[UP:.+]] = "relay.multiply"{{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%[[UP]]) : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: "relay.divide"(%[[RELU]], %{{.+}}) : {{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @wide_until_the_scale_is_back(%x: !x) -> !x {
  %million = "relay.const"() {value = dense<1.0e6> : !scalar} : () -> !scalar
  %up = "relay.multiply"(%x, %million) : (!x, !scalar) -> !x
  // expected-remark @+1 {{kept relay.relu in f32: constants have scaled its values out of the narrow type's range}}
  %relu = "relay.relu"(%up) : (!x) -> !x
  %down = "relay.divide"(%relu, %million) : (!x, !scalar) -> !x
  %y = "relay.dense"(%down, %down) : (!x, !x) -> !x
  return %y : !x
}

// 40000 fits f16, but not twice over.
// CHECK-LABEL: @range_near_overflow
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) {{.*}} -> tensor<2x2xf32>
func.func @range_near_overflow(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: its range comes near overflow}}
  %y = "relay.dense"(%x, %x) {precast.range = array<f64: 0.0, 40000.0>} : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @range_all_subnormal
// CHECK-NEXT: "relay.dense"(%arg0, %arg1) : {{.*}} -> tensor<2x2xf32>
func.func @range_all_subnormal(%x: !x {precast.range = array<f64: -1.0e-5, 1.0e-5>}, %w: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: its range is too small for the narrow type}}
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}
