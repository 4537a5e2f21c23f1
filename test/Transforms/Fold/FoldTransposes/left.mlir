// Transposes that stay where they are. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-transposes=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!x = tensor<3x2xf32>
!t = tensor<2x3xf32>

// CHECK-LABEL: @move_would_save_nothing
func.func @move_would_save_nothing(%x: !x) -> !t {
  // expected-remark @+1 {{left tosa.transpose: a move through 1 op(s) would save no transpose}}
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %y = tosa.abs %t : (!t) -> !t
  return %y : !t
}

// An elided constant cannot be transposed now, so it would need a transpose of its own.
// CHECK-LABEL: @elided_constant
func.func @elided_constant(%x: !x) -> !t {
  %c = "tosa.const"() {values = dense_resource<__elided__> : !t} : () -> !t
  // expected-remark @+1 {{left tosa.transpose: a move through 1 op(s) would save no transpose}}
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %y = tosa.add %t, %c : (!t, !t) -> !t
  return %y : !t
}

// CHECK-LABEL: @op_that_depends_on_its_layout
func.func @op_that_depends_on_its_layout(%x: !x) -> !x {
  %t = "relay.transpose"(%x) : (!x) -> !t
  %a = "relay.softmax"(%t) : (!t) -> !t
  %y = "relay.transpose"(%a) : (!t) -> !x
  return %y : !x
}

// Only TOSA's reductions move, which have one axis and keep their rank.
// CHECK-LABEL: @relay_reduction
func.func @relay_reduction(%x: tensor<2x2x2xf32>) -> tensor<2x1x2xf32> {
  %t = "relay.transpose"(%x) : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  %a = "relay.sum"(%t) {axis = array<i64: 1>, keepdims = true} : (tensor<2x2x2xf32>) -> tensor<2x1x2xf32>
  %y = "relay.transpose"(%a) : (tensor<2x1x2xf32>) -> tensor<2x1x2xf32>
  return %y : tensor<2x1x2xf32>
}

// CHECK-LABEL: @cast_of_a_compressed_weight
func.func @cast_of_a_compressed_weight(%x: tensor<3x2xf16>) -> !x {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x2xf16>) -> tensor<2x3xf16>
  %a = tosa.cast %t {precast.compressed} : (tensor<2x3xf16>) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// Precast cannot build this dialect's transposes.
// CHECK-LABEL: @op_of_another_dialect
func.func @op_of_another_dialect(%x: !x) -> !x {
  %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!x) -> !t
  %a = "onnx.Sqrt"(%t) : (!t) -> !t
  %y = tosa.transpose %a {perms = array<i32: 1, 0>} : (!t) -> !x
  return %y : !x
}

// CHECK-LABEL: @reshapes_of_dynamic_size
func.func @reshapes_of_dynamic_size(%x: tensor<?x6xf32>) -> tensor<?x2xf32> {
  %a = "relay.reshape"(%x) {newshape = array<i64: -1>} : (tensor<?x6xf32>) -> tensor<?xf32>
  %y = "relay.reshape"(%a) {newshape = array<i64: -1, 2>} : (tensor<?xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// The operand cannot stand for a result of another type.
// CHECK-LABEL: @result_type_says_less
func.func @result_type_says_less(%x: !x) -> tensor<?x2xf32> {
  %t = "relay.transpose"(%x) : (!x) -> !t
  %y = "relay.transpose"(%t) : (!t) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
