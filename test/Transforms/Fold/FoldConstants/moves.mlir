// The ops that only move a constant's elements.
// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics=only-expected | FileCheck %s

!pair = tensor<2xi32>
!square = tensor<2x2xi32>
!grid = tensor<2x3xi32>

// CHECK-LABEL: @concat
// CHECK-NEXT{LITERAL}: "tosa.const"() <{values = dense<[[1, 2, 9], [3, 4, 9]]> : tensor<2x3xi32>}>
// CHECK-NEXT: return
func.func @concat() -> !grid {
  %a = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : !square} : () -> !square
  %b = "tosa.const"() {values = dense<9> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
  // expected-remark @+1 {{folded tosa.concat into a constant}}
  %y = tosa.concat %a, %b {axis = 1 : i32} : (!square, tensor<2x1xi32>) -> !grid
  return %y : !grid
}

// The result is in the op's dialect, and arith.constant counts as a constant in all of them.
// CHECK-LABEL: @pack
// CHECK-NEXT{LITERAL}: "relay.const"() {value = dense<[[1, 7], [2, 7]]> : tensor<2x2xi32>}
// CHECK-NEXT: return
func.func @pack() -> !square {
  %a = arith.constant dense<[1, 2]> : !pair
  %b = "tosa.const"() {values = dense<7> : !pair} : () -> !pair
  %y = "relay.pack"(%a, %b) {axis = -1} : (!pair, !pair) -> !square
  return %y : !square
}

// CHECK-LABEL: @transpose_then_reshape
// CHECK-NEXT: dense<[1, 4, 2, 5, 3, 6]> : tensor<6xi32>
// CHECK-NEXT: return
func.func @transpose_then_reshape() -> tensor<6xi32> {
  %x = "relay.const"() {value = dense<[[1, 2, 3], [4, 5, 6]]> : !grid} : () -> !grid
  %t = "relay.transpose"(%x) : (!grid) -> tensor<3x2xi32>
  %y = "relay.reshape"(%t) : (tensor<3x2xi32>) -> tensor<6xi32>
  return %y : tensor<6xi32>
}

// CHECK-LABEL: @slice
// CHECK-NEXT{LITERAL}: dense<[[2, 3], [5, 6]]> : tensor<2x2xi32>
// CHECK-NEXT: return
func.func @slice() -> !square {
  %x = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : !grid} : () -> !grid
  %start = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.slice %x, %start, %size : (!grid, !tosa.shape<2>, !tosa.shape<2>) -> !square
  return %y : !square
}

// CHECK-LABEL: @pad
// CHECK-NEXT: dense<[9, 1, 1, 9, 9]> : tensor<5xi32>
// CHECK-NEXT: return
func.func @pad() -> tensor<5xi32> {
  %x = "tosa.const"() {values = dense<1> : !pair} : () -> !pair
  %fill = "tosa.const"() {values = dense<9> : tensor<1xi32>} : () -> tensor<1xi32>
  %pad = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @+1 {{folded tosa.pad into a constant}}
  %y = tosa.pad %x, %pad, %fill : (!pair, !tosa.shape<2>, tensor<1xi32>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}

// CHECK-LABEL: @tile
// CHECK-NEXT: dense<[1, 2, 1, 2]> : tensor<4xi32>
// CHECK-NEXT: return
func.func @tile() -> tensor<4xi32> {
  %x = "tosa.const"() {values = dense<[1, 2]> : !pair} : () -> !pair
  %times = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %y = tosa.tile %x, %times : (!pair, !tosa.shape<1>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @reverse
// CHECK-NEXT{LITERAL}: dense<[[2, 1], [4, 3]]> : tensor<2x2xi32>
// CHECK-NEXT: return
func.func @reverse() -> !square {
  %x = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : !square} : () -> !square
  %y = tosa.reverse %x {axis = 1 : i32} : (!square) -> !square
  return %y : !square
}

// CHECK-LABEL: @empty_tensors
// CHECK-NEXT: dense<> : tensor<3x2x0xf16>
// CHECK-NEXT: return
func.func @empty_tensors() -> tensor<3x2x0xf16> {
  %c = "relay.const"() {value = dense<> : tensor<3x0xf16>} : () -> tensor<3x0xf16>
  %y = "relay.pack"(%c, %c) {axis = 1} : (tensor<3x0xf16>, tensor<3x0xf16>) -> tensor<3x2x0xf16>
  return %y : tensor<3x2x0xf16>
}

// CHECK-LABEL: @any_element_type_of_up_to_64_bits
// CHECK-NEXT: dense<{{\[}}[-8, -8], [7, 7]]> : tensor<2x2xi4>
// CHECK-NEXT: dense<{{\[}}[-6.000000e+00, -6.000000e+00], [5.000000e-01, 5.000000e-01]]> : tensor<2x2xf4E2M1FN>
// CHECK-NEXT: dense<{{\[}}[-1, -1], [5, 5]]> : tensor<2x2xi48>
// CHECK-NEXT: dense<{{\[}}(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>
// CHECK-NEXT: return
func.func @any_element_type_of_up_to_64_bits() -> (tensor<2x2xi4>, tensor<2x2xf4E2M1FN>, tensor<2x2xi48>, tensor<2xcomplex<f32>>) {
  %a = "relay.const"() {value = dense<[-8, 7]> : tensor<2xi4>} : () -> tensor<2xi4>
  %b = "relay.const"() {value = dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>} : () -> tensor<2xf4E2M1FN>
  %c = "relay.const"() {value = dense<[-1, 5]> : tensor<2xi48>} : () -> tensor<2xi48>
  %d = "relay.const"() {value = dense<(1.0, 2.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %e = "relay.const"() {value = dense<(3.0, 4.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %0 = "relay.pack"(%a, %a) {axis = 1} : (tensor<2xi4>, tensor<2xi4>) -> tensor<2x2xi4>
  %1 = "relay.pack"(%b, %b) {axis = 1} : (tensor<2xf4E2M1FN>, tensor<2xf4E2M1FN>) -> tensor<2x2xf4E2M1FN>
  %2 = "relay.pack"(%c, %c) {axis = 1} : (tensor<2xi48>, tensor<2xi48>) -> tensor<2x2xi48>
  %3 = "relay.pack"(%d, %e) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<2xcomplex<f32>>
  return %0, %1, %2, %3 : tensor<2x2xi4>, tensor<2x2xf4E2M1FN>, tensor<2x2xi48>, tensor<2xcomplex<f32>>
}
