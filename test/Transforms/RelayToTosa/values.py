# RUN: %python %s %t
"""Each relay op lowers to TOSA that is strictly valid and gives NumPy's values."""

import sys

import numpy as np
from fold_layers import (
    batch_norm,
    bias_add,
    conv2d,
    dense,
    image,
    normal,
    pool2d,
    positive,
    random,
    relu,
    reshape,
    transpose,
)
from fold_suite import Suite

suite = Suite(sys.argv[1], "relay")
CLOSE = 1e-5
CONVOLUTIONS = [
    {"padding": (1, 0, 2, 1), "dilation": (2, 1)},
    # Strides that leave data over, padding over, and both.
    {"strides": (3, 3)},
    {"strides": (2, 2), "padding": (0, 0, 1, 1)},
    {"strides": (4, 4), "padding": (0, 0, 1, 1)},
    {"groups": 2, "outputs": 6},
    {"groups": 4, "outputs": 8, "strides": (1, 3)},
    {"output_padding": (0, 0)},
    {
        "output_padding": (1, 0),
        "strides": (2, 3),
        "padding": (1, 0, 0, 1),
        "groups": 2,
        "outputs": 6,
    },
    {"output_padding": (0, 0), "dilation": (2, 3)},
    {"output_padding": (0, 1), "strides": (2, 2), "padding": (3, 2, 3, 2)},
]
POOLS = [
    ("max", {}),
    ("max", {"size": (3, 3), "padding": (1, 1, 1, 1)}),
    ("max", {"ceil_mode": True}),
    ("avg", {}),
    ("avg", {"size": (3, 3), "padding": (1, 1, 1, 1)}),
    ("avg", {"size": (3, 3), "padding": (1, 1, 1, 1), "count_include_pad": True}),
    ("avg", {"ceil_mode": True}),
    (
        "avg",
        {"size": (3, 3), "padding": (1, 1, 1, 1), "count_include_pad": True, "ceil_mode": True},
    ),
]

for layout in ("NCHW", "NHWC"):
    for options in CONVOLUTIONS:
        g = suite.case("convolution", layout, options)
        y = conv2d(g, image(g, layout), layout, **options)
        g.returns(bias_add(g, y, layout.index("C")), tolerance=CLOSE)
    for kind, options in POOLS:
        g = suite.case(kind, layout, options)
        g.returns(pool2d(g, kind, image(g, layout), layout, **options), tolerance=CLOSE)

for dtype, tolerance in (("f16", 4e-3), ("bf16", 3e-2)):
    g = suite.case("a small network", dtype)
    y = relu(g, batch_norm(g, conv2d(g, image(g, "NCHW", dtype=dtype), "NCHW"), 1))
    g.returns(dense(g, reshape(g, pool2d(g, "avg", y, "NCHW"), 2, -1)), tolerance=tolerance)

    g = suite.case("long sums are wide", dtype)
    x = g.input(np.ones((1, 4096)), dtype)
    g.returns(g.op("sum", [x], 4096), g.op("mean", [x], 1), g.op("dense", [x, x], [[4096]]))

g = suite.case("a dynamic batch", dynamic=True)
y = relu(g, batch_norm(g, conv2d(g, image(g, "NCHW"), "NCHW", strides=(3, 3)), 1))
g.returns(dense(g, reshape(g, y, -1, 8)), tolerance=CLOSE)

for shape in ((4,), (2, 4), (2, 3, 4)):
    g = suite.case("dense", shape)
    g.returns(dense(g, g.input(normal(*shape))), tolerance=CLOSE)

for dtype in ("i1", "i8", "i16", "i32", "f16", "bf16", "f32", "f8E4M3FN", "f8E5M2"):
    g = suite.case("constants", dtype)
    g.returns(
        *(g.const(random.integers(-2, 3, (3, 3)), dtype, resource) for resource in (False, True))
    )

g = suite.case("moves")
a, b, scalar = g.input(normal(2, 3)), g.input(normal(2, 3)), g.input(normal())
many = [a, b] * 40
g.returns(
    *(g.op("pack", [a, b], np.stack([a.array, b.array], axis), axis=axis) for axis in (0, 1, -1)),
    g.op("pack", [scalar], [scalar.array]),
    g.op("concatenate", [a], a.array),
    g.op("concatenate", [a, g.const(np.zeros((0, 3)))], a.array),
    g.op("concatenate", many, np.concatenate([part.array for part in many], -1), axis=-1),
    g.op("transpose", [a], a.array.T),
    transpose(g, a, -1, 0),
    g.op("expand_dims", [a], a.array[..., None], axis=-1),
    g.op("shape_of", [a], [2, 3], "i32"),
)

g = suite.case("arithmetic")
a, b = g.input(normal(2, 3, 4)), g.input(positive(3, 1))
powers = np.exp(a.array)
large = g.input([[1000, 1001]])
g.returns(
    *(
        g.op(name, [a, b], getattr(np, name)(a.array, b.array))
        for name in ("add", "subtract", "multiply", "divide", "maximum")
    ),
    g.op("negative", [a], -a.array),
    g.op("sqrt", [b], np.sqrt(b.array)),
    g.op("softmax", [a], powers / powers.sum(1, keepdims=True), axis=1),
    g.op("softmax", [large], np.array([[1, np.e]]) / (1 + np.e)),
    g.op("sum", [a], a.array.sum((0, 2)), axis=(0, 2)),
    g.op("mean", [a], a.array.mean(-1, keepdims=True), axis=(-1,), keepdims=True),
    relu(g, g.input([np.inf, -np.inf, 1, np.nan])),
    tolerance=CLOSE,
)

g = suite.case("integers")
a, b, reals = g.input([-7, 0, 7, 2], "i32"), g.input([2], "i32"), g.input([-2.7, 0, 0.5, 2.7])
g.returns(
    g.op("divide", [a, b], [-3, 0, 3, 1]),
    g.op("mean", [a], 0),
    relu(g, a),
    g.op("cast", [reals], [-2, 0, 0, 2], "i32"),
    g.op("cast", [reals], [True, False, True, True], "i1"),
    g.op("cast", [a], a.array, "f16"),
)

g = suite.case("a float condition")
a, b = g.input([1, 2, 3]), g.input([4, 5, 6])
g.returns(
    *(
        g.op("where", [g.const([0.5, 0, -2], dtype), a, b], [1, 5, 3], "f32")
        for dtype in ("f32", "bf16", "f8E4M3FN")
    )
)

for truth in ("i1", "i8"):
    g = suite.case("truth values", truth)
    a, b = g.input([1, 2, 3, np.nan]), g.input([2])
    names = ("equal", "not_equal", "greater", "greater_equal", "less", "less_equal")
    tests = [g.op(name, [a, b], getattr(np, name)(a.array, b.array), truth) for name in names]
    p, q = tests[3], tests[5]
    g.returns(
        *tests,
        *(
            g.op(f"logical_{n}", [p, q], getattr(np, f"logical_{n}")(p.array, q.array))
            for n in ("and", "or", "xor")
        ),
        g.op("logical_not", [p], ~p.array),
        g.op("all", [p], p.array.all()),
        g.op("any", [p], p.array.any()),
        g.op("where", [p, a, b], np.where(p.array, a.array, b.array), "f32"),
    )

suite.run("--precast-relay-to-tosa", before=False, validate=True)
assert "relay." not in (suite.folder / "after.mlir").read_text()
