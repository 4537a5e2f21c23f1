// Under overflow=keep, an op on floats changes its type only if it is proved not to overflow there.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 overflow=keep explain=true' --verify-diagnostics=only-expected | FileCheck %s

// A float that widens always fits.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f64 overflow=keep' | FileCheck %s --check-prefix=WIDER

// RUN: not precast-opt %s --precast-convert-precision='from=f64,f32 to=f32,f16 overflow=keep' 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: error: overflow=keep narrows floats to one type at a time, not to both f16 and f32

!pair = tensor<2xf32>
!matrix = tensor<1x2x2xf32>

// CHECK-LABEL: @no_promise
// CHECK-NEXT: math.absf %arg0 : tensor<2xf32>
// WIDER-LABEL: @no_promise
// WIDER: math.absf {{.*}} : tensor<2xf64>
func.func @no_promise(%x: !pair) -> !pair {
  // expected-remark @+1 {{kept math.absf in f32: it is not proved to fit f16 (bound 3.40282e+38, limit 65504)}}
  %y = math.absf %x : !pair
  return %y : !pair
}

// CHECK-LABEL: @narrow_after_a_tanh
// CHECK-NEXT: tosa.tanh %arg0 : (tensor<2xf32>)
// CHECK: tosa.add {{.*}} -> tensor<2xf16>
// WIDER-LABEL: @narrow_after_a_tanh
func.func @narrow_after_a_tanh(%x: !pair) -> !pair {
  %0 = tosa.tanh %x : (!pair) -> !pair
  %1 = tosa.add %0, %0 : (!pair, !pair) -> !pair
  return %1 : !pair
}

// CHECK-LABEL: @square_fits_and_cube_does_not
// CHECK: "relay.multiply"{{.*}} -> tensor<2xf16>
// CHECK: "relay.multiply"{{.*}} -> tensor<2xf32>
func.func @square_fits_and_cube_does_not(%x: !pair {precast.range = array<f64: 0.0, 50.0>}) -> !pair {
  %0 = "relay.multiply"(%x, %x) : (!pair, !pair) -> !pair
  // expected-remark-re @+1 {{kept relay.multiply in f32: it is not proved to fit f16 (bound 125{{[0-9]+}}, limit 65504)}}
  %1 = "relay.multiply"(%0, %x) : (!pair, !pair) -> !pair
  return %1 : !pair
}

// The sum is in f32 anyway, so only the op after it stays.
// CHECK-LABEL: @large_product_in_a_wide_accumulator
// CHECK: %[[SUM:.+]] = tosa.matmul {{.*}}xf16>) -> tensor<1x2x2xf32>
// CHECK-NEXT: tosa.abs %[[SUM]]
func.func @large_product_in_a_wide_accumulator(%x: !matrix {precast.range = array<f64: -1000.0, 1000.0>}) -> !matrix {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.matmul %x, %x, %zero, %zero : (!matrix, !matrix, tensor<1xf32>, tensor<1xf32>) -> !matrix
  %1 = tosa.abs %0 : (!matrix) -> !matrix
  return %1 : !matrix
}

// CHECK-LABEL: @overflow_within_a_body
// CHECK-NOT: f16
// CHECK: return
func.func @overflow_within_a_body(%x: !pair {precast.range = array<f64: 0.0, 1000.0>}) -> !pair {
  %empty = tensor.empty() : !pair
  %y = linalg.map ins(%x : !pair) outs(%empty : !pair) (%in: f32, %out: f32) {
    %0 = arith.mulf %in, %in : f32
    %1 = math.tanh %0 : f32
    linalg.yield %1 : f32
  }
  return %y : !pair
}

// Each of these ops would fit, but only as long as the others keep their type.
// CHECK-LABEL: @softmax_stays_wide
// CHECK: tosa.sub {{.*}} -> tensor<2xf32>
// CHECK: tosa.exp {{.*}} -> tensor<2xf32>
// CHECK: tosa.abs {{.*}} -> tensor<2xf16>
func.func @softmax_stays_wide(%x: !pair {precast.range = array<f64: -100.0, 100.0>}) -> !pair {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %most = tosa.reduce_max %x {axis = 0 : i32} : (!pair) -> tensor<1xf32>
  // expected-remark @+1 {{kept tosa.sub in f32: it is part of a norm or a softmax, on which later bounds rest}}
  %0 = tosa.sub %x, %most : (!pair, tensor<1xf32>) -> !pair
  %1 = tosa.exp %0 : (!pair) -> !pair
  %sum = tosa.reduce_sum %1 {axis = 0 : i32} : (!pair) -> tensor<1xf32>
  %2 = tosa.reciprocal %sum : (tensor<1xf32>) -> tensor<1xf32>
  %3 = tosa.mul %1, %2, %shift : (!pair, tensor<1xf32>, tensor<1xi8>) -> !pair
  %4 = tosa.abs %3 : (!pair) -> !pair
  return %4 : !pair
}

// In f16 the clamp gives 6e-8 and not 1e-20, so the product is past f16.
// CHECK-LABEL: @tiny_bound_that_grows
// CHECK: tosa.clamp {{.*}} -> tensor<2xf16>
// CHECK: math.absf {{.*}} : tensor<2xf32>
func.func @tiny_bound_that_grows(%x: !pair {precast.range = array<f64: 0.0, 1.0>}) -> !pair {
  %large = arith.constant dense<1.0e20> : !pair
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0e-20 : f32} : (!pair) -> !pair
  %1 = arith.mulf %0, %large : !pair
  %2 = math.absf %1 : !pair
  return %2 : !pair
}
