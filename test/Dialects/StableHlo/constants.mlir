// Constants fold by StableHLO's own rules, and a broadcast is never stored repeated.
// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-fold-constants | diff %t -

!pair = tensor<2xf32>
!grid = tensor<3x2xf32>
!bytes = tensor<2xi8>
!truths = tensor<2xi1>

// CHECK-LABEL: @integers_wrap
// CHECK-NEXT: dense<[-56, 4]>
func.func @integers_wrap() -> !bytes {
  %a = "stablehlo.constant"() <{value = dense<[100, 2]> : !bytes}> : () -> !bytes
  %y = "stablehlo.add"(%a, %a) : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @sum_of_truth_values_is_an_or
// CHECK-NEXT: dense<[true, false]>
func.func @sum_of_truth_values_is_an_or() -> !truths {
  %a = "stablehlo.constant"() <{value = dense<[true, false]> : !truths}> : () -> !truths
  %y = "stablehlo.add"(%a, %a) : (!truths, !truths) -> !truths
  return %y : !truths
}

// CHECK-LABEL: @conversion_truncates
// CHECK-NEXT: dense<[1, -2]>
func.func @conversion_truncates() -> !bytes {
  %a = "stablehlo.constant"() <{value = dense<[1.9, -2.9]> : !pair}> : () -> !pair
  %y = "stablehlo.convert"(%a) : (!pair) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @clamp_by_single_values
// CHECK-NEXT: dense<[0.000000e+00, 6.000000e+00]>
func.func @clamp_by_single_values() -> !pair {
  %low = "stablehlo.constant"() <{value = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %high = "stablehlo.constant"() <{value = dense<6.0> : tensor<f32>}> : () -> tensor<f32>
  %a = "stablehlo.constant"() <{value = dense<[-1.0, 9.0]> : !pair}> : () -> !pair
  %y = "stablehlo.clamp"(%low, %a, %high) : (tensor<f32>, !pair, tensor<f32>) -> !pair
  return %y : !pair
}

// [1, 9, 2, 9, 3] loses its first element, and gains one at the end.
// CHECK-LABEL: @padding_between_and_below_zero
// CHECK-NEXT: dense<[9, 2, 9, 3, 9]>
func.func @padding_between_and_below_zero() -> tensor<5xi32> {
  %a = "stablehlo.constant"() <{value = dense<[1, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %fill = "stablehlo.constant"() <{value = dense<9> : tensor<i32>}> : () -> tensor<i32>
  %y = "stablehlo.pad"(%a, %fill) <{edge_padding_low = array<i64: -1>, edge_padding_high = array<i64: 1>, interior_padding = array<i64: 1>}> : (tensor<3xi32>, tensor<i32>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}

// CHECK-LABEL: @strided_slice_of_a_reversal
// CHECK-NEXT: dense<[4, 2]>
func.func @strided_slice_of_a_reversal() -> !bytes {
  %a = "stablehlo.constant"() <{value = dense<[1, 2, 3, 4, 5]> : tensor<5xi8>}> : () -> tensor<5xi8>
  %b = "stablehlo.reverse"(%a) <{dimensions = array<i64: 0>}> : (tensor<5xi8>) -> tensor<5xi8>
  %y = "stablehlo.slice"(%b) <{start_indices = array<i64: 1>, limit_indices = array<i64: 5>, strides = array<i64: 2>}> : (tensor<5xi8>) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @concatenate
// CHECK-NEXT: "stablehlo.constant"() {value = dense<[true, false, true, false]>
// CHECK-NEXT: return
func.func @concatenate() -> tensor<4xi1> {
  %a = "stablehlo.constant"() <{value = dense<[true, false]> : tensor<2xi1>}> : () -> tensor<2xi1>
  %y = "stablehlo.concatenate"(%a, %a) <{dimension = 0}> : (tensor<2xi1>, tensor<2xi1>) -> tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @sum_starts_from_zero
// CHECK-NEXT: dense<[0.000000e+00, 6.000000e+00]>
// CHECK-NEXT: return
func.func @sum_starts_from_zero() -> !pair {
  %a = "stablehlo.constant"() <{value = dense<[[-0.0, 1.0], [-0.0, 2.0], [-0.0, 3.0]]> : !grid}> : () -> !grid
  %zero = "stablehlo.constant"() <{value = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %y = "stablehlo.reduce"(%a, %zero) <{dimensions = array<i64: 0>}> ({
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = "stablehlo.add"(%l, %r) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%s) : (tensor<f32>) -> ()
  }) : (!grid, tensor<f32>) -> !pair
  return %y : !pair
}

// StableHLO leaves open how often such a start is added.
// CHECK-LABEL: @sum_from_another_start_stays
// CHECK: stablehlo.reduce
func.func @sum_from_another_start_stays() -> tensor<f32> {
  %a = "stablehlo.constant"() <{value = dense<[1.0, 2.0]> : !pair}> : () -> !pair
  %one = "stablehlo.constant"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %y = "stablehlo.reduce"(%a, %one) <{dimensions = array<i64: 0>}> ({
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %s = "stablehlo.add"(%l, %r) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%s) : (tensor<f32>) -> ()
  }) : (!pair, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @through_broadcasts
// CHECK-NEXT: %[[V:.+]] = "stablehlo.constant"() {value = dense<[1.100000e+01, 1.200000e+01]> : tensor<2xf32>}
// CHECK-NEXT: %[[Y:.+]] = "stablehlo.broadcast_in_dim"(%[[V]]) {broadcast_dimensions = array<i64: 1>}
// CHECK-NEXT: return %[[Y]]
func.func @through_broadcasts() -> !grid {
  %a = "stablehlo.constant"() <{value = dense<[1.0, 2.0]> : !pair}> : () -> !pair
  %ten = "stablehlo.constant"() <{value = dense<10.0> : tensor<f32>}> : () -> tensor<f32>
  %row = "stablehlo.broadcast_in_dim"(%a) <{broadcast_dimensions = array<i64: 1>}> : (!pair) -> tensor<1x2xf32>
  %rows = "stablehlo.broadcast_in_dim"(%row) <{broadcast_dimensions = array<i64: 0, 1>}> : (tensor<1x2xf32>) -> !grid
  %tens = "stablehlo.broadcast_in_dim"(%ten) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> !grid
  %y = "stablehlo.add"(%rows, %tens) : (!grid, !grid) -> !grid
  return %y : !grid
}

// CHECK-LABEL: @two_vectors_make_no_table
// CHECK: stablehlo.multiply
func.func @two_vectors_make_no_table() -> !grid {
  %a = "stablehlo.constant"() <{value = dense<[1.0, 2.0]> : !pair}> : () -> !pair
  %b = "stablehlo.constant"() <{value = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %rows = "stablehlo.broadcast_in_dim"(%a) <{broadcast_dimensions = array<i64: 1>}> : (!pair) -> !grid
  %columns = "stablehlo.broadcast_in_dim"(%b) <{broadcast_dimensions = array<i64: 0>}> : (tensor<3xf32>) -> !grid
  // expected-remark @+1 {{left stablehlo.multiply: its result would be larger than what it is made from}}
  %y = "stablehlo.multiply"(%rows, %columns) : (!grid, !grid) -> !grid
  return %y : !grid
}

// CHECK-LABEL: @tied_weight_is_stored_once
// CHECK: stablehlo.transpose
func.func @tied_weight_is_stored_once() -> (!grid, tensor<2x3xf32>) {
  %a = "stablehlo.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : !grid}> : () -> !grid
  // expected-remark @+1 {{its constant has other users, and would be stored twice}}
  %y = "stablehlo.transpose"(%a) <{permutation = array<i64: 1, 0>}> : (!grid) -> tensor<2x3xf32>
  return %a, %y : !grid, tensor<2x3xf32>
}

// CHECK-LABEL: @division_by_zero_stays
// CHECK: stablehlo.divide
func.func @division_by_zero_stays() -> !bytes {
  %a = "stablehlo.constant"() <{value = dense<[1, 0]> : !bytes}> : () -> !bytes
  // expected-remark @+1 {{its result is undefined for these i8 values}}
  %y = "stablehlo.divide"(%a, %a) : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @total_order_stays
// CHECK: stablehlo.compare
func.func @total_order_stays() -> !truths {
  %a = "stablehlo.constant"() <{value = dense<[-0.0, 0.0]> : !pair}> : () -> !pair
  %b = "stablehlo.constant"() <{value = dense<0.0> : !pair}> : () -> !pair
  %y = "stablehlo.compare"(%a, %b) <{compare_type = #stablehlo<comparison_type TOTALORDER>, comparison_direction = #stablehlo<comparison_direction LT>}> : (!pair, !pair) -> !truths
  return %y : !truths
}

// CHECK-LABEL: @long_mask_stays
// CHECK: stablehlo.compare
func.func @long_mask_stays() -> tensor<102xi1> {
  %one = "stablehlo.constant"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zero = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %long = "stablehlo.pad"(%one, %zero) <{edge_padding_low = array<i64: 0>, edge_padding_high = array<i64: 100>, interior_padding = array<i64: 0>}> : (tensor<2xi32>, tensor<i32>) -> tensor<102xi32>
  %zeros = "stablehlo.constant"() <{value = dense<0> : tensor<102xi32>}> : () -> tensor<102xi32>
  // expected-remark @+1 {{later versions of MLIR could not read so long a mask as text}}
  %y = "stablehlo.compare"(%long, %zeros) <{comparison_direction = #stablehlo<comparison_direction GT>}> : (tensor<102xi32>, tensor<102xi32>) -> tensor<102xi1>
  return %y : tensor<102xi1>
}
