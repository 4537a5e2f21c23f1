"""What each StableHLO and CHLO op computes, in NumPy, by StableHLO's specification.

The formulas are like those of numpy_ops. A reduction also takes its body, as a function on lists.
"""

import math
import re

import numpy as np
from generic_ir import is_float
from numpy_ops import divide, erf, from_numpy, maximum, minimum, plain
from numpy_windows import convolve, padded, taps

DIRECTIONS = {
    "EQ": "equal",
    "NE": "not_equal",
    "GT": "greater",
    "GE": "greater_equal",
    "LT": "less",
    "LE": "less_equal",
}


def listed(text, name):
    """A list, or a number as a list of one, from the text of an attribute of the dialect's own."""
    found = re.search(rf"\b{name} = (\[[^]]*|\d+)", text)
    return [int(item) for item in re.findall(r"\d+", found[1])] if found else []


def broadcast(x, targets, shape):
    lacking = [axis for axis in range(len(shape)) if axis not in targets]
    return np.broadcast_to(np.expand_dims(x.transpose(np.argsort(targets)), lacking), shape)


def dilated(x, steps, fill=0):
    shape = [max((size - 1) * step + 1, 0) for size, step in zip(x.shape, steps, strict=True)]
    result = np.full(shape, fill, x.dtype)
    result[tuple(slice(None, None, step) for step in steps)] = x
    return result


def pad(op, x, fill):
    pairs = list(zip(op["edge_padding_low"], op["edge_padding_high"], strict=True))
    return padded(dilated(x, np.add(op["interior_padding"], 1), fill), pairs, fill)


def convert(op, x):
    element = op.types[0][1]
    return x if x.dtype.kind != "f" or is_float(element) or element == "i1" else np.trunc(x)


def compare(op, a, b):
    return getattr(np, DIRECTIONS[op["comparison_direction"][-3:-1]])(a, b)


def dot_general(op, a, b, multiply=np.matmul):
    def axes(side, x):
        batch, summed = (
            listed(op["dot_dimension_numbers"], f"{side}_{kind}_dimensions")
            for kind in ("batching", "contracting")
        )
        return batch, summed, [axis for axis in range(x.ndim) if axis not in batch + summed]

    def as_matrices(x, *groups):
        sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
        return x.transpose([axis for group in groups for axis in group]).reshape(sizes)

    (batch, summed, rows), (other_batch, other_summed, columns) = axes("lhs", a), axes("rhs", b)
    product = multiply(
        as_matrices(a, batch, rows, summed), as_matrices(b, other_batch, other_summed, columns)
    )
    return product.reshape([*(a.shape[i] for i in batch + rows), *(b.shape[i] for i in columns)])


def convolution(op, x, weight, convolve=convolve):
    layouts = [text.split(", ") for text in re.findall(r"\[([^]]*)]", op["dimension_numbers"])]
    places = [str(axis) for axis in range(x.ndim - 2)]
    data_order, weight_order, result_order = (
        [layout.index(letter) for letter in (first, *places, last)]
        for layout, (first, last) in zip(layouts, ("bf", "oi", "bf"), strict=True)
    )
    strides, spreading, dilation = (
        op.get(name, [1] * len(places))
        for name in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    x = dilated(x.transpose(data_order), [1, *spreading, 1])
    amounts = np.ravel(op.get("padding", [0, 0] * len(places)))
    weight, groups = weight.transpose(weight_order), op["feature_group_count"]
    return convolve(x, weight, amounts, strides, dilation, groups).transpose(
        np.argsort(result_order)
    )


def batch_norm(op, x, *parameters):
    shape = [-1 if axis == op["feature_index"] else 1 for axis in range(x.ndim)]
    gamma, beta, mean, variance = (vector.reshape(shape) for vector in parameters)
    return (x - mean) / np.sqrt(variance + op["epsilon"]) * gamma + beta


def box_within(x, starts, sizes):
    """A box that would stick out is moved back in."""
    starts = np.clip(starts, 0, np.subtract(x.shape, sizes))
    return tuple(slice(start, start + size) for start, size in zip(starts, sizes, strict=True))


def update_slice(op, x, update, *starts):
    result = x.copy()
    result[box_within(x, starts, update.shape)] = update
    return result


def gather(op, x, indices):
    offset_axes, collapsed, indexed, (vector_axis,) = (
        listed(op["dimension_numbers"], name)
        for name in ("offset_dims", "collapsed_slice_dims", "start_index_map", "index_vector_dim")
    )
    indices = np.moveaxis(indices, vector_axis, -1)
    starts = np.zeros((*indices.shape[:-1], x.ndim), int)
    starts[..., indexed] = indices
    boxes = [x[box_within(x, row, op["slice_sizes"])] for row in starts.reshape(-1, x.ndim)]
    sizes = [size for axis, size in enumerate(op["slice_sizes"]) if axis not in collapsed]
    result = np.reshape(boxes, [*indices.shape[:-1], *sizes])
    return np.moveaxis(result, range(indices.ndim - 1, result.ndim), offset_axes)


def iota(op):
    shape, axis = op.types[0][0], op["iota_dimension"]
    return broadcast(np.arange(shape[axis]), [axis], shape)


def terms_of(op, x, start):
    """What a reduce or a reduce_window combines, along the first axis."""
    if op.name == "stablehlo.reduce":
        axes = sorted(op["dimensions"])
        x = np.moveaxis(x, axes, range(len(axes)))
        return x.reshape(-1, *x.shape[len(axes) :])
    strides, spreading, dilation = (
        op.get(name, [1] * x.ndim)
        for name in ("window_strides", "base_dilations", "window_dilations")
    )
    x = padded(dilated(x, spreading, start), op.get("padding", [(0, 0)] * x.ndim), start)
    windows = taps(x[None, ..., None], op["window_dimensions"], strides, dilation)
    return np.array([seen[0, ..., 0] for _, seen in windows])


def run_reduction(op, operands, body):
    """A plain sum is not rounded after each term."""
    inputs, starts = operands[: len(op.types)], operands[len(op.types) :]
    terms = [terms_of(op, x, start) for x, start in zip(inputs, starts, strict=True)]
    first, *others = op.regions[0].ops
    if first.name == "stablehlo.add" and len(others) == 1 and starts[0].dtype.kind == "f":
        return [terms[0].sum(0, initial=starts[0])]
    state = [np.broadcast_to(start, terms[0].shape[1:]) for start in starts]
    for elements in zip(*terms, strict=True):
        state = body([*state, *elements])
    return state


FORMULAS = {
    **from_numpy("abs ceil floor log sqrt tanh", 1),
    **from_numpy("add subtract multiply power", 2),
    **{name: plain(getattr(np, f"bitwise_{name}"), 2) for name in ("and", "or", "xor")},
    "not": plain(np.invert, 1),
    "negate": plain(np.negative, 1),
    "exponential": plain(np.exp, 1),
    "exponential_minus_one": plain(np.expm1, 1),
    "sine": plain(np.sin, 1),
    "cosine": plain(np.cos, 1),
    "round_nearest_even": plain(np.rint, 1),
    "is_finite": plain(np.isfinite, 1),
    "rsqrt": lambda op, x: 1 / np.sqrt(x),
    "logistic": lambda op, x: 1 / (1 + np.exp(-x)),
    "divide": plain(divide, 2),
    "remainder": plain(np.fmod, 2),
    "maximum": plain(maximum, 2),
    "minimum": plain(minimum, 2),
    "clamp": lambda op, low, x, high: minimum(maximum(x, low), high),
    "select": plain(np.where, 3),
    "compare": compare,
    "convert": convert,
    "constant": lambda op: op["value"],
    "iota": iota,
    "get_dimension_size": lambda op, x: np.array(x.shape[op["dimension"]]),
    "reshape": lambda op, x: x.reshape(op.types[0][0]),
    "dynamic_reshape": lambda op, x, shape: x.reshape(shape),
    "transpose": lambda op, x: x.transpose(op["permutation"]),
    "broadcast_in_dim": lambda op, x: broadcast(x, op["broadcast_dimensions"], op.types[0][0]),
    "dynamic_broadcast_in_dim": lambda op, x, sizes: broadcast(
        x, op["broadcast_dimensions"], sizes
    ),
    "concatenate": lambda op, *parts: np.concatenate(parts, op["dimension"]),
    "reverse": lambda op, x: np.flip(x, op["dimensions"]),
    "slice": lambda op, x: x[*map(slice, op["start_indices"], op["limit_indices"], op["strides"])],
    "dynamic_slice": lambda op, x, *starts: x[box_within(x, starts, op["slice_sizes"])],
    "dynamic_update_slice": update_slice,
    "gather": gather,
    "pad": pad,
    "dot_general": dot_general,
    "convolution": convolution,
    "batch_norm_inference": batch_norm,
}

STABLEHLO = {
    **{f"stablehlo.{name}": function for name, function in FORMULAS.items()},
    "chlo.square": plain(np.square, 1),
    "chlo.erf": plain(erf, 1),
}
REDUCTIONS = {"stablehlo.reduce", "stablehlo.reduce_window"}
