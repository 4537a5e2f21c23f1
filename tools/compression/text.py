"""The text: Python's own language reference, which comes with every interpreter.

Its topics go in turn to tuning and to the check. Some topics repeat others, so a paragraph counts
only where it first appears.
"""

from pydoc_data.topics import topics
from typing import Any

import numpy as np

LENGTH = 128
TUNING_SAMPLES = 64
UNSEEN_SAMPLES = 16


def _halves() -> tuple[str, str]:
    seen: set[str] = set()
    halves: tuple[list[str], list[str]] = ([], [])
    for index, name in enumerate(sorted(topics)):
        for lines in topics[name].split("\n\n"):
            paragraph = " ".join(lines.split())
            if paragraph not in seen:
                seen.add(paragraph)
                halves[index % 2].append(paragraph)
    return "\n".join(halves[0]), "\n".join(halves[1])


def _windows(tokenizer: Any, text: str, count: int) -> np.ndarray:
    """Evenly spread, and each cut by the tokenizer itself, so that it has its special tokens."""
    step = len(text) // count
    pieces = [text[index * step : (index + 1) * step] for index in range(count)]
    return np.array(tokenizer(pieces, truncation=True, max_length=LENGTH)["input_ids"], np.int64)


def tuning_and_unseen(tokenizer: Any) -> tuple[np.ndarray, np.ndarray]:
    """A row of token ids for each sample. None is padded."""
    tuning, unseen = _halves()
    return _windows(tokenizer, tuning, TUNING_SAMPLES), _windows(tokenizer, unseen, UNSEEN_SAMPLES)
