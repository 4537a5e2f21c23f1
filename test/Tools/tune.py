# RUN: rm -rf %t && %python %s %t
"""precast-tune keeps its budget on new inputs, and spends bits where they count."""

import html
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from retyping import FOLDER, Tosa, run, transform, validate

os.chdir(FOLDER)
random = np.random.default_rng(0)
WIDTH, ROWS = 64, 32
weights = np.float32(random.standard_normal((3, WIDTH, WIDTH)) / 8)
# The inputs vary in few directions, which rounding with samples can use.
mixing = random.standard_normal((WIDTH, WIDTH)) * np.geomspace(0.5, 0.005, WIDTH)[:, None]
samples = np.float32(random.standard_normal((17, 1, ROWS, WIDTH)) @ mixing)
unseen = samples[16]
INPUTS = [f"--input=x{i}.npy" for i in range(16)]
for i, sample in enumerate(samples):
    np.save(f"x{i}", sample)

# Of the two branches, the first hardly counts.
g = Tosa()
x = g.argument(unseen)
faint, strong = (g.apply("tanh", g.matmul(x, g.constant(w[None]))) for w in weights[:2])
mixed = g.apply("add", g.apply("mul", faint, 0.01), strong)
text = g.text(g.matmul(mixed, g.constant(weights[2:])))
text = text.replace("-> tensor<1x32x64xf32>\n", '-> tensor<1x32x64xf32> loc("<u>layer")\n')
Path("big.mlir").write_text(text)
expected = (0.01 * np.tanh(unseen @ weights[0]) + np.tanh(unseen @ weights[1])) @ weights[2]


def tune(*flags, status=0):
    done = subprocess.run(["precast-tune", "big.mlir", *flags], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert done.stderr.count("error:") == status, done.stderr
    return done.stderr


def output_of(text):
    return run(text, [unseen])[0]


def divergence(logits):
    own, true = (a - np.log(np.exp(a).sum(-1, keepdims=True)) for a in (logits, expected))
    return (np.exp(true) * (true - own)).sum(-1).mean()


def load(path):
    return transform("", path)


said = tune(*INPUTS, "--max-error=0.015", "-o", "a.mlirbc", "--plan=a.json", "--report=a.html")
assert "on 4 samples kept aside" in said and "warning" not in said, said
validate(load("a.mlirbc"))
assert np.abs(output_of(load("a.mlirbc")) - expected).max() < 0.015 * np.abs(expected).max()
layers = json.loads(Path("a.json").read_text())["layers"]
assert [layer["weight"] for layer in layers] == ["i4", "i8", "i8"], layers
assert len(transform(text, "--precast-optimize=plan=a.json")) == len(load("a.mlirbc"))
page = Path("a.html").read_text()
assert page.count("<svg") == 2 and "<u>layer#3" in html.unescape(page) and "<u>layer" not in page

# In the same bits, rounding with samples beats plain rounding.
tune(*INPUTS, "--max-kl=1", "-o", "b.mlirbc", "--plan=b.json")
plain = transform(text, "--precast-optimize=plan=b.json")
assert Path("b.json").read_text().count('"i4"') == 3
assert divergence(output_of(load("b.mlirbc"))) < 0.5 * divergence(output_of(plain))

size = Path("b.mlirbc").stat().st_size + 3000
assert "too few samples" in tune(*INPUTS[:2], f"--max-bytes={size}", "-o", "c.mlirbc")
assert size - 2500 < Path("c.mlirbc").stat().st_size <= size

assert "too few samples" in tune(*INPUTS[:1] * 16, "--max-kl=1", "-o", "c.mlirbc")

# One sample that is not kept aside overflows f16.
np.save("large", samples[0] * np.float32(1e6))
tune(INPUTS[0], "--input=large.npy", *INPUTS[1:6], "--max-error=0.05", "-o", "c.mlirbc")
assert np.isfinite(run(load("c.mlirbc"), [np.load("large.npy")])[0]).all()

said = tune(INPUTS[0], "--max-bytes=1K", "-o", "d.mlirbc", status=1)
assert "--max-bytes cannot be met; the nearest result is" in said and not Path("d.mlirbc").exists()

for flags, message in [
    (["--max-kl=1", "-o", "d.mlirbc"], "no sample is given"),
    ([INPUTS[0], "-o", "d.mlirbc"], "give a budget"),
    ([INPUTS[0], "--max-kl=1", "--max-error=1", "-o", "d.mlirbc"], "give one budget"),
    ([INPUTS[0], "--max-kl=1", "-o", "big.mlir"], "will not be overwritten"),
    ([INPUTS[0], "--max-kl=1", "-o", "d.mlirbc", "--plan=d.mlirbc"], "two outputs"),
    (["--input=none.npy", "--max-kl=1", "-o", "d.mlirbc"], "none.npy"),
]:
    assert message in tune(*flags, status=1)
