// A new cast is in the first of these dialects that can cast its value: the user's, the source's,
// the first in the module other than arith, and arith. Each case is a module of its own.
// RUN: precast-opt %s --split-input-file --precast-convert-precision='from=f32 to=f16' | FileCheck %s

// CHECK-LABEL: @user_then_source
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0) : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%[[X]])
// CHECK-NEXT: %[[ABS:.+]] = tosa.abs %[[RELU]]
// CHECK-NEXT: tosa.cast %[[ABS]] : (tensor<2xf16>) -> tensor<2xf32>
func.func @user_then_source(%x: tensor<2xf32>) -> tensor<2xf32> {
  %relu = "relay.relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %abs = tosa.abs %relu : (tensor<2xf32>) -> tensor<2xf32>
  return %abs : tensor<2xf32>
}

// -----

// CHECK-LABEL: @user_before_source
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%arg0) {precast.keep}
// CHECK-NEXT: %[[X:.+]] = arith.truncf %[[RELU]] : tensor<2xf32> to tensor<2xf16>
// CHECK-NEXT: arith.negf %[[X]] : tensor<2xf16>
func.func @user_before_source(%x: tensor<2xf32>) -> tensor<2xf32> {
  %relu = "relay.relu"(%x) {precast.keep} : (tensor<2xf32>) -> tensor<2xf32>
  %y = arith.negf %relu : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// math has no cast of its own.
// CHECK-LABEL: @dialect_of_the_module
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0) : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-NEXT: math.absf %[[X]] : tensor<2xf16>
func.func @dialect_of_the_module(%x: tensor<2xf32>, %n: tensor<2xi32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %y = math.absf %x : tensor<2xf32>
  %0 = arith.addi %n, %n : tensor<2xi32>
  %1 = "relay.relu"(%0) : (tensor<2xi32>) -> tensor<2xi32>
  return %y, %1 : tensor<2xf32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: @arith_if_there_is_no_other
// CHECK-NEXT: %[[X:.+]] = arith.truncf %arg0 : tensor<2xf32> to tensor<2xf16>
// CHECK-NEXT: %[[Y:.+]] = math.absf %[[X]] : tensor<2xf16>
// CHECK-NEXT: arith.extf %[[Y]] : tensor<2xf16> to tensor<2xf32>
func.func @arith_if_there_is_no_other(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = math.absf %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @tosa_casts_no_scalar_and_no_empty_tensor
// CHECK-DAG: tosa.cast %arg0 : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-DAG: arith.truncf %arg1 : f32 to f16
// CHECK-DAG: arith.truncf %arg2 : tensor<0xf32> to tensor<0xf16>
func.func @tosa_casts_no_scalar_and_no_empty_tensor(%x: tensor<2xf32>, %scalar: f32, %empty: tensor<0xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = math.absf %scalar : f32
  %2 = math.absf %empty : tensor<0xf32>
  return
}

// -----

// CHECK-LABEL: @relay_casts_an_empty_tensor
// CHECK-NEXT: "relay.cast"(%arg0) : (tensor<0xf32>) -> tensor<0xf16>
func.func @relay_casts_an_empty_tensor(%empty: tensor<0xf32>) {
  %0 = "relay.relu"(%empty) : (tensor<0xf32>) -> tensor<0xf32>
  return
}

// -----

// An op of onnx or tf keeps its types, but the casts round it are in its dialect.
// CHECK-LABEL: @front_ends
// CHECK-NEXT: %[[NARROW:.+]] = "stablehlo.sqrt"(%arg0) : (tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: %[[A:.+]] = "onnx.Cast"(%[[NARROW]]) {to = f32}
// CHECK-NEXT: %[[B:.+]] = "onnx.Sqrt"(%[[A]])
// CHECK-NEXT: "onnx.Cast"(%[[B]]) {to = f16} : (tensor<2xf32>) -> tensor<2xf16>
// CHECK-NEXT: %[[C:.+]] = "tf.Sqrt"(%[[B]])
// CHECK-NEXT: "tf.Cast"(%[[C]]) : (tensor<2xf32>) -> tensor<2xf16>
func.func private @front_ends(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %a = "stablehlo.sqrt"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = "onnx.Sqrt"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %c = "tf.Sqrt"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  return %a, %b, %c : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @arith_casts_no_unranked_tensor
// CHECK-NEXT: math.absf %arg0 : tensor<*xf32>
// CHECK-NEXT: return
func.func private @arith_casts_no_unranked_tensor(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = math.absf %x : tensor<*xf32>
  return %y : tensor<*xf32>
}
