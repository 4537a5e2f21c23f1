// The stack folds into a weight. The norm is then a scale of [1, 0.5] and a shift of [-1, 0], which
// go into that weight and the bias.
// CHECK-LABEL: func.func @main
// CHECK-DAG:   %[[W:.*]] = "npu.const"() {data = dense<{{.*}}2.0{{.*}}, {{.*}}3.0{{.*}}> : tensor<2x1x1x1xf32>}
// CHECK-DAG:   %[[B:.*]] = "npu.const"() {data = dense<[9.000000e+00, 1.000000e+01]> : tensor<2xf32>}
// CHECK:       %[[Y:.*]] = "npu.conv"(%arg0, %[[W]], %[[B]])
// CHECK-NEXT:  return %[[Y]]
func.func @main(%x: tensor<1x1x4x4xf32>) -> tensor<1x2x4x4xf32> {
  %a = "npu.const"() {data = dense<2.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %b = "npu.const"() {data = dense<6.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %weight = "npu.stack"(%a, %b) {dim = 0} : (tensor<1x1x1xf32>, tensor<1x1x1xf32>) -> tensor<2x1x1x1xf32>
  %bias = "npu.const"() {data = dense<[10.0, 20.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "npu.conv"(%x, %weight, %bias) : (tensor<1x1x4x4xf32>, tensor<2x1x1x1xf32>, tensor<2xf32>) -> tensor<1x2x4x4xf32>

  %gamma = "npu.const"() {data = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %beta = "npu.const"() {data = dense<[0.0, 1.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %mean = "npu.const"() {data = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %variance = "npu.const"() {data = dense<[3.0, 15.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %z = "npu.norm"(%y, %gamma, %beta, %mean, %variance) {eps = 1.0}
      : (tensor<1x2x4x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4x4xf32>
  return %z : tensor<1x2x4x4xf32>
}
