// Corners of TOSA and relay that random graphs seldom reach, each in its smallest form.
// RUN: split-file %s %t

// RUN: precast-opt %t/empty.mlir --precast-convert-precision="from=f32 to=f16" | FileCheck %s --check-prefix=EMPTY
// TOSA has no empty tensors, even if another dimension is dynamic.
// EMPTY: arith.truncf %arg0 : tensor<?x0xf32> to tensor<?x0xf16>
//--- empty.mlir
func.func private @pass(%x: tensor<?x0xf32>) -> tensor<?x0xf32> {
  return %x : tensor<?x0xf32>
}
func.func @main(%x: tensor<?x0xf32>, %y: tensor<2xf32>) -> (tensor<?x0xf32>, tensor<2xf32>) {
  %0 = tosa.abs %y : (tensor<2xf32>) -> tensor<2xf32>
  %1 = call @pass(%x) : (tensor<?x0xf32>) -> tensor<?x0xf32>
  return %1, %0 : tensor<?x0xf32>, tensor<2xf32>
}

// RUN: precast-opt %t/private.mlir --precast-convert-precision="from=i1 to=ui8" | %validate
// A private function does not take a type that no TOSA cast can give it.
//--- private.mlir
func.func private @not(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = tosa.logical_not %x : (tensor<2xi1>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}
func.func @main(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = call @not(%x) : (tensor<2xi1>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// RUN: precast-opt %t/idle-cast.mlir --precast-mixed-precision=convert-io=true | FileCheck %s --check-prefix=IDLE
// A cast that changes nothing holds no op in f32.
// IDLE-NOT: f32
// IDLE: "relay.negative"(%arg0) : (tensor<2xf16>) -> tensor<2xf16>
// IDLE-NOT: f32
//--- idle-cast.mlir
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "relay.cast"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "relay.negative"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "relay.cast"(%1) : (tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// RUN: precast-opt %t/rounds.mlir --precast-fold-batch-norm | FileCheck %s --check-prefix=ROUNDS
// The two scales merge into a positive one, which only then can cross the ReLU.
// ROUNDS-NOT: relay.multiply
// ROUNDS: dense<{{\[\[}}4.000000e+00, 4.000000e+00], [8.000000e+00, 1.200000e+01]]>
// ROUNDS-NOT: relay.multiply
//--- rounds.mlir
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = "relay.const"() {value = dense<[[1.0, 1.0], [2.0, 3.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %s = "relay.const"() {value = dense<-2.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "relay.dense"(%x, %w) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %1 = "relay.relu"(%0) : (tensor<1x2xf32>) -> tensor<1x2xf32>
  %2 = "relay.multiply"(%1, %s) : (tensor<1x2xf32>, tensor<f32>) -> tensor<1x2xf32>
  %3 = "relay.multiply"(%2, %s) : (tensor<1x2xf32>, tensor<f32>) -> tensor<1x2xf32>
  return %3 : tensor<1x2xf32>
}

// RUN: precast-opt %t/constant-norm.mlir --precast-optimize | FileCheck %s --check-prefix=NORM
// A batch norm of a constant becomes a constant: (x - 1) / 2 * 4 + 1.
// NORM: func.func
// NORM-NEXT: dense<{{\[\[}}1.000000e+00], [5.000000e+00]]>
// NORM-NEXT: return
//--- constant-norm.mlir
func.func @main() -> tensor<2x1xf32> {
  %x = "relay.const"() {value = dense<[[1.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %one = "relay.const"() {value = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %four = "relay.const"() {value = dense<4.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = "relay.batch_norm"(%x, %four, %one, %one, %four) {epsilon = 0.0} : (tensor<2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}

// RUN: precast-opt %t/rows.mlir --precast-fold-batch-norm | FileCheck %s --check-prefix=ROWS
// A layer's add merges with the steps after it that the layer cannot take.
// ROWS: relay.dense
// ROWS-NOT: relay.add
// ROWS: relay.multiply
// ROWS: dense<{{\[\[}}4.000000e+00], [6.000000e+00]]>
// ROWS: relay.add
//--- rows.mlir
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = "relay.const"() {value = dense<[[1.0, 1.0], [2.0, 3.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %one = "relay.const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %rows = "relay.const"() {value = dense<[[2.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %0 = "relay.dense"(%x, %w) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "relay.add"(%0, %one) : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  %2 = "relay.multiply"(%1, %rows) : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  %3 = "relay.add"(%2, %rows) : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %3 : tensor<2x2xf32>
}

// RUN: precast-opt %t/one-channel.mlir --precast-fold-batch-norm | FileCheck %s --check-prefix=ONE
// A scale reaches a layer of one channel through a reshape that moves that channel.
// ONE: dense<{{\[\[}}4.000000e+00, 8.000000e+00]]>
// ONE-NOT: relay.multiply
//--- one-channel.mlir
func.func @main(%x: tensor<3x2xf32>) -> tensor<1x3xf32> {
  %w = "relay.const"() {value = dense<[[1.0, 2.0]]> : tensor<1x2xf32>} : () -> tensor<1x2xf32>
  %s = "relay.const"() {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "relay.dense"(%x, %w) : (tensor<3x2xf32>, tensor<1x2xf32>) -> tensor<3x1xf32>
  %1 = "relay.reshape"(%0) : (tensor<3x1xf32>) -> tensor<1x3xf32>
  %2 = "relay.multiply"(%1, %s) : (tensor<1x3xf32>, tensor<f32>) -> tensor<1x3xf32>
  return %2 : tensor<1x3xf32>
}

// RUN: precast-opt %t/two-casts.mlir --precast-convert-precision="from=f32 to=f64" | %validate
// The value between two TOSA casts does not take a type that TOSA lacks.
//--- two-casts.mlir
func.func @main(%x: tensor<2xf16>) -> tensor<2xbf16> {
  %0 = tosa.cast %x : (tensor<2xf16>) -> tensor<2xf32>
  %1 = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xbf16>
  return %1 : tensor<2xbf16>
}

// RUN: precast-opt %t/shared.mlir --precast-fold-constants=max-growth=4 | FileCheck %s --check-prefix=SHARED
// Once the sum is folded, the negation is the constant's only user, and its fold adds nothing.
// SHARED: dense<[-1.000000e+00, -2.000000e+00, -3.000000e+00]>
// SHARED-NOT: relay.negative
//--- shared.mlir
func.func @main() -> (tensor<3xf32>, tensor<f32>) {
  %c = "relay.const"() {value = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %0 = "relay.negative"(%c) : (tensor<3xf32>) -> tensor<3xf32>
  %1 = "relay.sum"(%c) : (tensor<3xf32>) -> tensor<f32>
  return %0, %1 : tensor<3xf32>, tensor<f32>
}

// RUN: precast-opt %t/fresh.mlir --precast-fold-constants="max-growth=0 storage=resource" | FileCheck %s --check-prefix=FRESH
// A reshape shares the bytes of a resource that the same run has made.
// FRESH: dense_resource<[[KEY:.*]]> : tensor<2xf32>
// FRESH-NEXT: dense_resource<[[KEY]]> : tensor<1x2xf32>
//--- fresh.mlir
func.func @main() -> (tensor<2xf32>, tensor<1x2xf32>) {
  %c = "relay.const"() {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "relay.negative"(%c) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "relay.reshape"(%0) : (tensor<2xf32>) -> tensor<1x2xf32>
  return %0, %1 : tensor<2xf32>, tensor<1x2xf32>
}

// RUN: precast-opt %t/bool-cast.mlir --precast-convert-precision="from=i1 to=i8" | FileCheck %s --check-prefix=BOOL
// A value that is still a bool needs only a cast, and no comparison in i1 for a second run to convert.
// BOOL: "relay.cast"(%arg0) : (tensor<2xi1>) -> tensor<2xi8>
// BOOL-NEXT: relay.logical_not
//--- bool-cast.mlir
func.func @main(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = "relay.cast"(%x) : (tensor<2xi1>) -> tensor<2xi1>
  %1 = "relay.logical_not"(%0) : (tensor<2xi1>) -> tensor<2xi1>
  return %1 : tensor<2xi1>
}
