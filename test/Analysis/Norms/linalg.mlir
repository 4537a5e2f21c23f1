// RUN: test-find-norms %s | FileCheck %s --implicit-check-not=:
//
// Norms and softmaxes in the bodies of structured ops.

!x = tensor<4x4xf32>
!x64 = tensor<4x4xf64>
!column = tensor<4x1xf32>
!column64 = tensor<4x1xf64>
#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i, 0)>
#j = affine_map<(i, j) -> (j, 0)>
#each = {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
#by_row = {indexing_maps = [#ij, #i, #ij], iterator_types = ["parallel", "parallel"]}
#by_column = {indexing_maps = [#ij, #j, #ij], iterator_types = ["parallel", "parallel"]}
#reduce = {indexing_maps = [#ij, #i], iterator_types = ["parallel", "reduction"]}
#reduce_beside = {indexing_maps = [#ij, #i, #i], iterator_types = ["parallel", "reduction"]}

// The list has the five scalar ops, and the two that hold them.
// CHECK-LABEL: @fused
// CHECK-NEXT: arith.divf: length along [1] <= 1 of x, epsilon 1e-05 is operand 1 of arith.addf, 7 ops
func.func @fused(%x: !x loc("x")) -> !x {
  %start = arith.constant dense<0.0> : !column
  %epsilon = arith.constant 1.0e-05 : f32
  %sum = linalg.generic #reduce ins(%x : !x) outs(%start : !column) {
  ^bb0(%a: f32, %out: f32):
    %square = arith.mulf %a, %a : f32
    %next = arith.addf %square, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %y = linalg.generic #by_row ins(%x, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %guarded = arith.addf %b, %epsilon : f32
    %root = math.sqrt %guarded : f32
    %quotient = arith.divf %a, %root : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @integer_power
// CHECK-NEXT: arith.divf: length along [1] <= 1 of x
func.func @integer_power(%x: !x loc("x")) -> !x {
  %two = arith.constant 2 : i64
  %start = arith.constant dense<0.0> : !column
  %epsilon = arith.constant 1.0e-05 : f32
  %sum = linalg.generic #reduce ins(%x : !x) outs(%start : !column) {
  ^bb0(%a: f32, %out: f32):
    %square = math.fpowi %a, %two : f32, i64
    %next = arith.addf %square, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %y = linalg.generic #by_row ins(%x, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %guarded = arith.addf %b, %epsilon : f32
    %root = math.sqrt %guarded : f32
    %quotient = arith.divf %a, %root : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// As torch-mlir spells a layer norm. The means differ by nine roundings of 2^-23, and the
// inverse is 100 at most, so the drift is sqrt(4) * 9 * 2^-23 * 100.
// CHECK-LABEL: @two_means
// CHECK-NEXT: arith.mulf: drifting length along [1] <= 2 (x up to 1e6 gives 217, up to 1e38 inf)
func.func @two_means(%x: !x loc("x")) -> !x {
  %zeros = arith.constant dense<0.0> : !column
  %zeros64 = arith.constant dense<0.0> : !column64
  %count = arith.constant 4.0 : f32
  %count64 = arith.constant 4.0 : f64
  %epsilon = arith.constant 1.0e-04 : f64
  %empty_x64 = tensor.empty() : !x64
  %wide = linalg.generic #each ins(%x : !x) outs(%empty_x64 : !x64) {
  ^bb0(%a: f32, %out: f64):
    %cast = arith.extf %a : f32 to f64
    linalg.yield %cast : f64
  } -> !x64
  %total64 = linalg.generic #reduce ins(%wide : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %next = arith.addf %a, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %centred = linalg.generic #by_row ins(%wide, %total64 : !x64, !column64) outs(%empty_x64 : !x64) {
  ^bb0(%a: f64, %b: f64, %out: f64):
    %mean = arith.divf %b, %count64 : f64
    %difference = arith.subf %a, %mean : f64
    linalg.yield %difference : f64
  } -> !x64
  %sum = linalg.generic #reduce ins(%centred : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %square = arith.mulf %a, %a : f64
    %next = arith.addf %square, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %empty_column = tensor.empty() : !column
  %inverse = linalg.generic #each ins(%sum : !column64) outs(%empty_column : !column) {
  ^bb0(%a: f64, %out: f32):
    %variance = arith.divf %a, %count64 : f64
    %narrow = arith.truncf %variance : f64 to f32
    %epsilon32 = arith.truncf %epsilon : f64 to f32
    %guarded = arith.addf %narrow, %epsilon32 : f32
    %root = math.rsqrt %guarded : f32
    linalg.yield %root : f32
  } -> !column
  %total = linalg.generic #reduce ins(%x : !x) outs(%zeros : !column) {
  ^bb0(%a: f32, %out: f32):
    %next = arith.addf %a, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %data = linalg.generic #by_row ins(%x, %total : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %mean = arith.divf %b, %count : f32
    %difference = arith.subf %a, %mean : f32
    linalg.yield %difference : f32
  } -> !x
  %y = linalg.generic #by_row ins(%data, %inverse : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> !x
  return %y : !x
}

// One mean is twice the other, so the drift is sqrt(4) * 100.
// CHECK-LABEL: @wrong_count
// CHECK-NEXT: arith.mulf: drifting length along [1] <= 2 (x up to 1e6 gives 2e+08,
func.func @wrong_count(%x: !x loc("x")) -> !x {
  %zeros = arith.constant dense<0.0> : !column
  %zeros64 = arith.constant dense<0.0> : !column64
  %count = arith.constant 2.0 : f32
  %count64 = arith.constant 4.0 : f64
  %epsilon = arith.constant 1.0e-04 : f64
  %empty_x64 = tensor.empty() : !x64
  %wide = linalg.generic #each ins(%x : !x) outs(%empty_x64 : !x64) {
  ^bb0(%a: f32, %out: f64):
    %cast = arith.extf %a : f32 to f64
    linalg.yield %cast : f64
  } -> !x64
  %total64 = linalg.generic #reduce ins(%wide : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %next = arith.addf %a, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %centred = linalg.generic #by_row ins(%wide, %total64 : !x64, !column64) outs(%empty_x64 : !x64) {
  ^bb0(%a: f64, %b: f64, %out: f64):
    %mean = arith.divf %b, %count64 : f64
    %difference = arith.subf %a, %mean : f64
    linalg.yield %difference : f64
  } -> !x64
  %sum = linalg.generic #reduce ins(%centred : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %square = arith.mulf %a, %a : f64
    %next = arith.addf %square, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %empty_column = tensor.empty() : !column
  %inverse = linalg.generic #each ins(%sum : !column64) outs(%empty_column : !column) {
  ^bb0(%a: f64, %out: f32):
    %variance = arith.divf %a, %count64 : f64
    %narrow = arith.truncf %variance : f64 to f32
    %epsilon32 = arith.truncf %epsilon : f64 to f32
    %guarded = arith.addf %narrow, %epsilon32 : f32
    %root = math.rsqrt %guarded : f32
    linalg.yield %root : f32
  } -> !column
  %total = linalg.generic #reduce ins(%x : !x) outs(%zeros : !column) {
  ^bb0(%a: f32, %out: f32):
    %next = arith.addf %a, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %data = linalg.generic #by_row ins(%x, %total : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %mean = arith.divf %b, %count : f32
    %difference = arith.subf %a, %mean : f32
    linalg.yield %difference : f32
  } -> !x
  %y = linalg.generic #by_row ins(%data, %inverse : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @softmax
// CHECK-NEXT: arith.subf: subtracts its maximum
// CHECK-NEXT: linalg.generic: has a term of one
// CHECK-NEXT: arith.divf: sum along [1] <= 1,
func.func @softmax(%x: !x) -> !x {
  %lowest = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : tensor<4xf32>
  %start = linalg.fill ins(%lowest : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : !x) outs(%start : tensor<4xf32>) dimensions = [1]
  %column = tensor.expand_shape %max [[0, 1]] output_shape [4, 1] : tensor<4xf32> into !column
  %empty_x = tensor.empty() : !x
  %exp = linalg.generic #by_row ins(%x, %column : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %shifted = arith.subf %a, %b : f32
    %power = math.exp %shifted : f32
    linalg.yield %power : f32
  } -> !x
  %zeros = arith.constant dense<0.0> : !column
  %sum = linalg.generic #reduce ins(%exp : !x) outs(%zeros : !column) {
  ^bb0(%a: f32, %out: f32):
    %next = arith.addf %a, %out : f32
    linalg.yield %next : f32
  } -> !column
  %y = linalg.generic #by_row ins(%exp, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %quotient = arith.divf %a, %b : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// Near misses.

// The start may be far above every element, and then no term is one.
// CHECK-LABEL: @maximum_from_zero
// CHECK-NEXT: arith.subf: subtracts its maximum
func.func @maximum_from_zero(%x: !x) -> !x {
  %lowest = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4xf32>
  %start = linalg.fill ins(%lowest : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : !x) outs(%start : tensor<4xf32>) dimensions = [1]
  %column = tensor.expand_shape %max [[0, 1]] output_shape [4, 1] : tensor<4xf32> into !column
  %empty_x = tensor.empty() : !x
  %exp = linalg.generic #by_row ins(%x, %column : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %shifted = arith.subf %a, %b : f32
    %power = math.exp %shifted : f32
    linalg.yield %power : f32
  } -> !x
  %zeros = arith.constant dense<0.0> : !column
  %sum = linalg.generic #reduce ins(%exp : !x) outs(%zeros : !column) {
  ^bb0(%a: f32, %out: f32):
    %next = arith.addf %a, %out : f32
    linalg.yield %next : f32
  } -> !column
  %y = linalg.generic #by_row ins(%exp, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %quotient = arith.divf %a, %b : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @sum_from_minus_one
func.func @sum_from_minus_one(%x: !x) -> !x {
  %start = arith.constant dense<-1.0> : !column
  %epsilon = arith.constant 1.0e-05 : f32
  %sum = linalg.generic #reduce ins(%x : !x) outs(%start : !column) {
  ^bb0(%a: f32, %out: f32):
    %square = arith.mulf %a, %a : f32
    %next = arith.addf %square, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %y = linalg.generic #by_row ins(%x, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %guarded = arith.addf %b, %epsilon : f32
    %root = math.sqrt %guarded : f32
    %quotient = arith.divf %a, %root : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @wrong_axis
func.func @wrong_axis(%x: !x) -> !x {
  %start = arith.constant dense<0.0> : !column
  %epsilon = arith.constant 1.0e-05 : f32
  %sum = linalg.generic #reduce ins(%x : !x) outs(%start : !column) {
  ^bb0(%a: f32, %out: f32):
    %square = arith.mulf %a, %a : f32
    %next = arith.addf %square, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %y = linalg.generic #by_column ins(%x, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %guarded = arith.addf %b, %epsilon : f32
    %root = math.sqrt %guarded : f32
    %quotient = arith.divf %a, %root : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @last_term_only
func.func @last_term_only(%x: !x) -> !x {
  %start = arith.constant dense<0.0> : !column
  %epsilon = arith.constant 1.0e-05 : f32
  %sum = linalg.generic #reduce ins(%x : !x) outs(%start : !column) {
  ^bb0(%a: f32, %out: f32):
    %square = arith.mulf %a, %a : f32
    %next = arith.addf %square, %square : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %y = linalg.generic #by_row ins(%x, %sum : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %guarded = arith.addf %b, %epsilon : f32
    %root = math.sqrt %guarded : f32
    %quotient = arith.divf %a, %root : f32
    linalg.yield %quotient : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @mean_of_other_tensor
func.func @mean_of_other_tensor(%x: !x, %other: !x) -> !x {
  %zeros = arith.constant dense<0.0> : !column
  %zeros64 = arith.constant dense<0.0> : !column64
  %count = arith.constant 4.0 : f32
  %count64 = arith.constant 4.0 : f64
  %epsilon = arith.constant 1.0e-04 : f64
  %empty_x64 = tensor.empty() : !x64
  %wide = linalg.generic #each ins(%x : !x) outs(%empty_x64 : !x64) {
  ^bb0(%a: f32, %out: f64):
    %cast = arith.extf %a : f32 to f64
    linalg.yield %cast : f64
  } -> !x64
  %total64 = linalg.generic #reduce ins(%wide : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %next = arith.addf %a, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %centred = linalg.generic #by_row ins(%wide, %total64 : !x64, !column64) outs(%empty_x64 : !x64) {
  ^bb0(%a: f64, %b: f64, %out: f64):
    %mean = arith.divf %b, %count64 : f64
    %difference = arith.subf %a, %mean : f64
    linalg.yield %difference : f64
  } -> !x64
  %sum = linalg.generic #reduce ins(%centred : !x64) outs(%zeros64 : !column64) {
  ^bb0(%a: f64, %out: f64):
    %square = arith.mulf %a, %a : f64
    %next = arith.addf %square, %out : f64
    linalg.yield %next : f64
  } -> !column64
  %empty_column = tensor.empty() : !column
  %inverse = linalg.generic #each ins(%sum : !column64) outs(%empty_column : !column) {
  ^bb0(%a: f64, %out: f32):
    %variance = arith.divf %a, %count64 : f64
    %narrow = arith.truncf %variance : f64 to f32
    %epsilon32 = arith.truncf %epsilon : f64 to f32
    %guarded = arith.addf %narrow, %epsilon32 : f32
    %root = math.rsqrt %guarded : f32
    linalg.yield %root : f32
  } -> !column
  %total = linalg.generic #reduce ins(%other : !x) outs(%zeros : !column) {
  ^bb0(%a: f32, %out: f32):
    %next = arith.addf %a, %out : f32
    linalg.yield %next : f32
  } -> !column
  %empty_x = tensor.empty() : !x
  %data = linalg.generic #by_row ins(%x, %total : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %mean = arith.divf %b, %count : f32
    %difference = arith.subf %a, %mean : f32
    linalg.yield %difference : f32
  } -> !x
  %y = linalg.generic #by_row ins(%data, %inverse : !x, !column) outs(%empty_x : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> !x
  return %y : !x
}

// The maximum is -inf if the other operand is empty.
// CHECK-LABEL: @loop_may_not_run
func.func @loop_may_not_run(%x: !column, %other: tensor<4x?xf32>) -> !column {
  %start = arith.constant dense<0xFF800000> : !column
  %max = linalg.generic #reduce_beside ins(%other, %x : tensor<4x?xf32>, !column) outs(%start : !column) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %next = arith.maximumf %b, %out : f32
    linalg.yield %next : f32
  } -> !column
  %y = arith.subf %x, %max : !column
  return %y : !column
}
