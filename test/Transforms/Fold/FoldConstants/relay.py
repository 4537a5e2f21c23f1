# RUN: %python %s %t
"""Packs equal numpy.stack over ranks, axes, types and storage; relay's other folds equal NumPy."""

import sys

import numpy as np
from fold_layers import random, reshape, transpose
from fold_suite import Suite
from op_batch import TYPES

suite = Suite(sys.argv[1], "relay")


def draw(g, dtype, shape, limits=(-(2**63), 2**63)):
    """A splat, inline or resource constant. `limits` are for integers."""
    form = random.choice(["splat", "inline", "resource"])
    values = random.integers(*limits, () if form == "splat" else shape)
    if dtype == "i1":
        values = values > 0
    elif "f" in dtype:
        values = 8 * random.standard_normal(np.shape(values))
    return g.const(np.broadcast_to(values, shape), dtype, resource=form == "resource")


def join(g, name, parts, axis):
    function = np.stack if name == "pack" else np.concatenate
    return g.op(name, parts, function([part.array for part in parts], axis), axis=axis)


for dtype in TYPES:
    for rank in range(5):
        for axis in range(-rank - 1, rank + 1):
            g = suite.case("pack", dtype, rank, axis)
            shape = random.integers(1, 4, rank)
            parts = [draw(g, dtype, shape) for _ in range(random.integers(1, 5))]
            g.returns(join(g, "pack", parts, axis), ops="")

    g = suite.case("packs of packs", dtype)
    packs = [join(g, "pack", [draw(g, dtype, (3,)) for _ in range(2)], -1) for _ in range(2)]
    g.returns(join(g, "pack", [*packs, packs[0]], 1), ops="")

    g = suite.case("moves", dtype)
    y = join(g, "concatenate", [draw(g, dtype, (2, n, 3)) for n in (1, 0, 3)], -2)
    y = reshape(g, transpose(g, y, 2, 0, 1), 6, 4)
    g.returns(g.op("expand_dims", [y], y.array[:, None, None], axis=1, num_newaxis=2), ops="")

g = suite.case("a long pack")
g.returns(join(g, "pack", [g.const(i, "i32") for i in range(300)], 0), ops="")

g = suite.case("one input is not constant")
g.returns(join(g, "pack", [g.const([1, 2]), g.input([3, 4])], 1), ops="pack")

ARITHMETIC = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "maximum": np.maximum,
}
COMPARISONS = ["equal", "not_equal", "greater", "greater_equal", "less", "less_equal"]
for dtype in ("f64", "f32", "f16", "bf16", "i8", "i16", "i32", "i64", "ui8", "ui32", "ui64"):
    g = suite.case("elementwise", dtype)
    a, b = draw(g, dtype, (2, 1, 3), (5, 12)), draw(g, dtype, (4, 1), (0, 6))
    results = [
        g.op(name, [a, b], function(a.array, b.array)) for name, function in ARITHMETIC.items()
    ]
    results += [
        g.op(name, [a, b], getattr(np, name)(a.array, b.array), "i1") for name in COMPARISONS
    ]
    mask = draw(g, "i1", (3,))
    results.append(g.op("where", [mask, a, b], np.where(mask.array, a.array, b.array), dtype))
    if not dtype.startswith("ui"):
        negated = g.op("negative", [b], -b.array)
        results += [negated, g.op("relu", [negated], np.maximum(negated.array, 0))]
    g.returns(*results, ops="")

g = suite.case("reductions")
x = g.const(random.integers(-9, 9, (2, 3, 4)))
flags = g.const(random.integers(0, 2, (4, 2)), "ui8")
g.returns(
    g.op("sum", [x], x.array.sum()),
    g.op("sum", [x], x.array.sum((0, 2), keepdims=True), axis=(1,), exclude=True, keepdims=True),
    g.op("mean", [x], x.array.mean((0, 2)), axis=(0, -1)),
    g.op("all", [flags], flags.array.all(1), axis=(1,)),
    g.op("any", [flags], flags.array.any(1), "i1", axis=(1,)),
    ops="",
)

g = suite.case("division and casts round toward zero")
x, two = g.const([-7, 7], "i32"), g.const(2, "i32")
reals = g.const([-2.7, 0, 0.5, 2.7])
g.returns(
    g.op("divide", [x, two], [-3, 3]),
    g.op("cast", [reals], [-2, 0, 0, 2], "i8"),
    g.op("cast", [reals], [True, False, True, True], "i1"),
    g.op("sqrt", [g.const([4, 2])], np.sqrt([4, 2])),
    ops="",
)

# TOSA lacks most of these types, so only the folded module runs.
suite.run("--precast-fold-constants", before=False)
