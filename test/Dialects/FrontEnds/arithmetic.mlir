// Each front end's add, subtract, multiply and divide are steps of a chain.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<1x2xf32>
!v = tensor<2xf32>

// CHECK-LABEL: @first_version_of_add
// CHECK-NEXT: dense<[4.000000e+00, 6.000000e+00]>
// CHECK-NEXT: "tf.AddV2"(%arg0
// CHECK-NEXT: return
func.func @first_version_of_add(%x: !x) -> !x {
  %c = "tf.Const"() {value = dense<[2.0, 3.0]> : !v} : () -> !v
  %0 = "tf.Add"(%x, %c) : (!x, !v) -> !x
  %1 = "tf.Add"(%0, %c) : (!x, !v) -> !x
  return %1 : !x
}

// ((x - c) * c + c) / c
// CHECK-LABEL: @lite
// CHECK-NEXT: dense<[-1.000000e+00, -3.000000e+00]>
// CHECK-NEXT: "tfl.add"(%arg0, %{{.*}}) {fused_activation_function = "NONE"}
// CHECK-NEXT: return
func.func @lite(%x: !x) -> !x {
  %c = "tfl.pseudo_const"() {value = dense<[2.0, 4.0]> : !v} : () -> !v
  %0 = "tfl.sub"(%x, %c) <{fused_activation_function = "NONE"}> : (!x, !v) -> !x
  %1 = "tfl.mul"(%0, %c) <{fused_activation_function = "NONE"}> : (!x, !v) -> !x
  %2 = "tfl.add"(%1, %c) <{fused_activation_function = "NONE"}> : (!x, !v) -> !x
  %3 = "tfl.div"(%2, %c) <{fused_activation_function = "NONE"}> : (!x, !v) -> !x
  return %3 : !x
}

// CHECK-LABEL: @fused_activation_stays
// CHECK: "RELU"
// CHECK-NEXT: "NONE"
func.func @fused_activation_stays(%x: !x) -> !x {
  %c = "tfl.pseudo_const"() {value = dense<[2.0, 4.0]> : !v} : () -> !v
  %0 = "tfl.mul"(%x, %c) <{fused_activation_function = "RELU"}> : (!x, !v) -> !x
  %1 = "tfl.mul"(%0, %c) <{fused_activation_function = "NONE"}> : (!x, !v) -> !x
  return %1 : !x
}

// CHECK-LABEL: @disposable_stays
// CHECK: onnx.BatchNormalizationInferenceMode
func.func @disposable_stays(%x: !x) -> !x {
  // expected-warning @+1 {{onnx-mlir's dense_disposable cannot be read; print the model with onnx-mlir-opt --scrub-disposable}}
  %p = "onnx.Constant"() <{value = #onnx.dense_disposable<1:"0x0000804000001041"> : !v}> : () -> !v
  // expected-remark @+1 {{left onnx.BatchNormalizationInferenceMode: onnx-mlir's dense_disposable cannot be read}}
  %0 = "onnx.BatchNormalizationInferenceMode"(%x, %p, %p, %p, %p) : (!x, !v, !v, !v, !v) -> !x
  return %0 : !x
}
