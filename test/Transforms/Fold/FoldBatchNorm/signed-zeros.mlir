// -(0 - x) is -0 for x = 0, where x * 1 would be 0. A chain stays where a reader tells them apart.
// RUN: precast-opt %s --precast-fold-batch-norm | FileCheck %s

!x = tensor<1xf32>

// CHECK-LABEL: @before_atan2
// CHECK: tosa.sub
// CHECK-NEXT: tosa.sub
func.func @before_atan2(%x: !x) -> !x {
  %zero = "tosa.const"() {values = dense<0.0> : !x} : () -> !x
  %negative = "tosa.const"() {values = dense<-0.0> : !x} : () -> !x
  %0 = tosa.sub %zero, %x : (!x, !x) -> !x
  %1 = tosa.sub %negative, %0 : (!x, !x) -> !x
  %2 = math.atan2 %1, %negative : !x
  return %2 : !x
}

// CHECK-LABEL: @before_a_call
// CHECK: tosa.sub
// CHECK-NEXT: tosa.sub
func.func @before_a_call(%x: !x) -> !x {
  %zero = "tosa.const"() {values = dense<0.0> : !x} : () -> !x
  %negative = "tosa.const"() {values = dense<-0.0> : !x} : () -> !x
  %0 = tosa.sub %zero, %x : (!x, !x) -> !x
  %1 = tosa.sub %negative, %0 : (!x, !x) -> !x
  %2 = call @inverse(%1) : (!x) -> !x
  return %2 : !x
}

func.func private @inverse(%x: !x) -> !x {
  %0 = tosa.reciprocal %x : (!x) -> !x
  return %0 : !x
}
