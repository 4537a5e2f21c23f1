// TOSA has an argmax of i32 or i64 only with an i64 result, in the draft of 1.1.
// RUN: precast-opt %s --precast-convert-precision='from=i64 to=i32 convert-io=true' -o %t
// RUN: FileCheck %s < %t
// RUN: %validate %t

// CHECK-LABEL: @of_floats
// CHECK-NEXT: tosa.argmax {{.*}} -> tensor<2xi32>
func.func @of_floats(%x: tensor<2x4xf32>) -> tensor<2xi64> {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<2x4xf32>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @of_i32
// CHECK-NEXT: tosa.argmax {{.*}} (tensor<2x4xi32>) -> tensor<2xi64>
func.func @of_i32(%x: tensor<2x4xi32>) -> tensor<2xi64> {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<2x4xi32>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @of_i64
// CHECK: tosa.argmax {{.*}} (tensor<2x4xi64>) -> tensor<2xi64>
func.func @of_i64(%x: tensor<2x4xi64>) -> tensor<2xi64> {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<2x4xi64>) -> tensor<2xi64>
  return %y : tensor<2xi64>
}
