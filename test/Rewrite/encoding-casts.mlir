// A cast that adds or drops an encoding stays as it is, and the ops round it are retyped.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i32 to=f16,i16 convert-io=true' --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @adds
// CHECK: tosa.cast {{.*}} (tensor<2xi32>) -> tensor<2xf32, "tag">
// CHECK: tosa.abs {{.*}} -> tensor<2xf16, "tag">
func.func @adds(%x: tensor<2xi32>) -> tensor<2xf32, "tag"> {
  // expected-warning @+1 {{tosa.cast changes a tensor's encoding, and so keeps its types}}
  %0 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xf32, "tag">
  %1 = tosa.abs %0 : (tensor<2xf32, "tag">) -> tensor<2xf32, "tag">
  return %1 : tensor<2xf32, "tag">
}

// -----

// CHECK-LABEL: @drops
// CHECK: "relay.cast"{{.*}} (tensor<2xf32, "tag">) -> tensor<2xi8>
func.func @drops(%x: tensor<2xf32, "tag">) -> tensor<2xi8> {
  // expected-warning @+1 {{relay.cast changes a tensor's encoding}}
  %0 = "relay.cast"(%x) : (tensor<2xf32, "tag">) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// -----

// CHECK-LABEL: @keeps
// CHECK-NEXT: "relay.cast"{{.*}} (tensor<2xf16, "tag">) -> tensor<2xi8, "tag">
func.func @keeps(%x: tensor<2xf32, "tag">) -> tensor<2xi8, "tag"> {
  %0 = "relay.cast"(%x) : (tensor<2xf32, "tag">) -> tensor<2xi8, "tag">
  return %0 : tensor<2xi8, "tag">
}
