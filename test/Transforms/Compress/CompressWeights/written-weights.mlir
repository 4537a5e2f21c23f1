// The cases that precast-fold-constants cannot prepare, since it would fold too much or write the
// wrong dialect. Here sed spells out each weight: "ROWS" stands for 512 rows of [256, 1024].
// "PAIRS" has the same rows two by two, and "WIDE" has each of them twice over.
// RUN: %python -c "r = [256.0, 1024.0]; print(f's/ROWS/{[r] * 512}/; s/PAIRS/{[[r, r]] * 256}/; s/<WIDE/<{[r + r] * 512}/')" > %t.sed
// RUN: sed -f %t.sed %s > %t.mlir
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights | FileCheck %s --check-prefixes=CHECK,F16
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights=to=f8E4M3FN | FileCheck %s --check-prefixes=CHECK,FP8

// No fold of Precast's or of MLIR's undoes the cast, and a second run finds nothing to do.
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights --precast-optimize --canonicalize --precast-compress-weights | FileCheck %s --check-prefix=SMALL --implicit-check-not='dense<"{{.*}}xf32>'
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights=to=f8E4M3FN --precast-optimize --canonicalize | FileCheck %s --check-prefix=SMALL --implicit-check-not='dense<"{{.*}}xf32>'
// SMALL-COUNT-8: precast.compressed

// CHECK-LABEL: @linalg_casts_in_a_body
// F16-NEXT: %[[STORED:.+]] = arith.constant {{.*}} : tensor<512x2xf16>
// FP8-NEXT: %[[STORED:.+]] = arith.constant dense<2.560000e+02> : tensor<512x2xf8E4M3FN>
// CHECK: %[[W:.+]] = linalg.generic {{.*}} ins(%[[STORED]] : {{.*}} {precast.compressed}
// CHECK: arith.extf
// FP8: %[[SCALES:.+]] = arith.constant dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
// FP8-NEXT: %[[SCALED:.+]] = linalg.generic {{.*}} ins(%[[W]], %[[SCALES]] :
// FP8: arith.mulf
// F16: linalg.vecmat ins(%arg0, %[[W]] :
// FP8: linalg.vecmat ins(%arg0, %[[SCALED]] :
func.func @linalg_casts_in_a_body(%x: tensor<512xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  %w = arith.constant dense<ROWS> : tensor<512x2xf32>
  %y = linalg.vecmat ins(%x, %w : tensor<512xf32>, tensor<512x2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @channels_are_found_through_linalg_moves
// FP8: dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
func.func @channels_are_found_through_linalg_moves(%x: tensor<3x512x1xf32>, %init: tensor<3x2x1xf32>) -> tensor<3x2x1xf32> {
  %stored = arith.constant dense<ROWS> : tensor<512x2xf32>
  %e = tensor.empty() : tensor<2x512xf32>
  %t = linalg.transpose ins(%stored : tensor<512x2xf32>) outs(%e : tensor<2x512xf32>) permutation = [1, 0]
  %f = tensor.empty() : tensor<3x2x512xf32>
  %w = linalg.broadcast ins(%t : tensor<2x512xf32>) outs(%f : tensor<3x2x512xf32>) dimensions = [0]
  %y = linalg.batch_matmul ins(%w, %x : tensor<3x2x512xf32>, tensor<3x512x1xf32>) outs(%init : tensor<3x2x1xf32>) -> tensor<3x2x1xf32>
  return %y : tensor<3x2x1xf32>
}

// -----

// CHECK-LABEL: @depthwise_weight_without_an_axis_of_inputs
// FP8: dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
func.func @depthwise_weight_without_an_axis_of_inputs(%x: tensor<1x512x2xf32>, %init: tensor<1x1x2xf32>) -> tensor<1x1x2xf32> {
  %w = arith.constant dense<ROWS> : tensor<512x2xf32>
  %y = linalg.depthwise_conv_1d_nwc_wc ins(%x, %w : tensor<1x512x2xf32>, tensor<512x2xf32>) outs(%init : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  return %y : tensor<1x1x2xf32>
}

// -----

// Of its four outputs, each input channel has two.
// CHECK-LABEL: @groups_share_a_scale
// FP8: dense<4.000000e+00> : tensor<2x1xf32>
func.func @groups_share_a_scale(%x: tensor<1x256x2xf32>, %init: tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %w = arith.constant dense<PAIRS> : tensor<256x2x2xf32>
  %y = linalg.depthwise_conv_1d_nwc_wcm ins(%x, %w : tensor<1x256x2xf32>, tensor<256x2x2xf32>) outs(%init : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// -----

// CHECK-LABEL: @stablehlo_broadcasts_its_scales
// FP8-NEXT: %[[STORED:.+]] = "stablehlo.constant"() {{.*}}dense<2.560000e+02> : tensor<512x2xf8E4M3FN>
// FP8-NEXT: %[[WIDE:.+]] = "stablehlo.convert"(%[[STORED]]) {precast.compressed}
// FP8-NEXT: %[[SCALES:.+]] = "stablehlo.constant"() {{.*}}dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
// FP8-NEXT: %[[ALL:.+]] = "stablehlo.broadcast_in_dim"(%[[SCALES]]) {{.*}}array<i64: 1>
// FP8-NEXT: %[[W:.+]] = "stablehlo.multiply"(%[[WIDE]], %[[ALL]])
// FP8-NEXT: "stablehlo.dot"(%arg0, %[[W]])
func.func @stablehlo_broadcasts_its_scales(%x: tensor<1x512xf32>) -> tensor<1x2xf32> {
  %w = "stablehlo.constant"() <{value = dense<ROWS> : tensor<512x2xf32>}> : () -> tensor<512x2xf32>
  %y = "stablehlo.dot"(%x, %w) : (tensor<1x512xf32>, tensor<512x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// -----

// CHECK-LABEL: @linalg_table_has_a_scale_for_each_row
// FP8: dense<4.000000e+00> : tensor<512x1xf32>
func.func @linalg_table_has_a_scale_for_each_row(%row: index) -> tensor<4xf32> {
  %table = arith.constant dense<WIDE> : tensor<512x4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<4xf32>) {
  ^bb0(%out: f32):
    %column = linalg.index 0 : index
    %element = tensor.extract %table[%row, %column] : tensor<512x4xf32>
    linalg.yield %element : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @cast_is_in_the_dialect_of_the_user
// F16-NEXT: %[[STORED:.+]] = arith.constant {{.*}} : tensor<512x2xf16>
// F16-NEXT: %[[W:.+]] = "stablehlo.convert"(%[[STORED]]) {precast.compressed}
// F16-NEXT: "stablehlo.dot"(%arg0, %[[W]])
func.func @cast_is_in_the_dialect_of_the_user(%x: tensor<1x512xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<ROWS> : tensor<512x2xf32>
  %y = "stablehlo.dot"(%x, %w) : (tensor<1x512xf32>, tensor<512x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// -----

// CHECK-LABEL: @channels_are_found_through_a_reshape_and_a_transpose
// FP8-NEXT: dense<2.560000e+02> : tensor<512x2xf8E4M3FN>
// FP8: dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
func.func @channels_are_found_through_a_reshape_and_a_transpose(%x: tensor<1x512x1x1xf32>) -> tensor<1x2x1x1xf32> {
  %stored = "relay.const"() {value = dense<ROWS> : tensor<512x2xf32>} : () -> tensor<512x2xf32>
  %hwio = "relay.reshape"(%stored) : (tensor<512x2xf32>) -> tensor<1x1x512x2xf32>
  %w = "relay.transpose"(%hwio) : (tensor<1x1x512x2xf32>) -> tensor<2x512x1x1xf32>
  %y = "relay.conv2d"(%x, %w) : (tensor<1x512x1x1xf32>, tensor<2x512x1x1xf32>) -> tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}
