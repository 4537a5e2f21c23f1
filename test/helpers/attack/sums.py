"""The ops that add up many terms, with a rounding after each term as in a real accumulator.

SUMS maps a name to a function of the op, the accumulator's type and the operands.
"""

import math

import numpy as np
import numpy_stablehlo
from generic_ir import DTYPES
from numpy_ops import reduced_axes, relay_sizes, relay_window, to_order
from numpy_windows import padded, spatial, taps


def total(terms, accumulator):
    """Along the last axis, in order."""
    sums = np.add.accumulate(terms.astype(DTYPES[accumulator], copy=False), -1)
    return sums[..., -1].astype(np.float32)


def total_along(x, axes, accumulator):
    order = [axis for axis in range(x.ndim) if axis not in axes] + list(axes)
    kept = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    return total(x.transpose(order).reshape(*kept, -1), accumulator)


def product(a, b, accumulator):
    """[..., M, K] by [..., N, K]."""
    return total(a[..., :, None, :] * b[..., None, :, :], accumulator)


def windows(x, kernel, pad, strides, dilation=(1, 1)):
    """[N, H, W, C, taps], from NHWC."""
    seen = taps(padded(x, spatial(pad)), kernel, strides, dilation)
    return np.stack([elements for _, elements in seen], -1)


def convolve(x, weight, window, groups, accumulator):
    """NHWC by OHWI."""
    seen = windows(x, weight.shape[1:3], *window)
    places = seen.shape[:3]
    weight = weight.transpose(0, 3, 1, 2).reshape(groups, len(weight) // groups, -1)
    return total(seen.reshape(*places, groups, 1, -1) * weight, accumulator).reshape(*places, -1)


def tosa_convolution(op, accumulator, x, weight, bias, *_):
    groups = 1
    if op.name == "tosa.depthwise_conv2d":
        groups, weight = x.shape[3], weight.reshape(*weight.shape[:2], -1, 1).transpose(2, 0, 1, 3)
    window = op["pad"], op["stride"], op["dilation"]
    return convolve(x, weight, window, groups, accumulator) + bias


def average(x, window, accumulator, counts_padding=False):
    sums = total(windows(x, *window), accumulator)
    if counts_padding:
        return sums / math.prod(window[0])
    return sums / windows(np.ones_like(x), *window).sum(-1)


def relay_convolution(op, accumulator, x, weight):
    layout = op.get("data_layout", "NCHW")
    x, pad, steps = relay_window(op, x, layout)
    weight = weight.transpose(to_order(op.get("kernel_layout", "OIHW"), "OHWI"))
    y = convolve(x, weight, (pad, *steps), op.get("groups", 1), accumulator)
    return y.transpose(to_order("NHWC", layout))


def relay_average(op, accumulator, x):
    layout = op.get("layout", "NCHW")
    x, pad, steps = relay_window(op, x, layout)
    window = relay_sizes(op, "pool_size", 1), pad, *steps
    y = average(x, window, accumulator, op.get("count_include_pad", False))
    return y.transpose(to_order("NHWC", layout))


def relay_reduction(op, accumulator, x):
    axes = reduced_axes(op, x)
    sums = total_along(x, axes, accumulator)
    if op.name == "relay.mean":
        sums = sums / (x.size // sums.size)
    return sums if op.get("keepdims") else sums.squeeze(axes)


def hlo_product(op, accumulator, a, b):
    def multiply(rows, columns):
        return product(rows, columns.swapaxes(1, 2), accumulator)

    return numpy_stablehlo.dot_general(op, a, b, multiply)


def hlo_convolution(op, accumulator, x, weight):
    def in_order(x, weight, pad, strides, dilation, groups):
        return convolve(x, weight, (pad, strides, dilation), groups, accumulator)

    return numpy_stablehlo.convolution(op, x, weight, in_order)


def hlo_reduction(op, accumulator, x, start):
    """With any body of one op."""
    combine = getattr(np, op.regions[0].ops[0].name.removeprefix("stablehlo."))
    terms = numpy_stablehlo.terms_of(op, x, start)
    terms = np.concatenate([np.broadcast_to(start, terms[:1].shape), terms])
    return combine.accumulate(terms.astype(DTYPES[accumulator]))[-1].astype(np.float32)


SUMS = {
    "stablehlo.dot_general": hlo_product,
    "stablehlo.convolution": hlo_convolution,
    **dict.fromkeys(numpy_stablehlo.REDUCTIONS, hlo_reduction),
    "tosa.matmul": lambda op, accumulator, a, b, *_: product(a, b.swapaxes(1, 2), accumulator),
    "tosa.reduce_sum": lambda op, accumulator, x: total_along(x, [op["axis"]], accumulator),
    "tosa.conv2d": tosa_convolution,
    "tosa.depthwise_conv2d": tosa_convolution,
    "tosa.avg_pool2d": lambda op, accumulator, x, *_: average(
        x, (op["kernel"], op["pad"], op["stride"]), accumulator
    ),
    "relay.dense": lambda op, accumulator, x, weight: product(x, weight, accumulator),
    "relay.conv2d": relay_convolution,
    "relay.avg_pool2d": relay_average,
    "relay.sum": relay_reduction,
    "relay.mean": relay_reduction,
}
