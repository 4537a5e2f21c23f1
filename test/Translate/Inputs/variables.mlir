// Adds x to a variable, and reads it back.
tosa.variable @total = dense<[1.0, 2.0]> : tensor<2xf32>
func.func @main(%x: tensor<2xf32> loc("x")) -> tensor<2xf32> {
  %old = tosa.variable_read @total : tensor<2xf32>
  %new = tosa.add %old, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @total, %new : tensor<2xf32>
  %sum = tosa.variable_read @total : tensor<2xf32> loc("sum")
  return %sum : tensor<2xf32>
}
