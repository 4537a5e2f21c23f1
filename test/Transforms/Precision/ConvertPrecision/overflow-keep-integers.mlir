// Under overflow=keep, an op on integers changes its type only if that is proved to change nothing.
// RUN: precast-opt %s --precast-convert-precision='from=i64,i8 to=i32,i16 overflow=keep convert-io=true explain=true' --verify-diagnostics=only-expected | FileCheck %s

!ids = tensor<2xi64>
!shift = tensor<1xi8>

// CHECK-LABEL: @no_promise(%arg0: i64) -> i64
// CHECK-NEXT: arith.addi %arg0, %arg0 : i64
func.func @no_promise(%x: i64) -> i64 {
  // expected-remark @+1 {{kept arith.addi in i64: it is not proved to fit i32 (bound 9.22337203685478e+18, limit 2147483647)}}
  %y = arith.addi %x, %x : i64
  return %y : i64
}

// CHECK-LABEL: @just_fits(%arg0: i32 {{.*}}) -> i32
// CHECK: arith.addi {{.*}} : i32
func.func @just_fits(%x: i64 {precast.range = array<f64: 0.0, 2147483646.0>}) -> i64 {
  %one = arith.constant 1 : i64
  %y = arith.addi %x, %one : i64
  return %y : i64
}

// CHECK-LABEL: @one_too_many(%arg0: i32 {{.*}}) -> i64
// CHECK: arith.addi {{.*}} : i64
func.func @one_too_many(%x: i64 {precast.range = array<f64: 0.0, 2147483647.0>}) -> i64 {
  %one = arith.constant 1 : i64
  // expected-remark @+1 {{kept arith.addi in i64: it is not proved to fit i32 (bound 2147483648, limit 2147483647)}}
  %y = arith.addi %x, %one : i64
  return %y : i64
}

// CHECK-LABEL: @one_too_few
// CHECK: "relay.subtract"{{.*}} -> tensor<2xi64>
func.func @one_too_few(%x: !ids {precast.range = array<f64: -2147483648.0, 0.0>}) -> !ids {
  %one = "relay.const"() {value = dense<1> : !ids} : () -> !ids
  // expected-remark @+1 {{(bound -2147483649, limit -2147483648)}}
  %y = "relay.subtract"(%x, %one) : (!ids, !ids) -> !ids
  return %y : !ids
}

// A record is no proof.
// CHECK-LABEL: @only_observed(%arg0: i64
// CHECK-NEXT: arith.addi {{.*}} : i64
func.func @only_observed(%x: i64 {precast.observed = array<f64: 0.0, 9.0>}) -> i64 {
  %y = arith.addi %x, %x {precast.range = array<f64: 0.0, 18.0>} : i64
  return %y : i64
}

// CHECK-LABEL: @narrow_again_after_a_remainder({{.*}}) -> i32
// CHECK: arith.muli {{.*}} : i64
// CHECK: arith.remsi {{.*}} : i64
// CHECK: arith.addi {{.*}} : i32
func.func @narrow_again_after_a_remainder(%x: i64 {precast.range = array<f64: 0.0, 50000.0>}) -> i64 {
  %prime = arith.constant 999983 : i64
  %0 = arith.muli %x, %prime : i64
  // expected-remark @+1 {{kept arith.remsi in i64: it is not proved to fit i32 (bound 49999150000, limit 2147483647)}}
  %1 = arith.remsi %0, %prime : i64
  %2 = arith.addi %1, %x : i64
  return %2 : i64
}

// CHECK-LABEL: @index_times_a_large_number
// CHECK: tosa.argmax {{.*}} -> tensor<2xi32>
// CHECK: tosa.mul {{.*}} -> tensor<2xi64>
func.func @index_times_a_large_number(%x: tensor<2x100xf32>) -> !ids {
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %c = "tosa.const"() {values = dense<100000000> : !ids} : () -> !ids
  %i = tosa.argmax %x {axis = 1 : i32} : (tensor<2x100xf32>) -> !ids
  // expected-remark @+1 {{kept tosa.mul in i64: it is not proved to fit i32 (bound 9900000000, limit 2147483647)}}
  %y = tosa.mul %i, %c, %shift : (!ids, !ids, !shift) -> !ids
  return %y : !ids
}

// CHECK-LABEL: @no_constant_is_clamped
// CHECK: arith.constant 5000000000 : i64
func.func @no_constant_is_clamped(%x: i64 {precast.range = array<f64: 0.0, 9.0>}) -> i64 {
  %c = arith.constant 5000000000 : i64
  %y = arith.minsi %x, %c : i64
  return %y : i64
}

// CHECK-LABEL: @comparison_of_large_numbers
// CHECK-NEXT: tosa.equal %arg0, %arg1 : (tensor<2xi64>
func.func @comparison_of_large_numbers(%x: !ids, %y: !ids) -> tensor<2xi1> {
  %z = tosa.equal %x, %y : (!ids, !ids) -> tensor<2xi1>
  return %z : tensor<2xi1>
}

// The least i32 fits, but its remainder by -1 would trap.
// CHECK-LABEL: @remainder_that_would_trap
// CHECK: arith.remsi {{.*}} : i64
func.func @remainder_that_would_trap(%x: i32) -> i64 {
  %c = arith.constant -1 : i64
  %0 = arith.extsi %x : i32 to i64
  %1 = arith.remsi %0, %c : i64
  return %1 : i64
}

// CHECK-LABEL: @wraps_in_its_old_type
// CHECK: arith.maxsi {{.*}} : i16
// CHECK: arith.addi {{.*}} : i8
func.func @wraps_in_its_old_type(%x: i8, %y: i8) -> i8 {
  %0 = arith.maxsi %x, %y : i8
  // expected-remark @+1 {{kept arith.addi in i8: it is not proved to fit i8 (bound 254, limit 127)}}
  %1 = arith.addi %0, %0 : i8
  return %1 : i8
}

// CHECK-LABEL: @short_sum_and_long_sum
// CHECK: tosa.reduce_sum {{.*}} -> tensor<1x3xi32>
// CHECK: tosa.reduce_sum {{.*}} -> tensor<2x1xi64>
func.func @short_sum_and_long_sum(%x: tensor<2x3xi64> {precast.range = array<f64: 0.0, 1.0e9>}) -> (tensor<1x3xi64>, tensor<2x1xi64>) {
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x3xi64>) -> tensor<1x3xi64>
  %1 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x3xi64>) -> tensor<2x1xi64>
  return %0, %1 : tensor<1x3xi64>, tensor<2x1xi64>
}

// CHECK-LABEL: @linalg_op_stays_with_its_body
// CHECK: linalg.add {{.*}} -> tensor<2xi32>
// CHECK: linalg.mul ins({{.*}} : tensor<2xi64>, tensor<2xi64>) outs({{.*}} : tensor<2xi64>)
func.func @linalg_op_stays_with_its_body(%x: !ids {precast.range = array<f64: 0.0, 50000.0>}) -> !ids {
  %empty = tensor.empty() : !ids
  %0 = linalg.add ins(%x, %x : !ids, !ids) outs(%empty : !ids) -> !ids
  // expected-remark @+1 {{(bound 10000000000, limit 2147483647)}}
  %1 = linalg.mul ins(%0, %0 : !ids, !ids) outs(%empty : !ids) -> !ids
  return %1 : !ids
}

// CHECK-LABEL: @linalg_sums
// CHECK: linalg.reduce {{.*}} outs(%{{.+}} : tensor<3xi32>)
// CHECK: linalg.reduce {{.*}} outs(%{{.+}} : tensor<2xi64>)
func.func @linalg_sums(%x: tensor<2x3xi64> {precast.range = array<f64: 0.0, 1.0e9>}) -> (tensor<3xi64>, !ids) {
  %three = arith.constant dense<0> : tensor<3xi64>
  %two = arith.constant dense<0> : !ids
  %0 = linalg.reduce { arith.addi } ins(%x : tensor<2x3xi64>) outs(%three : tensor<3xi64>) dimensions = [0]
  %1 = linalg.reduce { arith.addi } ins(%x : tensor<2x3xi64>) outs(%two : !ids) dimensions = [1]
  return %0, %1 : tensor<3xi64>, !ids
}

// CHECK-LABEL: @value_that_grows_in_a_loop
// CHECK: scf.for {{.*}} -> (i64)
// CHECK-NEXT: arith.addi {{.*}} : i64
func.func @value_that_grows_in_a_loop(%steps: index) -> i64 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = arith.constant 1 : i64
  %y = scf.for %i = %zero to %steps step %one iter_args(%power = %start) -> i64 {
    %0 = arith.addi %power, %power : i64
    scf.yield %0 : i64
  }
  return %y : i64
}

// CHECK-LABEL: @large(dense<5000000000> : tensor<2xi64>)
ml_program.global private @large(dense<5000000000> : !ids) : !ids
// CHECK-LABEL: @small(dense<5> : tensor<2xi32>)
ml_program.global private @small(dense<5> : !ids) : !ids
func.func @globals() -> (!ids, !ids) {
  %0 = ml_program.global_load_const @large : !ids
  %1 = ml_program.global_load_const @small : !ids
  return %0, %1 : !ids, !ids
}
