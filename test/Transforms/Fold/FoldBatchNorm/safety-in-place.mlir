// A chain that no layer takes keeps a centring that would cancel or overflow without it.
// RUN: precast-opt %s --precast-fold-batch-norm=explain=true --verify-diagnostics=only-expected | FileCheck %s

!row = tensor<1x2xf32>
!half = tensor<1x2xf16>

// A multiply and an add would be no shorter.
// CHECK-LABEL: @subtract_and_multiply_stay
// CHECK: relay.subtract
// CHECK: relay.multiply
func.func @subtract_and_multiply_stay(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<3.0> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<2.0> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  %y = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @two_scales_merge_after_the_centre
// CHECK-NEXT: dense<-1.000000e+06>
// CHECK-NEXT: relay.add
// CHECK-NEXT: dense<6.000000e+00>
// CHECK-NEXT: relay.multiply
// CHECK-NEXT: return
func.func @two_scales_merge_after_the_centre(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<1.0e6> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<2.0> : !row} : () -> !row
  %c2 = "relay.const"() {value = dense<3.0> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  %1 = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  // expected-remark @+1 {{merged relay.multiply into (x - centre) * scale + shift}}
  %y = "relay.multiply"(%1, %c2) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @large_centre_stays
// CHECK: relay.subtract
// CHECK: relay.multiply
// CHECK: relay.add
func.func @large_centre_stays(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<1.0e6> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<1000.0> : !row} : () -> !row
  %c2 = "relay.const"() {value = dense<0.5> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  %1 = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  // expected-remark @+1 {{without its centring the chain may cancel or overflow (shift 1e+09) [a guess]}}
  %y = "relay.add"(%1, %c2) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @small_add_is_not_lost_in_a_large_one
// CHECK: relay.subtract
// CHECK: relay.add
func.func @small_add_is_not_lost_in_a_large_one(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<1.0e6> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<0.01> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  // expected-remark @+1 {{without its centring}}
  %y = "relay.add"(%0, %c1) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @large_last_shift_is_no_centring
// CHECK-NEXT: dense<6.000000e+00>
// CHECK-NEXT: relay.multiply
// CHECK-NEXT: dense<1.000000e+03>
// CHECK-NEXT: relay.add
func.func @large_last_shift_is_no_centring(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<2.0> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<3.0> : !row} : () -> !row
  %c2 = "relay.const"() {value = dense<1000.0> : !row} : () -> !row
  %0 = "relay.multiply"(%x, %c0) : (!row, !row) -> !row
  %1 = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  %y = "relay.add"(%1, %c2) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @scale_of_one_channel_would_vanish
// CHECK: relay.multiply
// CHECK: relay.multiply
func.func @scale_of_one_channel_would_vanish(%x: !half) -> !half {
  %c0 = "relay.const"() {value = dense<[[1.0, 1.0e-4]]> : !half} : () -> !half
  %c1 = "relay.const"() {value = dense<[[2.0, 1.0e-4]]> : !half} : () -> !half
  %0 = "relay.multiply"(%x, %c0) : (!half, !half) -> !half
  // expected-remark @+1 {{does not fit f16}}
  %y = "relay.multiply"(%0, %c1) : (!half, !half) -> !half
  return %y : !half
}

// CHECK-LABEL: @zero_would_change_its_sign
// CHECK: relay.subtract
// CHECK: relay.multiply
func.func @zero_would_change_its_sign(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<0.0> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<-2.0> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  // expected-remark @+1 {{a zero could change its sign}}
  %1 = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  %y = "relay.divide"(%x, %1) : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @sign_of_zero_that_nothing_shows
// CHECK-NOT: relay.subtract
// CHECK: return
func.func @sign_of_zero_that_nothing_shows(%x: !row) -> !row {
  %c0 = "relay.const"() {value = dense<0.0> : !row} : () -> !row
  %c1 = "relay.const"() {value = dense<-2.0> : !row} : () -> !row
  %0 = "relay.subtract"(%x, %c0) : (!row, !row) -> !row
  %y = "relay.multiply"(%0, %c1) : (!row, !row) -> !row
  return %y : !row
}
