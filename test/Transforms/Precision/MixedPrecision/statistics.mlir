// Norms, softmaxes and long sums stay in f32, however the exporter spelled them. Most cases lie
// between narrow layers, where any other op would go narrow.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s
// RUN: precast-opt %s --precast-mixed-precision=to=bf16 | FileCheck %s --check-prefix=BF16

!x = tensor<2x2xf32>
!column = tensor<2x1xf32>

// CHECK-LABEL: @root_of_a_sum
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.relu"{{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: tosa.reduce_sum {{.*}} -> tensor<2x1xf32>
// CHECK-NEXT: tosa.rsqrt {{.*}} -> tensor<2x1xf32>
// CHECK-NEXT: "relay.multiply"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @root_of_a_sum(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.relu in f32: it is part of the statistics of a norm or a softmax}}
  %b = "relay.relu"(%a) : (!x) -> !x
  %sum = tosa.reduce_sum %b {axis = 1 : i32} : (!x) -> !column
  // expected-remark @+1 {{kept tosa.rsqrt in f32: it is part of the statistics of a norm or a softmax}}
  %factor = tosa.rsqrt %sum : (!column) -> !column
  // expected-remark @+1 {{kept relay.multiply in f32: it takes a sum, a power or an inverse that is kept wide}}
  %normed = "relay.multiply"(%b, %factor) : (!x, !column) -> !x
  %y = "relay.dense"(%normed, %normed) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @division_by_a_mean
// CHECK: "relay.mean"{{.*}} -> tensor<f32>
// CHECK-NEXT: "relay.divide"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @division_by_a_mean(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %mean = "relay.mean"(%a) : (!x) -> tensor<f32>
  // expected-remark @+1 {{kept relay.divide in f32: it is part of the statistics of a norm or a softmax}}
  %b = "relay.divide"(%a, %mean) : (!x, tensor<f32>) -> !x
  %y = "relay.dense"(%b, %b) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @logarithm_of_a_pool
// CHECK: "relay.dense"{{.*}} -> tensor<{{.+}}xf16>
// CHECK: "relay.avg_pool2d"{{.*}} -> tensor<1x1x1x1xf32>
// CHECK-NEXT: tosa.log {{.*}} -> tensor<1x1x1x1xf32>
func.func @logarithm_of_a_pool(%x: tensor<1x1x2x2xf32>, %w: !x) -> tensor<1x1x1x1xf32> {
  %a = "relay.dense"(%x, %w) : (tensor<1x1x2x2xf32>, !x) -> tensor<1x1x2x2xf32>
  // expected-remark @+1 {{kept relay.avg_pool2d in f32: it is part of the statistics of a norm or a softmax}}
  %mean = "relay.avg_pool2d"(%a) {pool_size = array<i64: 2>} : (tensor<1x1x2x2xf32>) -> tensor<1x1x1x1xf32>
  %y = tosa.log %mean : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return %y : tensor<1x1x1x1xf32>
}

// CHECK-LABEL: @norm_and_softmax_ops
// CHECK: "relay.relu"{{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: "relay.layer_norm"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.softmax"{{.*}} -> tensor<2x2xf32>
func.func @norm_and_softmax_ops(%x: !x, %p: tensor<2xf32>) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.relu in f32: it is or feeds a norm or a softmax}}
  %b = "relay.relu"(%a) : (!x) -> !x
  %c = "relay.layer_norm"(%b, %p, %p) : (!x, tensor<2xf32>, tensor<2xf32>) -> !x
  %d = "relay.dense"(%c, %c) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.softmax in f32: it is or feeds a norm or a softmax}}
  %y = "relay.softmax"(%d) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @exponential_and_its_mask
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: %[[MASKED:.+]] = tosa.add %{{.+}}, %arg1 : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: tosa.exp %[[MASKED]] : {{.*}} -> tensor<2x2xf32>
func.func @exponential_and_its_mask(%x: !x, %mask: !x) -> !x {
  %scores = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.add in f32: it is or feeds an exponential, as in a softmax with its mask}}
  %masked = tosa.add %scores, %mask : (!x, !x) -> !x
  %e = tosa.exp %masked : (!x) -> !x
  %y = "relay.dense"(%e, %e) : (!x, !x) -> !x
  return %y : !x
}

// The product stands for the sum of squares, so it stays wide too.
// CHECK-LABEL: @root_guarded_by_an_epsilon
// CHECK-NOT: f16
// CHECK: return
func.func @root_guarded_by_an_epsilon(%x: !x) -> !x {
  %epsilon = "relay.const"() {value = dense<0.001> : tensor<f32>} : () -> tensor<f32>
  // expected-remark @+1 {{kept relay.dense in f32: it is part of a division that an epsilon guards}}
  %squares = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %guarded = "relay.add"(%squares, %epsilon) : (!x, tensor<f32>) -> !x
  %y = "relay.sqrt"(%guarded) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @clamp_is_a_guard_too
// CHECK-NOT: f16
// CHECK: return
func.func @clamp_is_a_guard_too(%x: !x) -> !x {
  %squares = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.clamp in f32: it is part of a division that an epsilon guards}}
  %guarded = tosa.clamp %squares {min_val = 0.001 : f32, max_val = 100.0 : f32} : (!x) -> !x
  %y = tosa.rsqrt %guarded : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @larger_constant_is_no_guard
// CHECK: "relay.sqrt"{{.*}} -> tensor<2x2xf16>
func.func @larger_constant_is_no_guard(%x: !x) -> !x {
  %c = "relay.const"() {value = dense<0.002> : tensor<f32>} : () -> tensor<f32>
  %squares = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %sum = "relay.add"(%squares, %c) : (!x, tensor<f32>) -> !x
  %y = "relay.sqrt"(%sum) : (!x) -> !x
  return %y : !x
}

// bf16 has three bits fewer to lose, so there a sum of more than 4 values is long.
// CHECK-LABEL: @sum_of_16_values
// CHECK: tosa.reduce_sum {{.*}} -> tensor<1xf16>
// BF16-LABEL: @sum_of_16_values
// BF16: tosa.reduce_sum {{.*}} -> tensor<1xf32>
func.func @sum_of_16_values(%x: tensor<2xf32>, %w: tensor<16x2xf32>) -> tensor<1xf32> {
  %a = "relay.dense"(%x, %w) : (tensor<2xf32>, tensor<16x2xf32>) -> tensor<16xf32>
  %y = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<16xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @sum_of_17_values_and_its_user
// CHECK: "relay.dense"{{.*}} -> tensor<{{.+}}xf16>
// CHECK: %[[SUM:.+]] = tosa.reduce_sum {{.*}} -> tensor<1xf32>
// CHECK-NEXT: tosa.abs %[[SUM]] : {{.*}} -> tensor<1xf32>
// BF16-LABEL: @sum_of_17_values_and_its_user
func.func @sum_of_17_values_and_its_user(%x: tensor<2xf32>, %w: tensor<17x2xf32>) -> tensor<1xf32> {
  %a = "relay.dense"(%x, %w) : (tensor<2xf32>, tensor<17x2xf32>) -> tensor<17xf32>
  // expected-remark @+1 {{kept tosa.reduce_sum in f32: it is a long sum}}
  %sum = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<17xf32>) -> tensor<1xf32>
  // expected-remark @+1 {{kept tosa.abs in f32: it takes a sum, a power or an inverse that is kept wide}}
  %y = tosa.abs %sum : (tensor<1xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @sum_of_sums
// CHECK: "relay.sum"{{.*}} {acc_type = f32, axis = array<i64: 0>} : {{.*}} -> tensor<2xf16>
// CHECK: "relay.sum"{{.*}} -> tensor<f32>
// BF16-LABEL: @sum_of_sums
// BF16: "relay.sum"{{.*}} -> tensor<2xbf16>
func.func @sum_of_sums(%x: !x) -> tensor<f32> {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.sum"(%a) {axis = array<i64: 0>} : (!x) -> tensor<2xf32>
  // expected-remark @+1 {{kept relay.sum in f32: it is a long sum}}
  %y = "relay.sum"(%b) : (tensor<2xf32>) -> tensor<f32>
  return %y : tensor<f32>
}

// Nothing bounds the input, and exp(11.1) is already past f16's range.
// CHECK-LABEL: @layer_after_exponential
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf32>
// BF16-LABEL: @layer_after_exponential
// BF16: "relay.dense"{{.*}} -> tensor<2x2xbf16>
func.func @layer_after_exponential(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !x} : () -> !x
  %e = tosa.exp %x : (!x) -> !x
  %half = "relay.multiply"(%e, %w) : (!x, !x) -> !x
  // expected-remark @+1 {{kept relay.dense in f32: it takes an exponential that may overflow}}
  %y = "relay.dense"(%half, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @layer_after_limited_exponential
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// BF16-LABEL: @layer_after_limited_exponential
func.func @layer_after_limited_exponential(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !x} : () -> !x
  %low = tosa.minimum %x, %w : (!x, !x) -> !x
  %e = tosa.exp %low : (!x) -> !x
  %y = "relay.dense"(%e, %w) : (!x, !x) -> !x
  return %y : !x
}

// A quotient of exponentials is taken for a softmax, even if the bounds do not recognise one.
// CHECK-LABEL: @layer_after_quotient_of_exponentials
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @layer_after_quotient_of_exponentials(%x: !x, %z: !x) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !x} : () -> !x
  %e = tosa.exp %x : (!x) -> !x
  %f = tosa.exp %z : (!x) -> !x
  %sum = "relay.add"(%e, %f) : (!x, !x) -> !x
  %p = "relay.divide"(%e, %sum) : (!x, !x) -> !x
  %y = "relay.dense"(%p, %w) : (!x, !x) -> !x
  return %y : !x
}
