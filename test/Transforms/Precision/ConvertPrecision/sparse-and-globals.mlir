// A sparse constant and a global's value are checked and converted as a dense constant is.
// RUN: precast-opt %s --split-input-file --precast-convert-precision='from=i64,f32 to=i32,f16 convert-io=true' --verify-diagnostics | FileCheck %s
// RUN: grep -v expected- %s | not precast-opt --split-input-file --precast-convert-precision='from=i64,f32 to=i32,f16 convert-io=true overflow=error' 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR-COUNT-4: error: 1 of this constant's 2 values do not fit

// CHECK-LABEL: @sparse_integers
// CHECK-NEXT: arith.constant sparse<{{\[}}[0], [2]], [7, -2147483648]> : tensor<5xi32>
func.func @sparse_integers() -> tensor<5xi64> {
  // expected-warning @+1 {{converting this constant to i32 clamped 1}}
  %c = arith.constant sparse<[[0], [2]], [7, -5000000000]> : tensor<5xi64>
  return %c : tensor<5xi64>
}

// -----

// CHECK-LABEL: @sparse_floats
// CHECK-NEXT: sparse<{{\[}}[0], [2]], [5.000000e-01, 6.550400e+04]> : tensor<5xf16>
func.func @sparse_floats() -> tensor<5xf32> {
  // expected-warning @+1 {{converting this constant to f16 clamped 1}}
  %c = "tosa.const"() {values = sparse<[[0], [2]], [0.5, 1.0e9]> : tensor<5xf32>} : () -> tensor<5xf32>
  return %c : tensor<5xf32>
}

// -----

// CHECK-LABEL: ml_program.global private mutable @counts(dense<[2147483647, 3]> : tensor<2xi32>) : tensor<2xi32>
// expected-warning @+1 {{converting this constant to i32 clamped 1}}
ml_program.global private mutable @counts(dense<[5000000000, 3]> : tensor<2xi64>) : tensor<2xi64>

// CHECK-LABEL: @load_and_store
// CHECK-NEXT: ml_program.global_load @counts : tensor<2xi32>
// CHECK-NEXT: ml_program.global_store @counts = %arg0 : tensor<2xi32>
func.func @load_and_store(%new: tensor<2xi64>) -> tensor<2xi64> {
  %old = ml_program.global_load @counts : tensor<2xi64>
  ml_program.global_store @counts = %new : tensor<2xi64>
  return %old : tensor<2xi64>
}

// -----

// CHECK-LABEL: ml_program.global private @sparse_global(sparse<{{\[}}[0], [2]], [7, 2147483647]> : tensor<5xi32>)
// expected-warning @+1 {{converting this constant to i32 clamped 1}}
ml_program.global private @sparse_global(sparse<[[0], [2]], [7, 5000000000]> : tensor<5xi64>) : tensor<5xi64>

// CHECK-LABEL: ml_program.global public @others_may_read(dense<1> : tensor<2xi64>)
ml_program.global public @others_may_read(dense<1> : tensor<2xi64>) : tensor<2xi64>
