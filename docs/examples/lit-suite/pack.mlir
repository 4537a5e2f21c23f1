// RUN: %opt --pass-pipeline='builtin.module(precast-fold-constants)' "%s" | FileCheck "%s"

// CHECK-LABEL: func.func @pack
// CHECK-NEXT:  "relay.const"() {{.*}}dense<{{\[}}[1, 3], [2, 4]]>
// CHECK-NEXT:  return
func.func @pack() -> tensor<2x2xi32> {
  %a = "relay.const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %b = "relay.const"() {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "relay.pack"(%a, %b) {axis = 1} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}
