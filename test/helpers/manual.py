"""Runs the Python examples of the README and the manual, in the current folder."""

import re
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def examples(page, with_pytorch):
    """Those that need PyTorch, or else all the others."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    chosen = [
        b for b in blocks if bool(re.search(r"torch|precast\.export|load_model", b)) == with_pytorch
    ]
    assert chosen, page
    return chosen


def run(page, with_pytorch, **names):
    """Later examples see the names of earlier ones, and those are given back."""
    for block in examples(page, with_pytorch):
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
    names = run("README.md", False, jax=jax, x=x, function=lambda x: model.apply(variables, x))
    error = check_narrow_answer(names["y"], model.apply(variables, x))
    print(f"a Flax ResNet in f16, back in JAX: relative error {error:.1e}")

    names = run("docs/python.md", False)
    check_narrow_answer(names["y"], names["network"].apply(names["variables"], names["x"]))


def run_pytorch_examples():
    import torch

    torch.manual_seed(0)
    names = run("docs/python.md", True)
    resnet, image, narrow = names["resnet"], names["image"], names["narrow"]
    error = check_narrow_answer(names["logits"], resnet(image).detach().numpy())
    assert narrow.bytes_after < 0.51 * narrow.bytes_before
    print(f"torchvision's ResNet-18 in f16, in IREE: relative error {error:.1e}")

    run("README.md", True, model=resnet, x=image)
    assert Path("small.mlirbc").read_bytes() == bytes(narrow)
