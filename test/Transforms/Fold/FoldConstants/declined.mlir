// The ops on constants that stay, and why. Nothing in this file changes.
// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics -o %t
// RUN: precast-opt %s | diff - %t
// RUN: FileCheck %s < %t

!words = tensor<2xi32>
!floats = tensor<2xf32>

// CHECK-LABEL: @sum_that_overflows
func.func @sum_that_overflows() -> !words {
  %x = "tosa.const"() {values = dense<[2147483647, 0]> : !words} : () -> !words
  // expected-remark @+1 {{left tosa.add: its result is undefined for these i32 values}}
  %y = tosa.add %x, %x : (!words, !words) -> !words
  return %y : !words
}

// CHECK-LABEL: @division_by_zero
func.func @division_by_zero() -> !words {
  %x = "tosa.const"() {values = dense<[1, 0]> : !words} : () -> !words
  // expected-remark @+1 {{left tosa.intdiv: its result is undefined for these i32 values}}
  %y = tosa.intdiv %x, %x : (!words, !words) -> !words
  return %y : !words
}

// CHECK-LABEL: @shift_by_the_width
func.func @shift_by_the_width() -> !words {
  %x = "tosa.const"() {values = dense<[1, 32]> : !words} : () -> !words
  // expected-remark @+1 {{left tosa.logical_left_shift: its result is undefined for these i32 values}}
  %y = tosa.logical_left_shift %x, %x : (!words, !words) -> !words
  return %y : !words
}

// CHECK-LABEL: @nan_cast_to_an_integer
func.func @nan_cast_to_an_integer() -> !words {
  %x = "tosa.const"() {values = dense<[1.0, 0x7FC00000]> : !floats} : () -> !floats
  // expected-remark @+1 {{left tosa.cast: a value has no defined conversion to i32}}
  %y = tosa.cast %x : (!floats) -> !words
  return %y : !words
}

// CHECK-LABEL: @past_max_growth
func.func @past_max_growth() -> tensor<536870912xi32> {
  %x = "tosa.const"() {values = dense<[1, 2]> : !words} : () -> !words
  %times = tosa.const_shape {values = dense<268435456> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-remark @+1 {{left tosa.tile: folding would add 2147483640 bytes, and max-growth is 1048576}}
  %y = tosa.tile %x, %times : (!words, !tosa.shape<1>) -> tensor<536870912xi32>
  return %y : tensor<536870912xi32>
}

// CHECK-LABEL: @pack_of_an_argument
func.func @pack_of_an_argument(%x: tensor<i32>) -> !words {
  %c = "relay.const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  // expected-remark @+1 {{left relay.pack: not all of its operands are constants}}
  %y = "relay.pack"(%c, %x) : (tensor<i32>, tensor<i32>) -> !words
  return %y : !words
}

// CHECK-LABEL: @shift_that_is_an_argument
func.func @shift_that_is_an_argument(%shift: tensor<1xi8>) -> !words {
  %x = "tosa.const"() {values = dense<1> : !words} : () -> !words
  // expected-remark @+1 {{left tosa.mul: an operand is not a constant}}
  %y = tosa.mul %x, %x, %shift : (!words, !words, tensor<1xi8>) -> !words
  return %y : !words
}

// CHECK-LABEL: @elided_constant
func.func @elided_constant() -> !floats {
  %x = "tosa.const"() {values = dense_resource<__elided__> : !floats} : () -> !floats
  // expected-warning @+2 {{some weights are elided or are function arguments}}
  // expected-remark @+1 {{left tosa.abs: a weight is elided, so its values are unknown}}
  %y = tosa.abs %x : (!floats) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @cast_of_a_compressed_weight
func.func @cast_of_a_compressed_weight() -> !floats {
  %x = "tosa.const"() {values = dense<[1.0, 2.0]> : tensor<2xf16>} : () -> tensor<2xf16>
  // expected-remark @+1 {{left tosa.cast: its weight is stored compressed}}
  %y = tosa.cast %x {precast.compressed} : (tensor<2xf16>) -> !floats
  return %y : !floats
}

// CHECK-LABEL: @result_of_dynamic_size
func.func @result_of_dynamic_size() -> tensor<?xf32> {
  %x = "tosa.const"() {values = dense<1.0> : !floats} : () -> !floats
  // expected-remark @+1 {{left tosa.abs: its result has no static shape}}
  %y = tosa.abs %x : (!floats) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @type_that_can_only_be_moved
func.func @type_that_can_only_be_moved() -> tensor<2xf8E5M2FNUZ> {
  %x = "tf.Const"() {value = dense<1.0> : tensor<2xf8E5M2FNUZ>} : () -> tensor<2xf8E5M2FNUZ>
  // expected-remark @+1 {{left tf.Sqrt: Precast has no arithmetic for f8E5M2FNUZ}}
  %y = "tf.Sqrt"(%x) : (tensor<2xf8E5M2FNUZ>) -> tensor<2xf8E5M2FNUZ>
  return %y : tensor<2xf8E5M2FNUZ>
}

// CHECK-LABEL: @more_than_16_axes
!deep = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x2xf32>
func.func @more_than_16_axes() -> !deep {
  %x = "tosa.const"() {values = dense<1.0> : !floats} : () -> !floats
  // expected-remark @+1 {{left tf.Reshape: its result is not a tensor of at most 16 axes}}
  %y = "tf.Reshape"(%x) : (!floats) -> !deep
  return %y : !deep
}

// Its list of paddings is longer than any shape.
// CHECK-LABEL: @pad_of_more_than_8_axes
!nine = tensor<1x1x1x1x1x1x1x1x1xf32>
func.func @pad_of_more_than_8_axes() -> !nine {
  %x = "tosa.const"() {values = dense<1.0> : !nine} : () -> !nine
  %fill = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %pad = tosa.const_shape {values = dense<0> : tensor<18xindex>} : () -> !tosa.shape<18>
  // expected-remark @+1 {{left tosa.pad: an operand is not a list of at most 16 integers}}
  %y = tosa.pad %x, %pad, %fill : (!nine, !tosa.shape<18>, tensor<1xf32>) -> !nine
  return %y : !nine
}
