# RUN: rm -rf %t && mkdir %t && %python %s %t
"""Compressed weights stay small in stock --canonicalize and in IREE, and give NumPy's answer.

Each dialect's model is a convolution and then a matrix product. One of the two weights is a
resource and the other is inline, and they change places between the types.
"""

import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from deploy.toolchain import call, check_stays_small

folder = Path(sys.argv[1])

TOSA = """
func.func @main(%x: tensor<1x4x4x64xf32>) -> tensor<1x4x512xf32> {
  %k = "tosa.const"() {values = KERNEL} : () -> tensor<128x3x3x64xf32>
  %m = "tosa.const"() {values = MATRIX} : () -> tensor<1x128x512xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shape = tosa.const_shape {values = dense<[1, 4, 128]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c = tosa.conv2d %x, %k, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
    : (tensor<1x4x4x64xf32>, tensor<128x3x3x64xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>)
    -> tensor<1x2x2x128xf32>
  %r = tosa.reshape %c, %shape : (tensor<1x2x2x128xf32>, !tosa.shape<3>) -> tensor<1x4x128xf32>
  %y = tosa.matmul %r, %m, %zero, %zero
    : (tensor<1x4x128xf32>, tensor<1x128x512xf32>, tensor<1xf32>, tensor<1xf32>)
    -> tensor<1x4x512xf32>
  return %y : tensor<1x4x512xf32>
}
"""
# The matrix is behind a transpose, as torch-mlir leaves it.
LINALG = """
func.func @main(%x: tensor<1x4x4x64xf32>) -> tensor<4x512xf32> {
  %k = arith.constant KERNEL
  %m = arith.constant MATRIX
  %c0 = arith.constant dense<0.0> : tensor<1x2x2x128xf32>
  %y0 = arith.constant dense<0.0> : tensor<4x512xf32>
  %c = linalg.conv_2d_nhwc_fhwc ins(%x, %k : tensor<1x4x4x64xf32>, tensor<128x3x3x64xf32>)
    outs(%c0 : tensor<1x2x2x128xf32>) -> tensor<1x2x2x128xf32>
  %r = tensor.collapse_shape %c [[0, 1, 2], [3]] : tensor<1x2x2x128xf32> into tensor<4x128xf32>
  %t0 = tensor.empty() : tensor<128x512xf32>
  %t = linalg.transpose ins(%m : tensor<512x128xf32>) outs(%t0 : tensor<128x512xf32>)
    permutation = [1, 0]
  %y = linalg.matmul ins(%r, %t : tensor<4x128xf32>, tensor<128x512xf32>)
    outs(%y0 : tensor<4x512xf32>) -> tensor<4x512xf32>
  return %y : tensor<4x512xf32>
}
"""
STABLEHLO = """
func.func @main(%x: tensor<1x4x4x64xf32>) -> tensor<1x2x2x512xf32> {
  %k = "stablehlo.constant"() <{value = KERNEL}> : () -> tensor<3x3x64x128xf32>
  %m = "stablehlo.constant"() <{value = MATRIX}> : () -> tensor<128x512xf32>
  %c = "stablehlo.convolution"(%x, %k) <{batch_group_count = 1, feature_group_count = 1,
      dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>}>
    : (tensor<1x4x4x64xf32>, tensor<3x3x64x128xf32>) -> tensor<1x2x2x128xf32>
  %y = "stablehlo.dot_general"(%c, %m) <{dot_dimension_numbers =
      #stablehlo.dot<lhs_contracting_dimensions = [3], rhs_contracting_dimensions = [0]>}>
    : (tensor<1x2x2x128xf32>, tensor<128x512xf32>) -> tensor<1x2x2x512xf32>
  return %y : tensor<1x2x2x512xf32>
}
"""

random = np.random.default_rng(0)
x = random.standard_normal((1, 4, 4, 64), np.float32)


def draw(outputs, *shape):
    """Output channels come first, and differ in size, so that a scale on another axis shows."""
    sizes = np.geomspace(0.01, 10, outputs).reshape(-1, *[1] * len(shape))
    return np.float32(random.standard_normal((outputs, *shape)) * sizes)


kernel, matrix = draw(128, 3, 3, 64), draw(512, 128)
MODELS = {
    "tosa": (TOSA, kernel, matrix.T[None]),
    "linalg": (LINALG, kernel, matrix),
    "stablehlo": (STABLEHLO, kernel.transpose(1, 2, 3, 0), matrix.T),
}


def with_weights(text, weights, resource):
    for name, weight in weights.items():
        value = "dense_resource<w>" if name == resource else f'dense<"0x{weight.tobytes().hex()}">'
        text = text.replace(name, f"{value} : tensor<{'x'.join(map(str, weight.shape))}xf32>")
    blob = f"0x04000000{weights[resource].tobytes().hex()}"
    return text + f'{{-# dialect_resources: {{builtin: {{w: "{blob}"}}}} #-}}'


def rounded(weight, dtype):
    scale = 1
    if np.dtype(dtype).itemsize == 1:
        largest = np.abs(weight).max(axis=tuple(range(1, weight.ndim)), keepdims=True)
        scale = 2 ** np.ceil(np.log2(largest / float(ml_dtypes.finfo(dtype).max)))
    return np.float64((weight / scale).astype(dtype)) * scale


def expected_with(dtype):
    windows = np.lib.stride_tricks.sliding_window_view(x[0], (3, 3), axis=(0, 1))
    features = np.einsum("yxchw,fhwc->yxf", windows, rounded(kernel, dtype))
    return (features @ rounded(matrix, dtype).T).ravel()


for dialect, (text, own_kernel, own_matrix) in MODELS.items():
    for options, dtype, resource in [
        ("to=f16", np.float16, "KERNEL"),
        ("to=f8E4M3FN storage=inline", ml_dtypes.float8_e4m3fn, "MATRIX"),
    ]:
        case = folder / f"{dialect}-{np.dtype(dtype).name}"
        source, small = map(case.with_suffix, (".mlir", ".mlirbc"))
        weights = {"KERNEL": own_kernel, "MATRIX": own_matrix}
        source.write_text(with_weights(text, weights, resource))
        call("precast-opt", f"--precast-compress-weights={options}", source, "-o", small)
        in_iree = check_stays_small(small, (kernel.size + matrix.size) * np.dtype(dtype).itemsize)
        expected = expected_with(dtype)
        actual = in_iree(x).ravel()
        np.testing.assert_allclose(actual, expected, atol=2e-6 * np.abs(expected).max())
