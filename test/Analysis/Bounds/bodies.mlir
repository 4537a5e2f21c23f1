// RUN: test-print-bounds %s --rough | FileCheck %s
// RUN: test-print-bounds %s --rough --narrow=f16 | FileCheck %s --check-prefix=WIDE
// RUN: test-print-bounds %s --rough --narrow=f16 --accumulate-narrow | FileCheck %s --check-prefix=NARROW

#all = affine_map<(i, j) -> (i, j)>
#turned = affine_map<(i, j) -> (j, i)>
#column = affine_map<(i, j) -> (j)>
!m = tensor<2x2xf32>
!v = tensor<4xf32>
!s = tensor<f32>

// CHECK-LABEL: @channels_follow_the_maps
// CHECK:      linalg.generic: [0, 100] looseness 0, peak 100
// CHECK-NEXT:   channels along 0: [0, 1] [0, 100]
// CHECK:      arith.mulf: [0, 100]
// CHECK-NEXT:   channels along 1: [0, 1] [0, 100]
func.func @channels_follow_the_maps(%x: !m {precast.range = array<f64: 0.0, 1.0>}, %shape: !m) {
  %scale = arith.constant dense<[1.0, 100.0]> : tensor<2xf32>
  %0 = linalg.generic {indexing_maps = [#all, #column, #turned], iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : !m, tensor<2xf32>) outs(%shape : !m) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %1 = arith.mulf %a, %b : f32
    linalg.yield %1 : f32
  } -> !m
  return
}

// CHECK-LABEL: @inner_peak_and_hazard
// CHECK: linalg.map: [-1, 1] {{.*}} peak 9e+04 looseness 0, hazard domain
func.func @inner_peak_and_hazard(%x: !v {precast.range = array<f64: 0.0, 300.0>}) {
  %0 = linalg.map ins(%x : !v) outs(%x : !v) (%a: f32, %unused: f32) {
    %1 = arith.mulf %a, %a : f32
    %2 = math.log %1 : f32
    %3 = math.tanh %2 : f32
    linalg.yield %3 : f32
  }
  return
}

// 10 + 4 * [1, 4]. On the way, the sum has fewer terms.
// CHECK-LABEL: @sum
// CHECK: linalg.reduce: [14, 26]
// CHECK: arith.addf: [10, 26]
func.func @sum(%x: !v {precast.range = array<f64: 1.0, 2.0>}) {
  %start = arith.constant dense<10.0> : !s
  %0 = linalg.reduce ins(%x : !v) outs(%start : !s) dimensions = [0] (%a: f32, %sum: f32) {
    %1 = arith.mulf %a, %a : f32
    %2 = arith.addf %sum, %1 : f32
    linalg.yield %2 : f32
  }
  return
}

// The start is in the body's argument, but not in the result.
// CHECK-LABEL: @maximum
// CHECK: linalg.reduce: [1, 2] looseness 0, peak 2 looseness 0{{$}}
// CHECK: argument: [1, 2] -inf
func.func @maximum(%x: !v {precast.range = array<f64: 1.0, 2.0>}) {
  %start = arith.constant dense<0xFF800000> : !s
  %0 = linalg.reduce { arith.maximumf } ins(%x : !v) outs(%start : !s) dimensions = [0]
  return
}

// The running value is used twice, so this is no plain sum.
// CHECK-LABEL: @recurrence
// CHECK: linalg.reduce: {{.*}} unanchored
func.func @recurrence(%x: !v {precast.range = array<f64: 1.0, 2.0>}) {
  %start = arith.constant dense<0.0> : !s
  %0 = linalg.reduce ins(%x : !v) outs(%start : !s) dimensions = [0] (%a: f32, %h: f32) {
    %1 = arith.addf %h, %a : f32
    %2 = arith.addf %h, %1 : f32
    linalg.yield %2 : f32
  }
  return
}

// CHECK-LABEL: @loop_may_not_run
// CHECK: linalg.reduce: [1, 2] -inf
func.func @loop_may_not_run(%x: tensor<?xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %start = arith.constant dense<0xFF800000> : !s
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<?xf32>) outs(%start : !s) dimensions = [0]
  return
}

// Beside the diagonal, and past the first column, the output keeps its start.
// CHECK-LABEL: @part_of_the_output
// CHECK-COUNT-2: linalg.generic: [1, 500] looseness 0, peak 500
func.func @part_of_the_output(%x: tensor<2xf32> {precast.range = array<f64: 1.0, 2.0>}) {
  %start = arith.constant dense<500.0> : !m
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<2xf32>) outs(%start : !m) {
  ^bb0(%a: f32, %unused: f32):
    linalg.yield %a : f32
  } -> !m
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, 0)>],
                       iterator_types = ["parallel"]} ins(%x : tensor<2xf32>) outs(%start : !m) {
  ^bb0(%a: f32, %unused: f32):
    linalg.yield %a : f32
  } -> !m
  return
}

// 2 * 3e38 - 3e38 fits, since a fused product is not rounded.
// CHECK-LABEL: @fused_sum_past_the_type
// CHECK: linalg.reduce: [-3.4e+38, 3.4e+38]
func.func @fused_sum_past_the_type(%x: tensor<1xf32> {precast.range = array<f64: 0.0, 3.0e38>}) {
  %two = arith.constant 2.0 : f32
  %start = arith.constant dense<-3.0e38> : !s
  %0 = linalg.reduce ins(%x : tensor<1xf32>) outs(%start : !s) dimensions = [0] (%a: f32, %sum: f32) {
    %1 = math.fma %a, %two, %sum : f32
    linalg.yield %1 : f32
  }
  return
}

// CHECK-LABEL: @sum_in_a_type_without_rules
// CHECK: linalg.reduce: {{.*}} hazard unknown
func.func @sum_in_a_type_without_rules(%x: tensor<4xf80>, %start: tensor<f80>) {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4xf80>) outs(%start : tensor<f80>) dimensions = [0]
  return
}

// 2 * 300 * 300, which counts in the peak only if the sum goes narrow too.
// WIDE-LABEL:   @product
// WIDE:         linalg.matmul: [0, 1.8e+05] looseness 2, peak 300
// NARROW-LABEL: @product
// NARROW:       linalg.matmul: [0, 1.81e+05] looseness 2, peak 1.81e+05
func.func @product(%x: !m {precast.range = array<f64: 0.0, 300.0>}) {
  %zeros = arith.constant dense<0.0> : !m
  %0 = linalg.matmul ins(%x, %x : !m, !m) outs(%zeros : !m) -> !m
  return
}
