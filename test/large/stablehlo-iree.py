#!/usr/bin/env python3
"""Runs a StableHLO network in IREE before and after precast-optimize, and compares the results.

Needs PyPI's iree-base-compiler and iree-base-runtime, and precast-opt on PATH.
"""

import argparse
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import iree.compiler
import iree.runtime
import numpy as np
from fold_layers import normal, positive
from fold_suite import Suite

SHAPE = (2, 8, 8, 4)
TOLERANCE = 1e-5


def convolution(g, x, outputs, groups=1, pad=0):
    batch, size, _, channels = x.array.shape
    w = g.const(normal(3, 3, channels // groups, outputs) / 3)
    size += 2 * pad - 2
    return g.op(
        "convolution",
        [x, w],
        np.zeros((batch, size, size, outputs)),
        dimension_numbers="#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>",
        padding=f"dense<{pad}> : tensor<2x2xi64>",
        feature_group_count=groups,
        batch_group_count=1,
    )


def batch_norm(g, x):
    channels = x.array.shape[3]
    parameters = [g.const(draw(channels)) for draw in (normal, normal, normal, positive)]
    return g.op(
        "batch_norm_inference", [x, *parameters], x.array, epsilon="1.0e-3 : f32", feature_index=3
    )


def relu(g, x):
    return g.op("maximum", [x, g.const(np.zeros_like(x.array))], x.array)


def network():
    """Five batch norms fold. The one before a padded convolution must leave a multiply."""
    g = Suite(".", "stablehlo").case()
    g.name = "main"
    x = convolution(g, batch_norm(g, g.input(np.zeros(SHAPE))), 8)
    x = skip = relu(g, batch_norm(g, x))
    x = relu(g, batch_norm(g, convolution(g, x, 8, groups=8, pad=1)))
    x = g.op("add", [batch_norm(g, convolution(g, x, 8, pad=1)), skip], x.array)
    g.returns(batch_norm(g, convolution(g, batch_norm(g, x), 6, pad=1)))
    return g.text()


def run(text, x):
    flags = ["--iree-llvmcpu-target-cpu=generic"]
    code = iree.compiler.compile_str(
        text, target_backends=["llvm-cpu"], input_type="stablehlo", extra_args=flags
    )
    return iree.runtime.load_vm_flatbuffer(code, driver="local-sync").main(x).to_host().copy()


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    before = network()
    command = ["precast-opt", "--precast-optimize"]
    after = subprocess.check_output(command, input=before, text=True)
    norms, multiplies = after.count("batch_norm"), after.count("stablehlo.multiply")
    x = normal(*SHAPE).astype(np.float32)
    expected = run(before, x)
    error = np.abs(run(after, x) - expected).max() / np.abs(expected).max()
    print(
        f"batch norms: {before.count('batch_norm')} before, {norms} after; multiplies: {multiplies}"
    )
    print(f"relative error: {error:.1e}")
    sys.exit(0 if (norms, multiplies) == (0, 1) and error <= TOLERANCE else 1)


if __name__ == "__main__":
    main()
