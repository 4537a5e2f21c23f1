// RUN: precast-opt %s --precast-fold-constants=explain=true --verify-diagnostics=only-expected | FileCheck %s
// RUN: precast-opt %s --precast-fold-constants='max-growth=8 storage=inline' | FileCheck %s --check-prefix=OPTIONS

// CHECK-LABEL: @pad_of_a_splat
// CHECK-NEXT: dense<[9, 1, 1, 9, 9]>
// CHECK-NEXT: return
// OPTIONS-LABEL: @pad_of_a_splat
// OPTIONS: tosa.pad
func.func @pad_of_a_splat() -> tensor<5xi32> {
  %x = "tosa.const"() {values = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %fill = "tosa.const"() {values = dense<9> : tensor<1xi32>} : () -> tensor<1xi32>
  %pad = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @+1 {{folded tosa.pad into a constant}}
  %y = tosa.pad %x, %pad, %fill : (tensor<2xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<5xi32>
  return %y : tensor<5xi32>
}

// CHECK-LABEL: @huge_tile
// CHECK: tosa.tile
func.func @huge_tile() -> tensor<536870912xi32> {
  %x = "tosa.const"() {values = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %times = tosa.const_shape {values = dense<268435456> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-remark @+1 {{left tosa.tile: folding would add 2147483640 bytes, and max-growth is 1048576}}
  %y = tosa.tile %x, %times : (tensor<2xi32>, !tosa.shape<1>) -> tensor<536870912xi32>
  return %y : tensor<536870912xi32>
}

// CHECK-LABEL: @huge_splats
// CHECK-NEXT: dense<3.000000e+00> : tensor<200000x100000xf32>
// CHECK-NEXT: return
func.func @huge_splats() -> tensor<200000x100000xf32> {
  %x = "tosa.const"() {values = dense<3.0> : tensor<100000x100000xf32>} : () -> tensor<100000x100000xf32>
  %y = tosa.concat %x, %x {axis = 1 : i32} : (tensor<100000x100000xf32>, tensor<100000x100000xf32>) -> tensor<100000x200000xf32>
  %z = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<100000x200000xf32>) -> tensor<200000x100000xf32>
  return %z : tensor<200000x100000xf32>
}

// TOSA defines neither a division by zero nor a sum that overflows.
// CHECK-LABEL: @undefined
// CHECK: tosa.intdiv
// CHECK: tosa.add
func.func @undefined() -> (tensor<2xi32>, tensor<2xi32>) {
  %x = "tosa.const"() {values = dense<[2147483647, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  // expected-remark @+1 {{left tosa.intdiv: its result is undefined for these i32 values}}
  %y = tosa.intdiv %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  // expected-remark @+1 {{left tosa.add: its result is undefined for these i32 values}}
  %z = tosa.add %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %y, %z : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @pack_of_empty_tensors
// CHECK-NEXT: dense<> : tensor<3x2x0xf16>
// CHECK-NEXT: return
func.func @pack_of_empty_tensors() -> tensor<3x2x0xf16> {
  %c = "relay.const"() {value = dense<> : tensor<3x0xf16>} : () -> tensor<3x0xf16>
  %y = "relay.pack"(%c, %c) {axis = 1} : (tensor<3x0xf16>, tensor<3x0xf16>) -> tensor<3x2x0xf16>
  return %y : tensor<3x2x0xf16>
}

// CHECK-LABEL: @pack_of_other_types
// CHECK-NEXT: dense<{{\[}}[-8, -8], [7, 7]]> : tensor<2x2xi4>
// CHECK-NEXT: dense<{{\[}}[-6.000000e+00, -6.000000e+00], [5.000000e-01, 5.000000e-01]]> : tensor<2x2xf4E2M1FN>
// CHECK-NEXT: dense<{{\[}}[-1, -1], [5, 5]]> : tensor<2x2xi48>
// CHECK-NEXT: dense<{{\[}}(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>
// CHECK-NEXT: return
func.func @pack_of_other_types() -> (tensor<2x2xi4>, tensor<2x2xf4E2M1FN>, tensor<2x2xi48>, tensor<2xcomplex<f32>>) {
  %a = "relay.const"() {value = dense<[-8, 7]> : tensor<2xi4>} : () -> tensor<2xi4>
  %b = "relay.const"() {value = dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>} : () -> tensor<2xf4E2M1FN>
  %c = "relay.const"() {value = dense<[-1, 5]> : tensor<2xi48>} : () -> tensor<2xi48>
  %d = "relay.const"() {value = dense<(1.0, 2.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %e = "relay.const"() {value = dense<(3.0, 4.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %0 = "relay.pack"(%a, %a) {axis = 1} : (tensor<2xi4>, tensor<2xi4>) -> tensor<2x2xi4>
  %1 = "relay.pack"(%b, %b) {axis = 1} : (tensor<2xf4E2M1FN>, tensor<2xf4E2M1FN>) -> tensor<2x2xf4E2M1FN>
  %2 = "relay.pack"(%c, %c) {axis = 1} : (tensor<2xi48>, tensor<2xi48>) -> tensor<2x2xi48>
  %3 = "relay.pack"(%d, %e) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<2xcomplex<f32>>
  return %0, %1, %2, %3 : tensor<2x2xi4>, tensor<2x2xf4E2M1FN>, tensor<2x2xi48>, tensor<2xcomplex<f32>>
}

// CHECK-LABEL: @pack_of_an_argument
// CHECK: relay.pack
func.func @pack_of_an_argument(%x: tensor<i32>) -> tensor<2xi32> {
  %c = "relay.const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  // expected-remark @+1 {{left relay.pack: not all of its operands are constants}}
  %y = "relay.pack"(%c, %x) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @two_constants_on_one_blob
// CHECK-NEXT: dense_resource<shared> : tensor<4xi8>
// CHECK-NEXT: dense_resource<[[NEW:.*]]> : tensor<2x2xi8>
// CHECK-NEXT: return
// CHECK-DAG: shared: "0x{{.*}}01020304"
// CHECK-DAG: [[NEW]]: "0x{{.*}}01030204"
// OPTIONS-LABEL: @two_constants_on_one_blob
// OPTIONS: dense<{{\[}}[1, 3], [2, 4]]>
func.func @two_constants_on_one_blob() -> (tensor<4xi8>, tensor<2x2xi8>) {
  %a = "tosa.const"() {values = dense_resource<shared> : tensor<4xi8>} : () -> tensor<4xi8>
  %b = "tosa.const"() {values = dense_resource<shared> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %y = tosa.transpose %b {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %a, %y : tensor<4xi8>, tensor<2x2xi8>
}

{-# dialect_resources: {builtin: {shared: "0x0100000001020304"}} #-}
