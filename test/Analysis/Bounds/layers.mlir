// RUN: test-print-bounds %s --rough | FileCheck %s
// RUN: test-print-bounds %s --rough --narrow=f16 --accumulate-narrow | FileCheck %s --check-prefix=NARROW

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>

// 4 * 2 * 3, and never negative if no factor is.
// CHECK-LABEL: @unknown_weights
// CHECK: relay.dense: [-24, 24] looseness 2
// CHECK: relay.dense: [0, 36] looseness 2
func.func @unknown_weights(%x: tensor<1x4xf32> {precast.range = array<f64: -1.0, 2.0>},
                           %w: tensor<1x4xf32> {precast.range = array<f64: 0.0, 3.0>}) {
  %0 = "relay.dense"(%x, %w) : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x1xf32>
  %1 = "relay.dense"(%w, %w) : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x1xf32>
  return
}

// 3 a - 5 b and a + 2 b. A narrow accumulator also holds 3 a alone, which is up to 6, and -5 b.
// CHECK-LABEL: @constant_weights
// CHECK:      relay.dense: [-7, 6] looseness 1, peak 7 looseness 1{{$}}
// CHECK-NEXT:   channels along 1: [-7, 1] [3, 6]
// NARROW-LABEL: @constant_weights
// NARROW:     relay.dense: [-10.1, 6.1{{.?}}] looseness 1, peak 10.1
func.func @constant_weights(%x: !x {precast.range = array<f64: 1.0, 2.0>}) {
  %w = arith.constant dense<[[3.0, -5.0], [1.0, 2.0]]> : !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !x
  return
}

// The inputs are in [1, 2] and [100, 200], and the large one meets the small weights.
// CHECK-LABEL: @input_channels
// CHECK:      relay.dense
// CHECK-NEXT:   channels along 1: [11, 22] [-1, 1]
func.func @input_channels(%x: !x {precast.range = array<f64: 1.0, 2.0>}) {
  %scale = arith.constant dense<[1.0, 100.0]> : tensor<2xf32>
  %0 = "relay.multiply"(%x, %scale) : (!x, tensor<2xf32>) -> !x
  %w = arith.constant dense<[[10.0, 0.01], [1.0, -0.01]]> : !w
  %1 = "relay.dense"(%0, %w) : (!x, !w) -> !x
  return
}

// CHECK-LABEL: @weights_on_the_left
// CHECK:      tosa.matmul
// CHECK-NEXT:   channels along 1: [-7, 1] [3, 6]
func.func @weights_on_the_left(%x: tensor<1x2x1xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %w = arith.constant dense<[[[3.0, -5.0], [1.0, 2.0]]]> : tensor<1x2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %0 = tosa.matmul %w, %x, %zero, %zero
    : (tensor<1x2x2xf32>, tensor<1x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x1xf32>
  return
}

!image = tensor<1x1x2x1xf32>
!one = tensor<1xf32>

// 3 a - 5 b + 100. At an edge, padding takes the place of a or of b.
// CHECK-LABEL: @bias_and_padding
// CHECK: tosa.conv2d: [93, 101]
// CHECK: tosa.conv2d: [90, 106]
func.func @bias_and_padding(%x: !image {precast.range = array<f64: 1.0, 2.0>}) {
  %w = arith.constant dense<[[[[3.0], [-5.0]]]]> : !image
  %bias = arith.constant dense<100.0> : !one
  %zero = arith.constant dense<0.0> : !one
  %0 = tosa.conv2d %x, %w, %bias, %zero, %zero
    {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
    : (!image, !image, !one, !one, !one) -> tensor<1x1x1x1xf32>
  %1 = tosa.conv2d %x, %w, %bias, %zero, %zero
    {acc_type = f32, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
    : (!image, !image, !one, !one, !one) -> tensor<1x1x3x1xf32>
  return
}

// The sum, up to 80000, may be given the result's type before the bias brings it back.
// CHECK-LABEL: @sum_before_its_bias
// CHECK: tosa.conv2d: [2e+04, 4e+04] looseness 1, peak 8e+04
func.func @sum_before_its_bias(%x: !image {precast.range = array<f64: 150.0, 200.0>}) {
  %w = arith.constant dense<[[[[100.0], [300.0]]]]> : !image
  %bias = arith.constant dense<-40000.0> : !one
  %zero = arith.constant dense<0.0> : !one
  %0 = tosa.conv2d %x, %w, %bias, %zero, %zero
    {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
    : (!image, !image, !one, !one, !one) -> tensor<1x1x1x1xf32>
  return
}

// CHECK-LABEL: @depthwise
// CHECK:      tosa.depthwise_conv2d
// CHECK-NEXT:   channels along 3: [3, 6] [-10, -5]
func.func @depthwise(%x: tensor<1x1x1x2xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %w = arith.constant dense<[[[[3.0], [-5.0]]]]> : tensor<1x1x2x1xf32>
  %zero = arith.constant dense<0.0> : !one
  %0 = tosa.depthwise_conv2d %x, %w, %zero, %zero, %zero
    {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
    : (tensor<1x1x1x2xf32>, tensor<1x1x2x1xf32>, !one, !one, !one) -> tensor<1x1x1x2xf32>
  return
}

// The peak leaves out a result that stays in a wide accumulator.
// CHECK-LABEL: @wide_result
// CHECK: tosa.matmul: [0, 1.8e+05] looseness 2, peak 300 looseness 0{{$}}
// NARROW-LABEL: @wide_result
// NARROW: tosa.matmul: [0, 1.81e+05] looseness 2, peak 1.81e+05
func.func @wide_result(%x: tensor<1x2x2xf32> {precast.range = array<f64: 0.0, 300.0>}) {
  %zero = arith.constant dense<0.0> : !one
  %0 = tosa.matmul %x, %x, %zero, %zero
    : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, !one, !one) -> tensor<1x2x2xf32>
  return
}

// CHECK-LABEL: @products_may_overflow
// CHECK: relay.dense: {{.*}} nan -inf +inf {{.*}} hazard overflow
func.func @products_may_overflow(%x: !x {precast.range = array<f64: -1.0e20, 1.0e20>}) {
  %0 = "relay.dense"(%x, %x) : (!x, !x) -> tensor<1x1xf32>
  return
}

// The sum has no limit even in f64, and its finite values are not just those near the bias.
// CHECK-LABEL: @past_f64
// CHECK: tosa.conv2d: [-1.8e+308, 1.8e+308] nan -inf +inf
func.func @past_f64(%x: tensor<1x1x1x1xf64> {precast.range = array<f64: -1.0e200, 1.0e200>}) {
  %zero = arith.constant dense<0.0> : tensor<1xf64>
  %0 = tosa.conv2d %x, %x, %zero, %zero, %zero
    {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
    : (tensor<1x1x1x1xf64>, tensor<1x1x1x1xf64>, tensor<1xf64>, tensor<1xf64>, tensor<1xf64>)
    -> tensor<1x1x1x1xf64>
  return
}

// The size of the batch does not change the length of the sum.
// CHECK-LABEL: @dynamic_batch
// CHECK: tosa.matmul: [0, 18]
func.func @dynamic_batch(%x: tensor<?x2x2xf32> {precast.range = array<f64: 0.0, 3.0>}) {
  %zero = arith.constant dense<0.0> : !one
  %0 = tosa.matmul %x, %x, %zero, %zero
    : (tensor<?x2x2xf32>, tensor<?x2x2xf32>, !one, !one) -> tensor<?x2x2xf32>
  return
}
