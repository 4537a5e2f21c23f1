// Convolutions and dense layers. TOSA's take NHWC data and OHWI weights, and always have a bias.
// RUN: precast-opt %s --precast-relay-to-tosa=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --implicit-check-not=relay. < %t
// RUN: %validate %t

// CHECK-LABEL: @convolution_moves_to_nhwc
// CHECK-NEXT: %[[X:.+]] = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NEXT: %[[W:.+]] = tosa.transpose %arg1 {perms = array<i32: 0, 2, 3, 1>}
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}>
// CHECK-NEXT: %[[BIAS:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<3xf32>}>
// CHECK-NEXT: %[[Y:.+]] = tosa.conv2d %[[X]], %[[W]], %[[BIAS]], %[[ZERO]], %[[ZERO]]
// CHECK-SAME: {acc_type = f32, dilation = array<i64: 1, 2>, pad = array<i64: 1, 3, 2, 4>, stride = array<i64: 1, 1>}
// CHECK-NEXT: tosa.transpose %[[Y]] {perms = array<i32: 0, 3, 1, 2>}
func.func @convolution_moves_to_nhwc(%x: tensor<1x2x4x4xf32>, %w: tensor<3x2x2x2xf32>) -> tensor<1x3x7x8xf32> {
  // expected-remark @+1 {{lowered relay.conv2d to 6 TOSA op(s)}}
  %y = "relay.conv2d"(%x, %w) {dilation = array<i64: 1, 2>, padding = array<i64: 1, 2, 3, 4>} : (tensor<1x2x4x4xf32>, tensor<3x2x2x2xf32>) -> tensor<1x3x7x8xf32>
  return %y : tensor<1x3x7x8xf32>
}

// CHECK-LABEL: @one_channel_a_group_is_depthwise
// CHECK: %[[W:.+]] = tosa.transpose %{{.+}} {perms = array<i32: 2, 3, 0, 1>} : {{.*}} -> tensor<2x2x2x3xf32>
// CHECK: tosa.depthwise_conv2d %arg0, %[[W]], {{.*}} -> tensor<1x1x1x6xf32>
func.func @one_channel_a_group_is_depthwise(%x: tensor<1x2x2x2xf32>, %w: tensor<6x2x2x1xf32>) -> tensor<1x1x1x6xf32> {
  %y = "relay.conv2d"(%x, %w) {data_layout = "NHWC", groups = 2, kernel_layout = "OHWI"} : (tensor<1x2x2x2xf32>, tensor<6x2x2x1xf32>) -> tensor<1x1x1x6xf32>
  return %y : tensor<1x1x1x6xf32>
}

// CHECK-LABEL: @other_groups_are_one_convolution_each
// CHECK: %[[X0:.+]] = tosa.slice %arg0, {{.*}} -> tensor<1x1x1x2xf32>
// CHECK: %[[W0:.+]] = tosa.slice %arg1, {{.*}} -> tensor<3x1x1x2xf32>
// CHECK: %[[Y0:.+]] = tosa.conv2d %[[X0]], %[[W0]]
// CHECK: %[[X_START:.+]] = tosa.const_shape {values = dense<[0, 0, 0, 2]>
// CHECK: %[[X1:.+]] = tosa.slice %arg0, %[[X_START]]
// CHECK: %[[W_START:.+]] = tosa.const_shape {values = dense<[3, 0, 0, 0]>
// CHECK: %[[W1:.+]] = tosa.slice %arg1, %[[W_START]]
// CHECK: %[[Y1:.+]] = tosa.conv2d %[[X1]], %[[W1]]
// CHECK-NEXT: tosa.concat %[[Y0]], %[[Y1]] {axis = 3 : i32}
func.func @other_groups_are_one_convolution_each(%x: tensor<1x1x1x4xf32>, %w: tensor<6x1x1x2xf32>) -> tensor<1x1x1x6xf32> {
  %y = "relay.conv2d"(%x, %w) {data_layout = "NHWC", groups = 2, kernel_layout = "OHWI"} : (tensor<1x1x1x4xf32>, tensor<6x1x1x2xf32>) -> tensor<1x1x1x6xf32>
  return %y : tensor<1x1x1x6xf32>
}

// CHECK-LABEL: @quantised_convolution
// CHECK: tosa.conv2d {{.*}} {acc_type = i32, {{.*}} -> tensor<1x1x1x2xi32>
func.func @quantised_convolution(%x: tensor<1x2x1x1xi8>, %w: tensor<2x2x1x1xi8>) -> tensor<1x2x1x1xi32> {
  %y = "relay.conv2d"(%x, %w) : (tensor<1x2x1x1xi8>, tensor<2x2x1x1xi8>) -> tensor<1x2x1x1xi32>
  return %y : tensor<1x2x1x1xi32>
}

// Relay's padding crops the result, as a negative out_pad does.
// CHECK-LABEL: @transposed_convolution
// CHECK: tosa.transpose_conv2d %arg0, %arg1, {{.*}} out_pad = array<i64: -1, 0, -1, 0>, stride = array<i64: 2, 2>} : {{.*}} -> tensor<1x4x4x1xf32>
func.func @transposed_convolution(%x: tensor<1x2x2x1xf32>, %w: tensor<1x3x3x1xf32>) -> tensor<1x4x4x1xf32> {
  %y = "relay.conv2d_transpose"(%x, %w) {data_layout = "NHWC", kernel_layout = "OHWI", output_padding = array<i64: 1>, padding = array<i64: 1>, strides = array<i64: 2>} : (tensor<1x2x2x1xf32>, tensor<1x3x3x1xf32>) -> tensor<1x4x4x1xf32>
  return %y : tensor<1x4x4x1xf32>
}

// The taps [a, b] become [a, 0, b, 0], and then [a, 0, b].
// CHECK-LABEL: @dilation_puts_zeros_into_its_kernel
// CHECK: %[[ZEROS:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<2x1x1xf32>}>
// CHECK-NEXT: tosa.concat %{{.+}}, %[[ZEROS]] {axis = 1 : i32}
// CHECK: %[[W:.+]] = tosa.slice {{.*}} -> tensor<1x1x3x1xf32>
// CHECK: tosa.transpose_conv2d %arg0, %[[W]]
func.func @dilation_puts_zeros_into_its_kernel(%x: tensor<1x1x1x1xf32>, %w: tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32> {
  %y = "relay.conv2d_transpose"(%x, %w) {data_layout = "NHWC", dilation = array<i64: 2>, kernel_layout = "OHWI"} : (tensor<1x1x1x1xf32>, tensor<1x1x2x1xf32>) -> tensor<1x1x3x1xf32>
  return %y : tensor<1x1x3x1xf32>
}

// CHECK-LABEL: @dense_is_a_matmul_between_reshapes
// CHECK: %[[X:.+]] = tosa.reshape %arg0, {{.*}} -> tensor<1x6x4xf16>
// CHECK-NEXT: %[[T:.+]] = tosa.transpose %arg1 {perms = array<i32: 1, 0>}
// CHECK: %[[W:.+]] = tosa.reshape %[[T]], {{.*}} -> tensor<1x4x5xf16>
// CHECK: %[[SUM:.+]] = tosa.matmul %[[X]], %[[W]], {{.*}} -> tensor<1x6x5xf32>
// CHECK-NEXT: %[[Y:.+]] = tosa.cast %[[SUM]] : {{.*}} -> tensor<1x6x5xf16>
// CHECK: tosa.reshape %[[Y]], {{.*}} -> tensor<2x3x5xf16>
func.func @dense_is_a_matmul_between_reshapes(%x: tensor<2x3x4xf16>, %w: tensor<5x4xf16>) -> tensor<2x3x5xf16> {
  %y = "relay.dense"(%x, %w) : (tensor<2x3x4xf16>, tensor<5x4xf16>) -> tensor<2x3x5xf16>
  return %y : tensor<2x3x5xf16>
}
