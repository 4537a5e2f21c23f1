// RUN: precast-opt %s --precast-simplify-inference=explain=true --verify-diagnostics=only-expected | FileCheck %s

!data = tensor<4x2x3xf16>
!pair = tensor<2xf16>

// The scale is [6, 4] / sqrt([3, 15] + 1) = [3, 1], and the shift 1 - 1 * scale.
// CHECK-LABEL: @constant_parameters
// CHECK-NEXT: %[[S:[0-9]+]] = {{.*}}[3.000000e+00], [1.000000e+00]]> : tensor<2x1xf16>
// CHECK-NEXT: %[[Y:[0-9]+]] = "relay.multiply"(%arg0, %[[S]])
// CHECK-NEXT: %[[T:[0-9]+]] = {{.*}}[-2.000000e+00], [0.000000e+00]]> : tensor<2x1xf16>
// CHECK-NEXT: "relay.add"(%[[Y]], %[[T]])
// CHECK-NEXT: return
func.func @constant_parameters(%x: !data) -> !data {
  %gamma = "relay.const"() {value = dense<[6.0, 4.0]> : !pair} : () -> !pair
  %one = "relay.const"() {value = dense<1.0> : !pair} : () -> !pair
  %variance = "relay.const"() {value = dense<[3.0, 15.0]> : !pair} : () -> !pair
  // expected-remark @+1 {{expanded relay.batch_norm into arithmetic}}
  %y = "relay.batch_norm"(%x, %gamma, %one, %one, %variance) {epsilon = 1.0} : (!data, !pair, !pair, !pair, !pair) -> !data
  return %y : !data
}

// The epsilon becomes the least f16 above zero, and no f32 appears.
// CHECK-LABEL: @three_results
// CHECK-NEXT: dense<5.960460e-08> : tensor<f16>
// CHECK-NOT: f32
// CHECK: return %{{.*}}, %arg2, %arg3
func.func @three_results(%x: !data, %p: !pair, %mean: !pair, %variance: !pair) -> (!data, !pair, !pair) {
  %y:3 = "relay.batch_norm"(%x, %p, %p, %mean, %variance) {epsilon = 1.0e-12} : (!data, !pair, !pair, !pair, !pair) -> (!data, !pair, !pair)
  return %y#0, %y#1, %y#2 : !data, !pair, !pair
}

// CHECK-LABEL: @wide_parameters
// CHECK: %[[S:[0-9]+]] = "relay.divide"{{.*}} -> tensor<2xf32>
// CHECK: "relay.cast"(%[[S]]) : (tensor<2xf32>) -> tensor<2xf16>
func.func @wide_parameters(%x: !data, %p: tensor<2xf32>) -> !data {
  %y = "relay.batch_norm"(%x, %p, %p, %p, %p) : (!data, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> !data
  return %y : !data
}

// CHECK-LABEL: @dropout
// CHECK-NEXT: %[[ONES:[0-9]+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<4x2x3xf16>}
// CHECK-NEXT: return %arg0, %[[ONES]]
func.func @dropout(%x: !data) -> (!data, !data) {
  // expected-remark @+1 {{removed relay.dropout}}
  %y:2 = "relay.dropout"(%x) {rate = 0.25} : (!data) -> (!data, !data)
  return %y#0, %y#1 : !data, !data
}

// CHECK-LABEL: @dynamic_channels
// CHECK-NEXT: relay.group_norm
func.func @dynamic_channels(%x: tensor<1x?xf16>, %p: tensor<?xf16>) -> tensor<1x?xf16> {
  // expected-remark @+1 {{left relay.group_norm: its channels cannot be split into groups}}
  %y = "relay.group_norm"(%x, %p, %p) {num_groups = 2} : (tensor<1x?xf16>, tensor<?xf16>, tensor<?xf16>) -> tensor<1x?xf16>
  return %y : tensor<1x?xf16>
}

// CHECK-LABEL: @a_looser_result
// CHECK-NEXT: "relay.reshape"(%arg0) {newshape = array<i64: 0, 0, 3>}
func.func @a_looser_result(%x: !data) -> tensor<?x?x3xf16> {
  %y = "relay.dropout"(%x) : (!data) -> tensor<?x?x3xf16>
  return %y : tensor<?x?x3xf16>
}
