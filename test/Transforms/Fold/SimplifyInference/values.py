# RUN: %python %s %t
"""Norms become arithmetic that gives NumPy's values."""

import itertools
import sys

import numpy as np
from fold_layers import along, batch_norm, norm_parameters, normal
from fold_suite import Suite

suite = Suite(sys.argv[1], "relay")
TOLERANCES = {"f32": 1e-5, "f16": 5e-3}
CHAINS = [((3, 3), 1, 1), ((3, 3, 2, 4), 1, 1), ((3, 3, 2, 4), 0, 3)]

for dtype, (shape, axis, steps), source in itertools.product(
    TOLERANCES, CHAINS, ("const", "input")
):
    g = suite.case("chain", dtype, shape, axis, steps, source)
    x = g.input(normal(*shape), dtype)
    parameters = norm_parameters(getattr(g, source), shape[axis], dtype)
    for _ in range(steps):
        x = g.op("add", [x, g.const(1, dtype)], x.array + 1)
        x = batch_norm(g, x, axis, parameters=parameters, epsilon=0.01)
        x = g.op("dropout", [x], x.array)
    left = " ".join(["add multiply add"] * steps) if source == "const" else None
    g.returns(x, ops=left, tolerance=TOLERANCES[dtype])

for center, scale, source in itertools.product((False, True), (False, True), ("const", "input")):
    g = suite.case("flags", center, scale, source)
    parameters = norm_parameters(getattr(g, source), 3, "f32")
    y = batch_norm(g, g.input(normal(3, 3)), -2, parameters=parameters, center=center, scale=scale)
    g.returns(y, tolerance=1e-5)

for source in ("const", "input"):
    g = suite.case("a variance that f16 cannot hold", source)
    parameters = [getattr(g, source)([value], "f32") for value in (1, 0, 0, 1e6)]
    y = batch_norm(g, g.input([[1000]], "f16"), 1, parameters=parameters)
    assert np.float16(y.array) == 1
    g.returns(y)

g = suite.case("a dynamic batch", dynamic=True)
g.returns(batch_norm(g, g.input(normal(3, 3)), 1), ops="multiply add", tolerance=1e-5)


def standardized(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


def add_norm(g, name, x, channels, standard, **attributes):
    gamma, beta = (g.const(normal(x.array.shape[channels]), x.dtype) for _ in range(2))
    y = standard * along(gamma.array, 4, channels) + along(beta.array, 4, channels)
    g.returns(g.op(name, [x, gamma, beta], y, **attributes), tolerance=TOLERANCES[x.dtype])


# The squares of these values overflow f16.
for dtype in TOLERANCES:
    data = 300 * normal(2, 4, 3, 4)
    g = suite.case("layer", dtype)
    x = g.input(data, dtype)
    add_norm(g, "layer_norm", x, 3, standardized(x.array, 3))

    g = suite.case("instance", dtype)
    x = g.input(data, dtype)
    add_norm(g, "instance_norm", x, 1, standardized(x.array, (2, 3)))

    g = suite.case("instance, channels last", dtype)
    x = g.input(data, dtype)
    add_norm(g, "instance_norm", x, 3, standardized(x.array, (1, 2)), axis=-1)

    g = suite.case("group", dtype)
    x = g.input(data, dtype)
    standard = standardized(x.array.reshape(2, 2, -1), 2).reshape(data.shape)
    add_norm(g, "group_norm", x, 1, standard, num_groups=2)

    g = suite.case("group, channels last", dtype)
    x = g.input(data, dtype)
    standard = standardized(x.array.reshape(2, 12, 2, 2), (1, 3)).reshape(data.shape)
    add_norm(g, "group_norm", x, 3, standard, num_groups=2, axis=3)

    g = suite.case("l2 with a row of zeros", dtype)
    x = g.input(data * along([0, 1], 4, 0), dtype)
    y = x.array / np.sqrt(np.maximum((x.array**2).sum((2, 3), keepdims=True), 1e-12))
    g.returns(g.op("l2_normalize", [x], y, eps=1e-12, axis=(2, -1)), tolerance=TOLERANCES[dtype])

# precast-run expands the norms by this same pass, so there is nothing to learn from the input.
suite.run("--precast-simplify-inference", before=False)
text = (suite.folder / "after.mlir").read_text()
assert not any(
    f"relay.{name}" in text for name in ("batch", "layer", "instance", "group", "l2", "dropout")
)
