// RUN: test-print-bounds %s --rough | FileCheck %s
// RUN: test-print-bounds %s --rough --narrow=f16 | FileCheck %s --check-prefix=WIDE
// RUN: test-print-bounds %s --rough --narrow=f16 --accumulate-narrow | FileCheck %s --check-prefix=NARROW

!x = tensor<4xf32>
!one = tensor<1xf32>

// CHECK-LABEL: @maximum_of_perhaps_nothing
// CHECK: tosa.reduce_max: [1, 2] -inf
func.func @maximum_of_perhaps_nothing(%x: tensor<?xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<?xf32>) -> !one
  return
}

// CHECK-LABEL: @reductions
// CHECK: tosa.reduce_sum: [-4, 12] looseness 1, peak 12
// CHECK: tosa.reduce_product: [-81, 81] looseness 1
// CHECK: tosa.reduce_max: [-1, 3] looseness 0
// CHECK: relay.mean: [-1, 3] looseness 0
func.func @reductions(%x: !x {precast.range = array<f64: -1.0, 3.0>}) {
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (!x) -> !one
  %1 = tosa.reduce_product %x {axis = 0 : i32} : (!x) -> !one
  %2 = tosa.reduce_max %x {axis = 0 : i32} : (!x) -> !one
  %3 = "relay.mean"(%x) {keepdims = true} : (!x) -> !one
  return
}

// The sum on the way is 16 * 10000, and 1.6% more for 16 roundings in f16.
// WIDE-LABEL:   @sum_inside_a_mean
// WIDE:         relay.mean: [0, 1e+04] looseness 0, peak 1e+04
// NARROW-LABEL: @sum_inside_a_mean
// NARROW:       relay.mean: [0, 1.02e+04] looseness 0, peak 1.63e+05
func.func @sum_inside_a_mean(%x: tensor<16xf32> {precast.range = array<f64: 0.0, 10000.0>}) {
  %0 = "relay.mean"(%x) {keepdims = true} : (tensor<16xf32>) -> !one
  return
}

// If each term is divided first, all may be flushed: 0.001 / 32 is subnormal in f16.
// NARROW-LABEL: @mean_of_small_terms
// NARROW:       relay.mean: [0,
func.func @mean_of_small_terms(%x: tensor<32xf32> {precast.range = array<f64: 1.0e-3, 1.0e-3>}) {
  %0 = "relay.mean"(%x) {keepdims = true} : (tensor<32xf32>) -> !one
  return
}

// TOSA adds in the data's type, where 4096 ones give 2048. The sum is still at least one term.
// CHECK-LABEL: @sum_that_stalls
// CHECK:       tosa.reduce_sum: [4.09e+03, 4.1e+03]
// WIDE-LABEL:  @sum_that_stalls
// WIDE:        tosa.reduce_sum: [1, 2.05e+04]
func.func @sum_that_stalls() {
  %ones = arith.constant dense<1.0> : tensor<4096xf32>
  %0 = tosa.reduce_sum %ones {axis = 0 : i32} : (tensor<4096xf32>) -> !one
  return
}

// One part may be inf, and another -inf.
// CHECK-LABEL: @parts_may_overflow
// CHECK: tosa.reduce_sum: [-6.55e+04, 6.55e+04] nan -inf +inf {{.*}} hazard overflow
func.func @parts_may_overflow(%x: tensor<4xf16> {precast.range = array<f64: -40000.0, 40000.0>}) {
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<4xf16>) -> tensor<1xf16>
  return
}

// There may be no terms, or very many.
// CHECK-LABEL: @dynamic_length
// CHECK: tosa.reduce_sum: [0, {{.*}}e+22]
// CHECK: relay.mean: {{.*}} nan
func.func @dynamic_length(%x: tensor<?xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<?xf32>) -> !one
  %1 = "relay.mean"(%x) {keepdims = true} : (tensor<?xf32>) -> !one
  return
}

// Padding may count as zeros.
// CHECK-LABEL: @average_pool
// CHECK: relay.avg_pool2d: [0, 5] looseness 0
func.func @average_pool(%x: tensor<1x1x2x2xf32> {precast.range = array<f64: 3.0, 5.0>}) {
  %0 = "relay.avg_pool2d"(%x) {pool_size = [2, 2]} : (tensor<1x1x2x2xf32>) -> tensor<1x1x1x1xf32>
  return
}
