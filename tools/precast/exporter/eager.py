"""Runs the caller's module in PyTorch, and leaves it as it was."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .._errors import Error
from . import summary
from .examples import Example


def memory_of(tensor: torch.Tensor) -> object:
    """The same for tied weights, which may be two tensors on one memory."""
    return tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()


def check_module(module: Any) -> None:
    if not isinstance(module, torch.nn.Module):
        kind = type(module).__name__
        raise Error(f"the model is of type {kind}, not a torch.nn.Module, a name or a folder")
    if isinstance(module, torch.jit.ScriptModule):
        raise Error("the model is TorchScript; give the torch.nn.Module that it was made from")
    for path, part in module.named_modules():
        if part.training:
            raise Error("the module is in training mode; call eval() on it first", path or None)
    for path, tensor in (*module.named_parameters(), *module.named_buffers()):
        if torch.nn.parameter.is_lazy(tensor):
            raise Error("this weight has no values yet; run the module once first", path)
        if tensor.device.type != "cpu":
            raise Error(f"this weight is on {tensor.device}, and must be on the CPU", path)
        if tensor.layout != torch.strided or tensor.is_quantized:
            raise Error("this weight is sparse or quantised, and only plain ones export", path)


@contextlib.contextmanager
def left_as_it_was(module: torch.nn.Module, *, copy_parameters: bool) -> Iterator[None]:
    """A forward may count its calls or fill a cache. Meanwhile it does so in copies."""
    copies: dict[object, torch.Tensor] = {}

    def stand_in(value: Any) -> Any:
        if isinstance(value, torch.Tensor) and value.layout == torch.strided:
            is_parameter = isinstance(value, torch.nn.Parameter)
            if is_parameter and not copy_parameters:
                return value
            key = (memory_of(value), is_parameter)
            if key not in copies:
                clone = value.detach().clone()
                copies[key] = torch.nn.Parameter(clone, False) if is_parameter else clone
            return copies[key]
        if type(value) is list:
            return [stand_in(each) for each in value]
        if type(value) is dict:
            return {key: stand_in(each) for key, each in value.items()}
        return copy.copy(value) if type(value) is set else value

    saved = [(vars(part), dict(vars(part))) for part in module.modules()]
    try:
        for attributes, original in saved:
            attributes.update(stand_in(original))
        yield
    finally:
        for attributes, original in saved:
            attributes.clear()
            attributes.update(original)


def run(module: torch.nn.Module, example: Example) -> list[torch.Tensor]:
    """The tensors of its result, in order."""
    try:
        with left_as_it_was(module, copy_parameters=True), torch.no_grad():
            result = module(*example.copy().arguments())
    except Exception as error:
        on = example if example.tensors else "no inputs"
        raise Error(f"PyTorch cannot run it on {on}: {summary(error)}") from error
    leaves = [leaf for leaf in pytree.tree_leaves(result) if leaf is not None]
    for leaf in leaves:
        if not isinstance(leaf, torch.Tensor):
            kind = type(leaf).__name__
            advice = "set config.use_cache = False" if "Cache" in kind else "return only tensors"
            raise Error(f"its result holds a value of type {kind}; {advice}")
    if not leaves:
        raise Error("it returns no tensor")
    return leaves
