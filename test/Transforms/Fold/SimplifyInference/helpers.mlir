// JAX's helper functions are inlined, and its loops lose the values that never change.
// RUN: precast-opt %s --precast-simplify-inference -o %t
// RUN: FileCheck %s --implicit-check-not=@inner --implicit-check-not=@outer < %t
// RUN: precast-opt %t --precast-simplify-inference | diff %t -

!x = tensor<2xf32>

// CHECK-LABEL: @nested_and_shared
// CHECK-NEXT: %[[A:.+]] = "stablehlo.tanh"(%arg0)
// CHECK-NEXT: %[[B:.+]] = "stablehlo.tanh"(%[[A]])
// CHECK-NEXT: %[[C:.+]] = "stablehlo.tanh"(%[[B]])
// CHECK-NEXT: return %[[C]]
func.func @nested_and_shared(%x: !x) -> !x {
  %0 = func.call @outer(%x) : (!x) -> !x
  %1 = func.call @inner(%0) : (!x) -> !x
  return %1 : !x
}
func.func private @outer(%x: !x) -> !x {
  %0 = func.call @inner(%x) : (!x) -> !x
  %1 = func.call @inner(%0) : (!x) -> !x
  return %1 : !x
}
func.func private @inner(%x: !x) -> !x {
  %y = "stablehlo.tanh"(%x) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @calls_that_stay
// CHECK-NEXT: call @is_public
// CHECK-NEXT: call @is_marked
// CHECK-NEXT: call @recurses
// CHECK-NEXT: call @of_another_dialect
func.func @calls_that_stay(%x: !x) -> !x {
  %0 = func.call @is_public(%x) : (!x) -> !x
  %1 = func.call @is_marked(%0) : (!x) -> !x
  %2 = func.call @recurses(%1) : (!x) -> !x
  %3 = func.call @of_another_dialect(%2) : (!x) -> !x
  return %3 : !x
}
func.func @is_public(%x: !x) -> !x {
  %y = "stablehlo.tanh"(%x) : (!x) -> !x
  return %y : !x
}
func.func private @is_marked(%x: !x) -> !x attributes {no_inline} {
  %y = "stablehlo.tanh"(%x) : (!x) -> !x
  return %y : !x
}
func.func private @recurses(%x: !x) -> !x {
  %0 = "stablehlo.tanh"(%x) : (!x) -> !x
  %y = func.call @recurses(%0) : (!x) -> !x
  return %y : !x
}
func.func private @of_another_dialect(%x: !x) -> !x {
  %y = tosa.tanh %x : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @function_that_another_op_names
// CHECK-NEXT: stablehlo.tanh
// CHECK: func.func private @named
func.func @function_that_another_op_names(%x: !x) -> !x {
  %0 = func.call @named(%x) : (!x) -> !x
  %y = "stablehlo.composite"(%0) <{decomposition = @named}> : (!x) -> !x
  return %y : !x
}
func.func private @named(%x: !x) -> !x {
  %y = "stablehlo.tanh"(%x) : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @weight_round_a_loop
// CHECK-NEXT: %[[Y:.+]] = "stablehlo.while"(%arg1) (
// CHECK: "stablehlo.multiply"(%{{.+}}, %arg0)
// CHECK: return %arg0, %[[Y]]
func.func @weight_round_a_loop(%w: !x, %start: !x, %goesOn: tensor<i1>) -> (!x, !x) {
  %y:2 = "stablehlo.while"(%w, %start) ({
  ^bb0(%v: !x, %h: !x):
    "stablehlo.return"(%goesOn) : (tensor<i1>) -> ()
  }, {
  ^bb0(%v: !x, %h: !x):
    %next = "stablehlo.multiply"(%h, %v) : (!x, !x) -> !x
    "stablehlo.return"(%v, %next) : (!x, !x) -> ()
  }) : (!x, !x) -> (!x, !x)
  return %y#0, %y#1 : !x, !x
}

// CHECK-LABEL: @values_that_swap_stay
// CHECK-NEXT: "stablehlo.while"(%arg0, %arg1)
func.func @values_that_swap_stay(%a: !x, %b: !x, %goesOn: tensor<i1>) -> !x {
  %y:2 = "stablehlo.while"(%a, %b) ({
  ^bb0(%p: !x, %q: !x):
    "stablehlo.return"(%goesOn) : (tensor<i1>) -> ()
  }, {
  ^bb0(%p: !x, %q: !x):
    "stablehlo.return"(%q, %p) : (!x, !x) -> ()
  }) : (!x, !x) -> (!x, !x)
  return %y#0 : !x
}
