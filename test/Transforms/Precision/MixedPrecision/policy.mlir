// RUN: precast-opt --precast-mixed-precision='to=FP16 explain=true keep=head,tosa.ta*' %s -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %validate %t
// RUN: precast-run %t --function branch --compare %s
// RUN: precast-opt --precast-mixed-precision='to=bf16 convert-io=true' %s | FileCheck %s --check-prefix=IO
// RUN: precast-opt --precast-optimize='precision=f16 accumulate=narrow' %s | FileCheck %s --check-prefix=NARROW
// RUN: precast-opt --precast-optimize='precision=f16 keep=head,nothing*' %s 2>&1 | FileCheck %s --check-prefix=UNMATCHED

// UNMATCHED-NOT: 'head'
// UNMATCHED: warning: keep pattern 'nothing*' matches no op name and no location name

!image = tensor<1x4x4x1xf32>
!one = tensor<1xf32>

// The signature stays, the sum is wide, and the cheap op and its bounds follow the convolution.
// CHECK-LABEL: func @layer(%arg0: tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
// CHECK-NEXT: tosa.cast %arg0 {{.*}} -> tensor<1x4x4x1xf16>
// CHECK: tosa.conv2d {{.*}}acc_type = f32{{.*}} tensor<1xf16>, tensor<1xf16>) -> tensor<1x4x4x1xf16>
// CHECK-NEXT: tosa.clamp {{.*}}max_val = 6.550400e+04 : f16, min_val = 0.000000e+00 : f16
// CHECK-NEXT: tosa.cast {{.*}} -> tensor<1x4x4x1xf32>
// IO-LABEL: func @layer(%arg0: tensor<1x4x4x1xbf16>) -> tensor<1x4x4x1xbf16>
// IO-NOT: tosa.cast
// IO: return
// NARROW: tosa.conv2d {{.*}}acc_type = f16
// REMARK: remark: narrowed tosa.conv2d to f16: assumed to fit
func.func @layer(%x: !image) -> !image {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %w = "tosa.const"() {values = dense<2.0> : tensor<1x1x1x1xf32>} : () -> tensor<1x1x1x1xf32>
  %0 = tosa.conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x1x1xf32>, !one, !one, !one) -> !image
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32} : (!image) -> !image
  return %1 : !image
}

!matrix = tensor<1x2x2xf32>

// CHECK-LABEL: func @kept
// CHECK-NOT: f16
// CHECK: return
// REMARK: remark: kept tosa.matmul in f32: it is marked precast.keep
// REMARK: remark: kept tosa.tanh in f32: the keep option names it
// REMARK: remark: {{.*}}kept tosa.matmul in f32: the keep option names it
// REMARK: remark: kept tosa.abs in f32: its neighbours are wide
func.func @kept(%x: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %0 = tosa.matmul %x, %x, %zero, %zero {precast.keep} : (!matrix, !matrix, !one, !one) -> !matrix
  %1 = tosa.tanh %0 : (!matrix) -> !matrix
  %2 = tosa.matmul %1, %x, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix loc("head.dense")
  %3 = tosa.abs %2 : (!matrix) -> !matrix
  return %3 : !matrix
}

// Both branches still yield f32.
// CHECK-LABEL: func @branch
// CHECK: tosa.cond_if
// CHECK: tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf32>
// CHECK: tosa.yield {{.*}} : tensor<1x2x2xf32>
// CHECK: tosa.yield {{.*}} : tensor<1x2x2xf32>
func.func @branch(%x: !matrix) -> !matrix {
  %true = "tosa.const"() {values = dense<true> : tensor<i1>} : () -> tensor<i1>
  %0 = "tosa.cond_if"(%true, %x) ({
  ^bb0(%a: !matrix):
    %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
    %w = "tosa.const"() {values = dense<[[[1.0, 2.0], [3.0, 4.0]]]> : !matrix} : () -> !matrix
    %1 = tosa.matmul %a, %w, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix
    tosa.yield %1 : !matrix
  }, {
  ^bb0(%a: !matrix):
    tosa.yield %a : !matrix
  }) : (tensor<i1>, !matrix) -> !matrix
  return %0 : !matrix
}

// What feeds an angle is found through a call.
// CHECK-LABEL: func @angle
// CHECK-NOT: f16
// CHECK: return
// REMARK: remark: kept tosa.matmul in f32: it feeds the angle of a sine or a cosine
func.func @angle(%x: !matrix) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %0 = tosa.matmul %x, %x, %zero, %zero : (!matrix, !matrix, !one, !one) -> !matrix
  %1 = call @sine(%0) : (!matrix) -> !matrix
  return %1 : !matrix
}

func.func private @sine(%x: !matrix) -> !matrix {
  %0 = tosa.sin %x : (!matrix) -> !matrix
  return %0 : !matrix
}

// CHECK-LABEL: func @already_narrow
// CHECK-NOT: tosa.cast
// CHECK: tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf16>
// CHECK-NEXT: tosa.matmul {{.*}}xi8>) -> tensor<1x2x2xi32>
// CHECK-NEXT: return
func.func @already_narrow(%h: tensor<1x2x2xf16>, %q: tensor<1x2x2xi8>) -> (tensor<1x2x2xf16>, tensor<1x2x2xi32>) {
  %zh = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %zq = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.matmul %h, %h, %zh, %zh : (tensor<1x2x2xf16>, tensor<1x2x2xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2xf16>
  %1 = tosa.matmul %q, %q, %zq, %zq : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %0, %1 : tensor<1x2x2xf16>, tensor<1x2x2xi32>
}
