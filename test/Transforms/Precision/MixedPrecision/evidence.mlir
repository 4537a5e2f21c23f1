// `evidence` is the least evidence on which an op goes narrow.
// RUN: split-file %s %t
// RUN: precast-opt %t/proved.mlir --allow-unregistered-dialect --precast-mixed-precision='evidence=proved explain=true' --verify-diagnostics=only-expected | FileCheck %t/proved.mlir
// RUN: precast-opt %t/too-large.mlir --precast-mixed-precision=evidence=proved 2>&1 | FileCheck %t/too-large.mlir
// RUN: precast-opt %t/levels.mlir --precast-mixed-precision=evidence=proved 2>&1 | FileCheck %t/levels.mlir --check-prefix=PROVED
// RUN: precast-opt %t/levels.mlir --precast-mixed-precision=evidence=observed 2>&1 | FileCheck %t/levels.mlir --check-prefix=OBSERVED
// RUN: precast-opt %t/levels.mlir --precast-mixed-precision 2>&1 | FileCheck %t/levels.mlir --check-prefix=ASSUMED --implicit-check-not=warning
// RUN: precast-opt %t/signature.mlir --precast-mixed-precision='evidence=proved convert-io=true' 2>&1 | FileCheck %t/signature.mlir --check-prefix=PROVED
// RUN: precast-opt %t/signature.mlir --precast-mixed-precision=convert-io=true 2>&1 | FileCheck %t/signature.mlir --check-prefix=ASSUMED

//--- proved.mlir
!x = tensor<2x2xf32>
!vector = tensor<2xf32>

// CHECK-LABEL: @fits_for_every_promised_input
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @fits_for_every_promised_input(%x: !x {precast.range = array<f64: 0.0, 16000.0>}) -> !x {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [1.0, 3.0]]> : !x} : () -> !x
  // expected-remark-re @+1 {{narrowed relay.dense to f16: proved to fit (bound 64{{[0-9.]+}}, limit 65504)}}
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @no_promise
// CHECK-NOT: f16
// CHECK: return
func.func @no_promise(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<0.5> : !x} : () -> !x
  // expected-remark @+1 {{kept relay.dense in f32: nothing bounds its values; an argument may lack a precast.range}}
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

// The bounds are 40, 800, 16000 and 320000, and a little more for rounding.
// CHECK-LABEL: @only_the_layers_that_fit
// CHECK-COUNT-3: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf32>
func.func @only_the_layers_that_fit(%x: !x {precast.range = array<f64: -2.0, 2.0>}) -> !x {
  %w = "relay.const"() {value = dense<[[10.0, -10.0], [10.0, 10.0]]> : !x} : () -> !x
  %a = "relay.dense"(%x, %w) : (!x, !x) -> !x
  %b = "relay.dense"(%a, %w) : (!x, !x) -> !x
  %c = "relay.dense"(%b, %w) : (!x, !x) -> !x
  // expected-remark-re @+1 {{kept relay.dense in f32: it is not proved to fit (bound 32{{[0-9]+}}, limit 65504)}}
  %y = "relay.dense"(%c, %w) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @a_norm_needs_no_promise
// CHECK: "relay.layer_norm"{{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @a_norm_needs_no_promise(%x: !x) -> !x {
  %ones = "relay.const"() {value = dense<1.0> : !vector} : () -> !vector
  %w = "relay.const"() {value = dense<[[3.0, 4.0], [1.0, 1.0]]> : !x} : () -> !x
  %n = "relay.layer_norm"(%x, %ones, %ones) : (!x, !vector, !vector) -> !x
  // sqrt(2) * |(3, 4)| + 7
  // expected-remark-re @+1 {{narrowed relay.dense to f16: proved to fit (bound 14.1{{[0-9]*}}, limit 65504)}}
  %y = "relay.dense"(%n, %w) : (!x, !x) -> !x
  return %y : !x
}

// A root makes no demand on its operand. But a value just above zero may round to one just below.
// CHECK-LABEL: @feeds_a_hazard
// CHECK-NOT: f16
// CHECK: return
func.func @feeds_a_hazard(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds an op whose operand may be zero, or out of its domain, relay.sqrt}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = "relay.sqrt"(%a) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @a_relu_removes_the_hazard
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @a_relu_removes_the_hazard(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %b = "relay.relu"(%a) : (!x) -> !x
  %y = "relay.sqrt"(%b) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @feeds_an_unknown_op
// CHECK-NOT: f16
// CHECK: return
func.func @feeds_an_unknown_op(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds an op that Precast has no bound for, npu.op}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = "npu.op"(%a) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @picks_between_a_number_and_infinity
// CHECK-NOT: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: return
func.func @picks_between_a_number_and_infinity(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %infinity = "relay.const"() {value = dense<0x7F800000> : !x} : () -> !x
  // expected-remark @+1 {{kept relay.dense in f32: it steers a choice among values that may not be finite, relay.where}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %less = "relay.less"(%a, %x) : (!x, !x) -> tensor<2x2xi1>
  %y = "relay.where"(%less, %x, %infinity) : (tensor<2x2xi1>, !x, !x) -> !x
  return %y : !x
}

// Whether a value is infinite does not depend on its digits.
// CHECK-LABEL: @a_test_for_infinity_steers_nothing
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @a_test_for_infinity_steers_nothing(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %infinity = "relay.const"() {value = dense<0x7F800000> : !x} : () -> !x
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %less = "relay.less"(%a, %infinity) : (!x, !x) -> tensor<2x2xi1>
  %y = "relay.where"(%less, %x, %infinity) : (tensor<2x2xi1>, !x, !x) -> !x
  return %y : !x
}

// The root is safe only on the branch that f32 would take.
// CHECK-LABEL: @steers_a_branch
// CHECK-NOT: f16
// CHECK: return
func.func @steers_a_branch(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  // expected-remark @+1 {{kept relay.dense in f32: it steers control flow, in a module with dynamic sizes or values that may not be finite, scf.if}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %element = tensor.extract %a[%first, %first] : !x
  %positive = arith.cmpf ogt, %element, %zero : f32
  %y = scf.if %positive -> !x {
    %root = "relay.sqrt"(%x) : (!x) -> !x
    scf.yield %root : !x
  } else {
    scf.yield %x : !x
  }
  return %y : !x
}

// CHECK-LABEL: @a_hazard_behind_a_call
// CHECK-NOT: f16
// CHECK: return
func.func @a_hazard_behind_a_call(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> !x {
  // expected-remark @+1 {{out of its domain, relay.sqrt}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = call @root(%a) : (!x) -> !x
  return %y : !x
}

func.func private @root(%x: !x) -> !x {
  %y = "relay.sqrt"(%x) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @decides_a_size
// CHECK-NOT: f16
// CHECK: return
func.func @decides_a_size(%x: !x {precast.range = array<f64: -1.0, 1.0>}) -> tensor<2x1xf32> {
  %w = "relay.const"() {value = dense<[[1.0, -1.0], [1.0, 3.0]]> : !x} : () -> !x
  // expected-remark @+1 {{kept relay.dense in f32: it decides the size of a tensor, tensor.extract_slice}}
  %scores = "relay.dense"(%x, %w) : (!x, !x) -> !x
  %none = arith.constant 0 : index
  %both = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %score = tensor.extract %scores[%none, %none] : !x
  %passes = arith.cmpf ogt, %score, %zero : f32
  %count = arith.select %passes, %both, %none : index
  %part = tensor.extract_slice %x[0, 0] [2, %count] [1, 1] : !x to tensor<2x?xf32>
  %y = tosa.reduce_max %part {axis = 1 : i32} : (tensor<2x?xf32>) -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @only_has_a_dynamic_size
// CHECK: "relay.dense"{{.*}} -> tensor<?x2xf16>
func.func @only_has_a_dynamic_size(%x: tensor<?x2xf32> {precast.range = array<f64: -1.0, 1.0>}) -> tensor<?x1xf32> {
  %w = "relay.const"() {value = dense<[[1.0, -1.0], [1.0, 3.0]]> : !x} : () -> !x
  %scores = "relay.dense"(%x, %w) : (tensor<?x2xf32>, !x) -> tensor<?x2xf32>
  %first = arith.constant 0 : index
  %rows = tensor.dim %scores, %first : tensor<?x2xf32>
  %y = tensor.extract_slice %scores[0, 0] [%rows, 1] [1, 1] : tensor<?x2xf32> to tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

//--- too-large.mlir
// CHECK: warning: 100% of the multiply-adds and 100% of the weight bytes stay wide, mainly as this relay.dense does: its range comes near overflow {{.*}}; precast-rescale, or bf16, may
!x = tensor<2x2xf32>
func.func @main(%x: !x {precast.range = array<f64: 0.0, 1.0e6>}) -> !x {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [1.0, 3.0]]> : !x} : () -> !x
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}

//--- levels.mlir
!x = tensor<2x2xf32>

// PROVED: levels.mlir:[[#@LINE+13]]:8: warning: 67% of the multiply-adds {{.*}}: nothing bounds {{.*}}; evidence=proved needs a precast.range
// PROVED: "relay.dense"{{.*}} -> tensor<2x2xf16>
// PROVED-COUNT-2: "relay.dense"{{.*}} -> tensor<2x2xf32>
// OBSERVED: warning: 33% of the multiply-adds {{.*}}; evidence=observed needs the ranges
// OBSERVED-COUNT-2: "relay.dense"{{.*}} -> tensor<2x2xf16>
// OBSERVED: "relay.dense"{{.*}} -> tensor<2x2xf32>
// ASSUMED-COUNT-3: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @main(%promised: !x {precast.range = array<f64: -1.0, 1.0>},
                %seen: !x {precast.observed = array<f64: -1.0, 1.0>},
                %unknown: !x) -> (!x, !x, !x) {
  %w = "relay.const"() {value = dense<0.5> : !x} : () -> !x
  %a = "relay.dense"(%promised, %w)
    : (!x, !x) -> !x
  %b = "relay.dense"(%seen, %w)
    : (!x, !x) -> !x
  %c = "relay.dense"(%unknown, %w)
    : (!x, !x) -> !x
  return %a, %b, %c : !x, !x, !x
}

//--- signature.mlir
!x = tensor<2xf32>

// PROVED: warning: argument 1 of this function stays f32: it is not proved to fit (bound 1e+06, limit 65504)
// PROVED: warning: result 1 of this function stays f32
// PROVED: @main(%arg0: tensor<2xf16> {{.*}}, %arg1: tensor<2xf32> {{.*}}) -> (tensor<2xf16>, tensor<2xf32>)
// ASSUMED: warning: argument 1 of this function may overflow its new type: its range comes near overflow (bound 1e+06, limit 65504)
// ASSUMED: @main(%arg0: tensor<2xf16> {{.*}}, %arg1: tensor<2xf16> {{.*}}) -> (tensor<2xf16>, tensor<2xf16>)
func.func @main(%small: !x {precast.range = array<f64: 0.0, 1.0>},
                %large: !x {precast.range = array<f64: 0.0, 1.0e6>})
    -> (!x, !x) {
  return %small, %large : !x, !x
}
