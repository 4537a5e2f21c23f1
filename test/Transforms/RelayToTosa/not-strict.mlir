// strict=false lets through the types that MLIR accepts but the TOSA specification lacks.
// RUN: precast-opt %s --precast-relay-to-tosa=strict=false | FileCheck %s

// CHECK-LABEL: @f64
// CHECK-NEXT: tosa.add %arg0, %arg0 : {{.*}} -> tensor<4xf64>
func.func @f64(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = "relay.add"(%x, %x) : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @unsigned_type
// CHECK-NEXT: tosa.cast %arg0 : (tensor<4xui8>) -> tensor<4xf32>
func.func @unsigned_type(%x: tensor<4xui8>) -> tensor<4xf32> {
  %y = "relay.cast"(%x) : (tensor<4xui8>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
