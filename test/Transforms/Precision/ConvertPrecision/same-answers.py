# RUN: %python %s %t
"""Graphs that a plain change of type would break, run after the pass and compared with NumPy."""

import numpy as np
from retyping import run, transform


def check(text, options, inputs, expected, tolerance=0):
    converted = transform(text, f"--precast-convert-precision={options}")
    assert converted != transform(text)
    for actual, wanted in zip(run(converted, inputs, len(expected)), expected, strict=True):
        np.testing.assert_allclose(actual.astype(np.float64), wanted, rtol=tolerance)


terms = np.random.default_rng(0).uniform(0.5, 1.5, 2000).astype(np.float32)
check(
    """!total = tensor<f32>
#all = affine_map<(i) -> ()>
func.func @main(%x: tensor<2000xf32>) -> (!total, !total, !total) {
  %zero = arith.constant dense<0.0> : !total
  %y:3 = linalg.generic
    {indexing_maps = [affine_map<(i) -> (i)>, #all, #all, #all], iterator_types = ["reduction"]}
    ins(%x : tensor<2000xf32>) outs(%zero, %zero, %zero : !total, !total, !total) {
  ^bb0(%in: f32, %a: f32, %b: f32, %c: f32):
    %0 = arith.addf %a, %in : f32
    %1 = math.fma %in, %in, %b : f32
    %2 = arith.subf %c, %in : f32
    linalg.yield %0, %1, %2 : f32, f32, f32
  } -> (!total, !total, !total)
  return %y#0, %y#1, %y#2 : !total, !total, !total
}""",
    "from=f32 to=bf16",
    [terms],
    [terms.sum(), terms @ terms, -terms.sum()],
    tolerance=1e-3,
)

pixels = np.uint8([0, 9, 255])
flags = np.array([True, False, True])
check(
    """!bytes = tensor<3xui8>
!bools = tensor<3xi1>
func.func @main(%x: !bytes, %b: !bools) -> (!bytes, !bools) {
  %0 = tosa.bitwise_not %x : (!bytes) -> !bytes
  %1 = tosa.bitwise_not %b : (!bools) -> !bools
  return %0, %1 : !bytes, !bools
}""",
    "from=ui8,i1 to=i32,i8 convert-io=true",
    [np.int32(pixels), np.int8(flags)],
    [~pixels, ~flags],
)

# f16 cannot hold the lower bound. It becomes f16's least value, so the logarithm stays finite.
check(
    """!t = tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %0 = tosa.clamp %x {min_val = 1.0e-12 : f32, max_val = 1.0 : f32} : (!t) -> !t
  %1 = tosa.log %0 : (!t) -> !t
  return %1 : !t
}""",
    "from=f32 to=f16",
    [np.float32([0, 0.5])],
    [np.log([float(np.finfo(np.float16).smallest_subnormal), 0.5])],
    tolerance=1e-3,
)

words = np.int32([300, -129, 5])
check(
    """func.func @main(%x: tensor<3xi32>) -> tensor<3xi8> {
  %out = tensor.empty() : tensor<3xi8>
  %y = linalg.copy ins(%x : tensor<3xi32>) outs(%out : tensor<3xi8>) -> tensor<3xi8>
  return %y : tensor<3xi8>
}""",
    "from=i8 to=i16 convert-io=true",
    [words],
    [words.astype(np.int8)],
)
