// At inference, dropout gives its operand and a mask of ones.
// RUN: precast-opt %s --precast-simplify-inference=explain=true --verify-diagnostics=only-expected | FileCheck %s

!data = tensor<4x2x3xf16>

// CHECK-LABEL: @dropout_goes
// CHECK-NEXT: return %arg0
func.func @dropout_goes(%x: !data) -> !data {
  // expected-remark @+1 {{removed relay.dropout}}
  %y = "relay.dropout"(%x) {rate = 0.25} : (!data) -> !data
  return %y : !data
}

// CHECK-LABEL: @mask_of_ones
// CHECK-NEXT: %[[ONES:.+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<4x2x3xf16>}
// CHECK-NEXT: return %arg0, %[[ONES]]
func.func @mask_of_ones(%x: !data) -> (!data, !data) {
  %y:2 = "relay.dropout"(%x) : (!data) -> (!data, !data)
  return %y#0, %y#1 : !data, !data
}

// A constant cannot have a dynamic shape, but a choice between two ones can.
// CHECK-LABEL: @mask_of_dynamic_size
// CHECK-NEXT: %[[ONE:.+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<f32>}
// CHECK-NEXT: %[[ANY:.+]] = "relay.equal"(%arg0, %arg0)
// CHECK-NEXT: %[[ONES:.+]] = "relay.where"(%[[ANY]], %[[ONE]], %[[ONE]]) : {{.*}} -> tensor<?xf32>
// CHECK-NEXT: return %[[ONES]]
func.func @mask_of_dynamic_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y:2 = "relay.dropout"(%x) : (tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  return %y#1 : tensor<?xf32>
}

// CHECK-LABEL: @looser_result_needs_a_reshape
// CHECK-NEXT: %[[Y:.+]] = "relay.reshape"(%arg0) {newshape = array<i64: 0, 0, 3>}
// CHECK-NEXT: return %[[Y]]
func.func @looser_result_needs_a_reshape(%x: !data) -> tensor<?x?x3xf16> {
  %y = "relay.dropout"(%x) : (!data) -> tensor<?x?x3xf16>
  return %y : tensor<?x?x3xf16>
}
