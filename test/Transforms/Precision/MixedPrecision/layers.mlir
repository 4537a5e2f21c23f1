// Convolutions and matrix products go narrow, and sum in f32 unless accumulate=narrow. Public
// signatures stay unless convert-io.
// RUN: precast-opt %s --precast-mixed-precision='to=FP16 explain=true' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t
// RUN: precast-opt %s --precast-mixed-precision='to=bf16 convert-io=true' | FileCheck %s --check-prefix=IO
// RUN: precast-opt %s --precast-mixed-precision=accumulate=narrow | FileCheck %s --check-prefix=NARROW
// RUN: precast-opt %s --precast-mixed-precision 2>&1 | not grep warning:

!one = tensor<1xf32>
!image = tensor<1x4x4x1xf32>
!matrix = tensor<1x2x2xf32>
!square = tensor<2x2xf32>

// CHECK-LABEL: @tosa_convolution_and_its_clamp(%arg0: tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<1x4x4x1xf16>
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf16>}>
// CHECK-NEXT: %[[W:.+]] = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1x1x1x1xf16>}>
// CHECK-NEXT: %[[SUM:.+]] = tosa.conv2d %[[X]], %[[W]], %[[ZERO]], %[[ZERO]], %[[ZERO]] {acc_type = f32, {{.*}} -> tensor<1x4x4x1xf16>
// CHECK-NEXT: %[[Y:.+]] = tosa.clamp %[[SUM]] {max_val = 6.550400e+04 : f16, min_val = 0.000000e+00 : f16}
// CHECK-NEXT: tosa.cast %[[Y]] : {{.*}} -> tensor<1x4x4x1xf32>
// IO-LABEL: @tosa_convolution_and_its_clamp(%arg0: tensor<1x4x4x1xbf16>) -> tensor<1x4x4x1xbf16>
// IO-NOT: tosa.cast
// IO: return
// NARROW-LABEL: @tosa_convolution_and_its_clamp
// NARROW: tosa.conv2d {{.*}} {acc_type = f16,
func.func @tosa_convolution_and_its_clamp(%x: !image) -> !image {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %w = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  // expected-remark @+1 {{narrowed tosa.conv2d to f16: assumed to fit}}
  %sum = tosa.conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x1x1xf32>, !one, !one, !one) -> !image
  %y = tosa.clamp %sum {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32} : (!image) -> !image
  return %y : !image
}

// CHECK-LABEL: @tosa_matmul_sums_in_its_result
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<1x2x2xf16>
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf16>}>
// CHECK-NEXT: %[[Y:.+]] = tosa.matmul %[[X]], %[[X]], %[[ZERO]], %[[ZERO]] : {{.*}} -> tensor<1x2x2xf32>
// CHECK-NEXT: return %[[Y]]
// NARROW-LABEL: @tosa_matmul_sums_in_its_result
// NARROW: tosa.matmul {{.*}} -> tensor<1x2x2xf16>
func.func @tosa_matmul_sums_in_its_result(%x: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %y = tosa.matmul %x, %x, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix
  return %y : !matrix
}

// A weight that is flushed to zero is lost among the others, so no warning counts it.
// CHECK-LABEL: @relay_dense
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 0.000000e+00]]> : tensor<2x2xf16>
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%[[X]], %[[W]]) {acc_type = f32} : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: "relay.cast"(%[[Y]]) : {{.*}} -> tensor<2x2xf32>
// NARROW-LABEL: @relay_dense
// NARROW: "relay.dense"{{.*}} {acc_type = f16}
func.func @relay_dense(%x: !square) -> !square {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 1.0e-12]]> : !square} : () -> !square
  %y = "relay.dense"(%x, %w) : (!square, !square) -> !square
  return %y : !square
}

// CHECK-LABEL: @linalg_matmul
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[Y:.+]] = linalg.matmul ins(%[[X]], %[[X]] : {{.*}}) outs(%arg1 : tensor<2x2xf32>)
// CHECK-NEXT: return %[[Y]]
// NARROW-LABEL: @linalg_matmul
// NARROW: linalg.matmul {{.*}} -> tensor<2x2xf16>
func.func @linalg_matmul(%x: !square, %init: !square) -> !square {
  // expected-remark @+1 {{narrowed linalg.matmul to f16: assumed to fit}}
  %y = linalg.matmul ins(%x, %x : !square, !square) outs(%init : !square) -> !square
  return %y : !square
}

// CHECK-LABEL: @linalg_convolution_and_its_fill
// CHECK: %[[INIT:.+]] = linalg.fill ins(%{{.+}} : f32) outs(%{{.+}} : tensor<1x4x4x1xf32>)
// CHECK-NEXT: %[[Y:.+]] = linalg.conv_2d_nhwc_hwcf ins({{.*}} : tensor<1x4x4x1xf16>, tensor<1x1x1x1xf16>) outs(%[[INIT]] : tensor<1x4x4x1xf32>)
// CHECK-NEXT: return %[[Y]]
func.func @linalg_convolution_and_its_fill(%x: !image, %w: tensor<1x1x1x1xf32>) -> !image {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !image
  %init = linalg.fill ins(%zero : f32) outs(%empty : !image) -> !image
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, tensor<1x1x1x1xf32>) outs(%init : !image) -> !image
  return %y : !image
}
