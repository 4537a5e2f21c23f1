"""Adds TOSA's convolutions to an op_batch.Batch, with random operands and NumPy's result."""

import numpy as np
from numpy_windows import convolve_transposed, windows
from op_batch import TYPES, Constant, numbers

random = np.random.default_rng(0)


def draw(name, *shape):
    """Small whole numbers, whose sums are exact in any order."""
    return random.integers(-3, 4, shape).astype(TYPES[name])


def zero_points(name, *values):
    return [Constant([value], TYPES[name]) for value in values or (0, 0)]


def dense(x, w, **geometry):
    return sum(v @ w[:, *p].T for p, v in windows(x, w.shape[1:-1], **geometry))


def depthwise(x, w, **geometry):
    y = sum(v[..., None] * w[p] for p, v in windows(x, w.shape[:2], **geometry))
    return y.reshape(*y.shape[:3], -1)


def transposed(x, w, stride, out_pad):
    return convolve_transposed(x, w, out_pad, stride)


FORMULAS = {
    "conv2d": dense,
    "conv3d": dense,
    "depthwise_conv2d": depthwise,
    "transpose_conv2d": transposed,
}


def add_convolution(batch, op, kinds, x_shape, w_shape, one_bias=False, **geometry):
    """`kinds` names the types of the data, the accumulator and the result, as in "f16 f32 f16"."""
    data, accumulator, result = kinds.split()
    zeros = (2, -1) if data == "i8" else (0, 0)
    x, w = draw(data, *x_shape), draw(data, *w_shape)
    y = FORMULAS[op](x.astype(float) - zeros[0], w.astype(float) - zeros[1], **geometry)
    bias = draw(result, 1 if one_bias else y.shape[-1])
    attributes = [f"{key} = {numbers(*value)}" for key, value in geometry.items()]
    attributes.append(f"acc_type = {accumulator}")
    expected = (y + bias.astype(float)).astype(TYPES[result])
    operands = [x, w, bias, *zero_points(data, *zeros)]
    batch.add(f"tosa.{op}", operands, expected, ", ".join(attributes))
