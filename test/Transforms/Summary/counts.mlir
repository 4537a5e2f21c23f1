// The summary's counts of ops and of constant bytes, each sorted from the most to the fewest.
// Each case is a module of its own, and its label is the title of the section that it checks.
// RUN: precast-opt %s --split-input-file --precast-summary -o %t 2>&1 | FileCheck %s
// RUN: precast-opt %s --split-input-file | diff - %t

// CHECK-LABEL: ops: 5
// CHECK-NEXT: tosa.abs 2
// CHECK-NEXT: func.func 1
// CHECK-NEXT: func.return 1
// CHECK-NEXT: relay.relu 1
// CHECK-NEXT: constant bytes: 0
// CHECK-NOT: multiply-adds
// CHECK-NOT: narrow ops
func.func @ops_by_name(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "relay.relu"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.abs %1 : (tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// CHECK-LABEL: constant bytes: 23
// CHECK-NEXT: f32 12
// CHECK-NEXT: i64 8
// CHECK-NEXT: i8 3
func.func @bytes_by_type() {
  %0 = "tosa.const"() {values = dense<[1, 2, 3]> : tensor<3xi8>} : () -> tensor<3xi8>
  %1 = "relay.const"() {value = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %2 = arith.constant dense<1> : tensor<i64>
  return
}

// -----

// CHECK-LABEL: constant bytes: 2{{$}}
// CHECK-NEXT: f16 2
func.func @splat_counts_as_one_element() {
  %0 = arith.constant dense<1.0> : tensor<1000xf16>
  return
}

// -----

// CHECK-LABEL: constant bytes: 4{{$}}
// CHECK-NEXT: i8 4
func.func @shared_blob_counts_once() {
  %0 = arith.constant dense_resource<shared> : tensor<4xi8>
  %1 = arith.constant dense_resource<shared> : tensor<2x2xi8>
  return
}
{-# dialect_resources: {builtin: {shared: "0x0100000001020304"}} #-}

// -----

// CHECK-LABEL: constant bytes: 800
// CHECK-NEXT: f32 800
func.func @elided_constants_count_in_full() {
  %0 = arith.constant dense_resource<__elided__> : tensor<100xf32>
  %1 = arith.constant dense_resource<__elided__> : tensor<100xf32>
  return
}
