"""Runs the Python examples of the README and the manual, in the current folder."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def needs_of(block):
    if "from export" in block:
        return "model-env"
    return "pytorch" if re.search(r"torch|precast\.export", block) else "jax"


def examples(page, needs):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    chosen = [block for block in blocks if needs_of(block) == needs]
    assert chosen, page
    return chosen


def run(page, needs, **names):
    """Later examples see the names of earlier ones, and those are given back."""
    for block in examples(page, needs):
        exec(compile(block, page, "exec"), names)
    return names


def check_narrow_answer(actual, expected):
    """It is near the framework's own, but does not come from the wide model."""
    error = np.abs(np.asarray(actual) - expected).max() / np.abs(expected).max()
    assert 1e-5 < error < 5e-3, error
    return error


def run_jax_examples():
    import jax
    from deploy.flax_models import ResNet, seeded_variables

    x = np.random.default_rng(0).standard_normal((2, 8, 8, 3), np.float32)
    model = ResNet((8,), classes=10)
    variables = seeded_variables(model, x)
    names = run("README.md", "jax", jax=jax, x=x, function=lambda x: model.apply(variables, x))
    error = check_narrow_answer(names["y"], model.apply(variables, x))
    print(f"a Flax ResNet in f16, back in JAX: relative error {error:.1e}")

    names = run("docs/python.md", "jax")
    check_narrow_answer(names["y"], names["network"].apply(names["variables"], names["x"]))


def run_pytorch_examples():
    import torch

    torch.manual_seed(0)
    names = run("docs/python.md", "pytorch")
    resnet, image, narrow = names["resnet"], names["image"], names["narrow"]
    error = check_narrow_answer(names["logits"], resnet(image).detach().numpy())
    assert narrow.bytes_after < 0.51 * narrow.bytes_before
    print(f"torchvision's ResNet-18 in f16, in IREE: relative error {error:.1e}")

    run("README.md", "pytorch", model=resnet, x=image)
    assert Path("small.mlirbc").read_bytes() == bytes(narrow)

    names = run("docs/export.md", "pytorch")
    for size in (9, 30):
        np.save("x.npy", x := torch.rand(3, 2, size))
        run_tool = [Path(sys.executable).with_name("precast-run"), "model.mlirbc"]
        subprocess.run([*run_tool, "--input=x.npy", "--output=y.npy"], check=True)
        np.testing.assert_allclose(np.load("y.npy"), names["model"](x).detach(), atol=1e-5)
