"""How far a compressed model's outputs are from PyTorch's in f32."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch


@dataclass
class Result:
    size: int  # In bytes.
    # Means over all tokens. Logits have the first two, and hidden states the last.
    divergence: float
    same_top: float
    cosine: float


def measure(size: int, outputs: Iterable[np.ndarray], expected: Iterable[np.ndarray]) -> Result:
    samples = []
    for output, wanted in zip(outputs, expected, strict=True):
        own, true = (torch.from_numpy(array).flatten(0, -2).double() for array in (output, wanted))
        gaps = true.log_softmax(-1) - own.log_softmax(-1)
        divergence = (true.softmax(-1) * gaps).sum(-1)
        same_top = (own.argmax(-1) == true.argmax(-1)).double()
        cosine = torch.cosine_similarity(own, true, dim=-1)
        samples.append([float(tokens.mean()) for tokens in (divergence, same_top, cosine)])
    return Result(size, *map(float, np.mean(samples, axis=0)))
