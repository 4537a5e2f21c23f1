"""Writes the caller's arrays as the files that the tools take."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from ._errors import Error
from ._job import Job

# One sample or several. A sample is an array, or a tuple with one for each argument.
Samples: TypeAlias = Any


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__") or isinstance(value, int | float)


def _is_one_sample(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_array, value))
    return (
        _is_array(value)
        or isinstance(value, str | bytes | Mapping)
        or not isinstance(value, Iterable)
    )


def _arrays_of(sample: Any, number: int) -> list[Any]:
    if _is_array(sample):
        return [sample]
    if isinstance(sample, tuple) and all(map(_is_array, sample)):
        return list(sample)
    if isinstance(sample, list) and all(hasattr(each, "__array__") for each in sample):
        return sample
    raise TypeError(
        f"sample {number} is a {type(sample).__name__}; give an array, or a tuple with an array "
        "for each argument"
    )


def _save(job: Job, name: str, value: Any) -> None:
    import numpy as np

    array = np.asarray(value.detach() if hasattr(value, "detach") else value)
    if array.dtype.hasobject:
        raise Error("it holds objects, not numbers", name)
    # A file has no name for bfloat16 and the like. f32 holds all their values.
    if array.dtype.isbuiltin == 2:
        array = array.astype(np.int8 if "int" in array.dtype.name else np.float32)
    with open(job.folder / name, "wb") as file:
        np.save(file, array)


def input_flags(job: Job, samples: Samples) -> list[str]:
    """Arrays that stand alone in a list fill the arguments in turn, as on a command line."""
    flags: list[str] = []
    counts = set()
    for number, sample in enumerate([samples] if _is_one_sample(samples) else samples, 1):
        arrays = _arrays_of(sample, number)
        counts.add(len(arrays))
        if len(counts) > 1:
            raise Error(f"sample {number} has {len(arrays)} arrays, unlike those before it")
        for index, array in enumerate(arrays, 1):
            name = f"sample {number}" + (f", array {index}" if len(arrays) > 1 else "")
            _save(job, name, array)
            flags.append(f"--input={name}")
    if not flags:
        raise Error("there are no samples")
    return flags
