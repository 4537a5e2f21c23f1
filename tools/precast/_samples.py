"""Writes the caller's arrays as the files that the tools take."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from ._errors import Error
from ._job import Job


class Array(Protocol):
    """Of NumPy, JAX or PyTorch."""

    def __array__(self) -> Any: ...


# An array, or a tuple with one for each argument. For a jax.export result, these may be pytrees.
Sample: TypeAlias = Array | tuple[Any, ...] | dict[str, Any]
Samples: TypeAlias = Sample | Iterable[Sample | list[Any]]


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__") or isinstance(value, int | float)


def _as_list(samples: Any) -> list[Any]:
    is_one = _is_array(samples) or isinstance(samples, tuple | Mapping | str | bytes)
    return [samples] if is_one or not isinstance(samples, Iterable) else list(samples)


def _arrays_of(sample: Any, number: int) -> list[Any]:
    if _is_array(sample):
        return [sample]
    if isinstance(sample, tuple) and all(map(_is_array, sample)):
        return list(sample)
    if isinstance(sample, list) and all(hasattr(each, "__array__") for each in sample):
        return sample
    raise TypeError(
        f"sample {number} is a {type(sample).__name__}; give an array, or a tuple with an array "
        "for each argument, and several samples as a list"
    )


def _for_jax_export(samples: list[Any], exported: Any) -> list[tuple[Any, ...]]:
    """Its module lacks the arguments that go unused, and may take the platform's number first."""
    import jax

    count = len(exported.in_avals)
    if len(samples) == count and all(map(_is_array, samples)):
        samples = [samples]
    platforms = list(exported.platforms)
    platform = [platforms.index("cpu") if "cpu" in platforms else 0] if platforms[1:] else []
    kept = []
    for number, sample in enumerate(samples, 1):
        arrays = _arrays_of(tuple(jax.tree.leaves(sample)), number)
        if len(arrays) != count:
            raise Error(f"sample {number} has {len(arrays)} arrays, but the export takes {count}")
        kept.append((*platform, *(arrays[index] for index in exported.module_kept_var_idx)))
    return kept


def _save(job: Job, name: str, value: Any) -> None:
    import numpy as np

    # A file has no name for bfloat16 and the like. f32 holds all their values.
    if hasattr(value, "detach"):
        is_narrow = value.is_floating_point() and value.element_size() < 4
        value = (value.float() if is_narrow else value).detach().cpu()
    array = np.asarray(value)
    if array.dtype.hasobject:
        raise Error("it holds objects, not numbers", name)
    if array.dtype.isbuiltin == 2:
        array = array.astype(np.int8 if "int" in array.dtype.name else np.float32)
    with open(job.folder / name, "wb") as file:
        np.save(file, array)


def input_flags(job: Job, samples: Samples, exported: Any) -> list[str]:
    """Arrays that stand alone in a list fill the arguments in turn, as on a command line."""
    listed = _as_list(samples)
    if exported is not None:
        listed = _for_jax_export(listed, exported)
    if not listed:
        raise Error("there are no samples")
    flags: list[str] = []
    width = len(_arrays_of(listed[0], 1))
    for number, sample in enumerate(listed, 1):
        arrays = _arrays_of(sample, number)
        if len(arrays) != width:
            raise Error(f"sample {number} has {len(arrays)} arrays, unlike those before it")
        for index, array in enumerate(arrays, 1):
            name = f"sample {number}" + (f", array {index}" if width > 1 else "")
            _save(job, name, array)
            flags.append(f"--input={name}")
    if not all(map(_is_array, listed)):
        job.variables["PRECAST_SAMPLE_WIDTH"] = str(width)
    return flags
