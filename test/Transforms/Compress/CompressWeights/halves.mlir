// A large weight is stored in 16 bits behind a marked cast. Only weights of 1024 stored values or
// more count, so each case tiles a few values, and precast-fold-constants makes the weight of them.
// DEFINE: %{opt} = precast-opt %s --precast-fold-constants --mlir-print-elementsattrs-with-hex-if-larger=-1
// RUN: %{opt} --precast-compress-weights=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %{opt} --precast-compress-weights=to=bf16 | FileCheck %s --check-prefix=BF16

// RUN: %{opt} --precast-compress-weights=group=16 -o /dev/null 2>&1 | FileCheck %s --check-prefix=GROUP
// GROUP: warning: group is for weights in i8 or i4, so it does nothing with f16

// No fold undoes the cast, and a second run finds nothing to do.
// RUN: precast-opt %t --precast-optimize --precast-compress-weights --mlir-print-elementsattrs-with-hex-if-larger=-1 | diff - %t

!pair = tensor<2xf32>
!weight = tensor<1024xf32>

// f16 holds 8.03125, and bf16 rounds it to even.
// CHECK-LABEL: @stored_narrow_behind_a_cast
// CHECK-NEXT: %[[STORED:.+]] = "tosa.const"() <{values = dense<[5.000000e-01, 8.031250e+00, {{.*}} -> tensor<1024xf16>
// CHECK-NEXT: %[[W:.+]] = tosa.cast %[[STORED]] {precast.compressed} : (tensor<1024xf16>) -> tensor<1024xf32>
// CHECK-NEXT: tosa.add %arg0, %[[W]] : {{.*}} -> tensor<1024xf32>
// BF16-LABEL: @stored_narrow_behind_a_cast
// BF16-NEXT: dense<[5.000000e-01, 8.000000e+00, {{.*}} -> tensor<1024xbf16>
func.func @stored_narrow_behind_a_cast(%x: !weight) -> !weight {
  // expected-remark @+1 {{compressed tosa.const to f16}}
  %few = "tosa.const"() {values = dense<[0.5, 8.03125]> : !pair} : () -> !pair
  %times = tosa.const_shape {values = dense<512> : tensor<1xindex>} : () -> !tosa.shape<1>
  %w = tosa.tile %few, %times : (!pair, !tosa.shape<1>) -> !weight
  %y = tosa.add %x, %w : (!weight, !weight) -> !weight
  return %y : !weight
}

// CHECK-LABEL: @one_cast_serves_all_users
// CHECK-NEXT: %[[STORED:.+]] = "tosa.const"{{.*}} -> tensor<1024xf16>
// CHECK-NEXT: %[[W:.+]] = tosa.cast %[[STORED]]
// CHECK-NEXT: %[[Y:.+]] = tosa.maximum %arg0, %[[W]]
// CHECK-NEXT: return %[[Y]], %[[W]]
func.func @one_cast_serves_all_users(%x: !weight) -> (!weight, !weight) {
  %few = "tosa.const"() {values = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %times = tosa.const_shape {values = dense<512> : tensor<1xindex>} : () -> !tosa.shape<1>
  %w = tosa.tile %few, %times : (!pair, !tosa.shape<1>) -> !weight
  %y = tosa.maximum %x, %w : (!weight, !weight) -> !weight
  return %y, %w : !weight, !weight
}

// CHECK-LABEL: @relay_weight_in_f64
// CHECK-NEXT: %[[STORED:.+]] = "relay.const"{{.*}} -> tensor<512x2xf16>
// CHECK-NEXT: %[[W:.+]] = "relay.cast"(%[[STORED]]) {precast.compressed} : {{.*}} -> tensor<512x2xf64>
// CHECK-NEXT: "relay.dense"(%arg0, %[[W]]) : {{.*}} -> tensor<512xf64>
func.func @relay_weight_in_f64(%x: tensor<2xf64>) -> tensor<512xf64> {
  %few = "relay.const"() {value = dense<[1.0, 2.0]> : tensor<2xf64>} : () -> tensor<2xf64>
  %ones = "relay.const"() {value = dense<1.0> : tensor<512x1xf64>} : () -> tensor<512x1xf64>
  %w = "relay.multiply"(%few, %ones) : (tensor<2xf64>, tensor<512x1xf64>) -> tensor<512x2xf64>
  %y = "relay.dense"(%x, %w) : (tensor<2xf64>, tensor<512x2xf64>) -> tensor<512xf64>
  return %y : tensor<512xf64>
}

// 51 of 1024 is just under 5%.
// CHECK-LABEL: @a_few_values_may_become_zero
// CHECK-NEXT: dense<[0.000000e+00, {{.*}}, 1.000000e+00]> : tensor<1024xf16>
func.func @a_few_values_may_become_zero() -> !weight {
  %tiny = "tosa.const"() {values = dense<1.0e-10> : tensor<51xf32>} : () -> tensor<51xf32>
  %ones = "tosa.const"() {values = dense<1.0> : tensor<973xf32>} : () -> tensor<973xf32>
  %w = tosa.concat %tiny, %ones {axis = 0 : i32} : (tensor<51xf32>, tensor<973xf32>) -> !weight
  return %w : !weight
}

// Its user needs all of its digits, but it has no more than f16 has.
// CHECK-LABEL: @angles_that_lose_nothing
// CHECK-NEXT: "tosa.const"{{.*}} -> tensor<1024xf16>
func.func @angles_that_lose_nothing(%x: !weight) -> !weight {
  %few = "tosa.const"() {values = dense<[1000.0, 1001.0]> : !pair} : () -> !pair
  %times = tosa.const_shape {values = dense<512> : tensor<1xindex>} : () -> !tosa.shape<1>
  %w = tosa.tile %few, %times : (!pair, !tosa.shape<1>) -> !weight
  %angle = tosa.add %x, %w : (!weight, !weight) -> !weight
  %y = tosa.sin %angle : (!weight) -> !weight
  return %y : !weight
}

// CHECK-LABEL: @resource_stays_a_resource
// CHECK-NEXT: dense_resource<[[BLOB:.+]]> : tensor<1024xf16>
// CHECK: [[BLOB]]: "0x02000000003C0040003C0040
func.func @resource_stays_a_resource() -> !weight {
  %few = "tosa.const"() {values = dense_resource<one_and_two> : !pair} : () -> !pair
  %times = tosa.const_shape {values = dense<512> : tensor<1xindex>} : () -> !tosa.shape<1>
  %w = tosa.tile %few, %times : (!pair, !tosa.shape<1>) -> !weight
  return %w : !weight
}

{-# dialect_resources: {builtin: {one_and_two: "0x040000000000803F00000040"}} #-}
