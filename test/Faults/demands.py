# RUN: rm -rf %t && %python %s %t
"""Values that fit the narrow type, but whose users need small values or last digits kept."""

import numpy as np
from faults.cases import BF16, F16, Within, every_way_to, fault, harmless, main
from faults.checks import computes_in, stores

LOGARITHMS = Within(relative=0.003, absolute=0.03)


def pixel_probabilities(g, spread):
    x = g.argument(g.uniform(-spread, spread, 1, 3, 3, 4))
    return g.unary("sigmoid", g.conv(x, g.uniform(-0.7, 0.7, 4, 4)))


@fault(every_way_to("f16"), within=LOGARITHMS)
def log_of_sigmoid(g):
    """A logit of -25 has a probability that is zero in f16."""
    return g.unary("log", pixel_probabilities(g, 30))


@harmless(F16, computes_in("f16"))
def sigmoid_without_log(g):
    return pixel_probabilities(g, 1)


def class_probabilities(g, spread):
    """A softmax over eight classes, of which a layer adds up each pair."""
    probabilities = g.softmax(g.argument(g.uniform(-spread, spread, 4, 8)), 1)
    return g.dense(probabilities, np.repeat(np.eye(4), 2, axis=1))


@fault(every_way_to("f16"), within=LOGARITHMS)
def log_after_matmul(g):
    """The logarithm's need reaches back through a layer, to that layer's operand."""
    return g.unary("log", class_probabilities(g, 30))


@harmless(F16, computes_in("f16"))
def probabilities_without_log(g):
    return class_probabilities(g, 1)


@fault(every_way_to("bf16"), offset=11, within=Within(share_of_misses=0.05))
@fault(F16, offset=90, within=Within(share_of_misses=0.05))
@harmless(BF16, computes_in("bf16"), offset=0, within=Within(share_of_misses=0.05))
def bias_before_argmax(g, offset):
    """The offset leaves steps of 1 / 16, so a router's scores tie. Narrow layers tip few."""
    logits = g.conv(g.argument(g.normal(1, 1, 10, 12, 8)), g.normal(0.15, 40, 8))
    scores = g.add(g.unary("sigmoid", logits), offset + g.normal(0.03, 40))
    return g.argmax(g.reshape(scores, [120, 40]))


def affine_grid(g):
    """Points between 0 and 2, which a product with an argument moves a little."""
    points = np.stack([np.linspace(-1, 1, 24), np.ones(24)], axis=1)
    return g.add(g.product(g.constant(points), g.argument([[0.913, 0.037]])), 1)


@fault([*every_way_to("bf16"), F16], within=Within(absolute=0.02))
def sampling_grid(g):
    """In bf16 the product would miss its place among 700 cells by a whole cell."""
    place = g.mul(affine_grid(g), 349.5)
    table = g.argument(g.uniform(-1, 1, 700))
    cell = g.unary("floor", place)
    left, right = (g.gather(table, g.cast(x, "i32")) for x in (cell, g.add(cell, 1)))
    return g.add(left, g.mul(g.sub(right, left), g.sub(place, cell)))


@harmless(BF16, computes_in("bf16"), within=Within(relative=0.02))
def grid_without_sampling(g):
    return affine_grid(g)


@fault(every_way_to("bf16"), cells=200, within=Within(absolute=1))
@fault(F16, cells=1600, within=Within(absolute=1))
@harmless(BF16, computes_in("bf16"), cells=2, within=Within(absolute=1))
def box_anchors(g, cells):
    """A box's width is the difference of its edges, which bf16 would round to whole cells."""
    anchors = g.constant((np.linspace(0, cells - 1, 50) + 0.5).reshape(1, 1, 50, 1))
    x = g.argument(g.uniform(0, 1, 1, 1, 50, 4))
    before, after = (g.unary("relu", g.conv(x, g.uniform(0.2, 1, 1, 4))) for _ in range(2))
    left, right = g.sub(anchors, before), g.add(anchors, after)
    return [g.mul(g.mul(g.add(left, right), 0.5), 6), g.mul(g.sub(right, left), 6)]


@fault(F16)
def offset_in_a_large_constant(g):
    """The first look at a module skips constants of more than 65,536 values."""
    offset = 2000 + g.normal(1, 8200, 8)
    y = g.dense(g.argument(g.normal(1, 8200, 8)), g.normal(0.3, 8, 8))
    return g.dense(g.sub(g.unary("relu", g.add(y, offset)), offset), g.normal(0.3, 8, 8))


def looked_up(g, table):
    """Rows 2 to 5 of a constant table. Only TOSA gathers whole rows, so the others borrow that."""
    ids = g.argument([[2, 3, 4, 5]], "i32")
    return g.op("tosa.gather", g.constant(table[None]), ids)


@fault(F16, size=2e-8)
@harmless(F16, stores("f16", 64 * 16), size=0.02)
def faint_row_of_a_table(g, size):
    """A norm brings one row back from below f16's least number."""
    table = g.normal(1, 64, 16)
    table[3] *= size
    rows = looked_up(g, table)
    return g.mul(rows, g.unary("rsqrt", g.reduce("sum", [2], g.mul(rows, rows))))


@fault(F16, offset=-2500)
@harmless(F16, stores("f16", 64 * 16), offset=0)
def table_with_an_offset(g, offset):
    """A softmax reads the differences within a row, and f16 has steps of 2 there."""
    rows = looked_up(g, g.normal(1, 64, 16) + offset)
    terms = g.unary("exp", g.sub(rows, g.reduce("max", [2], rows)))
    return g.div(terms, g.reduce("sum", [2], terms))


main()
