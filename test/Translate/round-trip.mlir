// What the reference model cannot run must still come back from a file as it went in.
// RUN: precast-translate --export-tosa %s -o %t.tosa
// RUN: precast-translate --import-tosa %t.tosa -o %t.mlir
// RUN: mlir-opt --mlir-print-debuginfo --mlir-print-local-scope %t.mlir | FileCheck %s

// The bytes are the same on every run, and after any further trip through text, bytecode or a pipe.
// RUN: precast-translate --export-tosa %s | cmp - %t.tosa
// RUN: precast-translate --export-tosa %t.mlir | cmp - %t.tosa
// RUN: cat %t.tosa | precast-translate -import-tosa -emit-bytecode | precast-translate -export-tosa | cmp - %t.tosa

// The input may also be the output.
// RUN: cp %t.tosa "%t é.tosa"
// RUN: precast-translate --import-tosa "%t é.tosa" -o "%t é.tosa"
// RUN: cmp "%t é.tosa" %t.mlir

// CHECK: tosa.variable @"rnn/state" = dense<[1, 2]> : tensor<2xi8> loc("Variable_0")
// CHECK: tosa.variable @unset : tensor<f16>
tosa.variable @"rnn/state" = dense<[1, 2]> : tensor<2xi8> loc("Variable_0")
tosa.variable @unset : tensor<f16>

// CHECK: func.func @main(%arg0: tensor<?x2xf32> {ml_program.identifier = "image:0"}
// CHECK-SAME: %arg1: tensor<*xf32> {ml_program.identifier = "input_1"}
// CHECK-SAME: -> (tensor<?x2xf32> {ml_program.identifier = "same"}
func.func @main(%x: tensor<?x2xf32> {ml_program.identifier = "image:0"}, %any: tensor<*xf32>,
                %flag: tensor<i1>, %byte: tensor<1xi8>) -> (tensor<?x2xf32>, tensor<i8>) {
  // A name is unique, and an output has the first claim to it.
  // CHECK: tosa.abs %arg0 {{.*}} loc("same_1"("model.py":3:1))
  // CHECK: tosa.exp {{.*}} loc("same"(callsite("inner" at "outer")))
  %0 = tosa.abs %x : (tensor<?x2xf32>) -> tensor<?x2xf32> loc("same"("model.py":3:1))
  %1 = tosa.exp %0 : (tensor<?x2xf32>) -> tensor<?x2xf32> loc("same"(callsite("inner" at "outer")))

  // CHECK: tosa.log {{.*}} loc("norm"(fused["conv", "norm"]))
  %2 = tosa.log %any : (tensor<*xf32>) -> tensor<*xf32> loc(fused["conv", "norm"])

  // CHECK: tosa.custom %arg0 {domain_name = "org.example", implementation_attrs = "a\00\FF", operator_name = "split"}
  // CHECK-SAME: loc("left"("right"(fused<"{\22node\22: 1}">[unknown])))
  %3:2 = tosa.custom %x {operator_name = "split", domain_name = "org.example", implementation_attrs = "a\00\FF"}
      : (tensor<?x2xf32>) -> (tensor<?x1xf32>, tensor<?x1xf32>) loc("left"("right"(fused<"{\22node\22: 1}">[unknown])))

  // CHECK: tosa.cond_if
  // CHECK: %[[STATE:.*]] = tosa.variable_read @"rnn/state"
  // CHECK: tosa.variable_write @"rnn/state", %[[STATE]]
  %taken = "tosa.cond_if"(%flag) ({
    %state = tosa.variable_read @"rnn/state" : tensor<2xi8>
    tosa.variable_write @"rnn/state", %state : tensor<2xi8>
    tosa.yield %flag : tensor<i1>
  }, {
    tosa.yield %flag : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>

  // CHECK: tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
  %scalar = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
  %4 = tosa.reshape %byte, %scalar : (tensor<1xi8>, !tosa.shape<0>) -> tensor<i8>
  return %1, %4 : tensor<?x2xf32>, tensor<i8>
}
