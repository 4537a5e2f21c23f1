# RUN: %python %s %t
"""TOSA's ops on splat, inline and resource constants fold to NumPy's values."""

import itertools
import math
import sys

import numpy as np
from fold_layers import positive, random, reshape, transpose
from fold_suite import Suite

suite = Suite(sys.argv[1], "tosa")
FORMS = ("splat", "inline", "resource")
FLOATS = {"f32": 2e-7, "f16": 1e-3, "bf16": 8e-3}
INTEGERS = ("i8", "i16", "i32", "i64")


def constant(g, form, values, dtype):
    values = np.full_like(values, values.flat[0]) if form == "splat" else values
    return g.const(values, dtype, resource=form == "resource")


def draw(g, form, dtype, *shape):
    """Integers fill half of their type's range, so that no sum of two overflows."""
    if dtype in INTEGERS:
        limit = 2 ** (int(dtype[1:]) - 2)
        return constant(g, form, random.integers(-limit, limit, shape), dtype)
    values = 4 * random.standard_normal(shape)
    return constant(g, form, values > 0 if dtype == "i1" else values, dtype)


def reduce(g, name, function, x, axis):
    return g.op(f"reduce_{name}", [x], function(x.array, axis, keepdims=True), axis=f"{axis} : i32")


for form, dtype in itertools.product(
    FORMS, ["i1", *INTEGERS, *FLOATS, "f64", "f8E4M3FN", "f8E5M2"]
):
    g = suite.case("moves", form, dtype)
    x, other, fill = (
        draw(g, form, dtype, 2, 3, 4),
        draw(g, form, dtype, 2, 1, 4),
        draw(g, form, dtype, 1),
    )
    padded = np.pad(x.array, [(0, 1), (2, 0), (1, 1)], constant_values=fill.array[0])
    g.returns(
        reshape(g, x, 4, -1),
        transpose(g, x, 2, 0, 1),
        g.op(
            "concat",
            [x, other, x],
            np.concatenate([x.array, other.array, x.array], 1),
            axis="1 : i32",
        ),
        g.op("slice", [x, g.shape([1, 0, 1]), g.shape([1, 2, 3])], x.array[1:, :2, 1:]),
        g.op("pad", [x, g.shape([0, 1, 2, 0, 1, 1]), fill], padded),
        g.op("tile", [x, g.shape([2, 1, 3])], np.tile(x.array, (2, 1, 3))),
        g.op("reverse", [x], x.array[:, ::-1], axis="1 : i32"),
        ops="",
    )

BINARY = {"add": np.add, "sub": np.subtract, "maximum": np.maximum, "minimum": np.minimum}
COMPARISONS = ("equal", "greater", "greater_equal")
for form, dtype in itertools.product(FORMS, ["i32", "i64", *FLOATS]):
    g = suite.case("exact arithmetic", form, dtype)
    a, b, zero = (
        draw(g, form, dtype, 2, 1, 3),
        draw(g, "inline", dtype, 1, 4, 3),
        g.const([0], dtype),
    )
    mask = draw(g, form, "i1", 2, 4, 1)
    g.returns(
        *(g.op(name, [a, b], function(a.array, b.array)) for name, function in BINARY.items()),
        *(g.op(name, [a, b], getattr(np, name)(a.array, b.array), "i1") for name in COMPARISONS),
        g.op("mul", [a, b, g.const([0], "i8")], a.array * b.array),
        g.op("select", [mask, a, b], np.where(mask.array, a.array, b.array), dtype),
        g.op("abs", [a], np.abs(a.array)),
        g.op("negate", [a, zero, zero], -a.array),
        reduce(g, "max", np.max, b, 1),
        reduce(g, "min", np.min, a, 2),
        ops="",
    )

UNARY = {
    name: getattr(np, name)
    for name in ("ceil", "floor", "exp", "log", "sin", "cos", "tanh", "reciprocal")
}
UNARY |= {
    "rsqrt": lambda x: x**-0.5,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf),
}
for form, (dtype, tolerance) in itertools.product(FORMS, FLOATS.items()):
    g = suite.case("functions", form, dtype)
    x = constant(g, form, positive(3, 4), dtype)
    g.returns(
        *(g.op(name, [x], function(x.array)) for name, function in UNARY.items()),
        g.op("pow", [x, x], x.array**x.array),
        g.op(
            "clamp", [x], x.array.clip(1, 1.5), min_val=f"1.0 : {dtype}", max_val=f"1.5 : {dtype}"
        ),
        reduce(g, "sum", np.sum, x, 0),
        reduce(g, "product", np.prod, x, 1),
        ops="",
        tolerance=tolerance,
    )

for form, dtype in itertools.product(FORMS, INTEGERS):
    g = suite.case("bits", form, dtype)
    a, b, count = draw(g, form, dtype, 4), draw(g, form, dtype, 4), g.const([0, 1, 3, 7], dtype)
    unsigned = a.array.view(f"uint{dtype[1:]}")
    g.returns(
        *(
            g.op(f"bitwise_{n}", [a, b], getattr(np, f"bitwise_{n}")(a.array, b.array))
            for n in ("and", "or", "xor")
        ),
        g.op("bitwise_not", [a], ~a.array),
        g.op("logical_left_shift", [a, count], a.array << count.array),
        g.op("logical_right_shift", [a, count], unsigned >> count.array.astype(unsigned.dtype)),
        g.op("arithmetic_right_shift", [a, count], a.array >> count.array, round=False),
        ops="",
    )

g = suite.case("truth values")
a, b = g.const([[0, 0], [1, 1]], "i1"), g.const([[0, 1]], "i1")
g.returns(
    *(
        g.op(f"logical_{n}", [a, b], getattr(np, f"logical_{n}")(a.array, b.array))
        for n in ("and", "or", "xor")
    ),
    g.op("logical_not", [a], ~a.array),
    reduce(g, "all", np.all, b, 1),
    reduce(g, "any", np.any, b, 1),
    ops="",
)

# The expected values follow the pseudocode of the TOSA specification.
g = suite.case("TOSA's own rules")
words, small = g.const([-7, 7, 5, 2**30], "i32"), g.const([-128, 127, 5], "i8")
nan, one = g.const([np.nan, 2]), g.const([1.0])
g.returns(
    g.op("cast", [g.const([0.5, 1.5, 2.5, -2.5, 300, -np.inf])], [0, 2, 2, -2, 127, -128], "i8"),
    g.op("cast", [g.const([257, -129], "i32")], [1, 127], "i8"),
    g.op("cast", [g.const([256, 0], "i32")], [True, False], "i1"),
    g.op("cast", [g.const([True, False], "i1")], [1, 0], "i32"),
    g.op("cast", [g.const([2049, 2051, 70000], "i32")], [2048, 2052, np.inf], "f16"),
    g.op("intdiv", [words, g.const([2], "i32")], [-3, 3, 2, 2**29]),
    g.op("mul", [words, g.const([6], "i32"), g.const([2], "i8")], [-10, 11, 8, 3 * 2**29]),
    g.op("mul", [small, small, g.const([0], "i8")], [16384, 16129, 25], "i32"),
    g.op("arithmetic_right_shift", [words, g.const([1], "i32")], [-3, 4, 3, 2**29], round=True),
    g.op("negate", [small, g.const([1], "i8"), g.const([2], "i8")], [127, -124, -2]),
    g.op("clz", [words], [0, 29, 29, 1]),
    g.op("reduce_sum", [words], [2**30 + 5], axis="0 : i32"),
    g.op("maximum", [nan, one], [np.nan, 2]),
    g.op("maximum", [nan, one], [1, 2], nan_mode="#tosa.nan_mode<IGNORE>"),
    g.op("reduce_min", [nan], [2], axis="0 : i32", nan_mode="#tosa.nan_mode<IGNORE>"),
    ops="",
)

suite.run("--precast-fold-constants", before=False)
