"""Runs linalg's structured ops, and gives the formulas of arith, math and tensor.

A body runs once for each step of the loops that reduce, on arrays that span the parallel loops.
"""

import math
import re
from functools import lru_cache

import numpy as np
from numpy_ops import padded, plain

# arith.cmpf's ordered predicates, and "unordered or not equal".
COMPARISONS = {
    1: np.equal,
    2: np.greater,
    3: np.greater_equal,
    4: np.less,
    5: np.less_equal,
    13: np.not_equal,
}
UNARY = {
    "arith.negf": np.negative,
    "math.absf": np.abs,
    "math.rsqrt": lambda x: 1 / np.sqrt(x),
    "math.erf": np.vectorize(math.erf, [float]),
    "arith.fptosi": np.trunc,
    "arith.sitofp": lambda x: x,
    "arith.uitofp": lambda x: x,
    **{
        f"math.{name}": getattr(np, name)
        for name in ("exp", "log", "sqrt", "tanh", "sin", "cos", "tan", "floor", "ceil", "expm1")
    },
}
BINARY = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.maximumf": np.maximum,
    "arith.minimumf": np.minimum,
    "arith.maxnumf": np.fmax,
    "arith.minnumf": np.fmin,
    "math.powf": np.power,
}


def extract_slice(op, x):
    spans = zip(op["static_offsets"], op["static_sizes"], strict=True)
    return x[tuple(slice(start, start + size) for start, size in spans)]


def pad(op, x, fill):
    return padded(x, list(zip(op["static_low"], op["static_high"], strict=True)), fill)


UPSTREAM = {
    **{name: plain(function, 1) for name, function in UNARY.items()},
    **{name: plain(function, 2) for name, function in BINARY.items()},
    "arith.select": plain(np.where, 3),
    "arith.cmpf": lambda op, a, b: COMPARISONS[op["predicate"]](a, b),
    "math.fma": lambda op, a, b, c: a.astype(np.float64) * b + c,
    "tensor.empty": lambda op: np.zeros(op.types[0][0]),
    "tensor.cast": lambda op, x: x,
    "tensor.expand_shape": lambda op, x: x.reshape(op.types[0][0]),
    "tensor.collapse_shape": lambda op, x: x.reshape(op.types[0][0]),
    "tensor.concat": lambda op, *parts: np.concatenate(parts, op["dim"]),
    "tensor.extract_slice": extract_slice,
    "linalg.fill": lambda op, value, out: np.full(out.shape, value),
    "linalg.transpose": lambda op, x, out: x.transpose(op["permutation"]),
    "linalg.broadcast": lambda op, x, out: np.broadcast_to(
        np.expand_dims(x, op["dimensions"]), out.shape
    ),
}

# The indices of each operand. Strides and dilations are one.
NAMED_MAPS = {
    "linalg.matmul": ("d0, d2", "d2, d1", "d0, d1"),
    "linalg.batch_matmul": ("d0, d1, d3", "d0, d3, d2", "d0, d1, d2"),
    "linalg.conv_2d_nchw_fchw": ("d0, d4, d2 + d5, d3 + d6", "d1, d4, d5, d6", "d0, d1, d2, d3"),
    "linalg.depthwise_conv_2d_nhwc_hwc": (
        "d0, d1 + d4, d2 + d5, d3",
        "d4, d5, d3",
        "d0, d1, d2, d3",
    ),
    **dict.fromkeys(
        ["linalg.pooling_nhwc_sum", "linalg.pooling_nhwc_max"],
        ("d0, d1 + d4, d2 + d5, d3", "d4, d5", "d0, d1, d2, d3"),
    ),
}


def loops(numbers):
    return ", ".join(f"d{number}" for number in numbers)


def maps_of(op, rank):
    if op.name == "linalg.reduce":
        return loops(range(rank)), loops(n for n in range(rank) if n not in op["dimensions"])
    return NAMED_MAPS.get(op.name) or tuple(re.findall(r"-> \(([^)]*)\)", op["indexing_maps"]))


@lru_cache(maxsize=4096)
def plan(maps, shapes):
    """The indices into each operand, and the part of the loops that each step of a sum takes."""
    terms = [[re.findall(r"d(\d)", index) for index in text.split(",") if text] for text in maps]
    sizes = {
        int(term[0]): size
        for indices, shape in zip(terms, shapes, strict=True)
        for term, size in zip(indices, shape, strict=True)
        if len(term) == 1
    }
    sizes = [sizes[loop] for loop in range(len(sizes))]
    grid, zeros = np.indices(sizes, sparse=True), np.zeros(sizes, np.intp)
    flat = []
    for indices, shape in zip(terms, shapes, strict=True):
        places = [sum(grid[int(loop)] for loop in term) + zeros for term in indices]
        flat.append(np.ravel_multi_index(places, shape) if places else zeros)
    parallel = {int(loop) for term in terms[-1] for loop in term}
    counts = [1 if loop in parallel else size for loop, size in enumerate(sizes)]
    steps = [
        tuple(slice(None) if n in parallel else slice(at, at + 1) for n, at in enumerate(step))
        for step in np.ndindex(*counts)
    ]
    return flat, steps


def run_structured(op, operands, body):
    """For an op with one output, which is its last operand. `body` takes and gives lists."""
    flat, steps = plan(maps_of(op, operands[0].ndim), tuple(x.shape for x in operands))
    *inputs, state = (x.take(places) for x, places in zip(operands, flat, strict=True))
    state = state[steps[0]]
    for step in steps:
        (state,) = body([*(x[step] for x in inputs), state])
    result = operands[-1].astype(state.dtype).ravel()
    result[flat[-1][steps[0]]] = state
    return result.reshape(operands[-1].shape)
