// How a folded constant is stored, how much it may grow, and what goes with the folded op.
// RUN: precast-opt %s --allow-unregistered-dialect --precast-fold-constants | FileCheck %s
// RUN: precast-opt %s --allow-unregistered-dialect --precast-fold-constants='max-growth=8 storage=inline' | FileCheck %s --check-prefix=TIGHT
// RUN: precast-opt %s --allow-unregistered-dialect --precast-fold-constants=storage=resource --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=RESOURCE

!words = tensor<4xi32>

// CHECK-LABEL: @splat_stays_a_splat
// CHECK-NEXT: dense<3.000000e+00> : tensor<200000x100000xf32>
// CHECK-NEXT: return
// RESOURCE-LABEL: @splat_stays_a_splat
// RESOURCE-NEXT: dense<3.000000e+00> : tensor<200000x100000xf32>
func.func @splat_stays_a_splat() -> tensor<200000x100000xf32> {
  %x = "tosa.const"() {values = dense<3.0> : tensor<100000x100000xf32>} : () -> tensor<100000x100000xf32>
  %y = tosa.concat %x, %x {axis = 1 : i32} : (tensor<100000x100000xf32>, tensor<100000x100000xf32>) -> tensor<100000x200000xf32>
  %z = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<100000x200000xf32>) -> tensor<200000x100000xf32>
  return %z : tensor<200000x100000xf32>
}

// The fold makes 20 bytes and frees 4.
// CHECK-LABEL: @growth_has_a_limit
// CHECK-NEXT: dense<[9, 1, 1, 9, 9]>
// TIGHT-LABEL: @growth_has_a_limit
// TIGHT: tosa.pad
func.func @growth_has_a_limit() -> tensor<5xi32> {
  %x = "tosa.const"() {values = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %fill = "tosa.const"() {values = dense<9> : tensor<1xi32>} : () -> tensor<1xi32>
  %pad = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.pad %x, %pad, %fill : (tensor<2xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}

// The fold makes 16 bytes and frees as many. The new location ends with the folded op's.
// CHECK-LABEL: @freed_bytes_count_against_growth
// CHECK-NEXT: dense<[-1, -2, -3, -4]>
// TIGHT-LABEL: @freed_bytes_count_against_growth
// TIGHT-NEXT: dense<[-1, -2, -3, -4]>
// RESOURCE-LABEL: @freed_bytes_count_against_growth
// RESOURCE-NEXT: dense_resource<{{.+}}> : tensor<4xi32>{{.*}} loc(fused["weight", "negative"])
func.func @freed_bytes_count_against_growth() -> !words {
  %x = "relay.const"() {value = dense<[1, 2, 3, 4]> : !words} : () -> !words loc("weight")
  %y = "relay.negative"(%x) : (!words) -> !words loc("negative")
  return %y : !words
}

// CHECK-LABEL: @operand_with_another_user_stays
// CHECK-NEXT: %[[X:.+]] = "relay.const"() {value = dense<[1, 2, 3, 4]>
// CHECK-NEXT: %[[Y:.+]] = "relay.const"() {value = dense<[-1, -2, -3, -4]>
// CHECK-NEXT: return %[[X]], %[[Y]]
// TIGHT-LABEL: @operand_with_another_user_stays
// TIGHT: relay.negative
func.func @operand_with_another_user_stays() -> (!words, !words) {
  %x = "relay.const"() {value = dense<[1, 2, 3, 4]> : !words} : () -> !words
  %y = "relay.negative"(%x) : (!words) -> !words
  return %x, %y : !words, !words
}

// CHECK-LABEL: @dead_ops_go_if_known_to_be_pure
// CHECK-NEXT: "other.op"(%arg0)
// CHECK-NEXT: return
func.func @dead_ops_go_if_known_to_be_pure(%x: !words) {
  %0 = tosa.abs %x : (!words) -> !words
  %1 = "relay.relu"(%0) : (!words) -> !words
  %2 = "other.op"(%x) : (!words) -> !words
  return
}

// CHECK-LABEL: @reshape_of_a_resource_shares_its_blob
// CHECK-NEXT: dense_resource<shared> : tensor<1x4xi8>
// CHECK-NEXT: return
func.func @reshape_of_a_resource_shares_its_blob() -> tensor<1x4xi8> {
  %x = "relay.const"() {value = dense_resource<shared> : tensor<4xi8>} : () -> tensor<4xi8>
  %y = "relay.reshape"(%x) : (tensor<4xi8>) -> tensor<1x4xi8>
  return %y : tensor<1x4xi8>
}

// CHECK-LABEL: @resource_gives_a_new_resource
// CHECK-NEXT: dense_resource<shared> : tensor<4xi8>
// CHECK-NEXT: dense_resource<[[NEW:.+]]> : tensor<2x2xi8>
// CHECK-NEXT: return
// CHECK-DAG: shared: "0x{{.*}}01020304"
// CHECK-DAG: [[NEW]]: "0x{{.*}}01030204"
// TIGHT-LABEL: @resource_gives_a_new_resource
// TIGHT{LITERAL}: dense<[[1, 3], [2, 4]]>
func.func @resource_gives_a_new_resource() -> (tensor<4xi8>, tensor<2x2xi8>) {
  %a = "tosa.const"() {values = dense_resource<shared> : tensor<4xi8>} : () -> tensor<4xi8>
  %b = "tosa.const"() {values = dense_resource<shared> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %y = tosa.transpose %b {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %a, %y : tensor<4xi8>, tensor<2x2xi8>
}

{-# dialect_resources: {builtin: {shared: "0x0100000001020304"}} #-}
