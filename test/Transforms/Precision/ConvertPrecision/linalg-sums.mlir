// However a body spells its sum, each output that it computes with stays in f32.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=bf16' | FileCheck %s

#each = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>
#one_output = {indexing_maps = [#each, #all], iterator_types = ["reduction"]}
#two_outputs = {indexing_maps = [#each, #all, #all], iterator_types = ["reduction"]}
!row = tensor<1024xf32>
!total = tensor<f32>

// CHECK-LABEL: @two_sums
// CHECK: ^bb0(%{{.+}}: bf16, %{{.+}}: f32, %{{.+}}: f32):
// CHECK-NOT: arith.truncf
// CHECK: linalg.yield
func.func @two_sums(%x: !row, %zero: !total) -> (!total, !total) {
  %y:2 = linalg.generic #two_outputs ins(%x : !row) outs(%zero, %zero : !total, !total) {
  ^bb0(%in: f32, %plain: f32, %sizes: f32):
    %0 = arith.addf %plain, %in : f32
    %1 = math.absf %in : f32
    %2 = arith.addf %sizes, %1 : f32
    linalg.yield %0, %2 : f32, f32
  } -> (!total, !total)
  return %y#0, %y#1 : !total, !total
}

// CHECK-LABEL: @sum_beside_a_maximum
// CHECK: ^bb0(%{{.+}}: bf16, %{{.+}}: f32, %{{.+}}: bf16):
func.func @sum_beside_a_maximum(%x: !row, %zero: !total) -> (!total, !total) {
  %y:2 = linalg.generic #two_outputs ins(%x : !row) outs(%zero, %zero : !total, !total) {
  ^bb0(%in: f32, %sum: f32, %most: f32):
    %0 = arith.addf %sum, %in : f32
    %1 = arith.maximumf %most, %in : f32
    linalg.yield %0, %1 : f32, f32
  } -> (!total, !total)
  return %y#0, %y#1 : !total, !total
}

// CHECK-LABEL: @fused_product
// CHECK: ^bb0(%{{.+}}: bf16, %[[SUM:.+]]: f32):
// CHECK: math.fma %{{.+}}, %[[SUM]] : f32
func.func @fused_product(%x: !row, %zero: !total) -> !total {
  %y = linalg.generic #one_output ins(%x : !row) outs(%zero : !total) {
  ^bb0(%in: f32, %sum: f32):
    %0 = math.fma %in, %in, %sum : f32
    linalg.yield %0 : f32
  } -> !total
  return %y : !total
}

// CHECK-LABEL: @difference
// CHECK: linalg.reduce ins(%{{.+}} : tensor<1024xbf16>) outs(%arg1 : tensor<f32>)
func.func @difference(%x: !row, %zero: !total) -> !total {
  %y = linalg.reduce ins(%x : !row) outs(%zero : !total) dimensions = [0] (%in: f32, %sum: f32) {
    %0 = arith.subf %sum, %in : f32
    linalg.yield %0 : f32
  }
  return %y : !total
}

// CHECK-LABEL: @sum_after_a_maximum
// CHECK: ^bb0(%{{.+}}: bf16, %{{.+}}: f32):
func.func @sum_after_a_maximum(%x: !row, %zero: !total) -> !total {
  %y = linalg.generic #one_output ins(%x : !row) outs(%zero : !total) {
  ^bb0(%in: f32, %sum: f32):
    %0 = arith.maximumf %sum, %in : f32
    %1 = arith.addf %0, %in : f32
    linalg.yield %1 : f32
  } -> !total
  return %y : !total
}

// CHECK-LABEL: @sum_within_a_branch
// CHECK: ^bb0(%{{.+}}: bf16, %{{.+}}: f32):
// CHECK-NOT: arith.truncf
// CHECK: linalg.yield
func.func @sum_within_a_branch(%x: !row, %zero: !total) -> !total {
  %y = linalg.generic #one_output ins(%x : !row) outs(%zero : !total) {
  ^bb0(%in: f32, %sum: f32):
    %isNumber = arith.cmpf ord, %in, %in : f32
    %0 = scf.if %isNumber -> f32 {
      %1 = arith.addf %sum, %in : f32
      scf.yield %1 : f32
    } else {
      scf.yield %sum : f32
    }
    linalg.yield %0 : f32
  } -> !total
  return %y : !total
}

// CHECK-LABEL: @terms_from_integers
// CHECK: ^bb0(%{{.+}}: i8, %{{.+}}: f32):
func.func @terms_from_integers(%x: tensor<1024xi8>, %zero: !total) -> !total {
  %y = linalg.generic #one_output ins(%x : tensor<1024xi8>) outs(%zero : !total) {
  ^bb0(%in: i8, %sum: f32):
    %0 = arith.sitofp %in : i8 to f32
    %1 = arith.addf %sum, %0 : f32
    linalg.yield %1 : f32
  } -> !total
  return %y : !total
}

// CHECK-LABEL: @no_input
// CHECK: ^bb0(%{{.+}}: f32):
func.func @no_input(%term: f32, %zeros: !row) -> !row {
  %y = linalg.generic {indexing_maps = [#each], iterator_types = ["reduction"]} outs(%zeros : !row) {
  ^bb0(%sum: f32):
    %0 = arith.addf %sum, %term : f32
    linalg.yield %0 : f32
  } -> !row
  return %y : !row
}

// CHECK-LABEL: @pooled_sum
// CHECK: linalg.pooling_nwc_sum ins({{.*}}xbf16>) outs(%arg2 : tensor<1x1x1xf32>)
func.func @pooled_sum(%x: tensor<1x1024x1xf32>, %window: !row, %zero: tensor<1x1x1xf32>) -> tensor<1x1x1xf32> {
  %y = linalg.pooling_nwc_sum ins(%x, %window : tensor<1x1024x1xf32>, !row) outs(%zero : tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}

// CHECK-LABEL: @comparison_and_selection_are_no_sum
// CHECK: ^bb0(%{{.+}}: bf16, %{{.+}}: bf16):
func.func @comparison_and_selection_are_no_sum(%x: !row, %zero: !total) -> !total {
  %y = linalg.generic #one_output ins(%x : !row) outs(%zero : !total) {
  ^bb0(%in: f32, %most: f32):
    %isMore = arith.cmpf ogt, %in, %most : f32
    %0 = arith.select %isMore, %in, %most : f32
    linalg.yield %0 : f32
  } -> !total
  return %y : !total
}

// CHECK-LABEL: @long_and_short_softmax
// CHECK: linalg.softmax dimension(1) {{.*}} -> tensor<4x64xf32>
// CHECK: linalg.softmax dimension(0) {{.*}} -> tensor<4x64xbf16>
func.func @long_and_short_softmax(%x: tensor<4x64xf32>) -> tensor<4x64xf32> {
  %0 = linalg.softmax dimension(1) ins(%x : tensor<4x64xf32>) outs(%x : tensor<4x64xf32>) -> tensor<4x64xf32>
  %1 = linalg.softmax dimension(0) ins(%0 : tensor<4x64xf32>) outs(%x : tensor<4x64xf32>) -> tensor<4x64xf32>
  return %1 : tensor<4x64xf32>
}
