// RUN: precast-opt --precast-convert-precision='from=i64,bool to=i32,u8 convert-io=true' %s | FileCheck %s --implicit-check-not=i64 --implicit-check-not=relay.cast
// RUN: precast-opt --precast-convert-precision='from=f16 to=f32 explain=true' %s 2> %t | FileCheck %s --check-prefix=WIDEN
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: precast-opt --precast-convert-precision='from=f32 to=bf16' %s | FileCheck %s --check-prefix=MIDDLE

// CHECK-LABEL: func @indices
// CHECK-NEXT: relay.shape_of{{.*}} -> tensor<1xi32>
// CHECK-NEXT: relay.topk{{.*}} -> (tensor<1xf32>, tensor<1xi32>)
// CHECK-NEXT: relay.nonzero{{.*}} -> tensor<1x?xi32>
// CHECK-NEXT: relay.bucketize{{.*}} -> tensor<?xi32>
// CHECK-NEXT: relay.non_max_suppression{{.*}} -> tensor<?xi32>
func.func @indices(%x: tensor<?xf32>, %boxes: tensor<?x4xf32>) -> (tensor<1xi64>, tensor<1xi64>, tensor<1x?xi64>, tensor<?xi64>, tensor<?xi64>) {
  %0 = "relay.shape_of"(%x) : (tensor<?xf32>) -> tensor<1xi64>
  %1:2 = "relay.topk"(%x) : (tensor<?xf32>) -> (tensor<1xf32>, tensor<1xi64>)
  %2 = "relay.nonzero"(%x) : (tensor<?xf32>) -> tensor<1x?xi64>
  %3 = "relay.bucketize"(%x, %x) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi64>
  %4 = "relay.non_max_suppression"(%boxes, %x) : (tensor<?x4xf32>, tensor<?xf32>) -> tensor<?xi64>
  return %0, %1#1, %2, %3, %4 : tensor<1xi64>, tensor<1xi64>, tensor<1x?xi64>, tensor<?xi64>, tensor<?xi64>
}

// CHECK-LABEL: func @truths
// CHECK-NEXT: relay.less{{.*}} -> tensor<2xui8>
// CHECK: relay.not_equal{{.*}} -> tensor<2xui8>
// CHECK-NEXT: relay.logical_and{{.*}} : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
// CHECK-NEXT: relay.any{{.*}} -> tensor<ui8>
// CHECK-NEXT: relay.where{{.*}} : (tensor<ui8>, tensor<2xf32>, tensor<2xf32>)
func.func @truths(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "relay.less"(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %1 = "relay.cast"(%x) : (tensor<2xf32>) -> tensor<2xi1>
  %2 = "relay.logical_and"(%0, %1) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  %3 = "relay.any"(%2) : (tensor<2xi1>) -> tensor<i1>
  %4 = "relay.where"(%3, %x, %y) : (tensor<i1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %4 : tensor<2xf32>
}

// WIDEN-LABEL: func @lossy_pair
// WIDEN-NEXT: tosa.cast {{.*}} -> tensor<2xf16>
// WIDEN-NEXT: tosa.cast {{.*}} -> tensor<2xf32>
// REMARK: remark: kept tosa.cast in f16: the model rounds to this type on purpose
func.func @lossy_pair(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf16>
  %1 = tosa.cast %0 : (tensor<2xf16>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// TOSA has no cast between f16 and bf16, no bf16 variable, and no accumulator for a plain sum.
// MIDDLE: tosa.variable @state {{.*}}tensor<64xf32>
// MIDDLE-LABEL: func @illegal
// MIDDLE-NEXT: tosa.cast {{.*}}xf16>) -> tensor<64xf32>
// MIDDLE-NEXT: tosa.cast {{.*}}xf32>) -> tensor<64xbf16>
// MIDDLE-NEXT: tosa.abs {{.*}} -> tensor<64xbf16>
// MIDDLE: tosa.variable_write {{.*}}tensor<64xf32>
// MIDDLE: tosa.reduce_sum {{.*}} -> tensor<1xf32>
tosa.variable @state = dense<1.0> : tensor<64xf32>
func.func @illegal(%x: tensor<64xf16>) -> tensor<1xf32> {
  %0 = tosa.cast %x : (tensor<64xf16>) -> tensor<64xf32>
  %1 = tosa.abs %0 : (tensor<64xf32>) -> tensor<64xf32>
  tosa.variable_write @state, %1 : tensor<64xf32>
  %2 = tosa.reduce_sum %1 {axis = 0 : i32} : (tensor<64xf32>) -> tensor<1xf32>
  return %2 : tensor<1xf32>
}
