// The bounds of integer ops. Each function ends in a maximum that does not fit i8, and whose remark
// gives the bound of the op before it. ConvertPrecision/overflow-keep.py runs such ops as well.
// RUN: precast-opt %s --precast-convert-precision='from=i32 to=i8 overflow=keep explain=true' --verify-diagnostics=only-expected

!t = tensor<1xi32>

func.func @left_shift(%x: !t {precast.range = array<f64: 0.0, 100.0>}) -> !t {
  %by = "tosa.const"() {values = dense<3> : !t} : () -> !t
  %y = tosa.logical_left_shift %x, %by : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 800,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @right_shift_that_rounds(%x: !t {precast.range = array<f64: 0.0, 1002.0>}) -> !t {
  %by = "tosa.const"() {values = dense<2> : !t} : () -> !t
  %y = tosa.arithmetic_right_shift %x, %by {round = true} : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 251,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

// -1 is read as 2^32 - 1.
func.func @logical_shift_of_a_negative_number(%x: !t {precast.range = array<f64: -1.0, 0.0>}) -> !t {
  %by = "tosa.const"() {values = dense<20> : !t} : () -> !t
  %y = tosa.logical_right_shift %x, %by : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 4095,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @shift_past_the_width(%x: !t {precast.range = array<f64: 0.0, 1.0>}, %by: !t {precast.range = array<f64: 0.0, 32.0>}) -> !t {
  %y = arith.shrsi %x, %by : !t
  // expected-remark @+1 {{(bound 2147483647,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @product_with_a_shift(%x: !t {precast.range = array<f64: 0.0, 1000.0>}) -> !t {
  %by = "tosa.const"() {values = dense<4> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.mul %x, %x, %by : (!t, !t, tensor<1xi8>) -> !t
  // expected-remark @+1 {{(bound 62500,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @quotient(%x: !t {precast.range = array<f64: 0.0, 1000.0>}, %by: !t {precast.range = array<f64: 3.0, 9.0>}) -> !t {
  %y = tosa.intdiv %x, %by : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 333,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @divisor_that_may_be_zero(%x: !t {precast.range = array<f64: 0.0, 1.0>}, %by: !t {precast.range = array<f64: 0.0, 9.0>}) -> !t {
  %y = tosa.intdiv %x, %by : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 2147483647,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @complement(%x: !t {precast.range = array<f64: 0.0, 1000.0>}) -> !t {
  %y = tosa.bitwise_not %x : (!t) -> !t
  // expected-remark @+1 {{(bound -1001,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @mask(%x: !t) -> !t {
  %mask = "tosa.const"() {values = dense<1000> : !t} : () -> !t
  %y = tosa.bitwise_and %x, %mask : (!t, !t) -> !t
  // expected-remark @+1 {{(bound 1000,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @clamp(%x: !t) -> !t {
  %y = tosa.clamp %x {min_val = 0 : i32, max_val = 300 : i32} : (!t) -> !t
  // expected-remark @+1 {{(bound 300,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @power(%x: !t {precast.range = array<f64: 0.0, 3.0>}, %n: !t {precast.range = array<f64: 0.0, 5.0>}) -> !t {
  %y = math.ipowi %x, %n : !t
  // expected-remark @+1 {{(bound 243,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @unsigned_extension(%x: tensor<1xi8>) -> !t {
  %y = arith.extui %x : tensor<1xi8> to !t
  // expected-remark @+1 {{(bound 255,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @cast_that_may_wrap(%x: tensor<1xi64> {precast.range = array<f64: 0.0, 3000000000.0>}) -> !t {
  %y = tosa.cast %x : (tensor<1xi64>) -> !t
  // expected-remark @+1 {{(bound 2147483647,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @float_that_is_rounded(%x: tensor<1xf32> {precast.range = array<f64: 0.0, 199.75>}) -> !t {
  %y = tosa.cast %x : (tensor<1xf32>) -> !t
  // expected-remark @+1 {{(bound 200,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @float_that_is_truncated(%x: tensor<1xf32> {precast.range = array<f64: 0.0, 199.75>}) -> !t {
  %y = arith.fptosi %x : tensor<1xf32> to !t
  // expected-remark @+1 {{(bound 199,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @position_of_a_maximum(%x: tensor<1x500xf32>) -> !t {
  %y = tosa.argmax %x {axis = 1 : i32} : (tensor<1x500xf32>) -> !t
  // expected-remark @+1 {{(bound 499,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

func.func @size_of_an_axis(%x: tensor<500xf32>) -> !t {
  %y = "relay.shape_of"(%x) : (tensor<500xf32>) -> !t
  // expected-remark @+1 {{(bound 500,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}

// 3 x (127 + 128) x (127 + 128)
func.func @product_with_a_zero_point(%a: tensor<1x1x3xi8>, %b: tensor<1x3x1xi8>) -> !t {
  %zero = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %p = tosa.matmul %a, %b, %zero, %zero : (tensor<1x1x3xi8>, tensor<1x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  %y = tensor.collapse_shape %p [[0, 1, 2]] : tensor<1x1x1xi32> into !t
  // expected-remark @+1 {{(bound 195075,}}
  %z = arith.maxsi %y, %y : !t
  return %z : !t
}
