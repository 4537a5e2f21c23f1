"""The ops that are spelt out in simpler ones while tracing, before torch-mlir sees them."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

from .graph import Decompositions

aten = torch.ops.aten


def _var_mean(
    x: torch.Tensor,
    dim: Sequence[int] | None = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Two passes in the data's type. torch-mlir's own uses f64, which TOSA lacks."""
    axes = list(dim or range(x.dim()))
    mean = x.mean(axes, keepdim=True)
    centered = x - mean
    variance = (centered * centered).mean(axes, keepdim=keepdim)
    correction = 1 if correction is None else correction
    if correction:
        count = x.numel() // mean.numel()
        variance = variance * count / (count - correction)
    return variance, mean.reshape(variance.shape)


def _group_norm(
    x: torch.Tensor,
    groups: int,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> torch.Tensor:
    """PyTorch's own decomposition uses as_strided, which becomes a gather by i64 indices."""
    grouped = x.reshape(x.shape[0], groups, -1)
    variance, mean = _var_mean(grouped, [2], correction=0, keepdim=True)
    x = ((grouped - mean) * torch.rsqrt(variance + eps)).reshape(x.shape)
    per_channel = [-1] + [1] * (x.dim() - 2)
    x = x if weight is None else x * weight.reshape(per_channel)
    return x if bias is None else x + bias.reshape(per_channel)


def _compare(op: Any, x: torch.Tensor, number: Any) -> torch.Tensor:
    """torch-mlir compares with an infinity in f64."""
    if not isinstance(number, float) or math.isfinite(number) or not x.is_floating_point():
        return NotImplemented
    return op.Tensor(x, torch.full((), number, dtype=x.dtype))


def _safe_softmax(x: torch.Tensor, dim: int, dtype: torch.dtype | None = None) -> torch.Tensor:
    """Attention's: a row that is all masked gives zeros. PyTorch's own fills a tensor with them."""
    x = x.to(dtype or x.dtype)
    return torch.where(x.amax(dim, keepdim=True) == -math.inf, 0.0, x.softmax(dim))


def decompositions() -> Decompositions:
    comparisons = (aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge)
    return {
        **get_decomposition_table(),
        **{op.Scalar: partial(_compare, op) for op in comparisons},
        aten._safe_softmax.default: _safe_softmax,
        aten.group_norm.default: _group_norm,
        aten.var_mean.correction: _var_mean,
        aten.var.correction: lambda *args, **kwargs: _var_mean(*args, **kwargs)[0],
    }
