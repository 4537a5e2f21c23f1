// RUN: precast-run %s --function branches | FileCheck %s --check-prefix=BRANCHES
// RUN: precast-run %s --function loop | FileCheck %s --check-prefix=LOOP
// RUN: precast-run %s --function variables | FileCheck %s --check-prefix=VARIABLES
// RUN: precast-run %s --function structured | FileCheck %s --check-prefix=STRUCTURED
// RUN: precast-run %s --function blocks | FileCheck %s --check-prefix=BLOCKS

func.func private @choose(%condition: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.cond_if %condition (%a = %x) : tensor<i1> (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%a: tensor<2xf32>):
    %1 = tosa.add %a, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  } else {
  ^bb0(%a: tensor<2xf32>):
    %1 = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// BRANCHES: [-2, 5]
// BRANCHES: [1, 2.5]
func.func @branches() -> (tensor<2xf32>, tensor<2xf32>) {
  %true = arith.constant dense<true> : tensor<i1>
  %false = arith.constant dense<false> : tensor<i1>
  %x = arith.constant dense<[-1.0, 2.5]> : tensor<2xf32>
  %0 = call @choose(%true, %x) : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  %1 = call @choose(%false, %x) : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// The tensor grows on every turn.
// LOOP: tensor<8xi32>
// LOOP-NEXT: [7, 7, 7, 7, 7, 7, 7, 7]
func.func @loop() -> tensor<?xi32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %three = arith.constant dense<3> : tensor<i32>
  %seven = arith.constant dense<7> : tensor<1xi32>
  %seed = tensor.cast %seven : tensor<1xi32> to tensor<?xi32>
  %0:2 = tosa.while_loop (%i = %zero, %x = %seed)
      : (tensor<i32>, tensor<?xi32>) -> (tensor<i32>, tensor<?xi32>) {
    %more = tosa.greater %three, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %x: tensor<?xi32>):
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %twice = tosa.concat %x, %x {axis = 0 : i32} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    tosa.yield %next, %twice : tensor<i32>, tensor<?xi32>
  }
  return %0#1 : tensor<?xi32>
}

tosa.variable @state = dense<[1.0, 2.0]> : tensor<2xf32>

// VARIABLES: [1, 2]
// VARIABLES: [2, 4]
func.func @variables() -> (tensor<2xf32>, tensor<2xf32>) {
  %before = tosa.variable_read @state : tensor<2xf32>
  %twice = tosa.add %before, %before : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  tosa.variable_write @state, %twice : tensor<2xf32>
  %after = tosa.variable_read @state : tensor<2xf32>
  return %before, %after : tensor<2xf32>, tensor<2xf32>
}

// STRUCTURED: [0, 1, 0, 9, 0]
// STRUCTURED: {{^}}128{{$}}
// STRUCTURED: {{^}}5{{$}}
func.func @structured() -> (tensor<5xindex>, index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c99 = arith.constant 99 : index
  %zeros = arith.constant dense<0> : tensor<5xindex>
  %squares = scf.for %i = %c1 to %c5 step %c2 iter_args(%t = %zeros) -> tensor<5xindex> {
    %square = arith.muli %i, %i : index
    %next = tensor.insert %square into %t[%i] : tensor<5xindex>
    scf.yield %next : tensor<5xindex>
  }
  %power = scf.while (%n = %c1) : (index) -> index {
    %twice = arith.muli %n, %c2 : index
    %more = arith.cmpi slt, %twice, %c99 : index
    scf.condition(%more) %twice : index
  } do {
  ^bb0(%n: index):
    scf.yield %n : index
  }
  %small = arith.cmpi slt, %power, %c99 : index
  scf.if %small {
    cf.assert %small, "not reached"
  }
  %chosen = scf.if %small -> index {
    scf.yield %c1 : index
  } else {
    scf.yield %c5 : index
  }
  return %squares, %power, %chosen : tensor<5xindex>, index, index
}

// BLOCKS: {{^}}120{{$}}
func.func @blocks() -> i32 {
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  cf.br ^turn(%five, %one : i32, i32)
^turn(%n: i32, %product: i32):
  %next = arith.muli %product, %n : i32
  %less = arith.subi %n, %one : i32
  %more = arith.cmpi sgt, %less, %one : i32
  cf.cond_br %more, ^turn(%less, %next : i32, i32), ^done(%next : i32)
^done(%result: i32):
  return %result : i32
}
