// The cases that precast-fold-constants cannot prepare, since it would fold too much or write the
// wrong dialect. Here sed spells out each weight: "ROWS" stands for 512 rows of [256, 1024].
// RUN: %python -c "print('s/ROWS/%%s/' %% ([[256.0, 1024.0]] * 512))" > %t.sed
// RUN: sed -f %t.sed %s > %t.mlir
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights | FileCheck %s --check-prefixes=CHECK,F16
// RUN: precast-opt %t.mlir --split-input-file --precast-compress-weights='to=f8E4M3FN explain=true' --verify-diagnostics=only-expected | FileCheck %s --check-prefixes=CHECK,FP8

// CHECK-LABEL: @linalg_takes_only_16_bit_types
// F16-NEXT: %[[STORED:.+]] = arith.constant {{.*}} : tensor<512x2xf16>
// F16-NEXT: %[[W:.+]] = arith.extf %[[STORED]] {precast.compressed} : tensor<512x2xf16> to tensor<512x2xf32>
// FP8-NEXT: %[[W:.+]] = arith.constant {{.*}} : tensor<512x2xf32>
// CHECK-NEXT: linalg.vecmat ins(%arg0, %[[W]] :
func.func @linalg_takes_only_16_bit_types(%x: tensor<512xf32>, %init: tensor<2xf32>) -> tensor<2xf32> {
  // expected-remark @+1 {{left arith.constant: its dialect has no broadcasting multiply for the scales}}
  %w = arith.constant dense<ROWS> : tensor<512x2xf32>
  %y = linalg.vecmat ins(%x, %w : tensor<512xf32>, tensor<512x2xf32>) outs(%init : tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @cast_is_in_the_dialect_of_the_user
// F16-NEXT: %[[STORED:.+]] = arith.constant {{.*}} : tensor<512x2xf16>
// F16-NEXT: %[[W:.+]] = "stablehlo.convert"(%[[STORED]]) {precast.compressed}
// F16-NEXT: "stablehlo.add"(%arg0, %[[W]])
func.func @cast_is_in_the_dialect_of_the_user(%x: tensor<512x2xf32>) -> tensor<512x2xf32> {
  %w = arith.constant dense<ROWS> : tensor<512x2xf32>
  %y = "stablehlo.add"(%x, %w) : (tensor<512x2xf32>, tensor<512x2xf32>) -> tensor<512x2xf32>
  return %y : tensor<512x2xf32>
}

// -----

// CHECK-LABEL: @channels_are_found_through_a_reshape_and_a_transpose
// FP8-NEXT: dense<2.560000e+02> : tensor<512x2xf8E4M3FN>
// FP8: dense<[1.000000e+00, 4.000000e+00]> : tensor<2xf32>
func.func @channels_are_found_through_a_reshape_and_a_transpose(%x: tensor<1x512x1x1xf32>) -> tensor<1x2x1x1xf32> {
  %stored = "relay.const"() {value = dense<ROWS> : tensor<512x2xf32>} : () -> tensor<512x2xf32>
  %hwio = "relay.reshape"(%stored) : (tensor<512x2xf32>) -> tensor<1x1x512x2xf32>
  %w = "relay.transpose"(%hwio) : (tensor<1x1x512x2xf32>) -> tensor<2x512x1x1xf32>
  %y = "relay.conv2d"(%x, %w) : (tensor<1x512x1x1xf32>, tensor<2x512x1x1xf32>) -> tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}
