// The weights that stay wide in fp8, and why. precast-fold-constants makes each case's weight, and
// precast-compress-weights then changes nothing.
// RUN: precast-opt %s --precast-fold-constants --precast-compress-weights='to=f8E4M3FN explain=true' --verify-diagnostics -o %t
// RUN: precast-opt %s --precast-fold-constants | diff - %t
// RUN: FileCheck %s < %t

!half = tensor<1x512xf32>
!weight = tensor<1x1024xf32>

// CHECK-LABEL: @a_scale_for_every_value
func.func @a_scale_for_every_value() -> tensor<1024xf32> {
  // expected-warning @+2 {{100% of the weight bytes stay wide, mainly as this tosa.const does: its scales}}
  // expected-remark @+1 {{left tosa.const: its scales would take the space that fp8 saves}}
  %a = "tosa.const"() {values = dense<1.0> : tensor<512xf32>} : () -> tensor<512xf32>
  %b = "tosa.const"() {values = dense<2.0> : tensor<512xf32>} : () -> tensor<512xf32>
  %w = tosa.concat %a, %b {axis = 0 : i32} : (tensor<512xf32>, tensor<512xf32>) -> tensor<1024xf32>
  return %w : tensor<1024xf32>
}

// CHECK-LABEL: @an_infinity
func.func @an_infinity() -> !weight {
  // expected-remark @+1 {{left tosa.const: it holds an infinity, which no scale brings into range}}
  %a = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<0x7F800000> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 1 : i32} : (!half, !half) -> !weight
  return %w : !weight
}

// CHECK-LABEL: @outliers_within_a_channel
func.func @outliers_within_a_channel() -> !weight {
  // expected-remark @+1 {{left tosa.const: outliers would turn too many of its values to zero}}
  %a = "tosa.const"() {values = dense<1.0> : !half} : () -> !half
  %b = "tosa.const"() {values = dense<1.0e9> : !half} : () -> !half
  %w = tosa.concat %a, %b {axis = 1 : i32} : (!half, !half) -> !weight
  return %w : !weight
}
