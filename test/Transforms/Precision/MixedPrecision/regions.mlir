// Layers go narrow wherever they are, but values that cross a region, a call or a variable stay
// f32. What an op needs of its operands is found across all three.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t
// RUN: precast-run %t --function tosa_branch --compare %s

!matrix = tensor<1x2x2xf32>
!zero = tensor<1xf32>
!x = tensor<2x2xf32>

// CHECK-LABEL: @tosa_branch
// CHECK: tosa.cond_if {{.*}} -> tensor<1x2x2xf32>
// CHECK: %[[Y:.+]] = tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf32>
// CHECK-NEXT: tosa.yield %[[Y]] : tensor<1x2x2xf32>
// CHECK: tosa.yield %{{.+}} : tensor<1x2x2xf32>
func.func @tosa_branch(%x: !matrix) -> !matrix {
  %true = "tosa.const"() {values = dense<true> : tensor<i1>} : () -> tensor<i1>
  %y = "tosa.cond_if"(%true, %x) ({
  ^bb0(%a: !matrix):
    %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
    %w = "tosa.const"() {values = dense<[[[1.0, 2.0], [3.0, 4.0]]]> : !matrix} : () -> !matrix
    %0 = tosa.matmul %a, %w, %zero, %zero : (!matrix, !matrix, !zero, !zero) -> !matrix
    tosa.yield %0 : !matrix
  }, {
  ^bb0(%a: !matrix):
    tosa.yield %a : !matrix
  }) : (tensor<i1>, !matrix) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @scf_loop
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[STATE:.+]] = %arg1) -> (tensor<2x2xf32>)
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%[[STATE]]) : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%[[X]], %[[X]])
// CHECK-NEXT: %[[NEXT:.+]] = "relay.cast"(%[[Y]]) : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: scf.yield %[[NEXT]]
func.func @scf_loop(%n: index, %x: !x) -> !x {
  %y = scf.for %i = %n to %n step %n iter_args(%state = %x) -> !x {
    %next = "relay.dense"(%state, %state) : (!x, !x) -> !x
    scf.yield %next : !x
  }
  return %y : !x
}

// CHECK-LABEL: func private @private_function(%arg0: tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func private @private_function(%x: !x) -> !x {
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: tosa.variable @state = dense<1.000000e+00> : tensor<2x2xf32>
// CHECK: %[[OLD:.+]] = tosa.variable_read @state : tensor<2x2xf32>
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%[[OLD]])
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%[[X]], %[[X]]) {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: %[[NEW:.+]] = tosa.cast %[[Y]]
// CHECK-NEXT: tosa.variable_write @state, %[[NEW]] : tensor<2x2xf32>
tosa.variable @state = dense<1.0> : !x
func.func @variable() {
  %old = tosa.variable_read @state : !x
  %new = "relay.dense"(%old, %old) : (!x, !x) -> !x
  tosa.variable_write @state, %new : !x
  return
}

// CHECK-LABEL: @angle_through_a_call
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
func.func @angle_through_a_call(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a sine or a cosine}}
  %angle = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = call @sine(%angle) : (!x) -> !x
  return %y : !x
}
func.func private @sine(%x: !x) -> !x {
  %y = tosa.sin %x : (!x) -> !x
  return %y : !x
}

tosa.variable @angle : !x

// CHECK-LABEL: @angle_through_a_variable
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
func.func @angle_through_a_variable(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a sine or a cosine}}
  %new = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %old = tosa.variable_read @angle : !x
  tosa.variable_write @angle, %new : !x
  %y = tosa.cos %old : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @angle_through_a_linalg_body
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
func.func @angle_through_a_linalg_body(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a sine or a cosine}}
  %angle = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = linalg.map { math.sin } ins(%angle : !x) outs(%x : !x)
  return %y : !x
}
