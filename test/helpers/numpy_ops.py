"""What each TOSA and relay op computes, in NumPy, on f64, i64 and bool arrays.

OPS maps a name to a function of the op and its operands. The caller rounds to the result's type.
"""

import math

import numpy as np
from generic_ir import DTYPES, is_float
from numpy_windows import convolve, convolve_transposed, padded, pool, spatial


def tosa_average(op, x, *_):
    window = op["pad"], 0, op["kernel"], op["stride"]
    return pool(np.add, x, *window) / pool(np.add, np.ones_like(x), *window)


def tosa_depthwise(op, x, weight, bias, *_):
    ohwi = weight.reshape(*weight.shape[:2], -1, 1).transpose(2, 0, 1, 3)
    return convolve(x, ohwi, op["pad"], op["stride"], op["dilation"], x.shape[3]) + bias


def tosa_convolution(op, x, weight, bias, *_):
    return convolve(x, weight, op["pad"], op["stride"], op["dilation"]) + bias


def tosa_cast(op, x):
    element = op.types[0][1]
    if x.dtype.kind != "f" or is_float(element) or element == "i1":
        return x
    limits = np.iinfo(DTYPES[element])
    return np.clip(np.rint(x), limits.min, limits.max)


def tosa_multiply(op, a, b, shift):
    return (a * b + (1 << shift[0] - 1)) >> shift[0] if shift[0] else a * b


def tosa_slice(op, x, start, size):
    return x[tuple(slice(a, None if n < 0 else a + n) for a, n in zip(start, size, strict=True))]


def divide(a, b):
    return a / b if a.dtype.kind == "f" else np.trunc(a / b)


def maximum(a, b):
    """Unlike NumPy's, it takes +0 to be greater than -0."""
    return np.where((a == 0) & (b == 0), np.where(np.signbit(a), b, a), np.maximum(a, b))


def minimum(a, b):
    return np.where((a == 0) & (b == 0), np.where(np.signbit(a), a, b), np.minimum(a, b))


erf = np.vectorize(math.erf, [float])


def along(vector, x, axis):
    return vector.reshape([-1] + [1] * (x.ndim - 1 - axis % x.ndim))


def to_order(layout, order):
    return [layout.index(letter) for letter in order]


def relay_sizes(op, name, default, count=2):
    return (op.get(name, (default,)) * count)[:count]


def relay_window(op, x, layout):
    top, left, bottom, right = relay_sizes(op, "padding", 0, 4)
    steps = relay_sizes(op, "strides", 1), relay_sizes(op, "dilation", 1)
    return x.transpose(to_order(layout, "NHWC")), [top, bottom, left, right], steps


def relay_convolution(op, x, weight):
    layout, groups = op.get("data_layout", "NCHW"), op.get("groups", 1)
    x, pad, steps = relay_window(op, x, layout)
    transposed = op.name.endswith("transpose")
    kernel_layout = op.get("kernel_layout", "IOHW" if transposed else "OIHW")
    weight = weight.transpose(to_order(kernel_layout, "OHWI"))
    if transposed:
        bottom, right = relay_sizes(op, "output_padding", 0)
        pad = [-pad[0], bottom - pad[1], -pad[2], right - pad[3]]
        y = convolve_transposed(x, weight, pad, *steps, groups)
    else:
        y = convolve(x, weight, pad, *steps, groups)
    return y.transpose(to_order("NHWC", layout))


def relay_pool(op, x):
    layout, kernel = op.get("layout", "NCHW"), relay_sizes(op, "pool_size", 1)
    x, pad, (strides, dilation) = relay_window(op, x, layout)
    extra = [0] * 4
    for i in range(2 * op.get("ceil_mode", False)):
        room = x.shape[i + 1] + pad[2 * i] + pad[2 * i + 1] - (kernel[i] - 1) * dilation[i] - 1
        more = -room % strides[i]
        extra[2 * i + 1] = more if 0 <= room < x.shape[i + 1] + pad[2 * i] - more else 0
    whole, window = np.add(pad, extra).tolist(), (kernel, strides, dilation)
    if op.name == "relay.max_pool2d":
        y = pool(np.maximum, x, whole, -np.inf, *window)
    else:
        counted = padded(np.ones_like(x), spatial(pad), op.get("count_include_pad", False))
        y = pool(np.add, x, whole, 0, *window) / pool(np.add, counted, extra, 0, *window)
    return y.transpose(to_order("NHWC", layout))


def scale_and_shift(op, x, gamma, beta, axis):
    x = x * along(gamma, x, axis) if op.get("scale", True) else x
    return x + along(beta, x, axis) if op.get("center", True) else x


def batch_norm(op, x, gamma, beta, mean, variance):
    axis = op.get("axis", 1)
    x = (x - along(mean, x, axis)) / np.sqrt(along(variance, x, axis) + op.get("epsilon", 1e-5))
    return [scale_and_shift(op, x, gamma, beta, axis), mean, variance][: len(op.types)]


def mean(x, axes, keepdims):
    return x.sum(axes, keepdims=keepdims) / math.prod(x.shape[axis] for axis in axes)


def standardize(op, x, axes):
    x = x - mean(x, axes, True)
    return x / np.sqrt(mean(x * x, axes, True) + op.get("epsilon", 1e-5))


def layer_norm(op, x, gamma, beta):
    axis = op.get("axis", -1)
    return scale_and_shift(op, standardize(op, x, (axis,)), gamma, beta, axis)


def group_norm(op, x, gamma, beta):
    axis = op.get("axis", 1)
    moved, groups = np.moveaxis(x, axis, 1), op.get("num_groups", x.shape[axis])
    grouped = moved.reshape(len(x), groups, math.prod(moved.shape[1:]) // groups)
    x = np.moveaxis(standardize(op, grouped, (2,)).reshape(moved.shape), 1, axis)
    return scale_and_shift(op, x, gamma, beta, axis)


def reduced_axes(op, x):
    axes = {axis % x.ndim for axis in op.get("axis", range(x.ndim))}
    return tuple(set(range(x.ndim)) - axes if op.get("exclude") else axes)


def l2_normalize(op, x):
    return x / np.sqrt(np.maximum((x * x).sum(reduced_axes(op, x), keepdims=True), op["eps"]))


def softmax(op, x):
    powers = np.exp(x - x.max(op.get("axis", -1), keepdims=True, initial=-np.inf))
    return powers / powers.sum(op.get("axis", -1), keepdims=True)


def relay_reshape(op, x):
    return x.reshape([-1 if size is None else size for size in op.types[0][0]])


def expand_dims(op, x):
    axis = op["axis"] % (x.ndim + 1)
    return x.reshape(x.shape[:axis] + (1,) * op.get("num_newaxis", 1) + x.shape[axis:])


def topk(op, x):
    axis = op.get("axis", -1)
    order = np.argsort(x if op.get("is_ascend") else -x, axis, kind="stable")
    order = order.take(range(op.get("k", 1)), axis)
    return [np.take_along_axis(x, order, axis), order]


def plain(function, count):
    return lambda op, *operands: function(*operands[:count])


def tosa_reduction(function):
    return lambda op, x: function(x, op["axis"], keepdims=True)


def relay_reduction(function):
    return lambda op, x: function(x, reduced_axes(op, x), keepdims=op.get("keepdims", False))


def from_numpy(names, count):
    return {name: plain(getattr(np, name), count) for name in names.split()}


SHARED = {
    **from_numpy("add maximum equal greater greater_equal logical_and logical_or logical_xor", 2),
    **from_numpy("logical_not", 1),
}

TOSA = {
    **SHARED,
    **from_numpy("abs ceil floor exp log sin cos tanh reciprocal bitwise_not", 1),
    **from_numpy("minimum pow bitwise_and bitwise_or bitwise_xor tile reshape", 2),
    "const": lambda op: op["values"],
    "const_shape": lambda op: op["values"],
    "identity": lambda op, x: x,
    "cast": tosa_cast,
    "sub": plain(np.subtract, 2),
    "mul": tosa_multiply,
    "intdiv": plain(divide, 2),
    "logical_left_shift": plain(np.left_shift, 2),
    "arithmetic_right_shift": lambda op, a, b: (a + op["round"] * ((1 << b) >> 1)) >> b,
    "negate": lambda op, x, before, after: after[0] - (x - before[0]),
    "rsqrt": lambda op, x: 1 / np.sqrt(x),
    "sigmoid": lambda op, x: 1 / (1 + np.exp(-x)),
    "erf": plain(erf, 1),
    "clamp": lambda op, x: np.clip(x, op["min_val"], op["max_val"]),
    "select": plain(np.where, 3),
    "reduce_sum": tosa_reduction(np.sum),
    "reduce_product": tosa_reduction(np.prod),
    "reduce_max": tosa_reduction(np.max),
    "reduce_min": tosa_reduction(np.min),
    "reduce_all": tosa_reduction(np.all),
    "reduce_any": tosa_reduction(np.any),
    "argmax": lambda op, x: x.argmax(op["axis"]),
    "transpose": lambda op, x: x.transpose(op["perms"]),
    "reverse": lambda op, x: np.flip(x, op["axis"]),
    "concat": lambda op, *parts: np.concatenate(parts, op["axis"]),
    "slice": tosa_slice,
    "pad": lambda op, x, pad, value: padded(x, pad.reshape(-1, 2), value[0]),
    "gather": lambda op, x, indices: np.take_along_axis(x, indices[..., None], 1),
    "matmul": plain(np.matmul, 2),
    "conv2d": tosa_convolution,
    "conv3d": tosa_convolution,
    "depthwise_conv2d": tosa_depthwise,
    "transpose_conv2d": lambda op, x, weight, bias, *_: (
        convolve_transposed(x, weight, op["out_pad"], op["stride"]) + bias
    ),
    "max_pool2d": lambda op, x: pool(np.maximum, x, op["pad"], -np.inf, op["kernel"], op["stride"]),
    "avg_pool2d": tosa_average,
}

RELAY = {
    **SHARED,
    **from_numpy("negative sqrt", 1),
    **from_numpy("subtract multiply not_equal less less_equal", 2),
    **from_numpy("where", 3),
    "const": lambda op: op["value"],
    "cast": lambda op, x: x,
    "divide": plain(divide, 2),
    "relu": lambda op, x: np.maximum(x, 0),
    "batch_norm": batch_norm,
    "layer_norm": layer_norm,
    "instance_norm": group_norm,
    "group_norm": group_norm,
    "l2_normalize": l2_normalize,
    "dropout": lambda op, x: [x, np.ones_like(x)][: len(op.types)],
    "softmax": softmax,
    "pack": lambda op, *parts: np.stack(parts, op.get("axis", 0)),
    "concatenate": lambda op, *parts: np.concatenate(parts, op.get("axis", 0)),
    "reshape": relay_reshape,
    "expand_dims": expand_dims,
    "transpose": lambda op, x: x.transpose(op.get("axes")),
    "conv2d": relay_convolution,
    "conv2d_transpose": relay_convolution,
    "dense": lambda op, x, weight: x @ weight.T,
    "bias_add": lambda op, x, bias: x + along(bias, x, op.get("axis", 1)),
    "max_pool2d": relay_pool,
    "avg_pool2d": relay_pool,
    "sum": relay_reduction(np.sum),
    "mean": relay_reduction(mean),
    "all": relay_reduction(np.all),
    "any": relay_reduction(np.any),
    "shape_of": lambda op, x: np.array(x.shape),
    "topk": topk,
    "bucketize": lambda op, x, edges: edges.searchsorted(x, "right" if op.get("right") else "left"),
}

OPS = {
    **{f"tosa.{name}": function for name, function in TOSA.items()},
    **{f"relay.{name}": function for name, function in RELAY.items()},
    "arith.constant": lambda op: op["value"],
    **{f"arith.{name}": lambda op, x: x for name in ("extf", "truncf", "extsi", "extui", "trunci")},
}
