// Adds a * a to a sum n times, but subtracts it and one more when the counter is even. The regions
// use arguments, results and constants from one and two levels out.
func.func @forward(%n: tensor<i32> loc("n"), %a: tensor<2xf32> loc("a"))
    -> (tensor<2xf32> {ml_program.identifier = "sum"}, tensor<2xf32> {ml_program.identifier = "again"},
        tensor<2xf32> {ml_program.identifier = "echo"}) {
  %zero = "tosa.const"() {values = dense<0> : tensor<i32>} : () -> tensor<i32>
  %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
  %start = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %ones = "tosa.const"() {values = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %square = tosa.mul %a, %a, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  %loop:2 = "tosa.while_loop"(%zero, %start) ({
  ^bb0(%i: tensor<i32>, %sum: tensor<2xf32>):
    %more = tosa.greater %n, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i32>, %sum: tensor<2xf32>):
    %bit = tosa.bitwise_and %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %odd = tosa.equal %bit, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %new = "tosa.cond_if"(%odd) ({
      %up = tosa.add %sum, %square : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      tosa.yield %up : tensor<2xf32>
    }, {
      %down = tosa.sub %sum, %square : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %less = tosa.sub %down, %ones : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      tosa.yield %less : tensor<2xf32>
    }) : (tensor<i1>) -> tensor<2xf32>
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next, %new : tensor<i32>, tensor<2xf32>
  }) : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>)
  return %loop#1, %loop#1, %a : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
