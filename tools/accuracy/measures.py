"""How far an output is from PyTorch's."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Distance:
    largest: float  # The largest error over the largest expected magnitude, in the worst sample.
    rms: float  # The norm of the error over that of the expected output, in the whole batch.
    cosine: float  # In the worst sample.
    non_finite: int
    same_top: int  # The samples whose largest element is the expected one.

    def error_cell(self, error: float) -> str:
        return "NaN or inf" if self.non_finite else f"{error:.2e}"

    def cosine_cell(self) -> str:
        return "-" if self.non_finite else f"{self.cosine:.7f}"


def distance(found: np.ndarray, expected: np.ndarray) -> Distance:
    """A sample is an index of the first axis. With a NaN or inf, every measure is at its worst."""
    assert found.shape == expected.shape
    a, b = (x.astype(np.float64).reshape(len(x), -1) for x in (found, expected))
    if not np.isfinite(a).all():
        return Distance(np.inf, np.inf, -1, int((~np.isfinite(a)).sum()), 0)
    lengths = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return Distance(
        largest=float((np.abs(a - b).max(1) / np.abs(b).max(1)).max()),
        rms=float(np.linalg.norm(a - b) / np.linalg.norm(b)),
        cosine=float(((a * b).sum(1) / np.where(lengths > 0, lengths, 1)).min()),
        non_finite=0,
        same_top=int((a.argmax(1) == b.argmax(1)).sum()),
    )
