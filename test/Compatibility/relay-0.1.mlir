// Relay IR and precast.* attributes as version 0.1 stored them. Neither this module nor its
// bytecode in Inputs may change.
// RUN: precast-opt %s -o %t
// RUN: precast-opt %S/Inputs/relay-0.1.mlirbc | diff - %t
// RUN: precast-opt %S/Inputs/relay-0.1.mlirbc --precast-optimize='precision=f16 explain=true' 2>&1 | FileCheck %s

// CHECK-DAG: left relay.cast: its weight is stored compressed
// CHECK-DAG: narrowed relay.conv2d to f16: proved to fit
// CHECK-DAG: kept relay.relu in f32: it is marked precast.keep

!image = tensor<1x1x2x2xf32>
!vector = tensor<1xf32>
func.func @main(%x: !image {precast.range = array<f64: -1.0, 1.0>}) -> tensor<2x1x1x2x2xf32> {
  %stored = "relay.const"() {value = dense<2.0> : tensor<1x1x1x1xf16>} : () -> tensor<1x1x1x1xf16>
  %w = "relay.cast"(%stored) {precast.compressed} : (tensor<1x1x1x1xf16>) -> tensor<1x1x1x1xf32>
  %p = "relay.const"() {value = dense_resource<one> : !vector} : () -> !vector
  %0 = "relay.conv2d"(%x, %w) {strides = array<i64: 1, 1>, data_layout = "NCHW", acc_type = f32} : (!image, tensor<1x1x1x1xf32>) -> !image
  %1 = "relay.relu"(%0) {precast.keep, precast.range = array<f64: 0.0, 2.0>} : (!image) -> !image
  %2 = "relay.batch_norm"(%1, %p, %p, %p, %p) {axis = 1, epsilon = 1.0e-3, center = false} : (!image, !vector, !vector, !vector, !vector) -> !image
  %3 = "relay.pack"(%2, %x) {axis = 0} : (!image, !image) -> tensor<2x1x1x2x2xf32>
  return %3 : tensor<2x1x1x2x2xf32>
}

{-# dialect_resources: {builtin: {one: "0x040000000000803F"}} #-}
