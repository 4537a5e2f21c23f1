// A norm's data and its variance get one centre, so that the norm has a limit.
// RUN: precast-opt %s --precast-simplify-inference -o %t
// RUN: FileCheck %s < %t
// RUN: precast-run %t --compare %s --function two_means --tolerance 1e-5

!x = tensor<2x4xf32>
!rows = tensor<2xf32>
!one = tensor<f32>
!wide = tensor<2x4xf64>
!wideRows = tensor<2xf64>
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#each = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
#byRow = {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
#sum = {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
#eachRow = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

// CHECK-LABEL: @variance_in_one_pass
// CHECK: %[[MEAN:.+]] = "stablehlo.divide"
// CHECK-NEXT: %[[CENTRE:.+]] = "stablehlo.broadcast_in_dim"(%[[MEAN]])
// CHECK-NEXT: %[[CENTRED:.+]] = "stablehlo.subtract"(%arg0, %[[CENTRE]])
// CHECK-NEXT: "stablehlo.multiply"(%[[CENTRED]], %[[CENTRED]])
// CHECK: %[[VARIANCE:.+]] = "stablehlo.divide"
// CHECK-NEXT: return %[[VARIANCE]]
func.func @variance_in_one_pass(%x: !x) -> !rows {
  %zero = "stablehlo.constant"() <{value = dense<0.0> : !one}> : () -> !one
  %zeros = "stablehlo.constant"() <{value = dense<0.0> : !rows}> : () -> !rows
  %count = "stablehlo.constant"() <{value = dense<4.0> : !rows}> : () -> !rows
  %squares = "chlo.square"(%x) : (!x) -> !x
  %sum = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %s = "stablehlo.add"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%s) : (!one) -> ()
  }) : (!x, !one) -> !rows
  %mean = "stablehlo.divide"(%sum, %count) : (!rows, !rows) -> !rows
  %total = "stablehlo.reduce"(%squares, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %s = "stablehlo.add"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%s) : (!one) -> ()
  }) : (!x, !one) -> !rows
  %meanSquare = "stablehlo.divide"(%total, %count) : (!rows, !rows) -> !rows
  %squaredMean = "chlo.square"(%mean) : (!rows) -> !rows
  %difference = "stablehlo.subtract"(%meanSquare, %squaredMean) : (!rows, !rows) -> !rows
  %variance = "stablehlo.maximum"(%zeros, %difference) : (!rows, !rows) -> !rows
  return %variance : !rows
}

// CHECK-LABEL: @sums_over_another_count_stay
// CHECK-COUNT-2: chlo.square
func.func @sums_over_another_count_stay(%x: !x) -> !rows {
  %zero = "stablehlo.constant"() <{value = dense<0.0> : !one}> : () -> !one
  %zeros = "stablehlo.constant"() <{value = dense<0.0> : !rows}> : () -> !rows
  %count = "stablehlo.constant"() <{value = dense<3.0> : !rows}> : () -> !rows
  %squares = "chlo.square"(%x) : (!x) -> !x
  %sum = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %s = "stablehlo.add"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%s) : (!one) -> ()
  }) : (!x, !one) -> !rows
  %mean = "stablehlo.divide"(%sum, %count) : (!rows, !rows) -> !rows
  %total = "stablehlo.reduce"(%squares, %zero) <{dimensions = array<i64: 1>}> ({
  ^bb0(%l: !one, %r: !one):
    %s = "stablehlo.add"(%l, %r) : (!one, !one) -> !one
    "stablehlo.return"(%s) : (!one) -> ()
  }) : (!x, !one) -> !rows
  %meanSquare = "stablehlo.divide"(%total, %count) : (!rows, !rows) -> !rows
  %squaredMean = "chlo.square"(%mean) : (!rows) -> !rows
  %difference = "stablehlo.subtract"(%meanSquare, %squaredMean) : (!rows, !rows) -> !rows
  %variance = "stablehlo.maximum"(%zeros, %difference) : (!rows, !rows) -> !rows
  return %variance : !rows
}

// CHECK-LABEL: @two_means
// CHECK-NOT: arith.subf {{.*}} : f32
// CHECK: return
func.func @two_means(%x: !x) -> !x {
  %n = arith.constant 4.0 : f32
  %wideN = arith.constant 4.0 : f64
  %epsilon = arith.constant 1.0e-5 : f32
  %zeros = arith.constant dense<0.0> : !rows
  %wideZeros = arith.constant dense<0.0> : !wideRows
  %empty = tensor.empty() : !x
  %wideEmpty = tensor.empty() : !wide
  %w = linalg.generic #each ins(%x : !x) outs(%wideEmpty : !wide) {
  ^bb0(%a: f32, %out: f64):
    %c = arith.extf %a : f32 to f64
    linalg.yield %c : f64
  } -> !wide
  %wideSum = linalg.generic #sum ins(%w : !wide) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.addf %a, %out : f64
    linalg.yield %c : f64
  } -> !wideRows
  %wideMean = linalg.generic #eachRow ins(%wideSum : !wideRows) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.divf %a, %wideN : f64
    linalg.yield %c : f64
  } -> !wideRows
  %wideCentred = linalg.generic #byRow ins(%w, %wideMean : !wide, !wideRows) outs(%wideEmpty : !wide) {
  ^bb0(%a: f64, %b: f64, %out: f64):
    %c = arith.subf %a, %b : f64
    linalg.yield %c : f64
  } -> !wide
  %squares = linalg.generic #each ins(%wideCentred : !wide) outs(%wideEmpty : !wide) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.mulf %a, %a : f64
    linalg.yield %c : f64
  } -> !wide
  %total = linalg.generic #sum ins(%squares : !wide) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.addf %a, %out : f64
    linalg.yield %c : f64
  } -> !wideRows
  %inverse = linalg.generic #eachRow ins(%total : !wideRows) outs(%zeros : !rows) {
  ^bb0(%a: f64, %out: f32):
    %variance = arith.divf %a, %wideN : f64
    %narrow = arith.truncf %variance : f64 to f32
    %guarded = arith.addf %narrow, %epsilon : f32
    %c = math.rsqrt %guarded : f32
    linalg.yield %c : f32
  } -> !rows
  %sum = linalg.generic #sum ins(%x : !x) outs(%zeros : !rows) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.addf %a, %out : f32
    linalg.yield %c : f32
  } -> !rows
  %mean = linalg.generic #eachRow ins(%sum : !rows) outs(%zeros : !rows) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.divf %a, %n : f32
    linalg.yield %c : f32
  } -> !rows
  %centred = linalg.generic #byRow ins(%x, %mean : !x, !rows) outs(%empty : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %c = arith.subf %a, %b : f32
    linalg.yield %c : f32
  } -> !x
  %y = linalg.generic #byRow ins(%centred, %inverse : !x, !rows) outs(%empty : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %c = arith.mulf %a, %b : f32
    linalg.yield %c : f32
  } -> !x
  return %y : !x
}

// CHECK-LABEL: @centre_that_is_no_mean_stays
// CHECK: arith.subf {{.*}} : f32
func.func @centre_that_is_no_mean_stays(%x: !x) -> !x {
  %n = arith.constant 4.001 : f32
  %wideN = arith.constant 4.0 : f64
  %epsilon = arith.constant 1.0e-5 : f32
  %zeros = arith.constant dense<0.0> : !rows
  %wideZeros = arith.constant dense<0.0> : !wideRows
  %empty = tensor.empty() : !x
  %wideEmpty = tensor.empty() : !wide
  %w = linalg.generic #each ins(%x : !x) outs(%wideEmpty : !wide) {
  ^bb0(%a: f32, %out: f64):
    %c = arith.extf %a : f32 to f64
    linalg.yield %c : f64
  } -> !wide
  %wideSum = linalg.generic #sum ins(%w : !wide) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.addf %a, %out : f64
    linalg.yield %c : f64
  } -> !wideRows
  %wideMean = linalg.generic #eachRow ins(%wideSum : !wideRows) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.divf %a, %wideN : f64
    linalg.yield %c : f64
  } -> !wideRows
  %wideCentred = linalg.generic #byRow ins(%w, %wideMean : !wide, !wideRows) outs(%wideEmpty : !wide) {
  ^bb0(%a: f64, %b: f64, %out: f64):
    %c = arith.subf %a, %b : f64
    linalg.yield %c : f64
  } -> !wide
  %squares = linalg.generic #each ins(%wideCentred : !wide) outs(%wideEmpty : !wide) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.mulf %a, %a : f64
    linalg.yield %c : f64
  } -> !wide
  %total = linalg.generic #sum ins(%squares : !wide) outs(%wideZeros : !wideRows) {
  ^bb0(%a: f64, %out: f64):
    %c = arith.addf %a, %out : f64
    linalg.yield %c : f64
  } -> !wideRows
  %inverse = linalg.generic #eachRow ins(%total : !wideRows) outs(%zeros : !rows) {
  ^bb0(%a: f64, %out: f32):
    %variance = arith.divf %a, %wideN : f64
    %narrow = arith.truncf %variance : f64 to f32
    %guarded = arith.addf %narrow, %epsilon : f32
    %c = math.rsqrt %guarded : f32
    linalg.yield %c : f32
  } -> !rows
  %sum = linalg.generic #sum ins(%x : !x) outs(%zeros : !rows) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.addf %a, %out : f32
    linalg.yield %c : f32
  } -> !rows
  %mean = linalg.generic #eachRow ins(%sum : !rows) outs(%zeros : !rows) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.divf %a, %n : f32
    linalg.yield %c : f32
  } -> !rows
  %centred = linalg.generic #byRow ins(%x, %mean : !x, !rows) outs(%empty : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %c = arith.subf %a, %b : f32
    linalg.yield %c : f32
  } -> !x
  %y = linalg.generic #byRow ins(%centred, %inverse : !x, !rows) outs(%empty : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %c = arith.mulf %a, %b : f32
    linalg.yield %c : f32
  } -> !x
  return %y : !x
}
