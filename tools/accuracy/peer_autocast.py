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
        if name == "convolution":
            weight = args[1]
            self._count_sums(result, weight[0].numel(), weight.dtype)
        elif name in _PRODUCTS:
            right = args[-1]
            self._count_sums(result, right.shape[-2], args[1].dtype)
        elif name == "_to_copy" and self._is_float_cast(args[0], result):
            self.casts += 1
        return result

    def _count_sums(self, result: torch.Tensor, terms: int, dtype: torch.dtype) -> None:
        """Each element of the result is a sum of `terms` products in `dtype`."""
        count = result.numel() * terms
        self.multiply_adds += count
        if dtype != torch.float32:
            self.narrow += count

    def _is_float_cast(self, source: torch.Tensor, result: torch.Tensor) -> bool:
        """Casts of weights do not count."""
        if source.data_ptr() in self._weights:
            return False
        floats = source.is_floating_point() and result.is_floating_point()
        return floats and source.dtype != result.dtype


def run(
    module: torch.nn.Module, inputs: tuple[torch.Tensor, ...], precision: str
) -> tuple[np.ndarray, float, int]:
    """The output, the narrow share of the multiply-adds, and the number of casts."""
    with torch.no_grad(), torch.autocast("cpu", _TYPES[precision]), _Counter(module) as counter:
        output = module(*inputs).float()
    return output.numpy(), counter.narrow / counter.multiply_adds, counter.casts
