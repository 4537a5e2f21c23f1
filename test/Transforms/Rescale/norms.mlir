// A norm takes any factor away, once its epsilon has the square of it.
// RUN: precast-opt %s --precast-rescale=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale | diff %t -

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>
!pair = tensor<2xf32>
!sum = tensor<1x1xf32>

// CHECK-LABEL: @layer_norm
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<2.000000e+00>
// CHECK-NEXT: relay.dense
// CHECK-NEXT: "relay.layer_norm"{{.*}}epsilon = 2.500000e-06
// CHECK-NEXT: return
func.func @layer_norm(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %gamma = "relay.const"() {value = dense<2.0> : !pair} : () -> !pair
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  // expected-remark @+1 {{scaled the epsilon of relay.layer_norm by 2^-2}}
  %y = "relay.layer_norm"(%a, %gamma, %gamma) : (!x, !pair, !pair) -> !x
  return %y : !x
}

// CHECK-LABEL: @l2_normalize
// CHECK: "relay.l2_normalize"{{.*}}eps = 1.250000e-01
// CHECK-NEXT: return
func.func @l2_normalize(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.l2_normalize"(%a) {eps = 0.5, axis = [1]} : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @spelled_out
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<1.250000e-01>
// CHECK-NOT: precast.keep
// CHECK: return
func.func @spelled_out(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %epsilon = "relay.const"() {value = dense<0.5> : !sum} : () -> !sum
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %mean = "relay.mean"(%a) {axis = [1], keepdims = true} : (!x) -> !sum
  %centred = "relay.subtract"(%a, %mean) : (!x, !sum) -> !x
  %square = "relay.multiply"(%centred, %centred) : (!x, !x) -> !x
  %variance = "relay.mean"(%square) {axis = [1], keepdims = true} : (!x) -> !sum
  // expected-remark @+1 {{scaled the epsilon of relay.add by 2^-2}}
  %guarded = "relay.add"(%variance, %epsilon) : (!sum, !sum) -> !sum
  %deviation = "relay.sqrt"(%guarded) : (!sum) -> !sum
  %one = "relay.const"() {value = dense<1.0> : !sum} : () -> !sum
  %inverse = "relay.divide"(%one, %deviation) : (!sum, !sum) -> !sum
  %y = "relay.multiply"(%centred, %inverse) : (!x, !sum) -> !x
  return %y : !x
}

// The caller sees the variance, so the norm must get its data as it was.
// CHECK-LABEL: @statistic_is_a_result
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<5.000000e-01>
// CHECK: "relay.multiply"{{.*}}precast.keep
func.func @statistic_is_a_result(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> (!x, !sum) {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %epsilon = "relay.const"() {value = dense<0.5> : !sum} : () -> !sum
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %square = "relay.multiply"(%a, %a) : (!x, !x) -> !x
  %variance = "relay.mean"(%square) {axis = [1], keepdims = true} : (!x) -> !sum
  %guarded = "relay.add"(%variance, %epsilon) : (!sum, !sum) -> !sum
  %deviation = "relay.sqrt"(%guarded) : (!sum) -> !sum
  %one = "relay.const"() {value = dense<1.0> : !sum} : () -> !sum
  %inverse = "relay.divide"(%one, %deviation) : (!sum, !sum) -> !sum
  %y = "relay.multiply"(%a, %inverse) : (!x, !sum) -> !x
  return %y, %variance : !x, !sum
}

// CHECK-LABEL: @epsilon_would_be_subnormal
// CHECK-NEXT: dense<5.000000e+01>
func.func @epsilon_would_be_subnormal(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  // expected-remark @+1 {{but times 2^-2, a constant of relay.l2_normalize would be subnormal in f32}}
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.l2_normalize"(%a) {eps = 2.0e-38, axis = [1]} : (!x) -> !x
  return %y : !x
}
