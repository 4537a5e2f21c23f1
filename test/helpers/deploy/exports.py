"""A model as its framework exported it, with inputs and the framework's own results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass
class Export:
    path: Path
    samples: list[list[np.ndarray]]  # Each has the inputs, and last the result.
    has_batch_norms: bool = False
    is_transformer: bool = False
    from_jax: Any = None  # The jax.export.Exported, if there is one.


def save_samples(path, samples):
    """Beside the model at `path`."""
    arrays = {f"{i}.{j}": array for i, row in enumerate(samples) for j, array in enumerate(row)}
    np.savez(path.with_suffix(".npz"), **arrays)


def load_export(path, **traits):
    samples = {}
    with np.load(path.with_suffix(".npz")) as arrays:
        for key, array in arrays.items():
            samples.setdefault(key.split(".")[0], []).append(array)
    return Export(path, list(samples.values()), **traits)
