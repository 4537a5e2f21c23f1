# RUN: rm -rf %t && mkdir %t && %python %s %t %build
# UNSUPPORTED: sanitizers
"""The recipes of docs/deploying.md give the framework's answer, on small models.

Stored exports stand in for the steps that need PyTorch, which test/large/deploy.py runs.
"""

import contextlib
import shutil
import sys
from pathlib import Path

import numpy as np
from deploy.exports import load_export
from deploy.flax_models import ResNet, seeded_variables
from deploy.recipes import ROOT, blocks, make_checkout, run_commands
from deploy.targets import LEAST_COSINE
from deploy.toolchain import call, least_cosine

work, build = map(Path, sys.argv[1:])
LEAST = LEAST_COSINE["f16"]


def with_export(name, path):
    folder = make_checkout(work / name, build)
    shutil.copy(path, folder / "model.mlir")
    return folder


digits, images = ROOT / "tools/demo/digits.mlir", ROOT / "tools/demo/digits-input.npy"
call("precast-run", digits, "--input", images, "--output", work / "digits.npy")
sample = [np.load(images), np.load(work / "digits.npy")]
assert run_commands("TOSA", with_export("tosa", digits), sample) >= LEAST

cnn = load_export(Path(__file__).with_name("Inputs") / "cnn.mlir")
assert run_commands("linalg", with_export("linalg", cnn.path), cnn.samples[0]) >= LEAST

model = ResNet((8,), classes=10)
x = np.random.default_rng(0).standard_normal((2, 8, 8, 3), np.float32)
names = {"model": model, "variables": seeded_variables(model, x), "x": x}
export, back_into_xla = blocks("StableHLO", "python")
folder = make_checkout(work / "stablehlo", build)
with contextlib.chdir(folder):
    exec(export, names)
    sample = [x, np.asarray(names["function"](x))]
    assert run_commands("StableHLO", folder, sample) >= LEAST
    exec(back_into_xla, names)
# The answer is near JAX's own, but it comes from the narrow module.
assert least_cosine(lambda _: names["y"], [sample]) >= LEAST
assert not np.array_equal(names["y"], sample[1])

folder = with_export("compressed", digits)
sample = [np.load(images), np.load(work / "digits.npy")]
assert run_commands("Compressed weights", folder, sample) >= 0.99
assert (folder / "small.vmfb").stat().st_size < (work / "tosa/small.vmfb").stat().st_size
