// uint8 to int8, as TensorFlow Lite's converter starts a network.
func.func @main(%x: tensor<3xui8> loc("x")) -> tensor<3xi8> {
  %multiplier = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<30> : tensor<1xi8>} : () -> tensor<1xi8>
  %from = "tosa.const"() {values = dense<128> : tensor<1xui8>} : () -> tensor<1xui8>
  %to = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.rescale %x, %multiplier, %shift, %from, %to {scale32 = true, rounding_mode = SINGLE_ROUND,
      per_channel = false, input_unsigned = true, output_unsigned = false}
      : (tensor<3xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xui8>, tensor<1xi8>) -> tensor<3xi8> loc("y")
  return %y : tensor<3xi8>
}
