// The norms and dropouts that stay, and why. Nothing in this file changes.
// RUN: precast-opt %s --precast-simplify-inference=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<1x2xf32>
!p = tensor<2xf32>

// CHECK-LABEL: @groups_of_dynamic_channels
func.func @groups_of_dynamic_channels(%x: tensor<1x?xf16>, %p: tensor<?xf16>) -> tensor<1x?xf16> {
  // expected-remark @+1 {{left relay.group_norm: its channels cannot be split into groups}}
  %y = "relay.group_norm"(%x, %p, %p) {num_groups = 2} : (tensor<1x?xf16>, tensor<?xf16>, tensor<?xf16>) -> tensor<1x?xf16>
  return %y : tensor<1x?xf16>
}

// CHECK-LABEL: @groups_with_two_dynamic_sizes
func.func @groups_with_two_dynamic_sizes(%x: tensor<?x2x?xf32>, %p: !p) -> tensor<?x2x?xf32> {
  // expected-remark @+1 {{left relay.group_norm: a reshape into groups can work out only one dynamic dimension}}
  %y = "relay.group_norm"(%x, %p, %p) {num_groups = 2} : (tensor<?x2x?xf32>, !p, !p) -> tensor<?x2x?xf32>
  return %y : tensor<?x2x?xf32>
}

// CHECK-LABEL: @mask_of_a_type_without_arithmetic
func.func @mask_of_a_type_without_arithmetic(%x: tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>> {
  // expected-remark @+1 {{left relay.dropout: a mask of ones cannot be made in its type}}
  %y:2 = "relay.dropout"(%x) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>)
  return %y#1 : tensor<2xcomplex<f32>>
}

// CHECK-LABEL: @training_mode
func.func @training_mode(%x: !x, %p: !p) -> !x {
  // expected-remark @+1 {{it is in training mode}}
  %y = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) {training_mode = 1 : si64} : (!x, !p, !p, !p, !p) -> !x
  return %y : !x
}

// CHECK-LABEL: @negative_epsilon
func.func @negative_epsilon(%x: !x, %p: !p) -> !x {
  // expected-remark @+1 {{its epsilon is negative or not finite}}
  %y = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) {epsilon = -1.0 : f32} : (!x, !p, !p, !p, !p) -> !x
  return %y : !x
}

// CHECK-LABEL: @epsilon_that_is_no_number
func.func @epsilon_that_is_no_number(%x: !x, %p: !p) -> !x {
  // expected-remark @+1 {{attribute 'epsilon' must be a number}}
  %y = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) {epsilon = "small"} : (!x, !p, !p, !p, !p) -> !x
  return %y : !x
}

// CHECK-LABEL: @result_of_another_type
func.func @result_of_another_type(%x: !x, %p: !p) -> tensor<1x2xf16> {
  // expected-remark @+1 {{its data and result are not float tensors of one type}}
  %y = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) : (!x, !p, !p, !p, !p) -> tensor<1x2xf16>
  return %y : tensor<1x2xf16>
}

// CHECK-LABEL: @data_of_unknown_rank
func.func @data_of_unknown_rank(%x: tensor<*xf32>, %p: !p) -> tensor<*xf32> {
  // expected-remark @+1 {{its dialect cannot broadcast a vector over data of this type}}
  %y = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) : (tensor<*xf32>, !p, !p, !p, !p) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
