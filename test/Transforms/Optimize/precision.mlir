// With a precision, the pipeline folds in f32 and then narrows. Its options reach its passes.
// RUN: precast-opt %s --precast-optimize=precision=f16 | FileCheck %s
// RUN: precast-opt %s --precast-optimize='precision=bf16 convert-io=true accumulate=narrow' | FileCheck %s --check-prefix=IO
// RUN: precast-opt %s --precast-optimize='precision=f16 keep=head,nothing*' 2> %t | FileCheck %s --check-prefix=KEEP
// RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning: < %t

// WARNING: warning: keep pattern 'nothing*' matches no op name and no location name
// WARNING: warning: {{.*}} of the multiply-adds stay wide, {{.*}}; keep fewer ops to save more

!x = tensor<2x2xf32>

// f16 cannot hold the weight until the quotient is folded into it. keep= still finds the layer, since
// a fused location keeps its names.
// CHECK-LABEL: @folds_and_then_narrows(%arg0: tensor<2x2xf32>)
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%arg0)
// CHECK-NEXT: %[[W:.+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<2x2xf16>}
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%[[X]], %[[W]]) {acc_type = f32}
// CHECK-NEXT: "relay.cast"(%[[Y]])
// IO-LABEL: @folds_and_then_narrows(%arg0: tensor<2x2xbf16>)
// IO: "relay.dense"(%arg0, %{{.+}}) {acc_type = bf16}
// KEEP-LABEL: @folds_and_then_narrows
// KEEP-NEXT: %[[W:.+]] = "relay.const"() {value = dense<1.000000e+00> : tensor<2x2xf32>}
// KEEP-NEXT: "relay.dense"(%arg0, %[[W]])
func.func @folds_and_then_narrows(%x: !x) -> !x {
  %large = "relay.const"() {value = dense<1073741824.0> : !x} : () -> !x
  %sum = "relay.dense"(%x, %large) : (!x, !x) -> !x loc("head.dense")
  %y = "relay.divide"(%sum, %large) : (!x, !x) -> !x
  return %y : !x
}
