// The layers are named in Inputs/choices.json. Each weight comes from a fold, which the pass runs first.
// RUN: precast-opt %s --precast-apply-plan=plan=%S/Inputs/choices.json -o %t 2> %t.warnings
// RUN: FileCheck %s --implicit-check-not=precast.layer < %t
// RUN: FileCheck %s --check-prefix=WARNING --implicit-check-not=warning: < %t.warnings
// RUN: %stock-opt --pass-pipeline='builtin.module(precast-optimize{plan=%S/Inputs/choices.json})' %s | diff - %t

!x = tensor<512xf32>
!column = tensor<2x1xf32>
!w = tensor<2x512xf32>
!y = tensor<2xf32>

// CHECK-LABEL: @not_named(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
func.func @not_named(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("not_named")
  return %0 : !y
}

// CHECK-LABEL: @name_alone(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
func.func @name_alone(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("name_alone")
  return %0 : !y
}

// CHECK-LABEL: @in_f16(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf16>
func.func @in_f16(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("in_f16")
  return %0 : !y
}

// CHECK-LABEL: @in_bf16(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xbf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2xbf16>
func.func @in_bf16(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("in_bf16")
  return %0 : !y
}

// CHECK-LABEL: @other_spelling(
// CHECK: "relay.dense"{{.*}} -> tensor<2xf16>
func.func @other_spelling(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("other_spelling")
  return %0 : !y
}

// CHECK-LABEL: @f16_weight(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
func.func @f16_weight(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("f16_weight")
  return %0 : !y
}

// CHECK-LABEL: @fp8_weight(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf8E4M3FN>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
func.func @fp8_weight(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("fp8_weight")
  return %0 : !y
}

// CHECK-LABEL: @i8_weight(
// CHECK: "relay.const"{{.*}} -> tensor<2x16x32xi8>
// CHECK: "relay.const"{{.*}} -> tensor<2x16x1xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
func.func @i8_weight(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("i8_weight")
  return %0 : !y
}

// CHECK-LABEL: @i4_even_in_the_last_layer(
// CHECK: "relay.const"{{.*}} -> tensor<2x16x1x16xi8>
// CHECK: "relay.const"{{.*}} -> tensor<2x16x1x1xf16>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf16>
func.func @i4_even_in_the_last_layer(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("i4_even_in_the_last_layer")
  return %0 : !y
}

// CHECK-LABEL: @groups_of_128(
// CHECK: "relay.const"{{.*}} -> tensor<2x4x128xi8>
func.func @groups_of_128(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("groups_of_128")
  return %0 : !y
}

// CHECK-LABEL: @whole_channels(
// CHECK: "relay.const"{{.*}} -> tensor<2x1x512xi8>
func.func @whole_channels(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("whole_channels")
  return %0 : !y
}

// CHECK-LABEL: @most_bits_decide(
// CHECK: "relay.const"{{.*}} -> tensor<2x16x32xi8>
// CHECK-NOT: xi8>} : ()
func.func @most_bits_decide(%x: !x, %z: !x) -> (!y, !y) {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("most_bits_decide")
  %1 = "relay.dense"(%z, %w) : (!x, !w) -> !y loc("most_bits_decide")
  return %0, %1 : !y, !y
}

// CHECK-LABEL: @by_line_and_column(
// CHECK: "relay.dense"{{.*}} -> tensor<2xf16>
func.func @by_line_and_column(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("model.py":7:3)
  return %0 : !y
}

// CHECK-LABEL: @by_op(
// CHECK: "relay.dense"{{.*}} -> tensor<2xf16>
func.func @by_op(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc(unknown)
  return %0 : !y
}

// CHECK-LABEL: @keep_wins(
// CHECK: "relay.const"{{.*}} -> tensor<2x512xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
// WARNING-DAG: warning: loc("keep_wins"): {{.*}}f16, which the plan asks for: it is marked precast.keep
// WARNING-DAG: warning: loc("keep_wins"): this layer's weight is not stored as i8
func.func @keep_wins(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [3.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) {precast.keep} : (!x, !w) -> !y loc("keep_wins")
  return %0 : !y
}

// CHECK-LABEL: @safety_wins(
// CHECK: "relay.dense"{{.*}} -> tensor<2xf32>
// WARNING-DAG: warning: loc("safety_wins"): {{.*}}f16, which the plan asks for
func.func @safety_wins(%x: !x) -> !y {
  %few = "relay.const"() {value = dense<[[1.0], [1.0e30]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : !x} : () -> !x
  %w = "relay.multiply"(%few, %ones) : (!column, !x) -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !y loc("safety_wins")
  return %0 : !y
}
