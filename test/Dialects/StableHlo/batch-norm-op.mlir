// stablehlo.batch_norm_inference folds into a layer, and the result stays in StableHLO.
// RUN: precast-opt %s --precast-optimize=explain=true --verify-diagnostics=only-expected | FileCheck %s

!image = tensor<2x2x2xf32>
!filter = tensor<1x2x2xf32>
!pair = tensor<2xf32>

// The scale is [6, 4] / sqrt(3 + 1) = [3, 2], and the shift 3 - 3 * scale.
// CHECK-LABEL: @convolution
// CHECK-NEXT: %[[W:[0-9]+]] = "stablehlo.constant"{{.*}}[3.000000e+00, 6.000000e+00], [6.000000e+00, 8.000000e+00]
// CHECK-NEXT: %[[Y:[0-9]+]] = "stablehlo.convolution"(%arg0, %[[W]])
// CHECK-NEXT: %[[B:[0-9]+]] = "stablehlo.constant"{{.*}}[-6.000000e+00, -3.000000e+00]
// CHECK-NEXT: %[[WIDE:[0-9]+]] = "stablehlo.broadcast_in_dim"(%[[B]]) {broadcast_dimensions = array<i64: 1>}
// CHECK-NEXT: "stablehlo.add"(%[[Y]], %[[WIDE]])
// CHECK-NEXT: return
func.func @convolution(%x: !image) -> !image {
  %w = "stablehlo.constant"() <{value = dense<[[[1.0, 2.0], [3.0, 4.0]]]> : !filter}> : () -> !filter
  %gamma = "stablehlo.constant"() <{value = dense<[6.0, 4.0]> : !pair}> : () -> !pair
  %c = "stablehlo.constant"() <{value = dense<3.0> : !pair}> : () -> !pair
  %y = "stablehlo.convolution"(%x, %w) <{batch_group_count = 1, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, o, i]->[b, f, 0]>, feature_group_count = 1}> : (!image, !filter) -> !image
  %z = "stablehlo.batch_norm_inference"(%y, %gamma, %c, %c, %c) <{epsilon = 1.0 : f32, feature_index = 1}> : (!image, !pair, !pair, !pair, !pair) -> !image
  return %z : !image
}

// CHECK-LABEL: @not_the_feature_axis
// CHECK: stablehlo.convolution
// CHECK: stablehlo.multiply
func.func @not_the_feature_axis(%x: !image) -> !image {
  %w = "stablehlo.constant"() <{value = dense<1.0> : !filter}> : () -> !filter
  %c = "stablehlo.constant"() <{value = dense<[6.0, 4.0]> : !pair}> : () -> !pair
  %y = "stablehlo.convolution"(%x, %w) <{batch_group_count = 1, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1}> : (!image, !filter) -> !image
  // expected-remark @+1 {{it varies along axis 1, which is not the channel axis}}
  %z = "stablehlo.batch_norm_inference"(%y, %c, %c, %c, %c) <{epsilon = 1.0 : f32, feature_index = 1}> : (!image, !pair, !pair, !pair, !pair) -> !image
  return %z : !image
}

// CHECK-LABEL: @left_alone
// CHECK-NEXT: stablehlo.batch_norm_training
// CHECK-COUNT-2: stablehlo.batch_norm_inference
func.func @left_alone(%x: !image, %p: !pair) -> (!image, !image, !image) {
  %0:3 = "stablehlo.batch_norm_training"(%x, %p, %p) <{epsilon = 1.0 : f32, feature_index = 1}> : (!image, !pair, !pair) -> (!image, !pair, !pair)
  // expected-warning @+1 {{is malformed, and is left as it is: attribute 'feature_index' is 3, outside [-3, 2]}}
  %1 = "stablehlo.batch_norm_inference"(%x, %p, %p, %p, %p) <{epsilon = 1.0 : f32, feature_index = 3}> : (!image, !pair, !pair, !pair, !pair) -> !image
  // It lacks its epsilon. A run warns of the first malformed op only.
  %2 = "stablehlo.batch_norm_inference"(%x, %p, %p, %p, %p) <{feature_index = 1}> : (!image, !pair, !pair, !pair, !pair) -> !image
  return %0#0, %1, %2 : !image, !image, !image
}
