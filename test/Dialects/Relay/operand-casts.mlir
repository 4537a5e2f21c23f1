// A cast within an op becomes an op of its own. Until then, the other passes leave that op.
// RUN: precast-opt %s --precast-simplify-inference | FileCheck %s
// RUN: precast-opt %s --precast-fold-batch-norm --precast-rescale --precast-mixed-precision \
// RUN:   --precast-convert-precision='from=f32 to=bf16 explain=true' 2>%t | FileCheck %s --check-prefix=LEFT
// RUN: FileCheck %s --check-prefix=WHY < %t

// WHY: kept relay.where as it is: it casts its operands, which precast-simplify-inference must spell out first

// CHECK-LABEL: @float_condition
// CHECK-NEXT: %[[C:.*]] = "relay.cast"(%arg0) : (tensor<2xf32>) -> tensor<2xi1>
// CHECK-NEXT: "relay.where"(%[[C]], %arg1, %arg0)
// LEFT-LABEL: @float_condition
// LEFT-NEXT: "relay.where"(%arg0, %arg1, %arg0)
func.func @float_condition(%c: tensor<2xf32>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "relay.where"(%c, %x, %c) : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @narrow_result
// CHECK-NEXT: %[[X:.*]] = "relay.cast"(%arg0) : (tensor<2x2xf32>) -> tensor<2x2xf16>
// CHECK-NEXT: %[[W:.*]] = "relay.cast"(%arg1) : (tensor<2x2xf32>) -> tensor<2x2xf16>
// CHECK-NEXT: "relay.dense"(%[[X]], %[[W]])
// LEFT-LABEL: @narrow_result
// LEFT-NEXT: "relay.dense"(%arg0, %arg1)
func.func @narrow_result(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf16> {
  %y = "relay.dense"(%x, %w) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf16>
  return %y : tensor<2x2xf16>
}

// CHECK-LABEL: @weight_of_another_type
// CHECK-NEXT: %[[W:.*]] = "relay.cast"(%arg1) : (tensor<1x1x1x1xi8>) -> tensor<1x1x1x1xf32>
// CHECK-NEXT: "relay.conv2d_transpose"(%arg0, %[[W]])
// LEFT-LABEL: @weight_of_another_type
// LEFT-NEXT: "relay.conv2d_transpose"(%arg0, %arg1)
func.func @weight_of_another_type(%x: tensor<1x1x2x2xf32>, %w: tensor<1x1x1x1xi8>) -> tensor<1x1x2x2xf32> {
  %y = "relay.conv2d_transpose"(%x, %w) : (tensor<1x1x2x2xf32>, tensor<1x1x1x1xi8>) -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// CHECK-LABEL: @wide_result_needs_no_cast
// CHECK-NEXT: "relay.dense"(%arg0, %arg0)
func.func @wide_result_needs_no_cast(%x: tensor<2x2xi8>) -> tensor<2x2xi32> {
  %y = "relay.dense"(%x, %x) : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// 41 * (1 / 41) is less than 1, which the layer would cast to 0.
// LEFT-LABEL: @quotient_before_an_integer_layer
// LEFT: "relay.divide"
func.func @quotient_before_an_integer_layer(%x: tensor<1x1xf32>) -> tensor<1x1xi32> {
  %c = "relay.const"() {value = dense<41.0> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
  %0 = "relay.dense"(%x, %c) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %1 = "relay.divide"(%0, %c) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
  %y = "relay.dense"(%1, %c) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xi32>
  return %y : tensor<1x1xi32>
}
