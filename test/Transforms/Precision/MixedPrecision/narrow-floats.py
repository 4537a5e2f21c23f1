# RUN: %python %s %t
"""Graphs that turn to NaN or lose their answer under a blanket cast, run without calibration."""

import numpy as np
from retyping import Tosa, run, transform, validate

g = Tosa()
cases = []


def expect(name, value, expected, tolerance=1e-2):
    cases.append((name, value, np.asarray(expected, np.float64), tolerance))


def layer_norm(x, epsilon):
    share = 1 / x[1][2]
    centred = g.apply("sub", x, g.apply("mul", g.reduce("sum", x, 2), share))
    variance = g.apply("mul", g.reduce("sum", g.apply("mul", centred, centred), 2), share)
    return g.apply("mul", centred, g.apply("rsqrt", g.apply("add", variance, epsilon)))


def softmax(x):
    powers = g.apply("exp", g.apply("sub", x, g.reduce("max", x, 2)))
    return g.apply("mul", powers, g.apply("reciprocal", g.reduce("sum", powers, 2)))


def through_layer(values):
    return g.layer(g.argument([[values]]))


flat = layer_norm(through_layer([3, 3, 3, 3]), 1e-12)
expect("layer norm of equal values", g.layer(g.apply("add", flat, 0.5)), [0.5] * 4)
expect("layer norm of large values", g.layer(layer_norm(through_layer([512, -512]), 1e-5)), [1, -1])

x = through_layer([384, 512])
mean_square = g.apply("mul", g.reduce("sum", g.apply("pow", x, 2), 2), 0.5)
root = g.apply("pow", g.apply("add", mean_square, 1e-6), 0.5)
rms = g.layer(g.apply("mul", x, g.apply("reciprocal", root)))
expect("RMS norm", rms, np.array([384, 512]) / np.sqrt((384**2 + 512**2) / 2))

scores = through_layer([-20, -20])
expect("constant mask", g.layer(softmax(g.apply("add", scores, -3.4e38))), [0.5, 0.5])
mask = g.apply("mul", g.apply("sub", 1, g.argument([[[0, 0]]])), -3.4e38)
expect("mask built at run time", g.layer(softmax(g.apply("add", scores, mask))), [0.5, 0.5])
mask = g.argument([[[-3.4e38, -3.4e38]]])
expect("mask as an argument", g.layer(softmax(g.apply("add", scores, mask))), [0.5, 0.5])

image = g.layer(g.argument(np.full((1, 64, 64), 20)))
total = g.reduce("sum", g.reduce("sum", image, 2), 1)
expect("mean of a map", g.layer(g.apply("mul", total, 1 / 4096)), 20)
ones = g.argument(np.ones((1, 1, 4096)))
expect("long sum", g.layer(g.reduce("sum", ones, 2)), 4096)
expect("long dot product", g.matmul(ones, g.constant(np.ones((1, 4096, 1)))), 4096)

bounds = "min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32"
expect("ReLU", g.layer(g.apply("clamp", through_layer([-1, 7]), attributes=bounds)), [0, 7])

angle = g.apply("mul", through_layer([1]), 31416)
expect("cosine", g.layer(g.apply("cos", angle)), np.cos(31416))
position = g.cast(g.argument([[[4173]]], "i32"), "f32")
expect("sine of a position", g.layer(g.apply("sin", position)), np.sin(4173))
expect("angle from a layer", g.apply("sin", through_layer([4173])), np.sin(4173))

x = through_layer([300])
expect("root of a square", g.layer(g.apply("pow", g.apply("mul", x, x), 0.5)), 300)
x = through_layer([0])
guarded = g.apply("reciprocal", g.apply("add", x, 1e-9))
expect("guarded division", g.layer(g.apply("mul", x, guarded)), 0)
tiny = g.layer(g.apply("mul", through_layer([3]), 1e-9))
expect("scaled down and up", g.layer(g.apply("mul", tiny, 1e9)), 3, 2e-2)
huge = g.layer(g.apply("mul", through_layer([3]), 1e6))
expect("scaled up and down", g.layer(g.apply("mul", huge, 1e-6)), 3, 2e-2)

pair = g.cast(g.cast(g.argument([[[1e-12, 123456.7]]]), "f16"), "f32")
expect("the model's own casts", pair, [0, np.inf], 0)
integers = g.cast(g.argument([[[1, 2]]], "i32"), "f32")
expect("cast from integers", g.layer(g.apply("add", integers, 0.5)), [1.5, 2.5], 0)

# Two feed an angle and one an epsilon; two take scaled values and one positions.
WIDE_LAYERS = 6

model = g.text(*(value for _, value, _, _ in cases))
for narrow in ("f16", "bf16"):
    mixed = transform(model, f"--precast-mixed-precision=to={narrow}")
    validate(mixed)
    products = [line for line in mixed.splitlines() if "tosa.matmul" in line]
    assert sum(f"x{narrow}>" in line for line in products) >= len(products) - WIDE_LAYERS, mixed
    for (name, _, expected, tolerance), actual in zip(
        cases, run(mixed, g.inputs, len(cases)), strict=True
    ):
        np.testing.assert_allclose(actual.ravel(), expected, tolerance, err_msg=f"{name}, {narrow}")
    assert transform(mixed, f"--precast-mixed-precision=to={narrow}") == mixed
