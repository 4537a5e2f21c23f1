// A variable changes with its initial value, its reads and its writes.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true' --verify-diagnostics | FileCheck %s
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=bf16 convert-io=true explain=true' 2> %t | FileCheck %s --check-prefix=BF16
// RUN: FileCheck %s --check-prefix=REMARK < %t

!pair = tensor<2xf32>

// CHECK-LABEL: tosa.variable @initial_value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf16>
// BF16-LABEL: tosa.variable @initial_value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// REMARK: remark: kept tosa.variable in f32: its dialect has no such op in the new type
tosa.variable @initial_value = dense<[1.0, 2.0]> : !pair

// CHECK-LABEL: tosa.variable @no_initial_value : tensor<2xf16>
tosa.variable @no_initial_value : !pair

// CHECK-LABEL: tosa.variable @initial_value_saturates = dense<[6.550400e+04, 1.000000e+00]> : tensor<2xf16>
// expected-warning @+1 {{converting this constant to f16 clamped 1 and flushed 0 to zero, of 2 values}}
tosa.variable @initial_value_saturates = dense<[1.0e6, 1.0]> : !pair

// CHECK-LABEL: tosa.variable @elided_initial_value = dense_resource<__elided__> : tensor<2xf16>
tosa.variable @elided_initial_value = dense_resource<__elided__> : !pair

// CHECK-LABEL: tosa.variable @initial_value_in_a_resource
// CHECK-SAME: = dense_resource<[[BLOB:.+]]> : tensor<2xf16>
tosa.variable @initial_value_in_a_resource = dense_resource<one_and_two> : !pair

// TOSA has no bf16 variable, so there the values pass through casts.
// CHECK-LABEL: @read_and_write
// CHECK-NEXT: %[[OLD:.+]] = tosa.variable_read @initial_value : tensor<2xf16>
// CHECK-NEXT: tosa.variable_write @initial_value, %arg0 : tensor<2xf16>
// CHECK-NEXT: return %[[OLD]]
// BF16-LABEL: @read_and_write
// BF16-NEXT: %[[NEW:.+]] = tosa.cast %arg0 : (tensor<2xbf16>) -> tensor<2xf32>
// BF16-NEXT: %[[OLD:.+]] = tosa.variable_read @initial_value : tensor<2xf32>
// BF16-NEXT: tosa.cast %[[OLD]] : (tensor<2xf32>) -> tensor<2xbf16>
// BF16-NEXT: tosa.variable_write @initial_value, %[[NEW]] : tensor<2xf32>
func.func @read_and_write(%new: !pair) -> !pair {
  %old = tosa.variable_read @initial_value : !pair
  tosa.variable_write @initial_value, %new : !pair
  return %old : !pair
}

// CHECK: [[BLOB]]: "0x02000000003C0040"
{-# dialect_resources: {builtin: {one_and_two: "0x040000000000803F00000040"}} #-}
