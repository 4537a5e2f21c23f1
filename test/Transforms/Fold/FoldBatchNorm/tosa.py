# RUN: %python %s %t
"""Exporters' chains of sub, mul and add fold into TOSA's layers, and NumPy's values stay."""

import sys

from fold_layers import (
    normal,
    positive,
    reshape,
    tosa_add,
    tosa_conv,
    tosa_matmul,
    tosa_mul,
    tosa_norm,
    tosa_relu,
    transpose,
)
from fold_suite import Suite

suite = Suite(sys.argv[1], "tosa")
CLOSE = 1e-5

for name in ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"):
    shape = (2, 5, 4, 3, 4) if name == "conv3d" else (2, 5, 6, 4)
    for resource in (False, True):
        g = suite.case("backward", name, resource)
        y = tosa_conv(g, name, g.input(normal(*shape)), pad=1, resource=resource)
        g.returns(tosa_norm(g, y, -1), ops=name, tolerance=CLOSE)

    for pad in (0, 1):
        g = suite.case("forward", name, pad)
        y = tosa_conv(g, name, tosa_norm(g, g.input(normal(*shape)), -1), pad)
        exact = not pad and name != "transpose_conv2d"
        g.returns(y, ops=name if exact else f"mul add {name}", tolerance=CLOSE)

    g = suite.case("a scale alone passes padding", name)
    y = tosa_mul(g, g.input(normal(*shape)), g.const(normal(*[1] * (len(shape) - 1), 4)))
    g.returns(tosa_conv(g, name, y, pad=1), ops=name, tolerance=CLOSE)


def convolved(g, dtype="f32"):
    return tosa_conv(g, "conv2d", g.input(normal(2, 5, 6, 4), dtype), pad=1)


g = suite.case("behind a transpose")
y = tosa_norm(g, transpose(g, convolved(g), 0, 3, 1, 2), 1)
g.returns(y, ops="conv2d transpose", tolerance=CLOSE)

g = suite.case("behind a reshape")
g.returns(tosa_norm(g, reshape(g, convolved(g), 70, 4), 1), ops="conv2d reshape", tolerance=CLOSE)

g = suite.case("a reshape that mixes the channels")
y = tosa_norm(g, reshape(g, convolved(g), 2, 4, 35), 1)
g.returns(y, ops="conv2d reshape mul add", tolerance=CLOSE)

g = suite.case("the data is subtracted")
y, c = convolved(g), g.const(normal(1, 1, 1, 4))
g.returns(g.op("sub", [c, y], c.array - y.array), ops="conv2d", tolerance=CLOSE)

g = suite.case("behind an activation")
g.returns(tosa_norm(g, tosa_relu(g, convolved(g)), 3), ops="conv2d clamp mul add", tolerance=CLOSE)

g = suite.case("another user")
y = convolved(g)
g.returns(tosa_norm(g, y, 3), y, ops="conv2d mul add", tolerance=CLOSE)

g = suite.case("another user in the middle")
y = tosa_mul(g, convolved(g), g.const(positive(1, 1, 1, 4)))
g.returns(tosa_add(g, y, g.const(normal(1, 1, 1, 4))), y, ops="conv2d add", tolerance=CLOSE)

g = suite.case("a value for each pixel")
g.returns(tosa_mul(g, convolved(g), g.const(normal(1, 5, 7, 1))), ops="conv2d mul", tolerance=CLOSE)

g = suite.case("f16")
g.returns(tosa_norm(g, convolved(g, "f16"), 3), ops="conv2d", tolerance=5e-3)

for batch in (1, 2):
    g = suite.case("matmul backward", batch)
    y = tosa_matmul(g, g.input(normal(batch, 4, 4)), g.const(normal(batch, 4, 4)))
    g.returns(tosa_norm(g, y, 2), ops="matmul add", tolerance=CLOSE)

    g = suite.case("matmul with its weight first", batch)
    y = tosa_matmul(g, g.const(normal(batch, 4, 4)), g.input(normal(batch, 4, 4)))
    g.returns(tosa_norm(g, y, 1), ops="matmul add", tolerance=CLOSE)

    g = suite.case("matmul along the rows", batch)
    y = tosa_matmul(g, g.input(normal(batch, 4, 4)), g.const(normal(batch, 4, 4)))
    g.returns(tosa_norm(g, y, 1), ops="matmul mul add", tolerance=CLOSE)

    left = "matmul add" if batch == 1 else "mul add matmul"
    g = suite.case("matmul forward", batch)
    y = tosa_norm(g, g.input(normal(batch, 4, 4)), 2)
    g.returns(tosa_matmul(g, y, g.const(normal(batch, 4, 4))), ops=left, tolerance=CLOSE)

    g = suite.case("matmul forward with its weight first", batch)
    y = tosa_norm(g, g.input(normal(batch, 4, 4)), 1)
    g.returns(tosa_matmul(g, g.const(normal(batch, 4, 4)), y), ops=left, tolerance=CLOSE)

suite.run("--precast-fold-batch-norm", validate=True)
