# RUN: %python %s %t
"""Compressed weights give what ml_dtypes' rounding of them gives, and others stay wide."""

import subprocess

import ml_dtypes
import numpy as np
from retyping import Tosa, run, transform, validate

STORED = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
}
random = np.random.default_rng(0)
# Output channels differ by far more than fp8's range.
weight = np.float32(random.standard_normal((1, 32, 32)) * np.geomspace(1e-3, 1e3, 32))


def product_with(values):
    g = Tosa()
    return g.text(g.matmul(g.argument(np.eye(values.shape[1])[None]), g.constant(values))), g.inputs


def reason_for_leaving(text, to):
    command = ["precast-opt", f"--precast-compress-weights=to={to} explain=true"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert done.stdout == transform(text)
    return done.stderr


model, inputs = product_with(weight)
for name, dtype in STORED.items():
    flag = f"--precast-compress-weights=to={name}"
    compressed = transform(model, flag)
    validate(compressed)
    assert f"tensor<1x32x32x{name}>}}>" in compressed
    assert transform(compressed, flag) == compressed
    assert f"tensor<1x32x32x{name}>}}>" in transform(compressed, "--precast-optimize")
    scale = 1
    if name.startswith("f8"):
        largest = np.abs(weight).max(axis=1, keepdims=True)
        scale = 2 ** np.ceil(np.log2(largest / float(ml_dtypes.finfo(dtype).max)))
    expected = (weight / scale).astype(dtype).astype(np.float32) * scale
    np.testing.assert_array_equal(run(compressed, inputs)[0], expected, name)

# TOSA goes from one half type to the other by way of f32, and no fold may stop there.
for stored, computed in [("f16", "bf16"), ("bf16", "f16")]:
    small = product_with(np.sign(weight) * np.abs(weight) ** 0.1)[0]
    small = transform(small, f"--precast-compress-weights=to={stored}")
    narrowed = transform(small, f"--precast-optimize=precision={computed}")
    assert f"tensor<1x32x32x{stored}>}}>" in transform(narrowed, "--precast-optimize")

assert "too large for f16" in reason_for_leaving(product_with(weight * 1e3)[0], "f16")
assert "too small for f16" in reason_for_leaving(product_with(weight * 1e-9)[0], "f16")
outliers = weight.copy()
outliers[0, 0] *= 1e9
assert "outliers" in reason_for_leaving(product_with(outliers)[0], "fp8e4m3")
assert not reason_for_leaving(product_with(weight[:, :8, :8])[0], "f16")

g = Tosa()
angles = g.text(g.apply("sin", g.apply("mul", g.argument(weight), g.constant(weight))))
assert "feeds a sine" in reason_for_leaving(angles, "bf16")
