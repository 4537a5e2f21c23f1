// A batch norm as Flax spells it, with each parameter behind broadcasts.
// RUN: precast-opt %s --precast-fold-batch-norm --verify-diagnostics | FileCheck %s

!x = tensor<3x2xf32>
!w = tensor<2x2xf32>
!pair = tensor<2xf32>
!row = tensor<1x2xf32>
#plain = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>

// (y - [2, 4]) * rsqrt([4, 16])
// CHECK-LABEL: @decomposed
// CHECK-NEXT: %[[W:.+]] = "stablehlo.constant"() {value = dense<{{\[}}[5.000000e-01, 5.000000e-01], [1.500000e+00, 1.000000e+00]]>
// CHECK-NEXT: %[[Y:.+]] = "stablehlo.dot_general"(%arg0, %[[W]])
// CHECK-NEXT: %[[B:.+]] = "stablehlo.constant"() {value = dense<-1.000000e+00>
// CHECK: "stablehlo.add"(%[[Y]], %{{.+}})
// CHECK-NEXT: return
func.func @decomposed(%x: !x) -> !x {
  %w = "stablehlo.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w}> : () -> !w
  %mean = "stablehlo.constant"() <{value = dense<[2.0, 4.0]> : !pair}> : () -> !pair
  %variance = "stablehlo.constant"() <{value = dense<[4.0, 16.0]> : !pair}> : () -> !pair
  %y = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #plain}> : (!x, !w) -> !x
  %0 = "stablehlo.broadcast_in_dim"(%mean) <{broadcast_dimensions = array<i64: 1>}> : (!pair) -> !row
  %1 = "stablehlo.broadcast_in_dim"(%0) <{broadcast_dimensions = array<i64: 0, 1>}> : (!row) -> !x
  %centred = "stablehlo.subtract"(%y, %1) : (!x, !x) -> !x
  %2 = "stablehlo.reshape"(%variance) : (!pair) -> !row
  %3 = "stablehlo.rsqrt"(%2) : (!row) -> !row
  %4 = "stablehlo.broadcast_in_dim"(%3) <{broadcast_dimensions = array<i64: 0, 1>}> : (!row) -> !x
  %z = "stablehlo.multiply"(%centred, %4) : (!x, !x) -> !x
  return %z : !x
}

// (y + [2, 3]) * [2, 3]
// CHECK-LABEL: @dynamic_batch
// CHECK-NEXT: dense<{{\[}}[2.000000e+00, 6.000000e+00], [6.000000e+00, 1.200000e+01]]>
// CHECK-NEXT: "stablehlo.dot_general"
// CHECK-NEXT: dense<[4.000000e+00, 9.000000e+00]>
// CHECK-NEXT: "stablehlo.get_dimension_size"
// CHECK-NOT: stablehlo.multiply
// CHECK: "stablehlo.dynamic_broadcast_in_dim"
// CHECK-NEXT: "stablehlo.add"
// CHECK-NEXT: return
func.func @dynamic_batch(%x: tensor<?x2xf32>, %sizes: tensor<2xi32>) -> tensor<?x2xf32> {
  %w = "stablehlo.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w}> : () -> !w
  %p = "stablehlo.constant"() <{value = dense<[2.0, 3.0]> : !pair}> : () -> !pair
  %y = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #plain}> : (tensor<?x2xf32>, !w) -> tensor<?x2xf32>
  %wide = "stablehlo.dynamic_broadcast_in_dim"(%p, %sizes) <{broadcast_dimensions = array<i64: 1>}> : (!pair, tensor<2xi32>) -> tensor<?x2xf32>
  %0 = "stablehlo.add"(%y, %wide) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %z = "stablehlo.multiply"(%0, %wide) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  return %z : tensor<?x2xf32>
}

// A norm that stays gets its remark without explain=true.
// CHECK-LABEL: @along_the_rows_stays
// CHECK: stablehlo.multiply
func.func @along_the_rows_stays(%x: !x) -> !x {
  %w = "stablehlo.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w}> : () -> !w
  %p = "stablehlo.constant"() <{value = dense<[2.0, 3.0, 4.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %y = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #plain}> : (!x, !w) -> !x
  %wide = "stablehlo.broadcast_in_dim"(%p) <{broadcast_dimensions = array<i64: 0>}> : (tensor<3xf32>) -> !x
  // expected-remark @+1 {{left stablehlo.multiply: it varies along axis 0, which is not the channel axis}}
  %0 = "stablehlo.multiply"(%y, %wide) : (!x, !x) -> !x
  %z = "stablehlo.add"(%0, %wide) : (!x, !x) -> !x
  return %z : !x
}

// CHECK-LABEL: @layer_with_other_users_stays
// CHECK: stablehlo.multiply
func.func @layer_with_other_users_stays(%x: !x) -> (!x, !x) {
  %w = "stablehlo.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w}> : () -> !w
  %p = "stablehlo.constant"() <{value = dense<[2.0, 3.0]> : !pair}> : () -> !pair
  %y = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #plain}> : (!x, !w) -> !x
  %wide = "stablehlo.broadcast_in_dim"(%p) <{broadcast_dimensions = array<i64: 1>}> : (!pair) -> !x
  // expected-remark @+1 {{left stablehlo.multiply: the value that it scales or shifts has other users}}
  %0 = "stablehlo.multiply"(%y, %wide) : (!x, !x) -> !x
  %z = "stablehlo.add"(%0, %wide) : (!x, !x) -> !x
  return %y, %z : !x, !x
}
