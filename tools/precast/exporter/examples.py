"""The example inputs that a module is traced with, and which of their axes are dynamic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

from .._errors import Error
from . import summary

Tensors = tuple[torch.Tensor, ...]
Axes = Mapping[int, str]  # The name of each dynamic axis of one tensor.
Dynamic = str | Sequence[str] | Sequence[Axes | None]
Sizes = dict[str, int]  # By name.

_USUAL_AXES = {"batch": 0, "length": 1}
PER_INPUT_FORM = "name each input's axes, as in dynamic=[{0: 'batch', 2: 'length'}, None]"


@dataclass(frozen=True)
class Example:
    tensors: Tensors  # The function's arguments, in order.
    axes: Sequence[Axes]  # For each tensor.
    nesting: Any  # The module's arguments, with each tensor's index in its place.

    @property
    def sizes(self) -> Sizes:
        pairs = zip(self.tensors, self.axes, strict=True)
        return {name: tensor.shape[axis] for tensor, axes in pairs for axis, name in axes.items()}

    def arguments(self) -> tuple[Any, ...]:
        """Of the module."""
        return pytree.tree_map_only(int, self.tensors.__getitem__, self.nesting)

    def copy(self) -> "Example":
        return replace(self, tensors=tuple(tensor.clone() for tensor in self.tensors))

    def static(self) -> "Example":
        return replace(self, axes=[{}] * len(self.tensors))

    def resized(self, sizes: Sizes) -> "Example":
        """Cuts or repeats the tensors, so that their values are still ones the module takes."""

        def resize(tensor: torch.Tensor, axes: Axes) -> torch.Tensor:
            for axis, name in axes.items():
                tensor = tensor.index_select(axis, torch.arange(sizes[name]) % tensor.shape[axis])
            return tensor

        return replace(self, tensors=tuple(map(resize, self.tensors, self.axes)))

    def __str__(self) -> str:
        return ", ".join("x".join(map(str, tensor.shape)) or "a scalar" for tensor in self.tensors)


def _own_tensor(value: Any, index: int) -> torch.Tensor:
    """A copy, since tracing takes one tensor given twice for one input, and relies on strides."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.array(value, dtype=value.dtype.newbyteorder("="), order="C")
        try:
            if array.dtype.name == "bfloat16":
                return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
            return torch.from_numpy(array)
        except TypeError as error:
            raise Error(f"input {index} holds {array.dtype}, which PyTorch lacks") from error
    if not isinstance(value, torch.Tensor):
        raise Error(
            f"input {index} is of type {type(value).__name__}, not a tensor or a NumPy array; "
            "to fix its value, wrap the model in a module that passes it"
        )
    try:
        return torch.empty(value.shape, dtype=value.dtype).copy_(value.detach())
    except RuntimeError as error:
        raise Error(f"cannot read input {index}: {summary(error)}") from error


def _usual_axes(names: Sequence[str], tensors: Tensors) -> list[Axes]:
    for name in names:
        if name not in _USUAL_AXES:
            raise Error(f"dynamic has {name!r}; give 'batch' or 'length', or {PER_INPUT_FORM}")
        if all(tensor.dim() <= _USUAL_AXES[name] for tensor in tensors):
            raise Error(f"the dynamic {name} is axis {_USUAL_AXES[name]}, which no input has")
    wanted = {axis: name for name, axis in _USUAL_AXES.items() if name in names}
    return [{axis: wanted[axis] for axis in wanted if axis < tensor.dim()} for tensor in tensors]


def _given_axes(given: Axes | None, tensor: torch.Tensor, index: int) -> Axes:
    rank = tensor.dim()
    for axis, name in (given or {}).items():
        if not isinstance(axis, int) or not -rank <= axis < rank:
            raise Error(f"dynamic names axis {axis!r} of input {index}, which has {rank} axes")
        if not isinstance(name, str):
            raise Error(f"dynamic must name axis {axis} of input {index} with a string")
    return {axis % rank: name for axis, name in (given or {}).items()}


def _read_axes(dynamic: Any, tensors: Tensors) -> list[Axes]:
    entries: Any = [dynamic] if isinstance(dynamic, str) else dynamic
    if isinstance(entries, Sequence):
        if all(isinstance(entry, str) for entry in entries):
            return _usual_axes(entries, tensors)
        if all(isinstance(entry, Mapping | None) for entry in entries):
            if len(entries) != len(tensors):
                raise Error(f"dynamic has {len(entries)} entries for {len(tensors)} inputs")
            return [_given_axes(entries[i], tensor, i) for i, tensor in enumerate(tensors)]
    raise Error(f"dynamic is {dynamic!r}; give 'batch', 'length' or both, or {PER_INPUT_FORM}")


def _check_sizes(example: Example) -> None:
    first: dict[str, tuple[int, int]] = {}
    for index, (tensor, axes) in enumerate(zip(example.tensors, example.axes, strict=True)):
        for axis, name in axes.items():
            size = tensor.shape[axis]
            if size == 0:
                raise Error(f"input {index} is empty; give an example whose {name} is 1 or more")
            other, other_size = first.setdefault(name, (index, size))
            if size != other_size:
                raise Error(
                    f"the {name} is {other_size} in input {other}, but {size} in input {index}; "
                    f"if they are not one size, {PER_INPUT_FORM}"
                )


def read_example(inputs: Sequence[Any], dynamic: Dynamic = ()) -> Example:
    """Checks what the caller gave. The example shares no memory with it."""
    tensors: list[torch.Tensor] = []

    def take(leaf: Any) -> int | None:
        if leaf is None:
            return None
        tensors.append(_own_tensor(leaf, len(tensors)))
        return len(tensors) - 1

    # A tokenizer's result is a mapping that PyTorch does not look into.
    plain = tuple(dict(each) if isinstance(each, Mapping) else each for each in inputs)
    nesting = pytree.tree_map(take, plain)
    example = Example(tuple(tensors), _read_axes(dynamic, tuple(tensors)), nesting)
    _check_sizes(example)
    return example
