// Values that cross a region change together: operands, block arguments, yields and results.
// RUN: precast-opt %s --precast-convert-precision='from=f32,i64 to=f16,i32 convert-io=true' | FileCheck %s --implicit-check-not=f32 --implicit-check-not=i64

!pair = tensor<2xf32>

// CHECK-LABEL: @scf_if
// CHECK-NEXT: scf.if %arg0 -> (tensor<2xf16>)
// CHECK-NEXT: scf.yield %arg1 : tensor<2xf16>
// CHECK-NEXT: else
// CHECK-NEXT: scf.yield %arg2 : tensor<2xf16>
func.func @scf_if(%is: i1, %a: !pair, %b: !pair) -> !pair {
  %y = scf.if %is -> !pair {
    scf.yield %a : !pair
  } else {
    scf.yield %b : !pair
  }
  return %y : !pair
}

// CHECK-LABEL: @scf_index_switch
// CHECK-NEXT: scf.index_switch %arg0 -> tensor<2xf16>
// CHECK: scf.yield %arg1 : tensor<2xf16>
// CHECK: scf.yield %arg2 : tensor<2xf16>
func.func @scf_index_switch(%i: index, %a: !pair, %b: !pair) -> !pair {
  %y = scf.index_switch %i -> !pair
  case 0 { scf.yield %a : !pair }
  default { scf.yield %b : !pair }
  return %y : !pair
}

// CHECK-LABEL: @scf_for
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[SUM:.+]] = %arg3) -> (tensor<2xf16>)
// CHECK-NEXT: %[[NEXT:.+]] = arith.addf %[[SUM]], %arg3 : tensor<2xf16>
// CHECK-NEXT: scf.yield %[[NEXT]] : tensor<2xf16>
func.func @scf_for(%from: index, %to: index, %step: index, %x: !pair) -> !pair {
  %y = scf.for %i = %from to %to step %step iter_args(%sum = %x) -> !pair {
    %next = arith.addf %sum, %x : !pair
    scf.yield %next : !pair
  }
  return %y : !pair
}

// The two regions take their values in different orders.
// CHECK-LABEL: @scf_while
// CHECK-NEXT: scf.while {{.*}} : (tensor<2xf16>, i32) -> (i32, tensor<2xf16>)
// CHECK-NEXT: scf.condition(%arg0) {{.*}} : i32, tensor<2xf16>
// CHECK: ^bb0(%[[COUNT:.+]]: i32, %[[VALUE:.+]]: tensor<2xf16>):
// CHECK-NEXT: scf.yield %[[VALUE]], %[[COUNT]] : tensor<2xf16>, i32
func.func @scf_while(%more: i1, %x: !pair, %n: i64) -> !pair {
  %y:2 = scf.while (%value = %x, %count = %n) : (!pair, i64) -> (i64, !pair) {
    scf.condition(%more) %count, %value : i64, !pair
  } do {
  ^bb0(%count: i64, %value: !pair):
    scf.yield %value, %count : !pair, i64
  }
  return %y#1 : !pair
}

// CHECK-LABEL: @tosa_cond_if
// CHECK-NEXT: tosa.cond_if %arg0 {{.*}} -> tensor<2xf16>
// CHECK: %[[ABS:.+]] = tosa.abs %{{.+}} : (tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: tosa.yield %[[ABS]] : tensor<2xf16>
// CHECK: tosa.yield %{{.+}} : tensor<2xf16>
func.func @tosa_cond_if(%is: tensor<i1>, %x: !pair) -> !pair {
  %y = "tosa.cond_if"(%is, %x) ({
  ^bb0(%a: !pair):
    %0 = tosa.abs %a : (!pair) -> !pair
    tosa.yield %0 : !pair
  }, {
  ^bb0(%a: !pair):
    tosa.yield %a : !pair
  }) : (tensor<i1>, !pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: @tosa_while_loop
// CHECK-NEXT: tosa.while_loop (%[[I:.+]] = %arg0) : (tensor<i32>) -> tensor<i32>
// CHECK-NEXT: %[[MORE:.+]] = tosa.greater %arg1, %[[I]] : (tensor<i32>, tensor<i32>) -> tensor<i1>
// CHECK-NEXT: tosa.yield %[[MORE]] : tensor<i1>
// CHECK: %[[NEXT:.+]] = tosa.add {{.*}} -> tensor<i32>
// CHECK-NEXT: tosa.yield %[[NEXT]] : tensor<i32>
func.func @tosa_while_loop(%start: tensor<i64>, %end: tensor<i64>) -> tensor<i64> {
  %y = "tosa.while_loop"(%start) ({
  ^bb0(%i: tensor<i64>):
    %more = tosa.greater %end, %i : (tensor<i64>, tensor<i64>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i64>):
    %next = tosa.add %i, %i : (tensor<i64>, tensor<i64>) -> tensor<i64>
    tosa.yield %next : tensor<i64>
  }) : (tensor<i64>) -> tensor<i64>
  return %y : tensor<i64>
}
