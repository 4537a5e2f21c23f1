// RUN: test-print-bounds %s --rough | FileCheck %s
// Calls, variables and globals.

// The function holds what all calls give it, and each call gets its own result.
// CHECK-LABEL: @double
// CHECK: arith.addf: [2, 200]
func.func private @double(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

// CHECK-LABEL: @two_calls
// CHECK: func.call: [2, 4]
// CHECK: func.call: [200, 200]
func.func @two_calls(%x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  %hundred = arith.constant 100.0 : f32
  %0 = call @double(%x) : (f32) -> f32
  %1 = call @double(%hundred) : (f32) -> f32
  return
}

// A promise binds the module's users, and not the function's calls to itself.
// CHECK-LABEL: @recursive
// CHECK-NEXT: argument: {{.*}} unanchored
// CHECK: func.call: {{.*}} unanchored, {{.*}} hazard unknown
func.func @recursive(%x: f32 {precast.range = array<f64: 1.0, 2.0>}) -> f32 {
  %0 = arith.addf %x, %x : f32
  %1 = call @recursive(%0) : (f32) -> f32
  return %1 : f32
}

func.func private @elsewhere(f32) -> f32

// CHECK-LABEL: @escapes
// CHECK-NEXT: argument: {{.*}} unanchored
func.func private @escapes(%x: f32) -> f32 {
  return %x : f32
}

// CHECK-LABEL: @unseen_callers_and_callees
// CHECK: func.call: {{.*}} unanchored, {{.*}} hazard unknown
// CHECK: func.call: [1, 2]
func.func @unseen_callers_and_callees(%x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = call @elsewhere(%x) : (f32) -> f32
  %1 = call @escapes(%x) : (f32) -> f32
  %pointer = constant @escapes : (f32) -> f32
  return
}

!t = tensor<1xf32>
tosa.variable @peak = dense<-1.0> : !t
tosa.variable @total = dense<0.0> : !t
tosa.variable @loosest = dense<[-9.0, 9.0]> : tensor<2xf32>

// A read sees what a later write left in an earlier call.
// CHECK-LABEL: @variable_that_settles
// CHECK: tosa.variable_read: [-1, 6] looseness 0
func.func @variable_that_settles(%x: !t {precast.range = array<f64: 0.0, 6.0>}) {
  %0 = tosa.variable_read @peak : !t
  %1 = tosa.maximum %0, %x : (!t, !t) -> !t
  tosa.variable_write @peak, %1 : !t
  return
}

// CHECK-LABEL: @variable_that_grows
// CHECK: tosa.variable_read: {{.*}} nan -inf +inf unanchored
func.func @variable_that_grows(%x: !t {precast.range = array<f64: 0.0, 6.0>}) {
  %0 = tosa.variable_read @total : !t
  %1 = tosa.add %0, %x : (!t, !t) -> !t
  tosa.variable_write @total, %1 : !t
  return
}

// Each round makes the written value looser, but no larger.
// CHECK-LABEL: @variable_that_only_loosens
// CHECK: tosa.variable_read: [-9, 9] looseness 1
func.func @variable_that_only_loosens() {
  %0 = tosa.variable_read @loosest : tensor<2xf32>
  %w = arith.constant dense<[[0.25, 0.0], [0.0, 0.25]]> : tensor<2x2xf32>
  %1 = "relay.dense"(%0, %w) : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2xf32>
  tosa.variable_write @loosest, %1 : tensor<2xf32>
  return
}

// The variables above take several rounds, which cost other values nothing.
// CHECK-LABEL: @channels_outlast_the_rounds
// CHECK:      arith.negf: [-2, -1]
// CHECK-NEXT:   channels along 0: [-1, -1] [-2, -2]
func.func @channels_outlast_the_rounds() {
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = arith.negf %c : tensor<2xf32>
  return
}

ml_program.global private @fixed(dense<3.0> : !t) : !t
ml_program.global private mutable @own(dense<3.0> : !t) : !t
ml_program.global public mutable @shared(dense<3.0> : !t) : !t
ml_program.global private mutable @hidden(dense<3.0> : !t) : !t

// CHECK-LABEL: @globals
// CHECK: ml_program.global_load_const: [3, 3]
// CHECK: ml_program.global_load: [0, 3]
// CHECK-COUNT-2: ml_program.global_load: {{.*}} unanchored
func.func @globals(%x: !t {precast.range = array<f64: 0.0, 1.0>}) {
  %0 = ml_program.global_load_const @fixed : !t
  %1 = ml_program.global_load @own : !t
  ml_program.global_store @own = %x : !t
  %2 = ml_program.global_load @shared : !t
  %3 = ml_program.global_load @hidden : !t
  %4 = "tf.Assign"() {target = @hidden} : () -> i1
  return
}
