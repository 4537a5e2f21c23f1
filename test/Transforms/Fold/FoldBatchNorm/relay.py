# RUN: %python %s %t
"""Batch norms fold into relay's layers, in both directions, and NumPy's values stay."""

import sys

from fold_layers import (
    batch_norm,
    bias_add,
    conv2d,
    dense,
    image,
    normal,
    pool2d,
    relu,
    reshape,
    transpose,
)
from fold_suite import Suite

suite = Suite(sys.argv[1], "relay")
CLOSE = 1e-5
PADDED = (1, 0, 1, 1)
LAYERS = {
    "plain": {},
    "grouped": {"groups": 2, "outputs": 6},
    "depthwise": {"groups": 4, "outputs": 8},
    "transposed": {"output_padding": (0, 0)},
    "grouped transposed": {"output_padding": (0, 0), "groups": 2, "outputs": 6},
}

for layout in ("NCHW", "NHWC"):
    axis = layout.index("C")
    for kind, options in LAYERS.items():
        name = "conv2d_transpose" if "transposed" in kind else "conv2d"
        g = suite.case("backward", kind, layout)
        y = bias_add(g, conv2d(g, image(g, layout), layout, **options), axis)
        g.returns(batch_norm(g, y, axis), ops=f"{name} bias_add", tolerance=CLOSE)

        # The edge of a transposed convolution sees fewer inputs, so the shift stays before it.
        g = suite.case("forward", kind, layout)
        y = conv2d(g, batch_norm(g, image(g, layout), axis), layout, **options)
        left = f"multiply add {name}" if "transposed" in kind else f"{name} bias_add"
        g.returns(y, ops=left, tolerance=CLOSE)

        g = suite.case("forward through relu", kind, layout)
        y = relu(g, batch_norm(g, image(g, layout), axis, signed=False))
        g.returns(conv2d(g, y, layout, **options), ops=f"add relu {name}", tolerance=CLOSE)

    g = suite.case("forward into padding", layout)
    y = conv2d(g, batch_norm(g, image(g, layout), axis), layout, padding=PADDED)
    g.returns(y, ops="multiply add conv2d", tolerance=CLOSE)

    g = suite.case("forward joins the bias", layout)
    y = bias_add(g, conv2d(g, batch_norm(g, image(g, layout), axis), layout), axis)
    g.returns(y, ops="conv2d bias_add", tolerance=CLOSE)

    for signed in (False, True):
        kept = "multiply add" if signed else "add"
        g = suite.case("backward through relu and pool", layout, signed)
        y = pool2d(g, "max", relu(g, conv2d(g, image(g, layout), layout)), layout)
        y = batch_norm(g, y, axis, signed)
        g.returns(y, ops=f"conv2d relu max_pool2d {kept}", tolerance=CLOSE)

        g = suite.case("forward through relu and pool", layout, signed)
        y = pool2d(
            g, "max", relu(g, batch_norm(g, image(g, layout), axis, signed)), layout, strides=(1, 1)
        )
        g.returns(conv2d(g, y, layout), ops=f"{kept} relu max_pool2d conv2d", tolerance=CLOSE)

    g = suite.case("both sides of a relu", layout)
    y = relu(g, batch_norm(g, conv2d(g, image(g, layout), layout), axis))
    g.returns(batch_norm(g, y, axis, signed=False), ops="conv2d bias_add relu add", tolerance=CLOSE)

    g = suite.case("both sides of a relu, forward", layout)
    y = batch_norm(g, relu(g, batch_norm(g, image(g, layout), axis, signed=False)), axis)
    g.returns(conv2d(g, y, layout), ops="add relu conv2d bias_add", tolerance=CLOSE)

    g = suite.case("through a flatten", layout)
    y = dense(g, reshape(g, batch_norm(g, image(g, layout), axis), 2, 120))
    g.returns(y, ops="reshape dense bias_add", tolerance=CLOSE)

    g = suite.case("another user", layout)
    y = conv2d(g, image(g, layout), layout)
    g.returns(batch_norm(g, y, axis), y, ops="conv2d multiply add", tolerance=CLOSE)

g = suite.case("through a transpose")
y = transpose(g, conv2d(g, image(g, "NHWC"), "NHWC"), 0, 3, 1, 2)
g.returns(batch_norm(g, y, 1), ops="conv2d transpose add", tolerance=CLOSE)

g = suite.case("along the height")
y = conv2d(g, image(g, "NCHW"), "NCHW", outputs=3)
g.returns(batch_norm(g, y, 2), ops="conv2d multiply add", tolerance=CLOSE)

for shape in ((2, 4), (2, 5, 4)):
    g = suite.case("dense backward", shape)
    g.returns(
        batch_norm(g, dense(g, g.input(normal(*shape))), -1), ops="dense bias_add", tolerance=CLOSE
    )
    g = suite.case("dense forward", shape)
    g.returns(
        dense(g, batch_norm(g, g.input(normal(*shape)), -1)), ops="dense bias_add", tolerance=CLOSE
    )

g = suite.case("dynamic batch", dynamic=True)
y = batch_norm(g, conv2d(g, image(g, "NHWC"), "NHWC"), 3)
g.returns(y, ops="conv2d bias_add", tolerance=CLOSE)

for dtype, tolerance in (("f16", 4e-3), ("bf16", 3e-2)):
    g = suite.case(dtype)
    y = batch_norm(g, conv2d(g, image(g, "NHWC", dtype=dtype), "NHWC"), 3)
    g.returns(y, ops="conv2d bias_add", tolerance=tolerance)

suite.run("--precast-fold-batch-norm")
