// RUN: split-file %s %t
// RUN: test-print-bounds %t/good.mlir --rough | FileCheck %s --check-prefixes=CHECK,PROVED
// RUN: test-print-bounds %t/good.mlir --rough --trust-records | FileCheck %s --check-prefixes=CHECK,TRUSTED
// RUN: not test-print-bounds %t/crossed.mlir 2>&1 | FileCheck %s --check-prefix=CROSSED
// RUN: not test-print-bounds %t/short.mlir 2>&1 | FileCheck %s --check-prefix=SHORT
// Promises and records.

//--- good.mlir
// CHECK-LABEL: @promises
// CHECK-NEXT: argument: [-3.4e+38, 3.4e+38] nan -inf +inf unanchored
// CHECK-NEXT: argument: [-1, 2] looseness 0
// CHECK-NEXT: argument: [0, 6.55e+04] +inf
// CHECK-NEXT: argument: [0, 6.55e+04] looseness 0
func.func @promises(%none: f32, %plain: f32 {precast.range = array<f64: -1.0, 2.0>},
                    %open: f16 {precast.range = array<f64: 0.0, 0x7FF0000000000000>},
                    %finite: f16 {precast.range = array<f64: 0.0, 1.0e9>}) {
  return
}

// The second promise speaks of unsigned bytes, which fill the whole type.
// CHECK-LABEL: @promises_of_integers
// CHECK: arith.sitofp: [0, 100]
// CHECK: arith.uitofp: [0, 255]
func.func @promises_of_integers(%small: i8 {precast.range = array<f64: 0.0, 100.0>},
                                %pixel: i8 {precast.range = array<f64: 0.0, 255.0>}) {
  %0 = arith.sitofp %small : i8 to f32
  %1 = arith.uitofp %pixel : i8 to f32
  return
}

// CHECK-LABEL: @records
// PROVED-NEXT:  argument: [0, 10]
// PROVED-NEXT:  arith.mulf: [0, 100] looseness 0, peak 100
// PROVED-NEXT:  arith.negf: [-100, 0]
// TRUSTED-NEXT: argument: [1, 3]
// TRUSTED-NEXT: arith.mulf: [2, 5] looseness 0, peak 5
// TRUSTED-NEXT: arith.negf: [-5, -2]
func.func @records(%x: f32 {precast.range = array<f64: 0.0, 10.0>, precast.observed = array<f64: 1.0, 3.0>}) {
  %0 = arith.mulf %x, %x {precast.range = array<f64: 2.0, 5.0>} : f32
  %1 = arith.negf %0 : f32
  return
}

//--- crossed.mlir
// CROSSED: error: {{.*}}precast.range is [2, 1], but its low must not exceed its high
func.func @crossed(%x: f32 {precast.range = array<f64: 2.0, 1.0>}) {
  return
}

//--- short.mlir
// SHORT: error: {{.*}}precast.observed must be array<f64: low, high>
func.func @short(%x: f32 {precast.observed = array<f64: 2.0>}) {
  return
}
