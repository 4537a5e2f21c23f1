// A selection between the two values that it compares is bounded as their maximum or minimum.
// RUN: test-print-bounds %s --rough --narrow=f16 | FileCheck %s

// The comparison may be made in f16, where 6.001 is not above 6.
// CHECK-LABEL: @clamp
// CHECK: arith.select: [-0.000122, 900]
// CHECK: arith.select: [-0.000122, 6.01] looseness 0
func.func @clamp(%x: f32 {precast.range = array<f64: -900.0, 900.0>}) {
  %zero = arith.constant 0.0 : f32
  %six = arith.constant 6.0 : f32
  %below = arith.cmpf ult, %x, %zero : f32
  %0 = arith.select %below, %zero, %x : f32
  %within = arith.cmpf ole, %0, %six : f32
  %1 = arith.select %within, %0, %six : f32
  return
}

// Whichever way a comparison with a NaN goes, it limits nothing.
// CHECK-LABEL: @limit_may_be_nan
// CHECK: arith.select: [-900, 900] nan
func.func @limit_may_be_nan(%x: f32 {precast.range = array<f64: -900.0, 900.0>},
                            %y: f32 {precast.range = array<f64: -1.0, 1.0>}) {
  %root = math.sqrt %y : f32
  %above = arith.cmpf ogt, %x, %root : f32
  %0 = arith.select %above, %root, %x : f32
  return
}

// CHECK-LABEL: @other_values
// CHECK: arith.select: [-900, 900]
// CHECK: arith.select: [-900, 900]
func.func @other_values(%x: f32 {precast.range = array<f64: -900.0, 900.0>}) {
  %one = arith.constant 1.0 : f32
  %six = arith.constant 6.0 : f32
  %above = arith.cmpf ogt, %x, %one : f32
  %0 = arith.select %above, %six, %x : f32
  %same = arith.cmpf oeq, %x, %six : f32
  %1 = arith.select %same, %six, %x : f32
  return
}
