// Corners of StableHLO and linalg that random graphs seldom reach, each in its smallest form.
// RUN: split-file %s %t

// RUN: precast-opt %t/dynamic-bias.mlir --precast-fold-batch-norm | FileCheck %s --check-prefix=BIAS
// A shift that passes through a layer takes its dynamic size from the layer, not from its own add.
// BIAS: %[[LAYER:.*]] = "stablehlo.dot_general"(%arg0,
// BIAS: "stablehlo.get_dimension_size"(%[[LAYER]])
// BIAS: %[[SUM:.*]] = "stablehlo.add"(%[[LAYER]],
// BIAS: return %[[SUM]]
//--- dynamic-bias.mlir
!rows = tensor<?x2xf32>
func.func @main(%x: !rows, %shape: tensor<2xi32>) -> !rows {
  %p = "stablehlo.constant"() {value = dense<[2.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %w = "stablehlo.constant"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %0 = "stablehlo.dynamic_broadcast_in_dim"(%p, %shape) {broadcast_dimensions = array<i64: 1>} : (tensor<2xf32>, tensor<2xi32>) -> !rows
  %1 = "stablehlo.multiply"(%x, %0) : (!rows, !rows) -> !rows
  %2 = "stablehlo.add"(%1, %0) : (!rows, !rows) -> !rows
  %3 = "stablehlo.dot_general"(%2, %w) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (!rows, tensor<2x2xf32>) -> !rows
  return %3 : !rows
}

// RUN: precast-opt %t/layout.mlir --precast-fold-transposes | FileCheck %s --check-prefix=LAYOUT --implicit-check-not=transpose
// A broadcast takes the new layout itself.
// LAYOUT: "stablehlo.broadcast_in_dim"(%arg1) {broadcast_dimensions = array<i64: 2>} : (tensor<4xf32>) -> tensor<2x3x4xf32>
//--- layout.mlir
func.func @main(%x: tensor<2x3x4xf32>, %bias: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %0 = "stablehlo.transpose"(%x) {permutation = array<i64: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = "stablehlo.broadcast_in_dim"(%bias) {broadcast_dimensions = array<i64: 0>} : (tensor<4xf32>) -> tensor<4x2x3xf32>
  %2 = "stablehlo.add"(%0, %1) : (tensor<4x2x3xf32>, tensor<4x2x3xf32>) -> tensor<4x2x3xf32>
  %3 = "stablehlo.transpose"(%2) {permutation = array<i64: 1, 2, 0>} : (tensor<4x2x3xf32>) -> tensor<2x3x4xf32>
  return %3 : tensor<2x3x4xf32>
}

// RUN: precast-opt %t/uniform.mlir --precast-fold-constants | FileCheck %s --check-prefix=UNIFORM --implicit-check-not=broadcast
// A vector that turns out to hold one value needs no broadcast.
// UNIFORM: dense<2.000000e+00> : tensor<3x2xf32>
//--- uniform.mlir
func.func @main() -> tensor<3x2xf32> {
  %c = "stablehlo.constant"() {value = dense<[2.0, -2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "stablehlo.broadcast_in_dim"(%c) {broadcast_dimensions = array<i64: 1>} : (tensor<2xf32>) -> tensor<3x2xf32>
  %1 = "stablehlo.abs"(%0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// RUN: precast-opt %t/unsigned.mlir --precast-convert-precision="from=i1 to=ui8" | FileCheck %s --check-prefix=UNSIGNED --implicit-check-not=unrealized
// No cast that can be lowered takes a scalar out of an unsigned type.
// UNSIGNED: tensor.extract %arg0[] : tensor<i1>
//--- unsigned.mlir
func.func @main(%x: tensor<i1>) {
  %0 = tensor.extract %x[] : tensor<i1>
  cf.assert %0, "it must hold"
  return
}

// RUN: precast-opt %t/argmax.mlir --precast-convert-precision="from=i32 to=i16" \
// RUN:   --precast-convert-precision="from=f32 to=f16" | FileCheck %s --check-prefix=ARGMAX
// An argmax is still one when its positions come in a narrower type.
// ARGMAX: "stablehlo.iota"() {{.*}} -> tensor<4xi16>
// ARGMAX: (tensor<4xf16>, tensor<4xi32>, tensor<f16>, tensor<i32>) -> (tensor<f16>, tensor<i32>)
//--- argmax.mlir
!f = tensor<f32>
!i = tensor<i32>
func.func @main(%x: tensor<4xf32>) -> !i {
  %positions = "stablehlo.iota"() {iota_dimension = 0} : () -> tensor<4xi32>
  %least = "stablehlo.constant"() {value = dense<0xFF800000> : !f} : () -> !f
  %zero = "stablehlo.constant"() {value = dense<0> : !i} : () -> !i
  %0:2 = "stablehlo.reduce"(%x, %positions, %least, %zero) ({
  ^bb0(%a: !f, %i: !i, %b: !f, %j: !i):
    %wins = "stablehlo.compare"(%a, %b) {comparison_direction = #stablehlo<comparison_direction GE>} : (!f, !f) -> tensor<i1>
    %value = "stablehlo.select"(%wins, %a, %b) : (tensor<i1>, !f, !f) -> !f
    %position = "stablehlo.select"(%wins, %i, %j) : (tensor<i1>, !i, !i) -> !i
    "stablehlo.return"(%value, %position) : (!f, !i) -> ()
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<4xi32>, !f, !i) -> (!f, !i)
  return %0#1 : !i
}

// RUN: precast-opt %t/start.mlir --precast-convert-precision="from=f32 to=f16" | FileCheck %s --check-prefix=START
// A sum stays in f32 when its zero comes through a cast, as an earlier conversion may leave it.
// START: "stablehlo.add"({{.*}}) : (tensor<f32>, tensor<f32>) -> tensor<f32>
//--- start.mlir
!f = tensor<f32>
func.func @main(%x: tensor<4096xf32>) -> !f {
  %zero = "stablehlo.constant"() {value = dense<0.0> : tensor<f16>} : () -> tensor<f16>
  %same = "stablehlo.broadcast_in_dim"(%zero) {broadcast_dimensions = array<i64>} : (tensor<f16>) -> tensor<f16>
  %start = "stablehlo.convert"(%same) : (tensor<f16>) -> !f
  %0 = "stablehlo.reduce"(%x, %start) ({
  ^bb0(%a: !f, %b: !f):
    %sum = "stablehlo.add"(%a, %b) : (!f, !f) -> !f
    "stablehlo.return"(%sum) : (!f) -> ()
  }) {dimensions = array<i64: 0>} : (tensor<4096xf32>, !f) -> !f
  return %0 : !f
}
