// The relay dialect runs as TOSA, but ranges and faults belong to the relay ops.
// RUN: precast-run %s | FileCheck %s
// RUN: precast-run %s --record-ranges -o - | FileCheck %s --check-prefix=RANGES
// RUN: sed s/f32/f16/g %s > %t.mlir
// RUN: not precast-run %t.mlir --compare %s 2>&1 | FileCheck %s --check-prefix=HALF

// CHECK{LITERAL}: [[90000, 16],
// CHECK-NEXT: [300, -4]]

// RANGES: "relay.const"
// RANGES-NOT: precast.range
// RANGES: "relay.multiply"{{.*}}precast.range = array<f64: 1.600000e+01, 9.000000e+04>
// RANGES: "relay.pack"{{.*}}precast.range = array<f64: -4.000000e+00, 9.000000e+04>

// HALF: the first value to go non-finite is 'relay.multiply' at square
func.func @main() -> tensor<2x2xf32> {
  %x = "relay.const"() {value = dense<[300.0, -4.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "relay.multiply"(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("square")
  %1 = "relay.pack"(%0, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32> loc("pack")
  return %1 : tensor<2x2xf32>
}
