# RUN: rm -rf %t && %python %s %t
"""Calibrating, comparing and finding a NaN in what JAX emits."""

import re
import subprocess
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_runs import exported, input_flags, lowered, results_of
from run_tool import refuses, run, run_tests

rng = np.random.default_rng(0)


def normal(*shape, scale=1.0):
    return (rng.normal(size=shape) * scale).astype("float32")


def test_ranges_cover_every_step_of_a_loop_and_every_call():
    def model(x):
        _, rows = lax.scan(lambda carried, row: (carried - row, jnp.exp(carried)), x[0], x)
        return jax.nn.relu(rows - 2) + jax.nn.relu(x * 9)

    x = normal(5, 3)
    Path("m.mlir").write_text(lowered(model, x))
    run(["m.mlir", *input_flags([x]), "--record-ranges", "-o", "ranges.mlir"])
    text = Path("ranges.mlir").read_text()
    powers = np.exp(x[0] - x.cumsum(0) + x)
    for op, values in [("exponential", powers), ("maximum", np.maximum([powers - 2, x * 9], 0))]:
        (found,) = re.findall(rf'"stablehlo.{op}".*precast.range = array<f64: (\S+), (\S+)>', text)
        np.testing.assert_allclose(np.float64(found), [values.min(), values.max()], rtol=1e-5)


def test_calibration_rescales_the_layer_that_overflows():
    weights = [normal(3, 3, 8, 8, scale=scale) for scale in (0.1, 0.1, 3e3, 1e-3)]
    mean, variance = normal(8), 1 + normal(8) ** 2

    def conv(x, w):
        return lax.conv_general_dilated(
            x, w, (1, 1), "SAME", (1, 1), (1, 1), ("NHWC", "HWIO", "NHWC")
        )

    def resnet(x):
        y = jax.nn.relu((conv(x, weights[0]) - mean) * lax.rsqrt(variance))
        x = jax.nn.relu(x + conv(y, weights[1]))
        return conv(jax.nn.relu(conv(x, weights[2])), weights[3]).mean((1, 2))

    x = normal(1, 12, 12, 8, scale=4)
    Path("m.mlir").write_text(lowered(resnet, x))
    flags = input_flags([x])
    run(["m.mlir", *flags, "--record-ranges", "-o", "ranges.mlir"])
    option = "--precast-optimize=precision=f16 evidence=observed"
    subprocess.run(["precast-opt", "ranges.mlir", option, "-o", "small.mlir"], check=True)
    operands = re.findall(
        r'stablehlo.convolution".*: \(\S+x(f\d+)>', Path("small.mlir").read_text()
    )
    assert operands == ["f16"] * 4, operands
    (y,) = results_of("small.mlir", [x], 1)
    np.testing.assert_allclose(y, resnet(x), atol=2e-3 * abs(resnet(x)).max())

    option = "--precast-convert-precision=from=f32 to=f16"
    cast = ["precast-opt", "m.mlir", option, "--mlir-print-debuginfo", "-o", "cast.mlir"]
    subprocess.run(cast, check=True)
    output = run(["cast.mlir", *flags, "--compare", "m.mlir", "--report", "page.html"], 1)
    assert "the first value to go non-finite is 'stablehlo.conv" in output, output
    assert "stablehlo.convolution" in Path("page.html").read_text()


def test_a_nan_or_a_mask_that_no_selection_takes_is_no_accident():
    table = normal(6, 4)

    def model(ids, offset):
        x = jnp.take(table, ids, 0)
        weights = jax.nn.softmax(jnp.where(jnp.tri(4, dtype=bool), x @ x.T, -np.inf))
        return jnp.log(weights.var(1) + offset)

    ids = np.int32([0, 5, 2, 2])
    Path("m.mlir").write_text(lowered(model, ids, np.float32(1)))
    for arguments, culprit in [((ids, 1), None), ((ids, -9), "log"), ((ids + 1, 1), "select")]:
        flags = input_flags([arguments[0], np.float32(arguments[1])])
        output = run(["m.mlir", *flags])
        blamed = re.findall(r"the first value to go non-finite is 'stablehlo.(\w+)'", output)
        assert blamed == [culprit] * bool(culprit) and ("warning" in output) == bool(culprit), (
            output
        )


def test_a_shape_assertion_gives_its_numbers():
    sizes = jax.export.symbolic_shape("n", constraints=["n <= 4"])
    Path("m.mlir").write_text(exported(lambda x: x, jax.ShapeDtypeStruct(sizes, "float32")))
    refuses(["m.mlir", *input_flags([normal(7)])], "'n' = 7")


run_tests(globals())
