// A layer's multiply-adds are its result's elements times the length of each one's sum. Each case
// is a module of its own. Most sizes are primes, so that a wrong axis gives a wrong count.
// RUN: precast-opt %s --split-input-file --precast-summary -o /dev/null 2>&1 | FileCheck %s

// 2 x 3 x 7 results, of 5 terms.
// CHECK-LABEL: tosa.matmul
// CHECK: multiply-adds: 210, 0.0% narrow
func.func @tosa_matmul(%a: tensor<2x3x5xf32>, %b: tensor<2x5x7xf32>, %zero: tensor<1xf32>) {
  %y = tosa.matmul %a, %b, %zero, %zero : (tensor<2x3x5xf32>, tensor<2x5x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x3x7xf32>
  return
}

// -----

// 2 x 7 results, of 3 x 5 terms.
// CHECK-LABEL: tosa.conv2d
// CHECK: multiply-adds: 210, 100.0% narrow
!one = tensor<1xf16>
func.func @tosa_convolution(%x: tensor<1x1x4x5xf16>, %w: tensor<7x1x3x5xf16>, %zero: !one) {
  %y = tosa.conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x5xf16>, tensor<7x1x3x5xf16>, !one, !one, !one) -> tensor<1x1x2x7xf16>
  return
}

// -----

// 2 x 35 results, of 3 terms.
// CHECK-LABEL: tosa.depthwise_conv2d
// CHECK: multiply-adds: 210,
!one = tensor<1xf32>
func.func @tosa_depthwise_convolution(%x: tensor<1x1x4x5xf32>, %w: tensor<1x3x5x7xf32>, %zero: !one) {
  %y = tosa.depthwise_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x5xf32>, tensor<1x3x5x7xf32>, !one, !one, !one) -> tensor<1x1x2x35xf32>
  return
}

// -----

// 14 results, each of its group's 5 channels times 3 taps.
// CHECK-LABEL: relay.conv2d
// CHECK: multiply-adds: 210,
func.func @relay_grouped_convolution(%x: tensor<1x10x1x3xf32>, %w: tensor<14x5x1x3xf32>) {
  %y = "relay.conv2d"(%x, %w) {groups = 2} : (tensor<1x10x1x3xf32>, tensor<14x5x1x3xf32>) -> tensor<1x14x1x1xf32>
  return
}

// -----

// A dynamic size counts as one.
// CHECK-LABEL: relay.dense
// CHECK: multiply-adds: 20, 20.0% narrow, with each dynamic size as 1
func.func @share_with_narrow_operands(%wide: tensor<3x2xf32>, %w: tensor<2x2xf32>, %narrow: tensor<2x1xbf16>, %open: tensor<?x2xf32>) {
  %0 = "relay.dense"(%wide, %w) : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %1 = "relay.dense"(%narrow, %narrow) : (tensor<2x1xbf16>, tensor<2x1xbf16>) -> tensor<2x2xf32>
  %2 = "relay.dense"(%open, %w) : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
  return
}

// -----

// CHECK-LABEL: linalg.matmul
// CHECK: multiply-adds: 105, 100.0% narrow
func.func @linalg_matmul(%a: tensor<3x5xf16>, %b: tensor<5x7xf16>, %init: tensor<3x7xf32>) {
  %y = linalg.matmul ins(%a, %b : tensor<3x5xf16>, tensor<5x7xf16>) outs(%init : tensor<3x7xf32>) -> tensor<3x7xf32>
  return
}

// -----

// CHECK-LABEL: linalg.batch_matmul
// CHECK: multiply-adds: 210, 0.0% narrow
func.func @linalg_batch_matmul(%a: tensor<2x3x5xf32>, %b: tensor<2x5x7xf32>, %init: tensor<2x3x7xf32>) {
  %y = linalg.batch_matmul ins(%a, %b : tensor<2x3x5xf32>, tensor<2x5x7xf32>) outs(%init : tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
  return
}

// -----

// CHECK-LABEL: linalg.matvec
// CHECK: multiply-adds: 15,
func.func @linalg_matvec(%a: tensor<3x5xf32>, %b: tensor<5xf32>, %init: tensor<3xf32>) {
  %y = linalg.matvec ins(%a, %b : tensor<3x5xf32>, tensor<5xf32>) outs(%init : tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

// CHECK-LABEL: linalg.conv_2d_nhwc_hwcf
// CHECK: multiply-adds: 210,
func.func @linalg_channels_last(%x: tensor<1x1x4x5xf32>, %w: tensor<1x3x5x7xf32>, %init: tensor<1x1x2x7xf32>) {
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x1x4x5xf32>, tensor<1x3x5x7xf32>) outs(%init : tensor<1x1x2x7xf32>) -> tensor<1x1x2x7xf32>
  return
}

// -----

// CHECK-LABEL: linalg.conv_2d_nchw_fchw
// CHECK: multiply-adds: 210,
func.func @linalg_channels_first(%x: tensor<1x5x1x4xf32>, %w: tensor<7x5x1x3xf32>, %init: tensor<1x7x1x2xf32>) {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x5x1x4xf32>, tensor<7x5x1x3xf32>) outs(%init : tensor<1x7x1x2xf32>) -> tensor<1x7x1x2xf32>
  return
}

// -----

// CHECK-LABEL: onnx.Conv
// CHECK: multiply-adds: 210,
func.func @front_end_convolution(%x: tensor<1x5x1x4xf32>, %w: tensor<7x5x1x3xf32>) {
  %y = "onnx.Conv"(%x, %w) : (tensor<1x5x1x4xf32>, tensor<7x5x1x3xf32>) -> tensor<1x7x1x2xf32>
  return
}
