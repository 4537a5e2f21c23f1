// A private function's signature changes with its calls. A public one's needs convert-io.
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 explain=true' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,BORDER < %t
// RUN: precast-opt %t --precast-convert-precision='from=f32 to=f16' | diff - %t
// RUN: precast-opt %s --precast-convert-precision='from=f32 to=f16 convert-io=true' | FileCheck %s --check-prefixes=CHECK,IO

!pair = tensor<2xf32>

// CHECK-LABEL: func @public_signature
// BORDER-SAME: (%arg0: tensor<2xf32>, %arg1: i32) -> (i32, tensor<2xf32>)
// BORDER-NEXT: %[[X:.+]] = tosa.cast %arg0 : (tensor<2xf32>) -> tensor<2xf16>
// BORDER-NEXT: %[[ABS:.+]] = tosa.abs %[[X]] : (tensor<2xf16>) -> tensor<2xf16>
// BORDER-NEXT: %[[Y:.+]] = tosa.cast %[[ABS]] : (tensor<2xf16>) -> tensor<2xf32>
// IO-SAME: (%arg0: tensor<2xf16>, %arg1: i32) -> (i32, tensor<2xf16>)
// IO-NEXT: %[[Y:.+]] = tosa.abs %arg0 : (tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: return %arg1, %[[Y]]
// expected-remark @+1 {{kept func.func in f32: it is public, and convert-io is off}}
func.func @public_signature(%x: !pair, %other: i32) -> (i32, !pair) {
  %y = tosa.abs %x : (!pair) -> !pair
  return %other, %y : i32, !pair
}

// CHECK-LABEL: func private @call_before_its_function(%arg0: tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: %[[Y:.+]] = call @private_signature(%arg0) : (tensor<2xf16>) -> tensor<2xf16>
// CHECK-NEXT: return %[[Y]]
func.func private @call_before_its_function(%x: !pair) -> !pair {
  %y = call @private_signature(%x) : (!pair) -> !pair
  return %y : !pair
}

// CHECK-LABEL: func private @private_signature(%arg0: tensor<2xf16> {mine.note}) -> tensor<2xf16>
// CHECK-NEXT: return %arg0 : tensor<2xf16>
// expected-remark @+1 {{converted func.func from f32 to f16}}
func.func private @private_signature(%x: !pair {mine.note}) -> !pair {
  return %x : !pair
}

// CHECK-LABEL: func private @external_function(tensor<?xf32>) -> tensor<?xf32>
// expected-remark @+1 {{kept func.func in f32: it is external}}
func.func private @external_function(tensor<?xf32>) -> tensor<?xf32>

// CHECK-LABEL: func private @casts_round_an_external_call(%arg0: tensor<?xf16>)
// CHECK-NEXT: %[[ABS:.+]] = math.absf %arg0 : tensor<?xf16>
// CHECK-NEXT: %[[X:.+]] = tosa.cast %[[ABS]] : (tensor<?xf16>) -> tensor<?xf32>
// CHECK-NEXT: %[[Y:.+]] = call @external_function(%[[X]])
// CHECK-NEXT: tosa.cast %[[Y]] : (tensor<?xf32>) -> tensor<?xf16>
func.func private @casts_round_an_external_call(%x: tensor<?xf32>) -> tensor<?xf32> {
  %abs = math.absf %x : tensor<?xf32>
  %y = call @external_function(%abs) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: func private @address_is_taken(%arg0: f32) -> f32
// CHECK-NEXT: return %arg0 : f32
// expected-remark @+1 {{kept func.func in f32: an op that Precast does not know refers to it}}
func.func private @address_is_taken(%x: f32) -> f32 {
  return %x : f32
}
func.func @takes_the_address() -> ((f32) -> f32) {
  %f = func.constant @address_is_taken : (f32) -> f32
  return %f : (f32) -> f32
}

// A call could mean either of the two.
// CHECK-LABEL: module @name_repeats_in_a_nested_module
// CHECK-COUNT-2: func private @twin(%arg0: f32)
module @name_repeats_in_a_nested_module {
  func.func private @twin(%x: f32) { return }
  module {
    func.func private @twin(%x: f32) { return }
  }
}
