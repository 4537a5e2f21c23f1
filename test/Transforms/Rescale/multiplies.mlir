// Where no weight can take the factor, a multiply does. The pipeline's later folds leave it.
// RUN: precast-opt %s --precast-rescale='explain=true max-growth=0' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale='max-growth=0' | diff %t -
// RUN: precast-opt %s --precast-optimize='precision=f16 max-growth=0' | FileCheck %s --check-prefix=F16

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @function_result
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: %[[A:.+]] = "relay.dense"
// CHECK-NEXT: %[[TWO:.+]] = "relay.const"() {value = dense<2.000000e+00>
// CHECK-NEXT: %[[BACK:.+]] = "relay.multiply"(%[[A]], %[[TWO]]) {precast.keep}
// CHECK-NEXT: %[[Y:.+]] = "relay.relu"(%[[BACK]])
// CHECK-NEXT: return %[[Y]], %[[BACK]]
// F16-LABEL: @function_result
// F16: dense<2.500000e+01> : tensor<2x2xf16>
// F16: "relay.multiply"{{.*}} -> tensor<1x2xf32>
func.func @function_result(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> (!x, !x) {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  // expected-remark @+1 {{left a multiply by 2^1 before relay.relu}}
  %y = "relay.relu"(%a) : (!x) -> !x
  return %y, %a : !x, !x
}

// CHECK-LABEL: @function_argument
// CHECK-SAME: precast.range = array<f64: -1.000000e+06, 1.000000e+06>
// CHECK-NEXT: dense<6.250000e-02>
// CHECK-NEXT: "relay.multiply"(%arg0, {{.*}}precast.keep
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NEXT: relay.dense
// CHECK-NEXT: return
// F16-LABEL: @function_argument
// F16: "relay.multiply"(%arg0, {{.*}} -> tensor<1x2xf32>
// F16: "relay.dense"{{.*}} -> tensor<1x2xf16>
func.func @function_argument(%x: !x {precast.range = array<f64: -1.0e6, 1.0e6>}) -> !x {
  %w = "relay.const"() {value = dense<0.015625> : !w} : () -> !w
  %y = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @kept_user
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<1.250000e-01>
// CHECK: %[[BACK:.+]] = "relay.multiply"
// CHECK-NEXT: "relay.dense"(%[[BACK]], {{.*}}precast.keep
func.func @kept_user(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) {precast.keep} : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @shared_weight_is_not_copied
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: %[[V:.+]] = "relay.const"() {value = dense<1.250000e-01>
// CHECK-NEXT: %[[A:.+]] = "relay.dense"
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%[[A]], %[[V]])
// CHECK: "relay.multiply"(%[[Y]],
// CHECK-NEXT: "relay.dense"(%arg0, %[[V]])
func.func @shared_weight_is_not_copied(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> (!x, !x) {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  %z = "relay.dense"(%x, %v) : (!x, !w) -> !x
  return %y, %z : !x, !x
}

// Halved, the second channel's weights would be subnormal in f16.
// CHECK-LABEL: @no_channel_vanishes
// CHECK: "relay.multiply"(%arg0,
// CHECK-NEXT: dense<{{\[\[}}5.000000e+01, 5.000000e+01], [9.99999974E-5, 0.000000e+00]]>
func.func @no_channel_vanishes(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<[[50.0, 50.0], [1.0e-4, 0.0]]> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = "relay.dense"(%a, %v) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @value_enters_a_region
// CHECK: %[[BACK:.+]] = "relay.multiply"{{.*}}precast.keep
// CHECK: scf.yield %[[BACK]]
func.func @value_enters_a_region(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}, %which: i1) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %y = scf.if %which -> !x {
    scf.yield %a : !x
  } else {
    scf.yield %x : !x
  }
  return %y : !x
}
