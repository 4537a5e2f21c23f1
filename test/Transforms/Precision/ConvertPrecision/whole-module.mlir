// The dialects together: the result still runs and agrees, and a second conversion changes nothing.
// RUN: precast-opt --precast-convert-precision='from=f32,i64 to=f16,i32' %s -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt --precast-convert-precision='from=f32,i64 to=f16,i32' %t | diff - %t
// RUN: precast-run %t --function structured --compare %s
// RUN: precast-run %t --function loops --compare %s
// RUN: precast-run %t --function stateful --compare %s
// RUN: precast-opt --precast-convert-precision='from=f32 to=f16 accumulate=narrow' %s | FileCheck %s --check-prefix=NARROW

#identity = affine_map<(i, j) -> (i, j)>
!square = tensor<4x4xf32>

// CHECK-LABEL: func @structured(%arg0: tensor<4x4xf32>) -> tensor<6x4xf32>
// CHECK: linalg.fill ins(%{{.*}} : f32)
// CHECK-NEXT: linalg.matmul ins({{.*}} : tensor<4x4xf16>, tensor<4x4xf16>) outs({{.*}} : tensor<4x4xf32>)
// CHECK: ^bb0(%{{.*}}: f16, %{{.*}}: f16):
// CHECK-NEXT: math.tanh %{{.*}} : f16
// CHECK: tensor.yield %{{.*}} : f16
// NARROW: linalg.matmul {{.*}} -> tensor<4x4xf16>
func.func @structured(%x: !square) -> tensor<6x4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !square
  %0 = linalg.fill ins(%zero : f32) outs(%empty : !square) -> !square
  %1 = linalg.matmul ins(%x, %x : !square, !square) outs(%0 : !square) -> !square
  %2 = linalg.generic {indexing_maps = [#identity, #identity], iterator_types = ["parallel", "parallel"]} ins(%1 : !square) outs(%empty : !square) {
  ^bb0(%in: f32, %out: f32):
    %3 = math.tanh %in : f32
    linalg.yield %3 : f32
  } -> !square
  %4 = tensor.pad %2 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !square to tensor<6x4xf32>
  return %4 : tensor<6x4xf32>
}

// CHECK-LABEL: func @loops
// CHECK: scf.for {{.*}} -> (tensor<4x4xf16>)
// CHECK: scf.while {{.*}} : (tensor<4x4xf16>, i32) -> (i32, tensor<4x4xf16>)
// CHECK: scf.if {{.*}} -> (tensor<4x4xf16>)
// CHECK: call @twice({{.*}}) : (tensor<4x4xf16>) -> tensor<4x4xf16>
func.func @loops(%x: !square) -> !square {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %0 = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %x) -> !square {
    %next = arith.addf %sum, %x : !square
    scf.yield %next : !square
  }
  %1:2 = scf.while (%value = %0, %count = %one) : (!square, i64) -> (i64, !square) {
    %more = arith.cmpi slt, %count, %three : i64
    scf.condition(%more) %count, %value : i64, !square
  } do {
  ^bb0(%count: i64, %value: !square):
    %first = arith.cmpi eq, %count, %one : i64
    %next = scf.if %first -> !square {
      %doubled = func.call @twice(%value) : (!square) -> !square
      scf.yield %doubled : !square
    } else {
      scf.yield %value : !square
    }
    %counted = arith.addi %count, %one : i64
    scf.yield %next, %counted : !square, i64
  }
  return %1#1 : !square
}

// CHECK: func private @twice(%arg0: tensor<4x4xf16>) -> tensor<4x4xf16>
func.func private @twice(%x: !square) -> !square {
  %0 = arith.addf %x, %x : !square
  return %0 : !square
}

// CHECK: tosa.variable @state = dense<{{.*}}> : tensor<2xf16>
// CHECK-LABEL: func @stateful
// CHECK: tosa.variable_read @state : tensor<2xf16>
// CHECK: tosa.while_loop {{.*}} -> (tensor<i32>, tensor<2xf16>)
tosa.variable @state = dense<[1.0, 2.0]> : tensor<2xf32>
func.func @stateful() -> tensor<2xf32> {
  %start = "tosa.const"() {values = dense<0> : tensor<i64>} : () -> tensor<i64>
  %0 = tosa.variable_read @state : tensor<2xf32>
  %1:2 = "tosa.while_loop"(%start, %0) ({
  ^bb0(%i: tensor<i64>, %value: tensor<2xf32>):
    %end = "tosa.const"() {values = dense<3> : tensor<i64>} : () -> tensor<i64>
    %more = tosa.greater %end, %i : (tensor<i64>, tensor<i64>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i64>, %value: tensor<2xf32>):
    %one = "tosa.const"() {values = dense<1> : tensor<i64>} : () -> tensor<i64>
    %j = tosa.add %i, %one : (tensor<i64>, tensor<i64>) -> tensor<i64>
    %next = tosa.add %value, %value : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %j, %next : tensor<i64>, tensor<2xf32>
  }) : (tensor<i64>, tensor<2xf32>) -> (tensor<i64>, tensor<2xf32>)
  tosa.variable_write @state, %1#1 : tensor<2xf32>
  return %1#1 : tensor<2xf32>
}
