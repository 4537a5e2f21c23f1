// The new type goes into relay's ops: their data, their parameters, indices and truth values.
// RUN: precast-opt %s --precast-convert-precision='from=i64,bool,f64 to=i32,u8,f32 convert-io=true' | FileCheck %s --implicit-check-not=i64 --implicit-check-not=relay.cast

!pair = tensor<2xf32>
!truths = tensor<2xi1>

// CHECK-LABEL: @indices
// CHECK-NEXT: "relay.shape_of"{{.*}} -> tensor<1xi32>
// CHECK-NEXT: "relay.topk"{{.*}} -> (tensor<1xf32>, tensor<1xi32>)
// CHECK-NEXT: "relay.nonzero"{{.*}} -> tensor<1x?xi32>
// CHECK-NEXT: "relay.bucketize"{{.*}} -> tensor<?xi32>
// CHECK-NEXT: "relay.non_max_suppression"{{.*}} -> tensor<?xi32>
func.func @indices(%x: tensor<?xf32>, %boxes: tensor<?x4xf32>) -> (tensor<1xi64>, tensor<1xi64>, tensor<1x?xi64>, tensor<?xi64>, tensor<?xi64>) {
  %0 = "relay.shape_of"(%x) : (tensor<?xf32>) -> tensor<1xi64>
  %1:2 = "relay.topk"(%x) : (tensor<?xf32>) -> (tensor<1xf32>, tensor<1xi64>)
  %2 = "relay.nonzero"(%x) : (tensor<?xf32>) -> tensor<1x?xi64>
  %3 = "relay.bucketize"(%x, %x) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi64>
  %4 = "relay.non_max_suppression"(%boxes, %x) : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?xi64>
  return %0, %1#1, %2, %3, %4 : tensor<1xi64>, tensor<1xi64>, tensor<1x?xi64>, tensor<?xi64>, tensor<?xi64>
}

// CHECK-LABEL: @truth_values
// CHECK-NEXT: %[[LESS:.+]] = "relay.less"(%arg0, %arg1) : {{.*}} -> tensor<2xui8>
// CHECK-NEXT: %[[BOTH:.+]] = "relay.logical_and"(%[[LESS]], %arg2) : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
// CHECK-NEXT: %[[ANY:.+]] = "relay.any"(%[[BOTH]]) : (tensor<2xui8>) -> tensor<ui8>
// CHECK-NEXT: "relay.where"(%[[ANY]], %arg0, %arg1) : (tensor<ui8>, tensor<2xf32>, tensor<2xf32>)
func.func @truth_values(%x: !pair, %y: !pair, %mask: !truths) -> !pair {
  %less = "relay.less"(%x, %y) : (!pair, !pair) -> !truths
  %both = "relay.logical_and"(%less, %mask) : (!truths, !truths) -> !truths
  %any = "relay.any"(%both) : (!truths) -> tensor<i1>
  %z = "relay.where"(%any, %x, %y) : (tensor<i1>, !pair, !pair) -> !pair
  return %z : !pair
}

// A plain cast to ui8 would turn 0.5 into false.
// CHECK-LABEL: @cast_to_bool_still_means_not_zero
// CHECK-NEXT: %[[ZERO:.+]] = "relay.const"() {value = dense<0.000000e+00> : tensor<f32>}
// CHECK-NEXT: %[[Y:.+]] = "relay.not_equal"(%arg0, %[[ZERO]]) : {{.*}} -> tensor<2xui8>
// CHECK-NEXT: return %[[Y]]
func.func @cast_to_bool_still_means_not_zero(%x: !pair) -> !truths {
  %y = "relay.cast"(%x) : (!pair) -> !truths
  return %y : !truths
}

// CHECK-LABEL: @norm_parameters_change_without_the_data
// CHECK-NEXT: "relay.layer_norm"(%arg0, %arg1, %arg1) : (tensor<2xf16>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf16>
func.func @norm_parameters_change_without_the_data(%x: tensor<2xf16>, %p: tensor<2xf64>) -> tensor<2xf16> {
  %y = "relay.layer_norm"(%x, %p, %p) : (tensor<2xf16>, tensor<2xf64>, tensor<2xf64>) -> tensor<2xf16>
  return %y : tensor<2xf16>
}

// CHECK-LABEL: @integer_sum_loses_its_acc_type
// CHECK-NEXT: "relay.sum"(%arg0) : (tensor<4xi32>) -> tensor<i32>
func.func @integer_sum_loses_its_acc_type(%x: tensor<4xi64>) -> tensor<i64> {
  %y = "relay.sum"(%x) {acc_type = i64} : (tensor<4xi64>) -> tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: @acc_type_of_the_old_type_changes_too
// CHECK-NEXT: "relay.mean"(%arg0) {acc_type = f32} : (tensor<4xf32>) -> tensor<f32>
func.func @acc_type_of_the_old_type_changes_too(%x: tensor<4xf64>) -> tensor<f64> {
  %y = "relay.mean"(%x) {acc_type = f64} : (tensor<4xf64>) -> tensor<f64>
  return %y : tensor<f64>
}
