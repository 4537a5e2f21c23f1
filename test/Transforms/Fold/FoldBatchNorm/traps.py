# RUN: %python %s %t
"""Graphs on which a careless fold gives a wrong answer, each with its right one."""

import sys
from pathlib import Path

import numpy as np
from fold_layers import tosa_add, tosa_matmul, tosa_mul
from fold_suite import Suite

ONE = np.ones((1, 1, 1, 1))


def tosa_conv(g, x, w, expected, pad=(0, 0, 0, 0)):
    zero = g.const([0])
    return g.op(
        "conv2d",
        [x, w, zero, zero, zero],
        expected,
        pad=pad,
        stride=(1, 1),
        dilation=(1, 1),
        acc_type="f32",
    )


suite = Suite(Path(sys.argv[1], "tosa"), "tosa")

for resource in (False, True):
    g = suite.case("a shared weight", resource)
    x, w = g.input(ONE), g.const(2 * ONE, resource=resource)
    first, second = tosa_conv(g, x, w, 2 * ONE), tosa_conv(g, x, w, 2 * ONE)
    first = tosa_add(g, tosa_mul(g, first, g.const(3 * ONE)), g.const(ONE))
    assert (first.array.item(), second.array.item()) == (7, 2)
    g.returns(first, second, ops="conv2d conv2d")

g = suite.case("a scale that broadcasts its data")
y = tosa_mul(g, g.input([[[2]]]), g.const([[[1, 2, 3]]]))
y = tosa_matmul(g, y, g.const(np.ones((1, 3, 1))))
assert y.array.item() == 12
g.returns(y, ops="mul matmul")

g = suite.case("a shift before padding")
y = tosa_add(g, g.input(np.ones((1, 1, 3, 1))), g.const(ONE))
y = tosa_conv(
    g, y, g.const(np.ones((1, 1, 3, 1))), np.reshape([4, 6, 4], (1, 1, 3, 1)), (0, 0, 1, 1)
)
g.returns(y, ops="add conv2d")

g = suite.case("a scale along the rows of a product")
y = tosa_matmul(g, g.input([[[1, 2], [3, 4]]]), g.const([np.eye(2)]))
g.returns(
    g.op("mul", [y, g.const([[[10], [100]]]), g.const([0], "i8")], [[[10, 20], [300, 400]]]),
    ops="matmul mul",
)

g = suite.case("an add and a subtraction that round")
magic = g.const([1.5 * 2**23])
y = tosa_add(g, g.input([0.4, 2.6]), magic)
g.returns(g.op("sub", [y, magic], [0, 3]), ops="add sub")

suite.run("--precast-fold-batch-norm", validate=True)

suite = Suite(Path(sys.argv[1], "relay"), "relay")

g = suite.case("a grouped transposed convolution")
pixel = np.reshape([1, 2, 3, 4], (1, 4, 1, 1))
y = g.op("conv2d_transpose", [g.input(pixel), g.const(np.ones((4, 2, 1, 1)))], pixel, groups=2)
y = g.op("multiply", [y, g.const(pixel)], np.reshape([3, 6, 21, 28], pixel.shape))
g.returns(y, ops="conv2d_transpose")

g = suite.case("a scale along the rows of a dense layer")
x = g.input([[[1, 2], [3, 4]]])
y = g.op("dense", [x, g.const(np.eye(2))], x.array)
g.returns(
    g.op("multiply", [y, g.const([[10], [100]])], [[[10, 20], [300, 400]]]), ops="dense multiply"
)

g = suite.case("a scale that broadcasts its data")
y = g.op("multiply", [g.input([[2]]), g.const([1, 2, 3])], [[2, 4, 6]])
g.returns(g.op("dense", [y, g.const(np.ones((1, 3)))], [[12]]), ops="multiply dense")

g = suite.case("a weight that would overflow f16")
y = g.op("dense", [g.input([[2**-10]], "f16"), g.const([[1024]], "f16")], [[1]])
g.returns(g.op("multiply", [y, g.const([1024], "f16")], [[1024]]), ops="dense multiply")

g = suite.case("a variance that f16 cannot hold")
parameters = [g.const([value]) for value in (1, 0, 0, 1e6)]
g.returns(g.op("batch_norm", [g.input([[1000]], "f16"), *parameters], [[1]]), ops="multiply")

suite.run("--precast-fold-batch-norm")
