// The ways in which a user keeps an op wide.
// RUN: precast-opt %s --precast-mixed-precision='explain=true keep=tosa.ta*,head,*.attention.*' --verify-diagnostics=only-expected | FileCheck %s
// RUN: precast-opt %s --precast-mixed-precision='explain=true keep=head,*.attention.*,nothing*' -o /dev/null 2> %t
// RUN: FileCheck %s --check-prefix=STDERR --implicit-check-not=warning: < %t

// STDERR: warning: keep pattern 'nothing*' matches no op name and no location name
// STDERR: warning: {{.*}} of the multiply-adds stay wide, {{.*}}; keep fewer ops to save more

!x = tensor<2x2xf32>

// CHECK-LABEL: @marked_op
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) {precast.keep} : {{.*}} -> tensor<2x2xf32>
func.func @marked_op(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is marked precast.keep}}
  %y = "relay.dense"(%x, %x) {precast.keep} : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @marked_function
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
func.func @marked_function(%x: !x) -> !x attributes {precast.keep} {
  // expected-remark @+1 {{kept relay.dense in f32: it is marked precast.keep}}
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @pattern_on_an_op_name
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: tosa.tanh {{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @pattern_on_an_op_name(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.tanh in f32: the keep option names it}}
  %b = tosa.tanh %a : (!x) -> !x
  %y = "relay.dense"(%b, %b) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @pattern_on_a_location
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
// STDERR: remark: {{.*}}block.attention.query{{.*}}kept relay.dense in f32: the keep option names it
func.func @pattern_on_a_location(%x: !x) -> !x {
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x loc(fused["other", "block.attention.query"])
  return %y : !x
}

// CHECK-LABEL: @start_of_a_dotted_name
// CHECK-NEXT: "relay.dense"(%arg0, %arg0) : {{.*}} -> tensor<2x2xf32>
// STDERR: remark: {{.*}}head.dense{{.*}}kept relay.dense in f32: the keep option names it
func.func @start_of_a_dotted_name(%x: !x) -> !x {
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x loc("head.dense")
  return %y : !x
}

// CHECK-LABEL: @start_of_a_word_is_no_match
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @start_of_a_word_is_no_match(%x: !x) -> !x {
  %y = "relay.dense"(%x, %x) : (!x, !x) -> !x loc("header.dense")
  return %y : !x
}
