// The stack folds into a weight. The norm is then a scale of [1, 0.5] and a shift of [-1, 0], which
// go into that weight and the bias.
// Then all goes to f16, with sums in f32.
// CHECK-LABEL: func.func @main
// CHECK-DAG:   %[[X:.*]] = "npu.cast"(%arg0) : {{.*}} -> tensor<1x1x4x4xf16>
// CHECK-DAG:   %[[W:.*]] = "npu.const"() {data = dense<{{.*}}2.0{{.*}}, {{.*}}3.0{{.*}}> : tensor<2x1x1x1xf16>}
// CHECK-DAG:   %[[B:.*]] = "npu.const"() {data = dense<[9.000000e+00, 1.000000e+01]> : tensor<2xf16>}
// CHECK:       %[[Y:.*]] = "npu.conv"(%[[X]], %[[W]], %[[B]]) {sum_type = f32} : {{.*}} -> tensor<1x2x4x4xf16>
// CHECK-NEXT:  %[[R:.*]] = "npu.relu"(%[[Y]]) : {{.*}} -> tensor<1x2x4x4xf16>
// CHECK-NEXT:  %[[S:.*]] = "npu.sum"(%[[R]]) {{.*}} -> tensor<1x2xf16>
// CHECK:       %[[D:.*]] = "npu.dense"(%[[S]], %{{.*}}) : (tensor<1x2xf16>, tensor<3x2xf16>) -> tensor<1x3xf32>
// CHECK-NEXT:  return %[[D]]
func.func @main(%x: tensor<1x1x4x4xf32>) -> tensor<1x3xf32> {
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
  %active = "npu.relu"(%z) : (tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
  %pooled = "npu.sum"(%active) {axes = array<i64: 2, 3>} : (tensor<1x2x4x4xf32>) -> tensor<1x2xf32>

  %classes = "npu.const"() {data = dense<[[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %scores = "npu.dense"(%pooled, %classes) : (tensor<1x2xf32>, tensor<3x2xf32>) -> tensor<1x3xf32>
  return %scores : tensor<1x3xf32>
}
