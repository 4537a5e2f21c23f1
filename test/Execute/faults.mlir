// A program that cannot go on stops with an error at the op, and writes nothing.
// DEFINE: %{name} =
// DEFINE: %{fails} = not precast-run %s --function %{name} --output %t.npy 2>&1 | FileCheck %s --check-prefix=%{name}
// RUN: rm -f %t.npy

// REDEFINE: %{name} = GATHER
// RUN: %{fails}
func.func @GATHER(%x: tensor<1x4x2xf32>) -> tensor<1x2x2xf32> {
  %indices = arith.constant dense<[[3, 4]]> : tensor<1x2xi32>
  // GATHER: :[[@LINE+1]]:8: error: cannot run 'tosa.gather': index 4 is out of range for 4 rows
  %0 = tosa.gather %x, %indices : (tensor<1x4x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// REDEFINE: %{name} = EXTRACT
// RUN: %{fails}
func.func @EXTRACT(%x: tensor<4xf32>) -> f32 {
  %index = arith.constant 4 : index
  // EXTRACT: error: cannot run 'tensor.extract': out-of-bounds access
  %0 = tensor.extract %x[%index] : tensor<4xf32>
  return %0 : f32
}

// REDEFINE: %{name} = EXPAND
// RUN: %{fails}
func.func @EXPAND(%x: tensor<6x2xf32>) -> tensor<?x?x?xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.cast %x : tensor<6x2xf32> to tensor<?x?xf32>
  // EXPAND: error: cannot run 'tensor.expand_shape': [6, 2] does not expand to [2, 2, 3]
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%c2, %c2, %c3] : tensor<?x?xf32> into tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// REDEFINE: %{name} = ASSERT
// RUN: %{fails}
func.func @ASSERT() -> i1 {
  %false = arith.constant false
  // ASSERT: error: cannot run 'cf.assert': the batch is too large
  cf.assert %false, "the batch is too large"
  return %false : i1
}

// REDEFINE: %{name} = ZERO
// RUN: %{fails}
func.func @ZERO(%x: tensor<2xi32>) -> tensor<2xi32> {
  %divisors = arith.constant dense<[1, 0]> : tensor<2xi32>
  // ZERO: error: cannot run 'tosa.intdiv': division by zero
  %0 = tosa.intdiv %x, %divisors : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// REDEFINE: %{name} = OVERFLOW
// RUN: %{fails}
func.func @OVERFLOW() -> i32 {
  %least = arith.constant -2147483648 : i32
  %divisor = arith.constant -1 : i32
  // OVERFLOW: error: cannot run 'arith.divsi': the quotient overflows
  %0 = arith.divsi %least, %divisor : i32
  return %0 : i32
}

// REDEFINE: %{name} = FLOOR
// RUN: %{fails}
func.func @FLOOR(%x: index) -> index {
  %zero = arith.constant 0 : index
  // FLOOR: error: cannot run 'index.floordivs': division by zero
  %0 = index.floordivs %x, %zero
  return %0 : index
}

// REDEFINE: %{name} = CEILING
// RUN: %{fails}
func.func @CEILING(%x: index) -> index {
  %zero = arith.constant 0 : index
  // CEILING: error: cannot run 'index.ceildivs': division by zero
  %0 = index.ceildivs %x, %zero
  return %0 : index
}

// REDEFINE: %{name} = UNSIGNED_CEILING
// RUN: %{fails}
func.func @UNSIGNED_CEILING(%x: index) -> index {
  %zero = arith.constant 0 : index
  // UNSIGNED_CEILING: error: cannot run 'index.ceildivu': division by zero
  %0 = index.ceildivu %x, %zero
  return %0 : index
}

// REDEFINE: %{name} = BROADCAST
// RUN: %{fails}
func.func @BROADCAST(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %hidden = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  // BROADCAST: error: cannot run 'tosa.add': {{.*}}broadcast
  %0 = tosa.add %hidden, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// REDEFINE: %{name} = SIZES
// RUN: %{fails}
func.func @SIZES(%x: tensor<3xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %hidden = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  // SIZES: error: cannot run 'arith.addf': {{.*}}dimension
  %0 = arith.addf %hidden, %y : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// REDEFINE: %{name} = CAST
// RUN: %{fails}
func.func @CAST(%x: tensor<?xf32>) -> tensor<5xf32> {
  // CAST: error: cannot run 'tensor.cast': a value of f32 and shape [1] does not fit tensor<5xf32>
  %0 = tensor.cast %x : tensor<?xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// REDEFINE: %{name} = UNSIGNED
// RUN: %{fails}
func.func @UNSIGNED(%x: tensor<2xui8>) -> tensor<2xui8> {
  // UNSIGNED: error: cannot run 'tosa.maximum': it is not defined on ui8
  %0 = tosa.maximum %x, %x : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

// REDEFINE: %{name} = ELIDED
// RUN: %{fails}
func.func @ELIDED() -> tensor<2xf32> {
  // ELIDED: error: cannot run 'arith.constant': a constant is elided
  %0 = arith.constant dense_resource<__elided__> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// REDEFINE: %{name} = CUSTOM
// RUN: %{fails}
func.func @CUSTOM(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  // CUSTOM: error: cannot run 'tosa.custom': the runner does not know what it computes
  %1 = tosa.custom %0 {operator_name = "mine", domain_name = "here", implementation_attrs = ""}
      : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// REDEFINE: %{name} = RECURSION
// RUN: %{fails}
func.func @RECURSION(%x: f32) -> f32 {
  // RECURSION: error: cannot run 'func.call': calls and regions nest more than 1000 deep
  %0 = call @RECURSION(%x) : (f32) -> f32
  return %0 : f32
}

tosa.variable @blank : tensor<2xf32>

// REDEFINE: %{name} = VARIABLE
// RUN: %{fails}
func.func @VARIABLE() -> tensor<2xf32> {
  // VARIABLE: error: cannot run 'tosa.variable_read': variable 'blank' has no initial value
  %0 = tosa.variable_read @blank : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// RUN: not test -e %t.npy
