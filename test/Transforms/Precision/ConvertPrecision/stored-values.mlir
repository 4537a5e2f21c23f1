// A global that keeps its type is checked where a converted op reads it.
// RUN: precast-opt %s --split-input-file --precast-convert-precision='from=i64,f32 to=i32,f16' --verify-diagnostics -o /dev/null
// RUN: grep -v expected- %s | not precast-opt --split-input-file --precast-convert-precision='from=i64,f32 to=i32,f16 overflow=error' 2>&1 | FileCheck %s
// CHECK-COUNT-4: error: 1 of this {{.*}} values do not fit
// CHECK-NOT: error

// expected-warning @+1 {{1 of this memref.global's values do not fit i32, in which arith.addi would read them}}
memref.global constant @table : memref<2xi64> = dense<[9223372036854775807, 3]>
func.func @unknown_dialect(%i: index, %x: i64) -> i64 {
  %table = memref.get_global @table : memref<2xi64>
  %entry = memref.load %table[%i] : memref<2xi64>
  %sum = arith.addi %entry, %x : i64
  return %sum : i64
}

// -----

// expected-warning @+1 {{1 of this ml_program.global's values do not fit f16, in which arith.negf would read them}}
ml_program.global public @scales(dense<[1.0e9, 1.0]> : tensor<2xf32>) : tensor<2xf32>
func.func @public_global() -> tensor<2xf32> {
  %scales = ml_program.global_load @scales : tensor<2xf32>
  %y = arith.negf %scales : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// expected-warning @+1 {{1 of this tosa.variable's values do not fit f16, in which tosa.abs would read them}}
"tosa.variable"() {precast.keep, sym_name = "peak", var_shape = dense<2> : tensor<1xindex>, type = f32,
                   initial_value = dense<[1.0e9, 1.0]> : tensor<2xf32>} : () -> ()
func.func @kept_variable() -> tensor<2xf32> {
  %peak = tosa.variable_read @peak : tensor<2xf32>
  %y = tosa.abs %peak : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

memref.global constant @seed : memref<i64> = dense<9223372036854775807>
func.func @reader_keeps_its_type(%x: i64) -> i64 {
  %seed = memref.get_global @seed : memref<i64>
  %state = memref.load %seed[] : memref<i64>
  %y = arith.shrui %state, %x : i64
  return %y : i64
}

// -----

// expected-warning @+1 {{1 of this ml_program.global's values do not fit f16}}
ml_program.global public @scale(1.0e9 : f32) : f32
func.func @scalar_global() -> f32 {
  %scale = ml_program.global_load @scale : f32
  %y = arith.negf %scale : f32
  return %y : f32
}
