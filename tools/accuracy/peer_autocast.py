"""Runs a model under torch.autocast on the CPU, and counts what it does."""

from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

_TYPES = {"f16": torch.float16, "bf16": torch.bfloat16}
_PRODUCTS = ("mm", "bmm", "addmm", "baddbmm")


class _Counter(TorchDispatchMode):
    """Sees each op after autocast has chosen its types."""

    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self._weights = {weight.data_ptr() for weight in module.parameters()}
        self.multiply_adds = self.narrow = self.casts = 0

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        name = op.overloadpacket.__name__
        if name in _PRODUCTS or name == "convolution":
            length = args[1][0].numel() if name == "convolution" else args[-1].shape[-2]
            self.multiply_adds += result.numel() * length
            self.narrow += result.numel() * length * (args[1].dtype != torch.float32)
        elif name == "_to_copy" and args[0].data_ptr() not in self._weights:
            floats = args[0].is_floating_point() and result.is_floating_point()
            self.casts += floats and args[0].dtype != result.dtype
        return result


def run(
    module: torch.nn.Module, inputs: tuple[torch.Tensor, ...], precision: str
) -> tuple[np.ndarray, float, int]:
    """The output, the narrow share of the multiply-adds, and the number of casts."""
    with torch.no_grad(), torch.autocast("cpu", _TYPES[precision]), _Counter(module) as counter:
        output = module(*inputs).float()
    return output.numpy(), counter.narrow / counter.multiply_adds, counter.casts
