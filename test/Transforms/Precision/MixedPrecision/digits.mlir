// Angles, roundings and positions need more digits than a narrow float has.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected | FileCheck %s

!x = tensor<2x2xf32>

// CHECK-LABEL: @angle_keeps_even_layers_wide
// CHECK-NOT: f16
// CHECK: tosa.sin {{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @angle_keeps_even_layers_wide(%x: !x) -> !x {
  // expected-remark @+1 {{kept relay.dense in f32: it is or feeds a sine or a cosine}}
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  %angle = "relay.dense"(%a, %a) : (!x, !x) -> !x
  %sine = tosa.sin %angle : (!x) -> !x
  %y = "relay.dense"(%sine, %sine) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @rounding
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: %[[B:.+]] = tosa.abs {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: tosa.floor %[[B]] : {{.*}} -> tensor<2x2xf32>
func.func @rounding(%x: !x) -> !x {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.abs in f32: it feeds a rounding to whole numbers}}
  %b = tosa.abs %a : (!x) -> !x
  %y = tosa.floor %b : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @cast_to_an_integer
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
// CHECK: %[[B:.+]] = tosa.add {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: tosa.cast %[[B]] : (tensor<2x2xf32>) -> tensor<2x2xi32>
func.func @cast_to_an_integer(%x: !x) -> tensor<2x2xi32> {
  %a = "relay.dense"(%x, %x) : (!x, !x) -> !x
  // expected-remark @+1 {{kept tosa.add in f32: it feeds a cast to an integer}}
  %b = tosa.add %a, %a : (!x, !x) -> !x
  %y = tosa.cast %b : (!x) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// f16 counts only to 2048. The layer after the first is ordinary again.
// CHECK-LABEL: @positions_up_to_the_first_layer
// CHECK-NEXT: %[[X:.+]] = tosa.cast %arg0 : (tensor<2x2xi16>) -> tensor<2x2xf32>
// CHECK-NEXT: %[[A:.+]] = tosa.abs %[[X]] : {{.*}} -> tensor<2x2xf32>
// CHECK-NEXT: "relay.dense"(%[[A]], %[[A]]) : {{.*}} -> tensor<2x2xf32>
// CHECK: "relay.dense"{{.*}} -> tensor<2x2xf16>
func.func @positions_up_to_the_first_layer(%positions: tensor<2x2xi16>) -> !x {
  %x = tosa.cast %positions : (tensor<2x2xi16>) -> !x
  // expected-remark @+1 {{kept tosa.abs in f32: it computes with positions or sizes cast from integers}}
  %a = tosa.abs %x : (!x) -> !x
  // expected-remark @+1 {{kept relay.dense in f32: it computes with positions or sizes cast from integers}}
  %b = "relay.dense"(%a, %a) : (!x, !x) -> !x
  %y = "relay.dense"(%b, %b) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @bytes_fit_the_narrow_type
// CHECK: %[[X:.+]] = tosa.cast %arg0 : (tensor<2x2xi8>) -> tensor<2x2xf16>
// CHECK-NEXT: "relay.dense"(%[[X]], %{{.+}}) {{.*}} -> tensor<2x2xf16>
func.func @bytes_fit_the_narrow_type(%pixels: tensor<2x2xi8>, %w: !x) -> !x {
  %x = tosa.cast %pixels : (tensor<2x2xi8>) -> !x
  %y = "relay.dense"(%x, %w) : (!x, !x) -> !x
  return %y : !x
}
