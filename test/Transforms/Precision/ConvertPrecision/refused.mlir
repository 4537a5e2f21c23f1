// What is refused is refused before anything changes.
// RUN: not precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true overflow=error' --mlir-print-ir-after-failure 2>&1 | FileCheck %s --implicit-check-not=xf16
// RUN: not precast-opt %s --precast-convert-precision='from=f32 to=i8' 2>&1 | FileCheck %s --check-prefix=PAIR
// RUN: not precast-opt %s --precast-convert-precision='from=f32,i64 to=f16' 2>&1 | FileCheck %s --check-prefix=LENGTH
// RUN: not precast-opt %s --precast-convert-precision='from=f32,float to=f16,bf16' 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not precast-opt %s --precast-convert-precision 2>&1 | FileCheck %s --check-prefix=NONE

// PAIR: f32 to i8 is not supported; the pairs are: among f64, f32, f16 and bf16;
// LENGTH: 'from' lists 2 type(s) and 'to' 1
// TWICE: f32 is given two targets
// NONE: error: precast-convert-precision needs types, such as from=i64 to=i32

// A value that is flushed to zero does not count.
// CHECK: error: 1 of this constant's 3 values do not fit f16
// CHECK: IR Dump After
// CHECK-LABEL: @overflow_is_an_error() -> (tensor<1xf32>, tensor<3xf32>)
func.func @overflow_is_an_error() -> (tensor<1xf32>, tensor<3xf32>) {
  %fits = "relay.const"() {value = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %c = "relay.const"() {value = dense<[-3.4e38, 1.0e-12, 0x7F800000]> : tensor<3xf32>} : () -> tensor<3xf32>
  return %fits, %c : tensor<1xf32>, tensor<3xf32>
}
