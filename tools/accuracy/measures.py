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


def _rows(batch: np.ndarray) -> np.ndarray:
    return batch.astype(np.float64).reshape(len(batch), -1)


def distance(found: np.ndarray, expected: np.ndarray) -> Distance:
    """A sample is an index of the first axis. With a NaN or inf, every measure is at its worst."""
    assert found.shape == expected.shape
    ours, theirs = _rows(found), _rows(expected)
    non_finite = int((~np.isfinite(ours)).sum())
    if non_finite:
        return Distance(largest=np.inf, rms=np.inf, cosine=-1, non_finite=non_finite, same_top=0)
    error = ours - theirs
    largest_errors = np.abs(error).max(axis=1) / np.abs(theirs).max(axis=1)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    cosines = (ours * theirs).sum(axis=1) / np.where(lengths > 0, lengths, 1)
    return Distance(
        largest=float(largest_errors.max()),
        rms=float(np.linalg.norm(error) / np.linalg.norm(theirs)),
        cosine=float(cosines.min()),
        non_finite=0,
        same_top=int((ours.argmax(axis=1) == theirs.argmax(axis=1)).sum()),
    )
