// Weights without values are neither invented nor merged, and the whole pipeline warns once.
// RUN: precast-opt %s --precast-optimize 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning: <%t
// RUN: precast-opt %s --precast-optimize=explain=true --verify-diagnostics=only-expected -o /dev/null

// WARNING: warning: some weights are elided or are function arguments

// CHECK-LABEL: @elided
// CHECK-NEXT: %[[W:[0-9]+]] = {{.*}}dense_resource<__elided__>
// CHECK-NEXT: %[[S:[0-9]+]] = {{.*}}dense_resource<__elided__>
// CHECK: tosa.matmul %arg0, %[[W]]
// CHECK: tosa.abs %[[S]]
func.func @elided(%x: tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>) {
  %w = "tosa.const"() {values = dense_resource<__elided__> : tensor<1x2x2xf32>} : () -> tensor<1x2x2xf32>
  %other = "tosa.const"() {values = dense_resource<__elided__> : tensor<1x2x2xf32>} : () -> tensor<1x2x2xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %scale = "tosa.const"() {values = dense<[[[2.0, 3.0]]]> : tensor<1x1x2xf32>} : () -> tensor<1x1x2xf32>
  %y = tosa.matmul %x, %w, %zero, %zero : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  // expected-remark @+1 {{left tosa.mul: a weight is elided, so its values are unknown}}
  %z = tosa.mul %y, %scale, %shift : (tensor<1x2x2xf32>, tensor<1x1x2xf32>, tensor<1xi8>) -> tensor<1x2x2xf32>
  // expected-remark @+1 {{left tosa.abs: a weight is elided, so its values are unknown}}
  %a = tosa.abs %other : (tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %z, %a : tensor<1x2x2xf32>, tensor<1x2x2xf32>
}

// CHECK-LABEL: @argument
// CHECK: "relay.dense"(%arg0, %arg1)
// CHECK: relay.multiply
func.func @argument(%x: tensor<1x2xf32>, %w: tensor<2x2xf32>) -> tensor<1x2xf32> {
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "relay.dense"(%x, %w) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  // expected-remark @+1 {{left relay.multiply: a weight is an argument, so its values are unknown}}
  %z = "relay.multiply"(%y, %scale) : (tensor<1x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %z : tensor<1x2xf32>
}
