// RUN: test-print-bounds %s --rough | FileCheck %s

// CHECK-LABEL: @branch
// CHECK: scf.if: [-2, 2] looseness 0
func.func @branch(%c: i1, %x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    %1 = arith.negf %x : f32
    scf.yield %1 : f32
  }
  return
}

!t = tensor<f32>

// CHECK-LABEL: @branch_with_arguments
// CHECK:         tosa.cond_if: [-2, 2]
// CHECK-COUNT-2: argument: [-2, -1]
func.func @branch_with_arguments(%c: tensor<i1>, %x: !t {precast.range = array<f64: -2.0, -1.0>}) {
  %0 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: !t):
    tosa.yield %a : !t
  }, {
  ^bb0(%a: !t):
    %1 = tosa.abs %a : (!t) -> !t
    tosa.yield %1 : !t
  }) : (tensor<i1>, !t) -> !t
  return
}

// h / 2 + x stays in [0, 4] if it starts there.
// CHECK-LABEL: @loop_that_settles
// CHECK:      scf.for: [0, 4] looseness 0
// CHECK-NEXT: argument: [0, 10]
// CHECK:      math.fma: [0, 3]
func.func @loop_that_settles(%start: f32 {precast.range = array<f64: 0.0, 4.0>},
                             %x: f32 {precast.range = array<f64: 0.0, 1.0>}) {
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %end = arith.constant 10 : index
  %half = arith.constant 0.5 : f32
  %0 = scf.for %i = %first to %end step %step iter_args(%h = %start) -> f32 {
    %1 = math.fma %h, %half, %x : f32
    scf.yield %1 : f32
  }
  return
}

// CHECK-LABEL: @loop_that_grows
// CHECK: scf.for: [-3.4e+38, 3.4e+38] nan -inf +inf unanchored
func.func @loop_that_grows(%n: index, %x: f32 {precast.range = array<f64: 0.0, 1.0>}) {
  %0 = scf.for %i = %n to %n step %n iter_args(%h = %x) -> f32 {
    %1 = arith.addf %h, %x : f32
    scf.yield %1 : f32
  }
  return
}

// It is widened to anything, of which tanh gives [-1, 1]. It may also not run at all.
// CHECK-LABEL: @loop_with_a_limit
// CHECK: scf.for: [-1, 5] nan looseness 0
func.func @loop_with_a_limit(%n: index, %x: f32 {precast.range = array<f64: -5.1, -5.0>}) {
  %five = arith.constant 5.0 : f32
  %0 = scf.for %i = %n to %n step %n iter_args(%h = %five) -> f32 {
    %1 = arith.addf %h, %x : f32
    %2 = math.tanh %1 : f32
    scf.yield %2 : f32
  }
  return
}

// The result is what the first region hands on.
// CHECK-LABEL: @two_phases
// CHECK: scf.while: [-2, -1]
// CHECK-NEXT: argument: [1, 2]
func.func @two_phases(%c: i1, %x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = scf.while (%a = %x) : (f32) -> f32 {
    %1 = arith.negf %a : f32
    scf.condition(%c) %1 : f32
  } do {
  ^bb0(%b: f32):
    %2 = math.absf %b : f32
    scf.yield %2 : f32
  }
  return
}

// CHECK-LABEL: @while_loop
// CHECK: tosa.while_loop: [-2, 2]
func.func @while_loop(%c: tensor<i1>, %x: !t {precast.range = array<f64: -2.0, -1.0>}) {
  %0 = "tosa.while_loop"(%x) ({
  ^bb0(%a: !t):
    tosa.yield %c : tensor<i1>
  }, {
  ^bb0(%a: !t):
    %1 = tosa.abs %a : (!t) -> !t
    tosa.yield %1 : !t
  }) : (!t) -> !t
  return
}

// CHECK-LABEL: @jumps_are_not_followed
// CHECK:      argument: [1, 2]
// CHECK-NEXT: argument: {{.*}} unanchored
// CHECK-NEXT: arith.negf: [-2, -1]
func.func @jumps_are_not_followed(%x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  cf.br ^next(%x : f32)
^next(%y: f32):
  %0 = arith.negf %x : f32
  return
}

// CHECK-LABEL: @unknown_region
// CHECK:      tf.Region: {{.*}} unanchored
// CHECK-NEXT: argument: {{.*}} unanchored
// CHECK-NEXT: arith.negf: [-2, -1]
func.func @unknown_region(%x: f32 {precast.range = array<f64: 1.0, 2.0>}) {
  %0 = "tf.Region"() ({
  ^bb0(%y: f32):
    %1 = arith.negf %x : f32
    "tf.Yield"(%1) : (f32) -> ()
  }) : () -> f32
  return
}
