# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""JAX functions that a narrow type would spoil keep their answers, and harmless ones go narrow."""

import re
import subprocess
from pathlib import Path

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax_runs import exported, lowered, results_of

random = np.random.default_rng(0)
W, V = (random.normal(size=(2, 32, 32)) / 6).astype(np.float32)
X = random.normal(size=(4, 32)).astype(np.float32)


def optimize(text, options):
    """Writes small.mlir. Gives its constant bytes, and the percentage of narrow multiply-adds."""
    Path("model.mlir").write_text(text)
    passes = [f"--precast-optimize={options}", "--precast-summary"]
    command = ["precast-opt", *passes, "model.mlir", "-o", "small.mlir"]
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    found = re.search(r"constant bytes: (\d+).*multiply-adds: \d+, ([\d.]+)%", summary, re.S)
    return int(found[1]), float(found[2])


def between_layers(function, gain):
    return lambda x: function(jnp.tanh(x) @ W * np.float32(gain)) @ V


SENSITIVE = {
    "round": between_layers(lambda y: y - jnp.round(y), 300),
    "remainder": between_layers(lambda y: y % 1, 300),
    "expm1": between_layers(jnp.expm1, 9),
    "sinh": between_layers(jnp.sinh, 9),
    "cosh": between_layers(jnp.cosh, 9),
    "log1p": between_layers(lambda y: jnp.log1p(-0.9999 * jax.nn.sigmoid(y)), 6),
    "prod": between_layers(
        lambda y: (2 + jnp.tanh(y)).prod(1, keepdims=True) * jnp.ones(32, "f4"), 1
    ),
}


def all_sensitive(x):
    return [function(x) for function in SENSITIVE.values()]


optimize(lowered(all_sensitive, X), "precision=f16")
results = results_of("small.mlir", [X], len(SENSITIVE))
for name, ours, theirs in zip(SENSITIVE, results, all_sensitive(X), strict=True):
    assert np.abs(ours - theirs).max() < 5e-3 * np.abs(theirs).max(), name

for activation in jax.nn.softplus, jax.nn.elu:
    assert optimize(lowered(between_layers(activation, 1), X), "precision=f16")[1] == 100


def normed(norm):
    parameters = norm.init(jax.random.key(0), X)
    return lambda x: norm.apply(parameters, x @ W) @ V


# Only the first layer, which takes the argument, has no proof.
assert optimize(lowered(normed(nn.RMSNorm()), X), "precision=f16 evidence=proved")[1] == 50
any_batch = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 32"), np.float32)
assert optimize(exported(normed(nn.LayerNorm()), any_batch), "precision=f16")[1] == 100

quantised = random.integers(-127, 128, (32, 32), np.int8)
text = lowered(lambda x: x @ (jnp.asarray(quantised).astype("f4") * W[0]) * V[0], X)
for precision in "f32", "f16":
    assert optimize(text, f"precision={precision}")[0] < quantised.nbytes + 3 * W[0].nbytes
