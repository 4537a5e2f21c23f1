// Sibling modules run on several threads. The names of their new resources do not depend on that.
// RUN: precast-opt %s --pass-pipeline='builtin.module(builtin.module(precast-fold-constants{storage=resource},precast-convert-precision{from=f32 to=f16}))' | FileCheck %s

// The resource `lent` has no data in this file, so its f16 form gets only a new name.

!t = tensor<2xf32>
// CHECK: module @first
// CHECK: dense_resource<precast_1_in.0>
// CHECK: dense_resource<lent_f16_in.0>
module @first {
  func.func private @f() -> (!t, !t) {
    %c = "relay.const"() {value = dense<[1.0, 2.0]> : !t} : () -> !t
    %0 = "relay.negative"(%c) : (!t) -> !t
    %lent = "relay.const"() {value = dense_resource<lent> : !t} : () -> !t
    return %0, %lent : !t, !t
  }
}

// CHECK: module @second
// CHECK: dense_resource<precast_1_in.1>
// CHECK: dense_resource<lent_f16_in.1>
module @second {
  func.func private @f() -> (!t, !t) {
    %c = "relay.const"() {value = dense<[3.0, 4.0]> : !t} : () -> !t
    %0 = "relay.negative"(%c) : (!t) -> !t
    %lent = "relay.const"() {value = dense_resource<lent> : !t} : () -> !t
    return %0, %lent : !t, !t
  }
}
