# RUN: %python %s %t
"""Graphs that need their scales and centrings keep NumPy's values, folded and then in f16."""

import sys
from pathlib import Path

import numpy as np
from fold_layers import batch_norm, relu, tosa_matmul, tosa_mul, tosa_relu
from fold_suite import Suite


class Writer:
    """Writes the same graph in TOSA or in relay. Data is [1, rows, channels]."""

    def __init__(self, suite, *name):
        self.g, self.is_tosa = suite.case(*name), suite.dialect == "tosa"

    def vector(self, x, values):
        return self.g.const(np.reshape(values, (1, 1, -1)), x.dtype)

    def scale(self, x, values):
        k = self.vector(x, values)
        if self.is_tosa:
            return tosa_mul(self.g, x, k)
        return self.g.op("multiply", [x, k], x.array * k.array)

    def subtract(self, x, values):
        m = self.vector(x, values)
        return self.g.op("sub" if self.is_tosa else "subtract", [x, m], x.array - m.array)

    def layer(self, x, weights):
        if self.is_tosa:
            return tosa_matmul(self.g, x, self.g.const([weights], x.dtype))
        w = self.g.const(np.transpose(weights), x.dtype)
        return self.g.op("dense", [x, w], x.array @ w.array.T)

    def relu(self, x):
        return (tosa_relu if self.is_tosa else relu)(self.g, x)

    def sum_rows(self, x):
        total = x.array.sum(1, keepdims=True)
        if self.is_tosa:
            return self.g.op("reduce_sum", [x], total, axis="1 : i32")
        return self.g.op("sum", [x], total, axis=[1], keepdims=True)

    def returns(self, y):
        """The suite's tolerance is for values of about one, so each is divided by NumPy's."""
        wide = self.g.op("cast", [y], y.array, "f32") if y.dtype != "f32" else y
        inverse = self.g.input(1 / y.array)
        ones = np.ones(y.array.shape)
        if self.is_tosa:
            self.g.returns(tosa_mul(self.g, wide, inverse), tolerance=5e-3)
        else:
            self.g.returns(self.g.op("multiply", [wide, inverse], ones), tolerance=5e-3)


MIX = [[0.75, -0.25], [0.5, 1.0]]


def add_cases_for_f16(suite):
    """Each layer's input, weights and result fit f16 as they are written."""
    w = Writer(suite, "a long mean")
    total = w.sum_rows(w.g.input(np.full((1, 1024, 2), 100)))
    w.returns(w.layer(w.scale(total, 1 / 1024), MIX))

    w = Writer(suite, "a factor around a layer")
    x = w.relu(w.g.input([[[2e5, 1e5]]]))
    w.returns(w.scale(w.layer(w.scale(x, 1 / 16), MIX), 16))

    w = Writer(suite, "standardised inputs")
    x = w.subtract(w.g.input([[[99000, 291.3]]]), [98500, 290])
    w.returns(w.layer(w.scale(x, [0.002, 0.5]), MIX))

    w = Writer(suite, "a tiny input")
    w.returns(w.layer(w.scale(w.g.input([[[3e-8, 5e-8]]]), 1e4), MIX))

    w = Writer(suite, "a faint channel")
    w.returns(w.scale(w.layer(w.g.input([[[1, 2]]]), MIX), [1, 1e-8]))

    w = Writer(suite, "a shift under large weights")
    x = w.subtract(w.scale(w.g.input([[[8.25, 8.5]]]), 2), 16)
    w.returns(w.layer(x, np.full((2, 2), 2000)))

    w = Writer(suite, "a shift under many weights")
    x = w.subtract(w.scale(w.g.input(np.full((1, 1, 256), 9.51)), 2), 19)
    w.returns(w.layer(x, np.full((256, 2), 0.125)))


def add_cases_in_their_own_type(suite):
    for dtype, x, centre, scale in (("f16", 660, 600, 100), ("f32", 1e6 + 0.125, 1e6, 1000)):
        w = Writer(suite, "a centre and a scale", dtype)
        centred = w.subtract(w.g.input([[[x, x]]], dtype), centre)
        w.returns(w.scale(centred, scale))

        w = Writer(suite, "a centre, two scales and a shift", dtype)
        centred = w.subtract(w.g.input([[[x, x]]], dtype), centre)
        w.returns(w.subtract(w.scale(w.scale(centred, scale / 4), [4, 3]), 0.3))

    w = Writer(suite, "a centre after a layer")
    y = w.layer(w.g.input([[[330, 330]]], "f16"), np.ones((2, 2)))
    w.returns(w.scale(w.subtract(y, 600), 100))

    w = Writer(suite, "a centre after a layer and a ReLU")
    y = w.relu(w.layer(w.g.input([[[330, 330]]], "f16"), np.ones((2, 2))))
    w.returns(w.scale(w.subtract(y, 600), 100))

    w = Writer(suite, "a small scale and a shift before a ReLU")
    x = w.subtract(w.scale(w.g.input([[[1, 3e4]]], "f16"), [1, 1e-3]), [-0.5, -40])
    w.returns(w.layer(w.relu(x), MIX))

    w = Writer(suite, "a faint output")
    y = w.layer(w.g.input([[[1, 4e4]]], "f16"), np.diag([1, 3e-4]))
    w.returns(w.scale(y, [2, 1e-4]))

    w = Writer(suite, "a faint input")
    w.returns(w.layer(w.scale(w.g.input([[[1, 4e4]]], "f16"), [2, 1e-4]), np.diag([1, 3e-4])))

    w = Writer(suite, "two faint scales")
    w.returns(w.scale(w.scale(w.g.input([[[1, 6e4]]], "f16"), [1, 1e-4]), [2, 1e-4]))

    w = Writer(suite, "the sign of a zero")
    zero = w.scale(w.subtract(w.g.input([[[0]]]), 0), -2)
    y = np.full((1, 1, 1), -np.inf)
    if w.is_tosa:
        w.g.returns(w.g.op("reciprocal", [zero], y))
    else:
        w.g.returns(w.g.op("divide", [w.vector(zero, 1), zero], y))


def add_batch_norms(suite):
    """f16 cannot hold the second mean, and a sum with either would overflow."""
    for source in ("const", "input"):
        w = Writer(suite, "a batch norm far from zero", source)
        values = ([1, 1], [0, 0.5], [250, 250.3], [0, 0])
        parameters = [getattr(w.g, source)(vector, "f32") for vector in values]
        x = w.g.input([[[250.125, 251], [260, 240]]], "f16")
        w.returns(batch_norm(w.g, x, 2, parameters=parameters))


for dialect in ("tosa", "relay"):
    suite = Suite(Path(sys.argv[1], dialect), dialect)
    add_cases_in_their_own_type(suite)
    if dialect == "relay":
        add_batch_norms(suite)
    suite.run("--precast-fold-batch-norm")
    suite.run("--precast-optimize", before=False)

    suite = Suite(Path(sys.argv[1], dialect + "-f16"), dialect)
    add_cases_for_f16(suite)
    suite.run("--precast-fold-batch-norm", "--precast-mixed-precision")
    suite.run("--precast-optimize=precision=f16", before=False)
