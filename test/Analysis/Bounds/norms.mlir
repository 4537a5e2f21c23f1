// RUN: test-print-bounds %s --rough | FileCheck %s
// RUN: test-print-bounds %s --rough --narrow=bf16 | FileCheck %s --check-prefix=BF16
// Norms, their balls, and softmaxes. A norm op's limit has 0.2% to spare for its statistics.

!x = tensor<1x4xf32>
!v = tensor<4xf32>
!s = tensor<1x1xf32>

// The reach is sqrt(4) * gamma. A layer then gives beta . w +- 2 * |gamma * w|:
// 10 +- 2 * |(1, 1, 1, 1)| and 0 +- 2 * |(0, 3, 4, 0)|. Plain intervals give 10 +- 8 and +- 14.
// CHECK-LABEL: @ball_through_a_layer
// CHECK:      relay.layer_norm: [-4.01, 12] nan looseness 1
// CHECK-NEXT:   channels along 1: [8, 12] [-2, 2] [-2, 2] [-4.01, 4.01]
// CHECK-NEXT:   ball: (10, 2, {{.*}}) (0, 2, {{.*}}) (0, 2, {{.*}}) (0, 4.01, {{.*}})
// CHECK:      relay.dense
// CHECK-NEXT:   channels along 1: [5.99, 14] [-10, 10]
func.func @ball_through_a_layer(%x: !x) {
  %gamma = arith.constant dense<[1.0, 1.0, 1.0, 2.0]> : !v
  %beta = arith.constant dense<[10.0, 0.0, 0.0, 0.0]> : !v
  %0 = "relay.layer_norm"(%x, %gamma, %beta) : (!x, !v, !v) -> !x
  %w = arith.constant dense<[[1.0, 1.0, 1.0, 0.5], [0.0, 3.0, 4.0, 0.0]]> : tensor<2x4xf32>
  %1 = "relay.dense"(%0, %w) : (!x, tensor<2x4xf32>) -> tensor<1x2xf32>
  return
}

// CHECK-LABEL: @ball_survives_only_scales_and_shifts
// CHECK:      relay.l2_normalize: [-1, 1] looseness 1
// CHECK:      relay.multiply: [-3.01, 3.01]
// CHECK-NEXT:   channels
// CHECK-NEXT:   ball: (0, 3.01,
// CHECK-NEXT: relay.subtract: [-0.00{{.*}}, 6.01]
// CHECK-NEXT:   channels
// CHECK-NEXT:   ball: (3, 3.01,
// CHECK-NEXT: relay.relu: [0, 6.01]
// CHECK-NOT:    ball:
func.func @ball_survives_only_scales_and_shifts(%x: !x {precast.range = array<f64: -9.0, 9.0>}) {
  %three = arith.constant dense<3.0> : !s
  %0 = "relay.l2_normalize"(%x) {axis = [1], eps = 1.0e-6} : (!x) -> !x
  %1 = "relay.multiply"(%0, %three) : (!x, !s) -> !x
  %2 = "relay.subtract"(%three, %1) : (!s, !x) -> !x
  %3 = "relay.relu"(%2) : (!x) -> !x
  return
}

// Of the 4 * 9 values of a sample, an instance has 9 and a group 18.
// CHECK-LABEL: @instances_and_groups
// CHECK: relay.instance_norm: [-3.01, 3.01] looseness 1
// CHECK: relay.group_norm: [-4.25, 4.25] looseness 1
func.func @instances_and_groups(%x: tensor<2x4x9xf32> {precast.range = array<f64: -9.0, 9.0>}) {
  %gamma = arith.constant dense<1.0> : !v
  %beta = arith.constant dense<0.0> : !v
  %0 = "relay.instance_norm"(%x, %gamma, %beta) : (tensor<2x4x9xf32>, !v, !v) -> tensor<2x4x9xf32>
  %1 = "relay.group_norm"(%x, %gamma, %beta) {num_groups = 2}
    : (tensor<2x4x9xf32>, !v, !v) -> tensor<2x4x9xf32>
  return
}

// CHECK-LABEL: @no_epsilon
// CHECK: relay.layer_norm: {{.*}} nan -inf +inf unanchored, {{.*}} hazard unknown
func.func @no_epsilon(%x: !x {precast.range = array<f64: -9.0, 9.0>}, %gamma: !v) {
  %0 = "relay.layer_norm"(%x, %gamma, %gamma) {epsilon = 0.0} : (!x, !v, !v) -> !x
  return
}

// (x - 1) / sqrt(4) * 6 + 4
// CHECK-LABEL: @batch_norm
// CHECK: relay.batch_norm: [7, 13] looseness 0
// CHECK: relay.batch_norm: [1, 1]
// CHECK: relay.batch_norm: [4, 4]
func.func @batch_norm(%x: !x {precast.range = array<f64: 2.0, 4.0>}) {
  %one = arith.constant dense<1.0> : !v
  %four = arith.constant dense<4.0> : !v
  %six = arith.constant dense<6.0> : !v
  %0:3 = "relay.batch_norm"(%x, %six, %four, %one, %four) : (!x, !v, !v, !v, !v) -> (!x, !v, !v)
  return
}

// Its later results are then the batch's own statistics.
// CHECK-LABEL: @batch_norm_in_training
// CHECK-COUNT-5: tf.FusedBatchNorm: {{.*}} unanchored, {{.*}} hazard unknown
func.func @batch_norm_in_training(%x: tensor<1x2x2x4xf32>) {
  %one = arith.constant dense<1.0> : !v
  %0:5 = "tf.FusedBatchNorm"(%x, %one, %one, %one, %one) {is_training = true}
    : (tensor<1x2x2x4xf32>, !v, !v, !v, !v) -> (tensor<1x2x2x4xf32>, !v, !v, !v, !v)
  return
}

// x / sqrt(mean(x * x) + epsilon) is at most sqrt(4). Its ops are pinned, and so are not rounded.
// CHECK-LABEL: @spelled_out
// CHECK:      relay.multiply: {{.*}}, pinned{{$}}
// CHECK:      relay.divide: [-2, 2] looseness 1, {{.*}}, pinned{{$}}
// CHECK-NEXT:   channels along 1
// CHECK-NEXT:   ball: (0, 2,
// BF16-LABEL: @spelled_out
// BF16:       relay.divide: [-2, 2]
func.func @spelled_out(%x: !x {precast.range = array<f64: -100.0, 100.0>}) {
  %epsilon = arith.constant dense<1.0e-2> : !s
  %0 = "relay.multiply"(%x, %x) : (!x, !x) -> !x
  %1 = "relay.mean"(%0) {axis = [1], keepdims = true} : (!x) -> !s
  %2 = "relay.add"(%1, %epsilon) : (!s, !s) -> !s
  %3 = "relay.sqrt"(%2) : (!s) -> !s
  %4 = "relay.divide"(%x, %3) : (!x, !s) -> !x
  return
}

// 100 / sqrt(0.01)
// CHECK-LABEL: @statistic_of_another_tensor
// CHECK-NOT: pinned
// CHECK:     relay.divide: [-1e+03, 1e+03]
// CHECK-NOT: ball:
func.func @statistic_of_another_tensor(%x: !x {precast.range = array<f64: -100.0, 100.0>},
                                       %y: !x {precast.range = array<f64: -100.0, 100.0>}) {
  %epsilon = arith.constant dense<1.0e-2> : !s
  %0 = "relay.multiply"(%y, %y) : (!x, !x) -> !x
  %1 = "relay.mean"(%0) {axis = [1], keepdims = true} : (!x) -> !s
  %2 = "relay.add"(%1, %epsilon) : (!s, !s) -> !s
  %3 = "relay.sqrt"(%2) : (!s) -> !s
  %4 = "relay.divide"(%x, %3) : (!x, !s) -> !x
  return
}

// Attention stays within its values, if it sums along the softmax's axis. In bf16, the sum that a
// softmax divides by may stall.
// CHECK-LABEL: @attention
// CHECK:      relay.softmax: [0, 1] looseness 0
// CHECK-NEXT:   sum along 1: 1
// CHECK-NEXT: relay.dense: [-3.01, 3.01]
// CHECK-NEXT: relay.transpose: [0, 1]
// CHECK-NEXT:   sum along 0: 1
// CHECK-NEXT: relay.dense: [-12, 12]
// BF16-LABEL: @attention
// BF16:       relay.softmax
// BF16-NOT:     sum along
// BF16:       relay.dense: [-12.9, 12.9]
func.func @attention(%x: tensor<4x4xf32> {precast.range = array<f64: -3.0, 3.0>}) {
  %0 = "relay.softmax"(%x) {axis = 1} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = "relay.dense"(%0, %x) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = "relay.transpose"(%0) {axes = [1, 0]} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = "relay.dense"(%2, %x) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// CHECK-LABEL: @spelled_out_softmax
// CHECK:      tosa.sub: [-200, 0] {{.*}}, pinned{{$}}
// CHECK-NEXT: tosa.exp: [0, 1] {{.*}}, pinned{{$}}
// CHECK-NEXT: tosa.reduce_sum: [1, 4] {{.*}}, pinned{{$}}
// CHECK-NEXT: relay.divide: [0, 1] {{.*}}, pinned{{$}}
// CHECK-NEXT:   sum along 1: 1
// CHECK:      tosa.select: [0, 1]
// CHECK-NEXT:   sum along 1: 1
func.func @spelled_out_softmax(%x: !x {precast.range = array<f64: -100.0, 100.0>}, %c: tensor<1x1xi1>) {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (!x) -> !s
  %1 = tosa.sub %x, %0 : (!x, !s) -> !x
  %2 = tosa.exp %1 : (!x) -> !x
  %3 = tosa.reduce_sum %2 {axis = 1 : i32} : (!x) -> !s
  %4 = "relay.divide"(%2, %3) : (!x, !s) -> !x
  %zero = arith.constant dense<0.0> : !s
  %5 = tosa.select %c, %zero, %4 : (tensor<1x1xi1>, !s, !x) -> !x
  return
}

// A row may be all masked.
// CHECK-LABEL: @masked_softmax
// CHECK: relay.softmax: [0, 1] nan looseness 0
func.func @masked_softmax(%x: !x {precast.range = array<f64: 0xFFF0000000000000, 1.0>}) {
  %0 = "relay.softmax"(%x) : (!x) -> !x
  return
}
