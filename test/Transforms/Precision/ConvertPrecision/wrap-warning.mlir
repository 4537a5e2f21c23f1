// One warning names the ops whose integers are known to pass the new type. Values of which nothing
// is known get none.
// RUN: precast-opt %s --split-input-file --precast-convert-precision='from=i64 to=i32' --verify-diagnostics | FileCheck %s
// RUN: grep -v expected- %s | precast-opt --split-input-file --precast-convert-precision='from=i64 to=i32 overflow=keep' 2>&1 | FileCheck %s --implicit-check-not=warning

!ids = tensor<2xi64>
// CHECK-LABEL: @index_times_a_large_number
func.func @index_times_a_large_number(%x: tensor<2x100xf32>) -> !ids {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %c = "tosa.const"() {values = dense<100000000> : !ids} : () -> !ids
  %i = tosa.argmax %x {axis = 1 : i32} : (tensor<2x100xf32>) -> !ids
  // expected-warning-re @+1 {{2 ops can wrap once converted, which overflow=keep would prevent: tosa.mul at {{.*}} in i32 (bound 9900000000, limit 2147483647), tosa.add at key in i32 (bound 9900000099, limit 2147483647)}}
  %0 = tosa.mul %i, %c, %shift : (!ids, !ids, tensor<1xi8>) -> !ids
  %1 = tosa.add %0, %i : (!ids, !ids) -> !ids loc("key")
  return %1 : !ids
}

// -----

!ids = tensor<2xi64>
// CHECK-LABEL: @promised_to_be_large
func.func @promised_to_be_large(%x: !ids {precast.range = array<f64: 0.0, 1.0e12>}) -> !ids {
  // expected-warning @+1 {{1 op can wrap once converted, which overflow=keep would prevent: relay.relu at}}
  %y = "relay.relu"(%x) : (!ids) -> !ids
  return %y : !ids
}

// -----

// CHECK-LABEL: @position_in_a_linalg_body
func.func @position_in_a_linalg_body() -> tensor<100xi64> {
  %c = arith.constant 100000000 : i64
  %empty = tensor.empty() : tensor<100xi64>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<100xi64>) {
  ^bb0(%out: i64):
    %i = linalg.index 0 : index
    %0 = arith.index_cast %i : index to i64
    // expected-warning @+1 {{1 op can wrap}}
    %1 = arith.muli %0, %c : i64
    linalg.yield %1 : i64
  } -> tensor<100xi64>
  return %y : tensor<100xi64>
}

// -----

// expected-warning @+1 {{2 of this ml_program.global's values do not fit i32}}
ml_program.global public @keeps_its_type(dense<5000000000> : tensor<2xi64>) : tensor<2xi64>
// CHECK-LABEL: @large_value_of_a_public_global
func.func @large_value_of_a_public_global(%x: tensor<2xi64>) -> tensor<2xi64> {
  %0 = ml_program.global_load_const @keeps_its_type : tensor<2xi64>
  // expected-warning @+1 {{1 op can wrap}}
  %1 = arith.minsi %x, %0 : tensor<2xi64>
  return %1 : tensor<2xi64>
}

// -----

// CHECK-LABEL: @many_ops
func.func @many_ops(%x: i64 {precast.range = array<f64: 0.0, 2.0e9>}) -> i64 {
  // expected-warning-re @+1 {{7 ops can wrap{{.*}}, and 2 more}}
  %0 = arith.addi %x, %x : i64
  %1 = arith.addi %0, %x : i64
  %2 = arith.addi %1, %x : i64
  %3 = arith.addi %2, %x : i64
  %4 = arith.addi %3, %x : i64
  %5 = arith.addi %4, %x : i64
  %6 = arith.addi %5, %x : i64
  return %6 : i64
}

// -----

!ids = tensor<1x8xi64>
// CHECK-LABEL: @token_ids_and_positions
func.func @token_ids_and_positions(%ids: !ids, %short: tensor<1x8xi32>, %mask: tensor<1x8xi1>) -> (!ids, tensor<1x1xi64>) {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %width = "tosa.const"() {values = dense<768> : !ids} : () -> !ids
  %long = tosa.cast %short : (tensor<1x8xi32>) -> !ids
  %0 = tosa.mul %long, %width, %shift : (!ids, !ids, tensor<1xi8>) -> !ids
  %1 = tosa.add %0, %ids : (!ids, !ids) -> !ids
  %ones = tosa.cast %mask : (tensor<1x8xi1>) -> !ids
  %length = tosa.reduce_sum %ones {axis = 1 : i32} : (!ids) -> tensor<1x1xi64>
  return %1, %length : !ids, tensor<1x1xi64>
}

// -----

// CHECK-LABEL: @dynamic_size
func.func @dynamic_size(%x: tensor<?xf32>) -> i64 {
  %axis = arith.constant 0 : index
  %size = tensor.dim %x, %axis : tensor<?xf32>
  %0 = arith.index_cast %size : index to i64
  %1 = arith.muli %0, %0 : i64
  return %1 : i64
}
