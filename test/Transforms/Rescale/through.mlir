// The ops that a factor passes through. A second run changes nothing.
// RUN: precast-opt %s --precast-rescale=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale | diff %t -

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>
!pair = tensor<2xf32>
!truths = tensor<1x2xi1>

// CHECK-LABEL: @bias_and_residual_sum
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<1.500000e+00>
// CHECK-NEXT: dense<3.500000e+00>
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NOT: multiply
// CHECK: return
func.func @bias_and_residual_sum(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %bias = "relay.const"() {value = dense<3.0> : !pair} : () -> !pair
  %skip = "relay.const"() {value = dense<7.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %b = "relay.bias_add"(%a, %bias) : (!x, !pair) -> !x
  // expected-remark @+1 {{rescaled relay.dense, weight by 2^-1, result by 2^-1}}
  %c = "relay.dense"(%x, %skip) : (!x, !w) -> !x
  %sum = "relay.add"(%b, %c) : (!x, !x) -> !x
  %y = "relay.dense"(%sum, %v) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @leaky_relu
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NEXT: dense<5.000000e-01>
// CHECK-NEXT: dense<1.000000e-01>
// CHECK-NOT: precast.keep
// CHECK: return
func.func @leaky_relu(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %v = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %knee = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %slope = "relay.const"() {value = dense<0.1> : !x} : () -> !x
  %a = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %above = "relay.greater"(%a, %knee) : (!x, !x) -> !truths
  %leak = "relay.multiply"(%a, %slope) : (!x, !x) -> !x
  %b = "relay.where"(%above, %a, %leak) : (!truths, !x, !x) -> !x
  %y = "relay.dense"(%b, %v) : (!x, !w) -> !x
  return %y : !x
}

// The gate is left alone, since a sigmoid takes it.
// CHECK-LABEL: @gated_product
// CHECK-NEXT: dense<2.000000e+00>
// CHECK-NEXT: dense<3.750000e-01>
// CHECK-NEXT: dense<5.000000e-01>
// CHECK-NOT: precast.keep
// CHECK: return
func.func @gated_product(%x: !x {precast.range = array<f64: -100.0, 100.0>}) -> !x {
  %gate = "relay.const"() {value = dense<2.0> : !w} : () -> !w
  %up = "relay.const"() {value = dense<1.5> : !w} : () -> !w
  %down = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %g = "relay.dense"(%x, %gate) : (!x, !w) -> !x
  %s = tosa.sigmoid %g : (!x) -> !x
  %silu = "relay.multiply"(%g, %s) : (!x, !x) -> !x
  %u = "relay.dense"(%x, %up) : (!x, !w) -> !x
  // expected-remark @+1 {{rescaled relay.multiply, second operand by 2^-2, result by 2^-2}}
  %p = "relay.multiply"(%silu, %u) : (!x, !x) -> !x
  %q = "relay.add"(%p, %p) : (!x, !x) -> !x
  %y = "relay.dense"(%q, %down) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @values_of_attention
// CHECK-NEXT: dense<2.500000e+01>
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NOT: multiply
// CHECK: return
func.func @values_of_attention(%x: !w {precast.range = array<f64: -1000.0, 1000.0>}, %scores: !x {precast.range = array<f64: -10.0, 10.0>}) -> !x {
  %w = "relay.const"() {value = dense<50.0> : !w} : () -> !w
  %out = "relay.const"() {value = dense<0.125> : !w} : () -> !w
  %v = "relay.dense"(%x, %w) : (!w, !w) -> !w
  %t = "relay.transpose"(%v) : (!w) -> !w
  %p = "relay.softmax"(%scores) : (!x) -> !x
  // expected-remark @+1 {{rescaled relay.dense, second operand by 2^-1, result by 2^-1}}
  %context = "relay.dense"(%p, %t) : (!x, !w) -> !x
  %y = "relay.dense"(%context, %out) : (!x, !w) -> !x
  return %y : !x
}

!image = tensor<1x2x2x1xf32>
!padded = tensor<1x4x4x1xf32>
!kernel = tensor<1x1x1x1xf32>
!one = tensor<1xf32>

// The largest f32 stands for no bound, and stays.
// CHECK-LABEL: @clamps_pads_and_pools
// CHECK: dense<5.000000e+01> : tensor<1x1x1x1xf32>
// CHECK-NEXT: dense<1.500000e+00>
// CHECK-NEXT: dense<4.500000e+00>
// CHECK-NEXT: dense<2.500000e-01>
// CHECK-NEXT: dense<5.000000e+00>
// CHECK: tosa.clamp {{.*}}max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00
// CHECK-NEXT: tosa.clamp {{.*}}max_val = 4.500000e+04 : f32, min_val = 1.000000e+00
// CHECK-NOT: tosa.mul
// CHECK: return
func.func @clamps_pads_and_pools(%x: !image {precast.range = array<f64: -1000.0, 1000.0>}) -> !image {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %w = "tosa.const"() {values = dense<100.0> : !kernel} : () -> !kernel
  %bias = "tosa.const"() {values = dense<3.0> : !one} : () -> !one
  %fill = "tosa.const"() {values = dense<9.0> : !one} : () -> !one
  %v = "tosa.const"() {values = dense<0.125> : !kernel} : () -> !kernel
  %last = "tosa.const"() {values = dense<5.0> : !one} : () -> !one
  %amounts = tosa.const_shape {values = dense<[0, 0, 1, 1, 1, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %a = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !kernel, !one, !one, !one) -> !image
  %b = tosa.clamp %a {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32} : (!image) -> !image
  %c = tosa.clamp %b {min_val = 2.0 : f32, max_val = 90000.0 : f32} : (!image) -> !image
  %d = tosa.pad %c, %amounts, %fill : (!image, !tosa.shape<8>, !one) -> !padded
  %e = tosa.max_pool2d %d {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!padded) -> !image
  %f = tosa.avg_pool2d %e, %zero, %zero {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !one, !one) -> !image
  %y = tosa.conv2d %f, %v, %last, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !kernel, !one, !one, !one) -> !image
  return %y : !image
}
