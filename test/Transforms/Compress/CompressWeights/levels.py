# RUN: %python %s %t
"""8- and 4-bit weights are levels times f16 scales, and nearer than llama.cpp's rules make them."""

import re
import subprocess

import jax.numpy as jnp
import numpy as np
from jax_runs import lowered
from level_models import (
    PRODUCTS,
    TIED_TABLES,
    assert_has_levels,
    product,
    rounded_by_peak,
    tied_table,
)
from retyping import Tosa, run, transform, validate

random = np.random.default_rng(0)
HALF = "--precast-optimize=precision=f16"


def draw(k, n):
    """Rows and columns differ in size, so that a group on the wrong axis shows."""
    sizes = np.outer(np.geomspace(0.3, 3, k), np.geomspace(0.01, 1, n))
    return np.float32(random.standard_normal((k, n)) * sizes)


def compress(text, options):
    return transform(text, f"--precast-compress-weights={options}")


def error_of(found, weight):
    return np.linalg.norm((found - weight) / np.abs(weight).max(0))


# Groups that divide the axis, that leave an even rest and an odd one, and that are the whole axis.
CASES = [(8, 96, "32"), (8, 37, "channel"), (4, 96, "32"), (4, 70, "16"), (4, 37, "32")]
for dialect in PRODUCTS:
    for bits, length, group in [*CASES, (4, 64, "channel")]:
        weight = draw(length, 40)
        text, inputs = product(dialect, weight)
        options = f"to=i{bits} group={group}"
        small = compress(text, options)
        assert compress(small, options) == small, (dialect, options)
        if dialect == "tosa":
            validate(small)
        found = run(small, inputs)[0].reshape(weight.shape)
        size = length if group == "channel" else int(group)
        assert_has_levels(found, bits, size)
        gain = error_of(found, weight) / error_of(rounded_by_peak(weight, bits, size), weight)
        assert gain < (0.98 if bits == 4 else 1), (dialect, options, gain)

    # Mixed precision may come before or after, and folds nothing back.
    weight = draw(96, 40)
    text, inputs = product(dialect, weight)
    expected = run(compress(text, "to=i4"), inputs)[0]
    for both in compress(transform(text, HALF), "to=i4"), transform(compress(text, "to=i4"), HALF):
        assert len(both) < 0.3 * len(text) + 4000, (dialect, both)
        if dialect == "tosa":
            validate(both)
        found = run(both, inputs)[0].reshape(weight.shape)
        assert error_of(found, weight) < 1.02 * error_of(expected.reshape(weight.shape), weight)

# A table takes 8 bits, is stored once, and gives the look-up and the product the same values.
table = draw(64, 300).T
text, inputs = product("relay", table.T)
stored = run(compress(text, "to=i8"), inputs)[0]
for dialect in TIED_TABLES:
    text, inputs = tied_table(dialect, table, [299, 0, 7, 7])
    small = compress(transform(text, "--precast-optimize"), "to=i4")
    assert table.size * 2 < len(small) < table.size * 2 * 1.07 + 6000, (dialect, len(small))
    found = run(small, inputs)[0].reshape(4, -1)
    np.testing.assert_allclose(found, stored.T[[299, 0, 7, 7]] @ stored, 1e-4, 1e-6)

# A weight is found behind a cast and a tile, as torch-mlir leaves it, and behind JAX's calls.
weight = np.float16(draw(64, 40))
g = Tosa()
stored = g.op(
    "const",
    [],
    (1, 64, 40),
    "f16",
    f'values = dense<"0x{weight.tobytes().hex()}"> : tensor<1x64x40xf16>',
)
g.lines.append(
    "%twice = tosa.const_shape {values = dense<[2, 1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>"
)
tiled = g.op("tile", [g.cast(stored, "f32"), ("%twice", (), "shape")], (2, 64, 40))
text = g.text(g.matmul(g.argument([np.eye(64)] * 2), tiled)).replace(
    "tensor<shape>", "!tosa.shape<3>"
)
small = compress(text, "to=i8")
assert "tensor<1x2x32x40xi8>" in small, small
assert error_of(run(small, g.inputs)[0][1], weight) < 0.01 * error_of(0, np.float32(weight))

text = lowered(lambda ids: jnp.take(table, ids, axis=0), np.int32([3, 1]))
assert re.search(r"stablehlo.gather.*-> tensor<2x64xi8>", compress(text, "to=i8"))


def messages_for(weight):
    text, inputs = product("relay", weight)
    command = ["precast-opt", "--precast-compress-weights=to=i4 explain=true"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return done.stderr, run(done.stdout, inputs)[0]


# Scales that f16 cannot hold are bf16, and groups of zeros stay zeros.
for factor in 1e-9, 1e12:
    weight = draw(64, 40) * np.float32(factor)
    weight[:32, 3] = 0
    messages, found = messages_for(weight)
    assert "to i4" in messages and not found[:32, 3].any()
    assert error_of(found, weight) < 0.15 * error_of(0, weight)

weight = draw(64, 40)
weight[5, 5] = np.inf
messages, found = messages_for(weight)
assert "to i4" not in messages and "finite" in messages and found[5, 5] != 0, messages
