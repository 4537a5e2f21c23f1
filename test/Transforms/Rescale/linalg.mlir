// A structured op passes a factor on if its body does.
// RUN: precast-opt %s --precast-rescale=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-opt %t --precast-rescale | diff %t -

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>
!pair = tensor<2xf32>
#same = affine_map<(i, j) -> (i, j)>
#each = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @bias_and_relu
// CHECK: dense<2.500000e+01>
// CHECK-NEXT: dense<1.500000e+00>
// CHECK-NEXT: dense<2.500000e-01>
func.func @bias_and_relu(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<50.0> : !w
  %bias = arith.constant dense<3.0> : !pair
  %v = arith.constant dense<0.125> : !w
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %start = linalg.broadcast ins(%bias : !pair) outs(%empty : !x) dimensions = [0]
  %a = linalg.matmul ins(%x, %w : !x, !w) outs(%start : !x) -> !x
  %b = linalg.generic #each ins(%a : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %above = arith.cmpf ugt, %in, %zero : f32
    %kept = arith.select %above, %in, %zero : f32
    linalg.yield %kept : f32
  } -> !x
  // expected-remark @+1 {{rescaled linalg.matmul, input by 2^-1, weight by 2^1}}
  %y = linalg.matmul ins(%b, %v : !x, !w) outs(%zeros : !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @body_adds_a_constant
// CHECK: dense<5.000000e+01>
// CHECK-NEXT: dense<2.500000e-01>
// CHECK: arith.addf
// CHECK: %[[HALF:.*]] = arith.constant dense<5.000000e-01>
// CHECK: linalg.generic {{.*}} ins(%{{.*}}, %[[HALF]]
// CHECK: arith.mulf
func.func @body_adds_a_constant(%x: !x {precast.range = array<f64: -1000.0, 1000.0>}) -> !x {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %w = arith.constant dense<50.0> : !w
  %v = arith.constant dense<0.125> : !w
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %a = linalg.matmul ins(%x, %w : !x, !w) outs(%zeros : !x) -> !x
  %b = linalg.generic #each ins(%a : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %sum = arith.addf %in, %one : f32
    linalg.yield %sum : f32
  } -> !x
  %y = linalg.matmul ins(%b, %v : !x, !w) outs(%zeros : !x) -> !x
  return %y : !x
}
