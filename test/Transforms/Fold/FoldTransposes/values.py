# RUN: %python %s %t
"""Changes of layout go wherever that leaves fewer of them, and NumPy's values stay."""

import sys
from pathlib import Path

import numpy as np
from fold_layers import normal, relu, reshape, tosa_add, tosa_mul, tosa_relu, transpose
from fold_suite import Suite


def channels_first(g):
    return transpose(g, g.input(normal(2, 3, 4, 5)), 0, 3, 1, 2)


def channels_last(g, x):
    return transpose(g, x, 0, 2, 3, 1)


suite = Suite(Path(sys.argv[1], "tosa"), "tosa")

g = suite.case("a pair cancels")
g.returns(channels_last(g, channels_first(g)), ops="")

g = suite.case("a pair joins")
g.returns(transpose(g, channels_first(g), 1, 0, 3, 2), ops="transpose")

g = suite.case("only axes of one element move")
g.returns(reshape(g, transpose(g, g.input(normal(2, 1, 1, 5)), 0, 3, 1, 2), 2, 5), ops="reshape")

g = suite.case("a residual block")
skip = tosa_relu(g, channels_first(g))
y = tosa_add(g, tosa_mul(g, channels_first(g), g.const(normal(1, 5, 3, 1), resource=True)), skip)
g.returns(channels_last(g, y), channels_last(g, skip), ops="clamp mul add", tolerance=1e-6)

g = suite.case("ops with axes")
x = channels_first(g)
y = g.op("concat", [x, x], np.concatenate([x.array] * 2, 1), axis="1 : i32")
y = g.op("reverse", [y], y.array[:, :, ::-1], axis="2 : i32")
pairs = [(0, 0), (1, 0), (0, 2), (3, 1)]
y = g.op(
    "pad",
    [y, g.shape(np.ravel(pairs).tolist()), g.const([7])],
    np.pad(y.array, pairs, constant_values=7),
)
y = g.op("slice", [y, g.shape([0, 2, 1, 3]), g.shape([2, 6, 4, 5])], y.array[:, 2:8, 1:, 3:])
y = g.op("reduce_max", [y], y.array.max(3, keepdims=True), axis="3 : i32")
y = g.op("cast", [y], y.array, "f16")
g.returns(channels_last(g, y), ops="concat reverse pad slice reduce_max cast")

g = suite.case("a user needs the old layout")
y = tosa_relu(g, channels_first(g))
g.returns(channels_last(g, y), y, ops="clamp transpose")

g = suite.case("an input has the other layout")
y = tosa_add(g, channels_first(g), g.input(normal(2, 5, 3, 4)))
g.returns(channels_last(g, y), ops="transpose add", tolerance=1e-6)

g = suite.case("nothing to gain")
g.returns(tosa_relu(g, channels_first(g)), ops="transpose clamp")

g = suite.case("a dynamic batch", dynamic=True)
g.returns(channels_last(g, tosa_relu(g, channels_first(g))), ops="clamp")

suite.run("--precast-fold-transposes", validate=True)

suite = Suite(Path(sys.argv[1], "relay"), "relay")

for source, left in (
    ("const", "add relu concatenate"),
    ("input", "reshape transpose add relu concatenate"),
):
    g = suite.case("an operand of lower rank", source)
    x, other = channels_first(g), getattr(g, source)(normal(5, 1, 4))
    y = relu(g, g.op("add", [x, other], x.array + other.array))
    y = g.op("concatenate", [y, y], np.concatenate([y.array] * 2))
    g.returns(channels_last(g, y), ops=left, tolerance=1e-6)

g = suite.case("a softmax has an axis of its own")
x = channels_first(g)
y = g.op("softmax", [x], np.exp(x.array) / np.exp(x.array).sum(-1, keepdims=True))
g.returns(channels_last(g, y), ops="transpose softmax transpose", tolerance=1e-6)

suite.run("--precast-fold-transposes")
