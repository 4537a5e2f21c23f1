// RUN: precast-opt --allow-unregistered-dialect --precast-convert-precision='from=f32,ui32,i4 to=half,i32,i8 convert-io=true' %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning: < %t
// RUN: not precast-opt --allow-unregistered-dialect --precast-convert-precision='from=f32 to=f16 convert-io=true overflow=error' --mlir-print-ir-after-failure %s 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not precast-opt --allow-unregistered-dialect --precast-convert-precision='from=f32 to=i8' %s 2>&1 | FileCheck %s --check-prefix=PAIR
// RUN: not precast-opt --allow-unregistered-dialect --precast-convert-precision='from=f32,i64 to=f16' %s 2>&1 | FileCheck %s --check-prefix=LENGTH

// PAIR: f32 to i8 is not supported; the pairs are: among f64, f32, f16 and bf16;
// LENGTH: 'from' lists 2 type(s) and 'to' 1
// REFUSED: error: 1 of this constant's 5 values do not fit f16
// REFUSED: IR Dump After
// REFUSED-NOT: xf16

// A finite value stays finite, and an unsigned one positive.
// CHECK-LABEL: func @saturates
// CHECK-NEXT: dense<[-6.550400e+04, 0x7C00, 0x7E00, 0.000000e+00, 1.500000e+00]> : tensor<5xf16>
// CHECK-NEXT: dense<[2147483647, 7]> : tensor<2xi32>
// CHECK-NEXT: dense<[-8, 7]> : tensor<2xi8>
// WARNING: warning: converting this constant to f16 clamped 1 and flushed 1 to zero, of 5 values
// WARNING: warning: converting this constant to i32 clamped 1 and flushed 0 to zero, of 2 values
func.func @saturates() -> (tensor<5xf32>, tensor<2xui32>, tensor<2xi4>) {
  %0 = "relay.const"() {value = dense<[-3.4e38, 0x7F800000, 0x7FC00000, 1.0e-12, 1.5]> : tensor<5xf32>} : () -> tensor<5xf32>
  %1 = "relay.const"() {value = dense<[4294967295, 7]> : tensor<2xui32>} : () -> tensor<2xui32>
  %2 = "relay.const"() {value = dense<[-8, 7]> : tensor<2xi4>} : () -> tensor<2xi4>
  return %0, %1, %2 : tensor<5xf32>, tensor<2xui32>, tensor<2xi4>
}

// CHECK-LABEL: func @splits
// CHECK-DAG: %[[NARROW:.*]] = "tosa.const"() <{values = dense<{{.*}}> : tensor<2xf16>}>
// CHECK-DAG: %[[WIDE:.*]] = "tosa.const"() <{values = dense<{{.*}}> : tensor<2xf32>}>
// CHECK: "other.op"(%[[WIDE]])
// CHECK-NEXT: tosa.abs %[[NARROW]]
func.func @splits() -> tensor<2xf32> {
  %0 = "tosa.const"() {values = dense<[0.1, 0.2]> : tensor<2xf32>} : () -> tensor<2xf32>
  "other.op"(%0) : (tensor<2xf32>) -> ()
  %1 = tosa.abs %0 : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: func @elided
// CHECK-NEXT: %[[A:.*]] = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xf16>}>
// CHECK-NEXT: %[[B:.*]] = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xf16>}>
// CHECK-NEXT: tosa.sub %[[A]], %[[B]]
func.func @elided() -> tensor<2xf32> {
  %0 = "tosa.const"() {values = dense_resource<__elided__> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = "tosa.const"() {values = dense_resource<__elided__> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = tosa.sub %0, %1 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}
