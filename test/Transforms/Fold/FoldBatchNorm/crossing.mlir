// A chain follows its channels through transposes and reshapes. A positive scale also crosses max
// pools and one ReLU, and a shift stays on its side of that.
// RUN: precast-opt %s --precast-fold-batch-norm | FileCheck %s

!row = tensor<1x2xf32>
!pair = tensor<2xf32>
!square = tensor<2x2xf32>
!column = tensor<2x1xf32>

// CHECK-LABEL: @back_through_a_transpose
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00], [3.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[Y:.+]] = "relay.transpose"(%[[SUM]])
// CHECK-NEXT: return %[[Y]]
func.func @back_through_a_transpose(%x: !square) -> !square {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[[2.0], [3.0]]> : !column} : () -> !column
  %sum = "relay.dense"(%x, %w) : (!square, !square) -> !square
  %t = "relay.transpose"(%sum) : (!square) -> !square
  %y = "relay.multiply"(%t, %scale) : (!square, !column) -> !square
  return %y : !square
}

// The reshape lays each channel over two of the layer's inputs.
// CHECK-LABEL: @forward_through_a_flattening_reshape
// CHECK: %[[FLAT:.+]] = "relay.reshape"(%arg0)
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00, 3.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: "relay.dense"(%[[FLAT]], %[[W]])
func.func @forward_through_a_flattening_reshape(%x: !square) -> tensor<1xf32> {
  %w = "relay.const"() {value = dense<1.0> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %scale = "relay.const"() {value = dense<[[2.0], [3.0]]> : !column} : () -> !column
  %scaled = "relay.multiply"(%x, %scale) : (!square, !column) -> !square
  %flat = "relay.reshape"(%scaled) : (!square) -> tensor<4xf32>
  %y = "relay.dense"(%flat, %w) : (tensor<4xf32>, tensor<1x4xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// relu(y) * s + t = relu(y * s) + t
// CHECK-LABEL: @back_through_a_relu
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00], [3.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%[[SUM]])
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"() {value = dense<[2.000000e+00, 3.000000e+00]>
// CHECK-NEXT: %[[Y:.+]] = "relay.add"(%[[RELU]], %[[SHIFT]])
// CHECK-NEXT: return %[[Y]]
func.func @back_through_a_relu(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %c = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!row, !square) -> !row
  %relu = "relay.relu"(%sum) : (!row) -> !row
  %scaled = "relay.multiply"(%relu, %c) : (!row, !pair) -> !row
  %y = "relay.add"(%scaled, %c) : (!row, !pair) -> !row
  return %y : !row
}

// relu(x * s + t) = relu(x + t / s) * s
// CHECK-LABEL: @forward_through_a_relu
// CHECK-NEXT: %[[SHIFT:.+]] = "relay.const"() {value = dense<[4.000000e+00, 2.000000e+00]>
// CHECK-NEXT: %[[SHIFTED:.+]] = "relay.add"(%arg0, %[[SHIFT]])
// CHECK-NEXT: %[[RELU:.+]] = "relay.relu"(%[[SHIFTED]])
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 4.000000e+00], [2.000000e+00, 4.000000e+00]]>
// CHECK-NEXT: "relay.dense"(%[[RELU]], %[[W]])
func.func @forward_through_a_relu(%x: !row) -> !row {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 4.0]> : !pair} : () -> !pair
  %shift = "relay.const"() {value = dense<8.0> : !pair} : () -> !pair
  %scaled = "relay.multiply"(%x, %scale) : (!row, !pair) -> !row
  %shifted = "relay.add"(%scaled, %shift) : (!row, !pair) -> !row
  %relu = "relay.relu"(%shifted) : (!row) -> !row
  %y = "relay.dense"(%relu, %w) : (!row, !square) -> !row
  return %y : !row
}

// CHECK-LABEL: @back_through_a_max_pool
// CHECK-NEXT: %[[W:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[2.000000e+00, 2.000000e+00], [3.000000e+00, 3.000000e+00]]>
// CHECK-NEXT: %[[SUM:.+]] = "relay.dense"(%arg0, %[[W]])
// CHECK-NEXT: %[[Y:.+]] = tosa.max_pool2d %[[SUM]]
// CHECK-NEXT: return %[[Y]]
!image = tensor<1x2x2x2xf32>
!pixel = tensor<1x1x1x2xf32>
func.func @back_through_a_max_pool(%x: !image) -> !pixel {
  %w = "relay.const"() {value = dense<1.0> : !square} : () -> !square
  %scale = "relay.const"() {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %sum = "relay.dense"(%x, %w) : (!image, !square) -> !image
  %pooled = tosa.max_pool2d %sum {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image) -> !pixel
  %y = "relay.multiply"(%pooled, %scale) : (!pixel, !pair) -> !pixel
  return %y : !pixel
}
