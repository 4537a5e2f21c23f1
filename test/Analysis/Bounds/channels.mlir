// RUN: test-print-bounds %s --rough | FileCheck %s
// What is known along one axis, through arithmetic and moves.

!x = tensor<3x2xf32>

// The large scale meets the small shift, so the whole stays under 100 + 50.
// CHECK-LABEL: @scale_and_shift
// CHECK:      relay.multiply: [0, 100]
// CHECK-NEXT:   channels along 1: [0, 1] [0, 100]
// CHECK:      relay.add: [-20, 80]
// CHECK-NEXT:   channels along 1: [50, 51] [-20, 80]
// CHECK-NEXT: relay.relu: [0, 80]
// CHECK-NEXT:   channels along 1: [50, 51] [0, 80]
func.func @scale_and_shift(%x: !x {precast.range = array<f64: 0.0, 1.0>}) {
  %scale = arith.constant dense<[1.0, 100.0]> : tensor<2xf32>
  %0 = "relay.multiply"(%x, %scale) : (!x, tensor<2xf32>) -> !x
  %shift = arith.constant dense<[50.0, -20.0]> : tensor<2xf32>
  %1 = "relay.add"(%0, %shift) : (!x, tensor<2xf32>) -> !x
  %2 = "relay.relu"(%1) : (!x) -> !x
  return
}

// CHECK-LABEL: @square_turns_at_zero
// CHECK:      relay.multiply: [0, 36]
// CHECK-NEXT:   channels along 1: [0, 1] [16, 36]
func.func @square_turns_at_zero(%x: !x {precast.range = array<f64: -1.0, 1.0>}) {
  %shift = arith.constant dense<[0.0, 5.0]> : tensor<2xf32>
  %0 = "relay.add"(%x, %shift) : (!x, tensor<2xf32>) -> !x
  %1 = "relay.multiply"(%0, %0) : (!x, !x) -> !x
  return
}

// The second operand counts with its whole extent.
// CHECK-LABEL: @two_axes
// CHECK:      relay.add: [11, 22]
// CHECK-NEXT:   channels along 0: [11, 21] [12, 22]
func.func @two_axes() {
  %rows = arith.constant dense<[[1.0], [2.0]]> : tensor<2x1xf32>
  %columns = arith.constant dense<[[10.0, 20.0]]> : tensor<1x2xf32>
  %0 = "relay.add"(%rows, %columns) : (tensor<2x1xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  return
}

// CHECK-LABEL: @transpose_and_reshape
// CHECK:      relay.transpose: [0, 11]
// CHECK-NEXT:   channels along 0: [0, 1] [10, 11]
// CHECK-NEXT: relay.reshape: [0, 11]
// CHECK-NEXT:   channels along 2: [0, 1] [10, 11]
// CHECK-NEXT: relay.reshape: [0, 11]
// CHECK-NOT:    channels
func.func @transpose_and_reshape(%x: !x {precast.range = array<f64: 0.0, 1.0>}) {
  %shift = arith.constant dense<[0.0, 10.0]> : tensor<2xf32>
  %0 = "relay.add"(%x, %shift) : (!x, tensor<2xf32>) -> !x
  %1 = "relay.transpose"(%0) {axes = [1, 0]} : (!x) -> tensor<2x3xf32>
  %2 = "relay.reshape"(%0) : (!x) -> tensor<1x3x2xf32>
  %3 = "relay.reshape"(%0) : (!x) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @slice_and_reverse
// CHECK:      tosa.slice: [2, 4]
// CHECK-NEXT:   channels along 0: [2, 2] [4, 4]
// CHECK-NEXT: tosa.reverse: [1, 8]
// CHECK-NOT:    channels
func.func @slice_and_reverse() {
  %c = arith.constant dense<[1.0, 2.0, 4.0, 8.0]> : tensor<4xf32>
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %c, %start, %size : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  %1 = tosa.reverse %c {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @max_pool
// CHECK:      tosa.max_pool2d: [0, 11]
// CHECK-NEXT:   channels along 3: [0, 1] [10, 11]
func.func @max_pool(%x: tensor<1x2x2x2xf32> {precast.range = array<f64: 0.0, 1.0>}) {
  %shift = arith.constant dense<[0.0, 10.0]> : tensor<2xf32>
  %0 = "relay.add"(%x, %shift) : (tensor<1x2x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
    : (tensor<1x2x2x2xf32>) -> tensor<1x1x1x2xf32>
  return
}

// CHECK-LABEL: @concat_and_pad
// CHECK: tosa.concat: [0, 7]
// CHECK: tosa.pad: [0, 7]
// CHECK: tensor.pad: [-3, 1]
func.func @concat_and_pad(%x: tensor<2xf32> {precast.range = array<f64: 0.0, 1.0>}) {
  %seven = arith.constant dense<7.0> : tensor<1xf32>
  %0 = tosa.concat %x, %seven {axis = 0 : i32} : (tensor<2xf32>, tensor<1xf32>) -> tensor<3xf32>
  %amounts = tosa.const_shape {values = dense<[100, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.pad %x, %amounts, %seven : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<102xf32>
  %2 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    %fill = arith.constant -3.0 : f32
    tensor.yield %fill : f32
  } : tensor<2xf32> to tensor<3xf32>
  return
}

// The indices decide whether the result is finite.
// CHECK-LABEL: @gather
// CHECK: tosa.gather: [1, 2] looseness 0, peak 2 looseness 0{{$}}
// CHECK: tosa.gather: [1, 1] +inf {{.*}} hazard choice
func.func @gather(%indices: tensor<1x1xi32>) {
  %plain = arith.constant dense<[[[1.0], [2.0]]]> : tensor<1x2x1xf32>
  %0 = tosa.gather %plain, %indices : (tensor<1x2x1xf32>, tensor<1x1xi32>) -> tensor<1x1x1xf32>
  %odd = arith.constant dense<[[[1.0], [0x7F800000]]]> : tensor<1x2x1xf32>
  %1 = tosa.gather %odd, %indices : (tensor<1x2x1xf32>, tensor<1x1xi32>) -> tensor<1x1x1xf32>
  return
}
