// What the model has already narrowed, quantised or cast.
// RUN: precast-opt %s --precast-mixed-precision | FileCheck %s

!x = tensor<2x2xf32>
!half = tensor<2x2xf16>

// CHECK-LABEL: @narrow_and_quantised_ops_stay
// CHECK-NEXT: tosa.matmul %arg0, %arg0, %arg2, %arg2 : {{.*}} -> tensor<1x2x2xf16>
// CHECK-NEXT: tosa.matmul %arg1, %arg1, %arg3, %arg3 : {{.*}} -> tensor<1x2x2xi32>
// CHECK-NEXT: return
func.func @narrow_and_quantised_ops_stay(%h: tensor<1x2x2xf16>, %q: tensor<1x2x2xi8>, %zh: tensor<1xf16>, %zq: tensor<1xi8>) -> (tensor<1x2x2xf16>, tensor<1x2x2xi32>) {
  %0 = tosa.matmul %h, %h, %zh, %zh : (tensor<1x2x2xf16>, tensor<1x2x2xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x2x2xf16>
  %1 = tosa.matmul %q, %q, %zq, %zq : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  return %0, %1 : tensor<1x2x2xf16>, tensor<1x2x2xi32>
}

// CHECK-LABEL: @f64_stays
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf64>
func.func @f64_stays(%x: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %y = "relay.dense"(%x, %x) : (tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

// CHECK-LABEL: @casts_from_and_to_the_narrow_type_go
// CHECK-NEXT: %[[Y:.+]] = "relay.dense"(%arg0, %arg0) {acc_type = f32} : {{.*}} -> tensor<2x2xf16>
// CHECK-NEXT: return %[[Y]]
func.func @casts_from_and_to_the_narrow_type_go(%half: !half) -> !half {
  %x = "relay.cast"(%half) : (!half) -> !x
  %sum = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %y = "relay.cast"(%sum) : (!x) -> !half
  return %y : !half
}

// CHECK-LABEL: @own_casts_still_round
// CHECK-NEXT: %[[ROUNDED:.+]] = "relay.cast"(%arg0) : (tensor<2x2xf32>) -> tensor<2x2xbf16>
// CHECK-NEXT: %[[X:.+]] = "relay.cast"(%[[ROUNDED]]) : (tensor<2x2xbf16>) -> tensor<2x2xf16>
// CHECK-NEXT: "relay.dense"(%[[X]], %[[X]])
func.func @own_casts_still_round(%wide: !x) -> !x {
  %rounded = "relay.cast"(%wide) : (!x) -> tensor<2x2xbf16>
  %x = "relay.cast"(%rounded) : (tensor<2x2xbf16>) -> !x
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x
  return %y : !x
}

// An unused cast, or one that changes nothing, would pull the op before it toward f32.
// CHECK-LABEL: @idle_casts_go
// CHECK-NEXT: return %arg0
func.func @idle_casts_go(%x: !x) -> !x {
  %unused = "relay.cast"(%x) : (!x) -> !half
  %same = "relay.cast"(%x) : (!x) -> !x
  return %same : !x
}
