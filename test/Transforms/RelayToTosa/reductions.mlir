// Reductions, softmax and norms.
// RUN: precast-opt %s --precast-relay-to-tosa --verify-diagnostics -o %t
// RUN: FileCheck %s --implicit-check-not=relay. < %t
// RUN: %validate %t

// CHECK-LABEL: @one_reduction_for_each_axis
// CHECK-NEXT: %[[A:.+]] = tosa.reduce_sum %arg0 {axis = 2 : i32}
// CHECK-NEXT: %[[B:.+]] = tosa.reduce_sum %[[A]] {axis = 0 : i32}
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<3>
// CHECK-NEXT: tosa.reshape %[[B]], %[[SHAPE]]
func.func @one_reduction_for_each_axis(%x: tensor<2x3x4xf32>) -> tensor<3xf32> {
  %y = "relay.sum"(%x) {axis = array<i64: 0, -1>} : (tensor<2x3x4xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @mean_of_halves_is_summed_in_f32
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<4xf32>
// CHECK-NEXT: %[[SUM:.+]] = tosa.reduce_sum %[[X]]
// CHECK-NEXT: %[[QUARTER:.+]] = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1xf32>}>
// CHECK: %[[Y:.+]] = tosa.mul %[[SUM]], %[[QUARTER]]
// CHECK-NEXT: tosa.cast %[[Y]] : {{.*}} -> tensor<1xf16>
func.func @mean_of_halves_is_summed_in_f32(%x: tensor<4xf16>) -> tensor<1xf16> {
  %y = "relay.mean"(%x) {keepdims = true} : (tensor<4xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

// CHECK-LABEL: @unless_acc_type_is_f16
// CHECK-NEXT: tosa.reduce_sum %arg0 {axis = 0 : i32} : (tensor<4xf16>) -> tensor<1xf16>
func.func @unless_acc_type_is_f16(%x: tensor<4xf16>) -> tensor<1xf16> {
  %y = "relay.sum"(%x) {acc_type = f16, keepdims = true} : (tensor<4xf16>) -> tensor<1xf16>
  return %y : tensor<1xf16>
}

// CHECK-LABEL: @any_of_integer_truth_values
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<4xi1>
// CHECK-NEXT: %[[Y:.+]] = tosa.reduce_any %[[X]]
// CHECK-NEXT: tosa.cast %[[Y]] : {{.*}} -> tensor<1xi8>
func.func @any_of_integer_truth_values(%x: tensor<4xi8>) -> tensor<1xi8> {
  %y = "relay.any"(%x) {keepdims = true} : (tensor<4xi8>) -> tensor<1xi8>
  return %y : tensor<1xi8>
}

// CHECK-LABEL: @softmax_subtracts_its_maximum
// CHECK-NEXT: %[[MAX:.+]] = tosa.reduce_max %arg0 {axis = 1 : i32}
// CHECK-NEXT: %[[X:.+]] = tosa.sub %arg0, %[[MAX]]
// CHECK-NEXT: %[[EXP:.+]] = tosa.exp %[[X]]
// CHECK-NEXT: %[[SUM:.+]] = tosa.reduce_sum %[[EXP]] {axis = 1 : i32}
// CHECK-NEXT: %[[INVERSE:.+]] = tosa.reciprocal %[[SUM]]
// CHECK: tosa.mul %[[EXP]], %[[INVERSE]]
func.func @softmax_subtracts_its_maximum(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = "relay.softmax"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// The scale is c / sqrt(c), and the shift c - c * scale.
// CHECK-LABEL: @norm_is_simplified_first
// CHECK-NEXT: %[[SCALE:.+]] = "tosa.const"() <{values = dense<[2.000000e+00, 4.000000e+00]>
// CHECK: %[[SCALED:.+]] = tosa.mul %arg0, %[[SCALE]]
// CHECK-NEXT: %[[SHIFT:.+]] = "tosa.const"() <{values = dense<[-4.000000e+00, -4.800000e+01]>
// CHECK-NEXT: tosa.add %[[SCALED]], %[[SHIFT]]
!pair = tensor<2xf32>
func.func @norm_is_simplified_first(%x: !pair) -> !pair {
  %c = "relay.const"() {value = dense<[4.0, 16.0]> : !pair} : () -> !pair
  %y = "relay.batch_norm"(%x, %c, %c, %c, %c) {axis = 0, epsilon = 0.0} : (!pair, !pair, !pair, !pair, !pair) -> !pair
  return %y : !pair
}
