// RUN: test-print-bounds %s --rough | FileCheck %s
// Elementwise ops: their extents, what they can give that is not finite, and their hazards.

// CHECK-LABEL: @arithmetic
// CHECK: arith.addf: [2, 7] looseness 0, peak 7 looseness 0{{$}}
// CHECK: arith.subf: [-6, -1] looseness
// CHECK: arith.mulf: [-5, 10] looseness
// CHECK: arith.divf: [-0.333, 0.667] looseness
// CHECK: arith.negf: [-2, 1] looseness
// CHECK: math.absf: [0, 2] looseness
// CHECK: math.fma: [-2, 15] looseness
func.func @arithmetic(%x: f32 {precast.range = array<f64: -1.0, 2.0>},
                      %y: f32 {precast.range = array<f64: 3.0, 5.0>}) {
  %0 = arith.addf %x, %y : f32
  %1 = arith.subf %x, %y : f32
  %2 = arith.mulf %x, %y : f32
  %3 = arith.divf %x, %y : f32
  %4 = arith.negf %x : f32
  %5 = math.absf %x : f32
  %6 = math.fma %x, %y, %y : f32
  return
}

// CHECK-LABEL: @square_is_not_negative
// CHECK: arith.mulf: [0, 9] looseness
// CHECK: arith.mulf: [-6, 9] looseness
func.func @square_is_not_negative(%x: f32 {precast.range = array<f64: -3.0, 2.0>},
                                  %y: f32 {precast.range = array<f64: -3.0, 2.0>}) {
  %0 = arith.mulf %x, %x : f32
  %1 = arith.mulf %x, %y : f32
  return
}

// CHECK-LABEL: @functions
// CHECK: math.exp: [2.72, 54.6] looseness
// CHECK: math.log: [0, 1.39] looseness
// CHECK: math.sqrt: [1, 2] looseness
// CHECK: math.rsqrt: [0.5, 1] looseness
// CHECK: math.tanh: [0.761, 1] looseness
// CHECK: math.sin: [-1, 1] looseness
func.func @functions(%x: f32 {precast.range = array<f64: 1.0, 4.0>}) {
  %0 = math.exp %x : f32
  %1 = math.log %x : f32
  %2 = math.sqrt %x : f32
  %3 = math.rsqrt %x : f32
  %4 = math.tanh %x : f32
  %5 = math.sin %x : f32
  return
}

// CHECK-LABEL: @limits_anchor_any_value
// CHECK: tosa.clamp: [0, 6] nan looseness 0
// CHECK: tosa.clamp: [0, 6] looseness 0
// CHECK: tosa.sigmoid: [0, 1] nan looseness 0
func.func @limits_anchor_any_value(%x: tensor<2xf32>) {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = IGNORE}
    : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.sigmoid %x : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @powers
// CHECK: math.powf: [-8, 27] looseness 0, peak 27 looseness 0{{$}}
// CHECK: math.powf: [0, 1.73] nan unanchored, {{.*}} hazard domain
// CHECK: math.powf: {{.*}} nan -inf +inf unanchored, {{.*}} hazard unknown
func.func @powers(%x: f32 {precast.range = array<f64: -2.0, 3.0>}) {
  %three = arith.constant 3.0 : f32
  %half = arith.constant 0.5 : f32
  %0 = math.powf %x, %three : f32
  %1 = math.powf %x, %half : f32
  %2 = math.powf %x, %x : f32
  return
}

// -0 to the power of -3 is -inf, though neither end of the exponent is odd.
// CHECK-LABEL: @odd_power_of_zero
// CHECK: math.powf: [1, 3.4e+38] -inf +inf unanchored
func.func @odd_power_of_zero(%x: f32 {precast.range = array<f64: 0.0, 1.0>},
                             %n: f32 {precast.range = array<f64: -4.0, -2.0>}) {
  %0 = math.powf %x, %n : f32
  return
}

// The least f32 is 2^-149, whose logarithm is -103.
// CHECK-LABEL: @domain_hazards
// CHECK: math.log: [-103, 0] -inf unanchored, {{.*}} hazard domain
// CHECK: math.sqrt: [0, 1] looseness 0, peak 1 looseness 0{{$}}
// CHECK: arith.divf: {{.*}} nan -inf +inf unanchored, {{.*}} hazard domain
func.func @domain_hazards(%x: f32 {precast.range = array<f64: 0.0, 1.0>}) {
  %0 = math.log %x : f32
  %1 = math.sqrt %x : f32
  %2 = arith.divf %x, %x : f32
  return
}

// CHECK-LABEL: @overflow_hazard
// CHECK: math.exp: [1, 3.4e+38] +inf looseness 0, peak 2.69e+43 looseness 0, hazard overflow
func.func @overflow_hazard(%x: f32 {precast.range = array<f64: 0.0, 100.0>}) {
  %0 = math.exp %x : f32
  return
}

// Whatever the digits, the sum is -inf. The product is NaN only if its factor is exactly zero.
// CHECK-LABEL: @infinite_operand
// CHECK: arith.addf: [] -inf looseness 0, peak 1 looseness 0{{$}}
// CHECK: arith.mulf: [] nan -inf {{.*}} hazard overflow
// CHECK: math.exp: [0, 0] looseness
func.func @infinite_operand(%x: f32 {precast.range = array<f64: 0.0, 1.0>}) {
  %mask = arith.constant 0xFF800000 : f32
  %0 = arith.addf %x, %mask : f32
  %1 = arith.mulf %x, %mask : f32
  %2 = math.exp %0 : f32
  return
}

// A quotient may be computed as a product with the inverse. That of 1e-39 is past f32, and that
// of 2e38 is subnormal.
// CHECK-LABEL: @quotient_by_inverse
// CHECK: arith.divf: [0, 0.1] nan +inf {{.*}} hazard overflow
// CHECK: arith.divf: [0, 0.5]
func.func @quotient_by_inverse(%x: f32 {precast.range = array<f64: 0.0, 1.0e-40>}) {
  %tiny = arith.constant 1.0e-39 : f32
  %large = arith.constant 1.0e38 : f32
  %larger = arith.constant 2.0e38 : f32
  %0 = arith.divf %x, %tiny : f32
  %1 = arith.divf %large, %larger : f32
  return
}

// CHECK-LABEL: @choice_hazard
// CHECK: arith.select: [-1, 5] looseness 0, peak 5 looseness 0{{$}}
// CHECK: arith.select: [-1, 1] -inf {{.*}} hazard choice
func.func @choice_hazard(%c: i1, %x: f32 {precast.range = array<f64: -1.0, 1.0>}) {
  %five = arith.constant 5.0 : f32
  %mask = arith.constant 0xFF800000 : f32
  %0 = arith.select %c, %x, %five : f32
  %1 = arith.select %c, %x, %mask : f32
  return
}

// CHECK-LABEL: @no_rule
// CHECK: math.tan: [-3.4e+38, 3.4e+38] nan -inf +inf unanchored, {{.*}} hazard unknown
// CHECK: arith.bitcast: [-3.4e+38, 3.4e+38] nan -inf +inf unanchored, {{.*}} hazard unknown
// CHECK: arith.addf: [-inf, inf] nan -inf +inf unanchored, {{.*}} hazard unknown
func.func @no_rule(%x: f32 {precast.range = array<f64: 1.0, 2.0>}, %bits: i32, %odd: f80) {
  %0 = math.tan %x : f32
  %1 = arith.bitcast %bits : i32 to f32
  %2 = arith.addf %odd, %odd : f80
  return
}
