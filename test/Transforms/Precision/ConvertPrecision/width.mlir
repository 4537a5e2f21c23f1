// Ops that would give other numbers in another integer type keep theirs.
// RUN: precast-opt %s --precast-convert-precision='from=ui8,i1,i16,i64 to=i32,i8,i32,i32 explain=true' --verify-diagnostics=only-expected | FileCheck %s

!bytes = tensor<3xui8>
!bools = tensor<3xi1>

// CHECK-LABEL: @complement_of_unsigned
// CHECK-NEXT: tosa.bitwise_not %arg0
func.func @complement_of_unsigned(%x: !bytes) -> !bytes {
  // expected-remark @+1 {{kept tosa.bitwise_not in ui8: its result depends on its width}}
  %y = tosa.bitwise_not %x : (!bytes) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @complement_of_signed
// CHECK: tosa.bitwise_not {{.*}} -> tensor<3xi32>
func.func @complement_of_signed(%x: tensor<3xi16>) -> tensor<3xi16> {
  %y = tosa.bitwise_not %x : (tensor<3xi16>) -> tensor<3xi16>
  return %y : tensor<3xi16>
}

// CHECK-LABEL: @negation_of_unsigned
// CHECK-NEXT: "relay.negative"(%arg0)
func.func @negation_of_unsigned(%x: !bytes) -> !bytes {
  // expected-remark @+1 {{kept relay.negative in ui8: its result depends on its width}}
  %y = "relay.negative"(%x) : (!bytes) -> !bytes
  return %y : !bytes
}

// CHECK-LABEL: @arithmetic_on_truth_values
// CHECK-NOT: tosa.cast
// CHECK: return
func.func @arithmetic_on_truth_values(%x: !bools) -> !bools {
  // expected-remark @+1 {{kept tosa.bitwise_not in i1: its result depends on its width}}
  %0 = tosa.bitwise_not %x : (!bools) -> !bools
  // expected-remark @+1 {{kept tosa.add in i1: its result depends on its width}}
  %1 = tosa.add %0, %x : (!bools, !bools) -> !bools
  return %1 : !bools
}

// CHECK-LABEL: @each_bit_on_its_own
// CHECK: tosa.bitwise_xor {{.*}} -> tensor<3xi8>
func.func @each_bit_on_its_own(%x: !bools, %y: !bools) -> !bools {
  %z = tosa.bitwise_xor %x, %y : (!bools, !bools) -> !bools
  return %z : !bools
}

// The other ops of the body have the type of the sum.
// CHECK-LABEL: @shift_within_a_sum
// CHECK: arith.shrui {{.*}} : i64
// CHECK: arith.addi {{.*}} : i32
func.func @shift_within_a_sum(%x: tensor<3xi64>, %zero: tensor<i64>, %by: i64) -> tensor<i64> {
  %y = linalg.reduce ins(%x : tensor<3xi64>) outs(%zero : tensor<i64>) dimensions = [0] (%in: i64, %sum: i64) {
    // expected-remark @+1 {{kept arith.shrui in i64: its result depends on its width}}
    %0 = arith.shrui %in, %by : i64
    %1 = arith.addi %0, %sum : i64
    linalg.yield %1 : i64
  }
  return %y : tensor<i64>
}

// CHECK-LABEL: @product_with_a_wider_sum
// CHECK-NEXT: linalg.dot ins(%arg0, %arg0 : tensor<3xi32>, tensor<3xi32>) outs(%arg1 : tensor<i64>)
func.func @product_with_a_wider_sum(%x: tensor<3xi32>, %zero: tensor<i64>) -> tensor<i64> {
  // expected-remark @+1 {{kept linalg.dot in i64: it sums integers in a wider type than theirs}}
  %y = linalg.dot ins(%x, %x : tensor<3xi32>, tensor<3xi32>) outs(%zero : tensor<i64>) -> tensor<i64>
  return %y : tensor<i64>
}

#sum = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}

// CHECK-LABEL: @reduction_with_a_wider_sum
// CHECK: arith.addi {{.*}} : i64
func.func @reduction_with_a_wider_sum(%x: tensor<3xi32>, %zero: tensor<i64>) -> tensor<i64> {
  // expected-remark @+1 {{kept linalg.generic in i64: a sum or a cast within an op needs this type}}
  %y = linalg.generic #sum ins(%x : tensor<3xi32>) outs(%zero : tensor<i64>) {
  ^bb0(%in: i32, %sum: i64):
    %0 = arith.extsi %in : i32 to i64
    %1 = arith.addi %0, %sum : i64
    linalg.yield %1 : i64
  } -> tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: @count_of_truth_values
// CHECK: arith.addi {{.*}} : i32
func.func @count_of_truth_values(%x: tensor<3xi1>, %zero: tensor<i64>) -> tensor<i64> {
  %y = linalg.generic #sum ins(%x : tensor<3xi1>) outs(%zero : tensor<i64>) {
  ^bb0(%in: i1, %sum: i64):
    %0 = arith.extui %in : i1 to i64
    %1 = arith.addi %0, %sum : i64
    linalg.yield %1 : i64
  } -> tensor<i64>
  return %y : tensor<i64>
}
