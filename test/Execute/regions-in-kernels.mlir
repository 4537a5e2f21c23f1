// The interpreter does not step into an scf.index_switch: the op and all in it are one kernel.
// RUN: precast-run %s --function relay | FileCheck %s --check-prefix=RELAY
// RUN: precast-run %s --function many_axes | FileCheck %s --check-prefix=AXES

// RELAY: [0, 6]
func.func @relay() -> tensor<2xf32> {
  %case = arith.constant 0 : index
  %x = "relay.const"() {value = dense<[-1.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "relay.relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = scf.index_switch %case -> tensor<2xf32>
  case 0 {
    %2 = "relay.add"(%0, %0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    scf.yield %2 : tensor<2xf32>
  }
  default {
    scf.yield %0 : tensor<2xf32>
  }
  return %1 : tensor<2xf32>
}

// A tensor that never leaves the kernel may pass the limit of 16 axes. Each sum is x + 3 * 2 * x.
// AXES: [7, 14]
!deep = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x3xf32>
#deep = affine_map<(n, k) -> (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, k)>
#row = affine_map<(n, k) -> (n)>
func.func @many_axes() -> tensor<2xf32> {
  %case = arith.constant 0 : index
  %x = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = scf.index_switch %case -> tensor<2xf32>
  default {
    %two = arith.constant 2.0 : f32
    %twos = tensor.splat %two : !deep
    %1 = linalg.generic
        {indexing_maps = [#deep, #row, #row], iterator_types = ["parallel", "reduction"]}
        ins(%twos, %x : !deep, tensor<2xf32>) outs(%x : tensor<2xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %next = arith.addf %sum, %product : f32
      linalg.yield %next : f32
    } -> tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}
