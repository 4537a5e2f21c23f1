// A structured op follows its neighbours with all of its body, or stays wide with all of it.
// RUN: precast-opt %s --precast-mixed-precision=explain=true --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: precast-run %t --compare %s --function relu_and_pad_between_layers --tolerance 2e-3
// RUN: precast-opt %s --precast-mixed-precision=evidence=proved | FileCheck %s --check-prefix=PROVED

!x = tensor<2x2xf32>
!half = tensor<2x2xf16>
#all = affine_map<(i, j) -> (i, j)>
#each = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @relu_and_pad_between_layers
// CHECK: arith.cmpf ugt, {{.*}} : f16
// CHECK-NEXT: arith.select {{.*}} : f16
// CHECK: tensor.yield {{.*}} : f16
// CHECK: linalg.matmul ins({{.*}} : tensor<3x2xf16>, tensor<2x2xf16>) outs({{.*}} : tensor<3x2xf32>)
func.func @relu_and_pad_between_layers(%x: !x) -> tensor<3x2xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : !x
  %w = arith.constant dense<[[0.1, 0.2], [0.3, 0.4]]> : !x
  %empty = tensor.empty() : !x
  %a = linalg.matmul ins(%x, %w : !x, !x) outs(%zeros : !x) -> !x
  %b = linalg.generic #each ins(%a : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %above = arith.cmpf ugt, %in, %zero : f32
    %kept = arith.select %above, %in, %zero : f32
    linalg.yield %kept : f32
  } -> !x
  %c = tensor.pad %b low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !x to tensor<3x2xf32>
  %start = arith.constant dense<0.0> : tensor<3x2xf32>
  %y = linalg.matmul ins(%c, %w : tensor<3x2xf32>, !x) outs(%start : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @one_op_keeps_the_body_wide
// CHECK: arith.negf {{.*}} : f32
func.func @one_op_keeps_the_body_wide(%h: !half) -> !half {
  %x = arith.extf %h : !half to !x
  %empty = tensor.empty() : !x
  // expected-remark @+1 {{kept linalg.generic in f32: it is or feeds an exponential}}
  %a = linalg.generic #each ins(%x : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    %power = math.exp %negated : f32
    linalg.yield %power : f32
  } -> !x
  %y = arith.truncf %a : !x to !half
  return %y : !half
}

// CHECK-LABEL: @tiny_factor_from_outside
// CHECK: arith.mulf {{.*}} : f32
func.func @tiny_factor_from_outside(%h: !half) -> !half {
  %x = arith.extf %h : !half to !x
  %tiny = arith.constant 1.0e-9 : f32
  %empty = tensor.empty() : !x
  // expected-remark @+1 {{kept linalg.generic in f32}}
  %a = linalg.generic #each ins(%x : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %scaled = arith.mulf %in, %tiny : f32
    linalg.yield %scaled : f32
  } -> !x
  %y = arith.truncf %a : !x to !half
  return %y : !half
}

// At most 100 ones feed the second product, if the assertion holds.
// PROVED-LABEL: @asserted_length
// PROVED-COUNT-2: linalg.dot ins({{.*}}xf16>)
func.func @asserted_length(%n: index, %m: index) -> tensor<f32> {
  %one = arith.constant 1.0 : f32
  %most = arith.constant 100 : index
  %zero = arith.constant dense<0.0> : tensor<f32>
  %limited = arith.minsi %m, %most : index
  %areEqual = arith.cmpi eq, %n, %limited : index
  cf.assert %areEqual, "sizes"
  %empty = tensor.empty(%n) : tensor<?xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sum = linalg.dot ins(%ones, %ones : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %row = tensor.expand_shape %sum [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %y = linalg.dot ins(%row, %row : tensor<1xf32>, tensor<1xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// PROVED-LABEL: @length_that_is_only_compared
// PROVED: linalg.dot ins({{.*}} : tensor<1xf32>, tensor<1xf32>)
func.func @length_that_is_only_compared(%n: index, %m: index) -> (tensor<f32>, i1) {
  %one = arith.constant 1.0 : f32
  %most = arith.constant 100 : index
  %zero = arith.constant dense<0.0> : tensor<f32>
  %limited = arith.minsi %m, %most : index
  %areEqual = arith.cmpi eq, %n, %limited : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sum = linalg.dot ins(%ones, %ones : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %row = tensor.expand_shape %sum [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %y = linalg.dot ins(%row, %row : tensor<1xf32>, tensor<1xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %y, %areEqual : tensor<f32>, i1
}
