"""What the ops of arith, math, tensor, cf and linalg compute, in NumPy.

A body runs once for each step of the loops that reduce, on arrays that span the parallel loops.
"""

import math
import re
from functools import lru_cache

import numpy as np
from numpy_ops import divide, erf, maximum, minimum, plain
from numpy_windows import padded

# An op that reads an empty tensor by mistake must not get away with a zero.
UNDEFINED = 77
DYNAMIC = -(2**63)

FLOAT_RELATIONS = ("equal", "greater", "greater_equal", "less", "less_equal", "not_equal")
INTEGER_RELATIONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
FIRST_ORDERED, FIRST_UNORDERED = 1, 8


def ignoring_nan(pick):
    return lambda a, b: np.where(np.isnan(a), b, np.where(np.isnan(b), a, pick(a, b)))


UNARY = {
    "arith.negf": np.negative,
    "math.absf": np.abs,
    "math.absi": np.abs,
    "math.rsqrt": lambda x: 1 / np.sqrt(x),
    "math.erf": erf,
    "arith.fptosi": np.trunc,
    "arith.fptoui": np.trunc,
    **dict.fromkeys(["arith.sitofp", "arith.uitofp", "arith.index_cast"], lambda x: x),
    **dict.fromkeys(
        ["tensor.cast", "tensor.bitcast", "builtin.unrealized_conversion_cast"], lambda x: x
    ),
    **{
        f"math.{name}": getattr(np, name)
        for name in ("exp", "log", "sqrt", "tanh", "sin", "cos", "tan", "floor", "ceil", "expm1")
    },
}
BINARY = {
    **dict.fromkeys(["arith.addf", "arith.addi"], np.add),
    **dict.fromkeys(["arith.subf", "arith.subi"], np.subtract),
    **dict.fromkeys(["arith.mulf", "arith.muli"], np.multiply),
    **dict.fromkeys(["arith.divf", "arith.divsi"], divide),
    **dict.fromkeys(["arith.maximumf", "arith.maxsi"], maximum),
    **dict.fromkeys(["arith.minimumf", "arith.minsi"], minimum),
    **dict.fromkeys(["arith.remf", "arith.remsi"], np.fmod),
    "arith.maxnumf": ignoring_nan(maximum),
    "arith.minnumf": ignoring_nan(minimum),
    "arith.andi": np.bitwise_and,
    "arith.ori": np.bitwise_or,
    "arith.xori": np.bitwise_xor,
    "math.powf": np.power,
    "math.fpowi": np.power,
}


def compare_floats(op, a, b):
    is_unordered, has_nan = op["predicate"] >= FIRST_UNORDERED, np.isnan(a) | np.isnan(b)
    relation = FLOAT_RELATIONS[
        op["predicate"] - (FIRST_UNORDERED if is_unordered else FIRST_ORDERED)
    ]
    return np.where(has_nan, is_unordered, getattr(np, relation)(a, b))


def check_assertion(op, condition):
    if not condition.all():
        raise ValueError("an assertion fails")
    return []


def filled_in(sizes, operands):
    """A list in which operands stand for the dynamic entries."""
    operands = iter(operands)
    return [int(next(operands)) if size in (None, DYNAMIC) else size for size in sizes]


def reshape(op, x, *_):
    return x.reshape([-1 if size is None else size for size in op.types[0][0]])


def extract_slice(op, x, *sizes):
    """Axes of size one may be dropped."""
    box = op["static_offsets"], filled_in(op["static_sizes"], sizes), op["static_strides"]
    spans = (slice(at, at + size * step, step) for at, size, step in zip(*box, strict=True))
    part, declared = x[tuple(spans)], op.types[0][0]
    return part if declared is None or len(declared) == part.ndim else reshape(op, part)


def extract(op, x, *indices):
    if any(((at < 0) | (at >= size)).any() for at, size in zip(indices, x.shape, strict=True)):
        raise ValueError("an index is out of bounds")
    return x[indices]


def pad(op, x, fill):
    return padded(x, list(zip(op["static_low"], op["static_high"], strict=True)), fill)


UPSTREAM = {
    **{name: plain(function, 1) for name, function in UNARY.items()},
    **{name: plain(function, 2) for name, function in BINARY.items()},
    "arith.select": plain(np.where, 3),
    "arith.cmpf": compare_floats,
    "arith.cmpi": lambda op, a, b: getattr(np, INTEGER_RELATIONS[op["predicate"]])(a, b),
    "math.fma": lambda op, a, b, c: a.astype(np.float64) * b + c,
    "cf.assert": check_assertion,
    "tensor.empty": lambda op, *sizes: np.full(filled_in(op.types[0][0], sizes), UNDEFINED),
    "tensor.dim": lambda op, x, axis: np.array(x.shape[axis]),
    "tensor.expand_shape": lambda op, x, *sizes: x.reshape(filled_in(op.types[0][0], sizes)),
    "tensor.collapse_shape": reshape,
    "tensor.reshape": lambda op, x, sizes: x.reshape(sizes),
    "tensor.from_elements": lambda op, *elements: reshape(op, np.array(elements)),
    "tensor.concat": lambda op, *parts: np.concatenate(parts, op["dim"]),
    "tensor.extract_slice": extract_slice,
    "tensor.extract": extract,
    "linalg.fill": lambda op, value, out: np.full(out.shape, value),
    "linalg.transpose": lambda op, x, out: x.transpose(op["permutation"]),
    "linalg.broadcast": lambda op, x, out: np.broadcast_to(
        np.expand_dims(x, op["dimensions"]), out.shape
    ),
}

# A letter for each axis of each operand. Along a capital, a window of the small letter slides.
LAYOUTS = {
    "matmul": "mk kn mn",
    "batch_matmul": "bmk bkn bmn",
    "matvec": "mk k m",
    "vecmat": "k kn n",
    "conv_1d_ncw_fcw": "ncW fcw nfW",
    "conv_2d_nchw_fchw": "ncHW fchw nfHW",
    "conv_2d_nhwc_hwcf": "nHWc hwcf nHWf",
    "conv_2d_nhwc_fhwc": "nHWc fhwc nHWf",
    "conv_2d_ngchw_gfchw": "ngcHW gfchw ngfHW",
    "conv_2d_ngchw_fgchw": "ngcHW fgchw ngfHW",
    "depthwise_conv_2d_nchw_chw": "ncHW chw ncHW",
    "depthwise_conv_2d_nhwc_hwc": "nHWc hwc nHWc",
    "depthwise_conv_2d_nhwc_hwcm": "nHWc hwcm nHWcm",
    **dict.fromkeys(["pooling_nhwc_sum", "pooling_nhwc_max"], "nHWc hw nHWc"),
    **dict.fromkeys(["pooling_nchw_sum", "pooling_nchw_max"], "ncHW hw ncHW"),
}


def loops(numbers):
    return ", ".join(f"d{number}" for number in numbers)


def maps_of_layout(layout, strides=(1, 1), dilations=(1, 1)):
    """The indices of each operand, as in an affine map. The output's loops come first."""
    first, *others = layout.split()
    letters = list(dict.fromkeys(others[-1] + "".join(others) + first))
    sliding = [letter for letter in first if letter.isupper()]

    def index(letter):
        if letter not in sliding:
            return f"d{letters.index(letter)}"
        axis, tap = sliding.index(letter), letters.index(letter.lower())
        return f"d{letters.index(letter)} * {strides[axis]} + d{tap} * {dilations[axis]}"

    return ", ".join(map(index, first)), *(loops(map(letters.index, axes)) for axes in others)


def maps_of(op, rank):
    if op.name == "linalg.reduce":
        return loops(range(rank)), loops(n for n in range(rank) if n not in op["dimensions"])
    if op.get("indexing_maps"):
        return tuple(re.findall(r"-> \(([^)]*)\)", op["indexing_maps"]))
    steps = (op.get(name, (1, 1)) for name in ("strides", "dilations"))
    return maps_of_layout(LAYOUTS[op.name.removeprefix("linalg.")], *steps)


@lru_cache(maxsize=4096)
def plan(maps, shapes):
    """The loops' counters, the indices into each operand, and the loops that reduce."""
    maps = [text.split(", ") if text else [] for text in maps]
    sizes = {}
    for indices, shape in zip(maps, shapes, strict=True):
        for index, size in zip(indices, shape, strict=True):
            if re.fullmatch(r"d\d+", index) and sizes.setdefault(int(index[1:]), size) != size:
                raise ValueError(f"loop {index} has two sizes")
    counters = np.indices([sizes[loop] for loop in range(len(sizes))], sparse=True)

    def place(index):
        terms = (term.split(" * ") for term in index.split(" + "))
        return sum(
            math.prod(counters[int(f[1:])] if f[0] == "d" else int(f) for f in factors)
            for factors in terms
        ) + np.zeros([1] * len(sizes), np.intp)

    reduced = tuple(loop for loop in range(len(sizes)) if f"d{loop}" not in maps[-1])
    return counters, [tuple(map(place, indices)) for indices in maps], reduced


def only_adds_to_output(op):
    body = op.regions[0]
    users = [inner for inner in body.ops if body.arguments[-1] in inner.operands]
    return (
        len(op.types) == len(users) == 1
        and users[0].name == "arith.addf"
        and users[0].operands.count(body.arguments[-1]) == 1
        and users[0].results == body.ops[-1].operands
    )


def run_structured(op, operands, body, sums_at_once=False):
    """`body` maps a list of elements and the loops' counters to a list. Gives a list.

    With `sums_at_once`, a plain sum is not rounded after each term.
    """
    shapes, count = tuple(x.shape for x in operands), len(op.types)
    counters, places, reduced = plan(maps_of(op, operands[0].ndim), shapes)
    sizes = [counter.size for counter in counters]
    kept = [1 if loop in reduced else size for loop, size in enumerate(sizes)]
    elements = [x[indices] for x, indices in zip(operands, places, strict=True)]
    inputs, state = elements[:-count], [np.broadcast_to(x, kept) for x in elements[-count:]]
    if sums_at_once and reduced and only_adds_to_output(op):
        terms = np.broadcast_to(body([*inputs, np.array(-0.0)], counters)[0], sizes)
        state = [state[0] + terms.sum(reduced, keepdims=True, initial=-0.0)]
    else:
        inputs, counters = ([np.broadcast_to(x, sizes) for x in xs] for xs in (inputs, counters))
        for step in np.ndindex(*(size // left for size, left in zip(sizes, kept, strict=True))):
            part = tuple(slice(at, at + left) for at, left in zip(step, kept, strict=True))
            state = body([*(x[part] for x in inputs), *state], [x[part] for x in counters])
    results = []
    for out, indices, values in zip(operands[-count:], places[-count:], state, strict=True):
        results.append(np.array(out, values.dtype))
        results[-1][indices] = values if indices else values.item()
    return results
