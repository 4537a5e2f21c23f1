// Sums of 16-bit floats stay in f32, unless accumulate=narrow. TOSA sums bf16 only in f32.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true explain=true' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,WIDE < %t
// RUN: %validate --allow-unregistered-dialect %t
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true accumulate=narrow' -o %t.narrow
// RUN: FileCheck %s --check-prefixes=CHECK,NARROW < %t.narrow
// RUN: %validate --allow-unregistered-dialect %t.narrow
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=bf16 convert-io=true accumulate=narrow' -o %t.bf16
// RUN: FileCheck %s --check-prefixes=CHECK,BF16 < %t.bf16
// RUN: %validate --allow-unregistered-dialect %t.bf16

// Widening the data widens a narrow accumulator with it.
// RUN: precast-opt %t.narrow --precast-convert-precision='from=f16 to=f32 convert-io=true' | FileCheck %s --implicit-check-not=f16

!one = tensor<1xf32>
!pixel = tensor<1x1x1x1xf32>
!matrix = tensor<1x2x2xf32>

// CHECK-LABEL: @tosa_convolution
// CHECK-NEXT: tosa.const
// WIDE-NEXT: tosa.conv2d {{.*}} {acc_type = f32, {{.*}} -> tensor<1x1x1x1xf16>
// NARROW-NEXT: tosa.conv2d {{.*}} {acc_type = f16, {{.*}} -> tensor<1x1x1x1xf16>
// BF16-NEXT: tosa.conv2d {{.*}} {acc_type = f32, {{.*}} -> tensor<1x1x1x1xbf16>
func.func @tosa_convolution(%x: !pixel, %w: !pixel, %bias: !one) -> !pixel {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %y = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!pixel, !pixel, !one, !one, !one) -> !pixel
  return %y : !pixel
}

// CHECK-LABEL: @tosa_average_pool
// CHECK-NEXT: tosa.const
// WIDE-NEXT: tosa.avg_pool2d {{.*}} {acc_type = f32, {{.*}} -> tensor<1x1x1x1xf16>
// NARROW-NEXT: tosa.avg_pool2d {{.*}} {acc_type = f16, {{.*}} -> tensor<1x1x1x1xf16>
// BF16-NEXT: tosa.avg_pool2d {{.*}} {acc_type = f32, {{.*}} -> tensor<1x1x1x1xbf16>
func.func @tosa_average_pool(%x: tensor<1x2x2x1xf32>) -> !pixel {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %y = tosa.avg_pool2d %x, %zero, %zero {acc_type = f32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xf32>, !one, !one) -> !pixel
  return %y : !pixel
}

// tosa.matmul has no acc_type: it sums in the type of its result.
// CHECK-LABEL: @tosa_matmul
// CHECK-NEXT: tosa.const
// WIDE-NEXT: %[[SUM:.+]] = tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf32>
// WIDE-NEXT: %[[Y:.+]] = tosa.cast %[[SUM]] : (tensor<1x2x2xf32>) -> tensor<1x2x2xf16>
// NARROW-NEXT: %[[Y:.+]] = tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf16>
// BF16-NEXT: %[[SUM:.+]] = tosa.matmul {{.*}}xbf16>) -> tensor<1x2x2xf32>
// BF16-NEXT: %[[Y:.+]] = tosa.cast %[[SUM]] : (tensor<1x2x2xf32>) -> tensor<1x2x2xbf16>
func.func @tosa_matmul(%a: !matrix, %b: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %y = tosa.matmul %a, %b, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @tosa_sum_of_32_values
// WIDE-NEXT: tosa.reduce_sum %arg0 {{.*}} -> tensor<1xf16>
func.func @tosa_sum_of_32_values(%x: tensor<32xf32>) -> !one {
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<32xf32>) -> !one
  return %y : !one
}

// A 16-bit float that sums more values than that, one at a time, starts to drop some.
// CHECK-LABEL: @tosa_sum_of_33_values
// WIDE-NEXT: %[[X:.+]] = tosa.cast %arg0 : (tensor<33xf16>) -> tensor<33xf32>
// WIDE-NEXT: %[[SUM:.+]] = tosa.reduce_sum %[[X]] {{.*}} -> tensor<1xf32>
// WIDE-NEXT: tosa.cast %[[SUM]] : (tensor<1xf32>) -> tensor<1xf16>
// NARROW-NEXT: tosa.reduce_sum %arg0 {{.*}} -> tensor<1xf16>
// BF16-NEXT: tosa.reduce_sum %arg0 {{.*}} -> tensor<1xbf16>
func.func @tosa_sum_of_33_values(%x: tensor<33xf32>) -> !one {
  // expected-remark @+1 {{kept tosa.reduce_sum in f32: it has no accumulator type, and accumulate is f32}}
  %y = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<33xf32>) -> !one
  return %y : !one
}

// CHECK-LABEL: @relay_dense
// WIDE-NEXT: "relay.dense"(%arg0, %arg0) {acc_type = f32} : {{.*}} -> tensor<2x2xf16>
// NARROW-NEXT: "relay.dense"(%arg0, %arg0) {acc_type = f16} : {{.*}} -> tensor<2x2xf16>
// BF16-NEXT: "relay.dense"(%arg0, %arg0) {acc_type = bf16} : {{.*}} -> tensor<2x2xbf16>
func.func @relay_dense(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = "relay.dense"(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// Relay's sum has an acc_type, so its length does not matter.
// CHECK-LABEL: @relay_long_sum
// WIDE-NEXT: "relay.sum"(%arg0) {acc_type = f32} : (tensor<64xf16>) -> tensor<f16>
// NARROW-NEXT: "relay.sum"(%arg0) {acc_type = f16} : (tensor<64xf16>) -> tensor<f16>
func.func @relay_long_sum(%x: tensor<64xf32>) -> tensor<f32> {
  %y = "relay.sum"(%x) : (tensor<64xf32>) -> tensor<f32>
  return %y : tensor<f32>
}
