"""Builds relay ops from Python values, at the current insertion point. All tensors are f32.

torch-mlir does not know the dialect, so the ops are generic, and nothing infers their shapes.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from torch_mlir import ir

from .output import resource, tensor_of

DYNAMIC = -1  # As in a reshape's newshape.


class Unsupported(Exception):
    """Says which use of an op has no relay form."""


def tensor_type(shape: Sequence[int]) -> ir.Type:
    return tensor_of(shape, ir.F32Type.get())


def shape_of(value: ir.Value) -> list[int]:
    return [DYNAMIC if size < 0 else size for size in value.type.shape]


def _attribute(value: Any) -> ir.Attribute:
    if isinstance(value, bool):
        return ir.BoolAttr.get(value)
    if isinstance(value, int):
        return ir.IntegerAttr.get(ir.IntegerType.get_signless(64), value)
    if isinstance(value, float):
        return ir.FloatAttr.get_f64(value)
    if isinstance(value, str):
        return ir.StringAttr.get(value)
    if isinstance(value, list | tuple):
        return ir.DenseI64ArrayAttr.get(list(value))
    return value


def build(name: str, operands: Sequence[ir.Value], shape: Sequence[int], **attrs: Any) -> ir.Value:
    """Adds relay.NAME at the current insertion point and location."""
    return ir.Operation.create(
        f"relay.{name}",
        results=[tensor_type(shape)],
        operands=list(operands),
        attributes={key: _attribute(value) for key, value in attrs.items()},
    ).result


def weight(name: str, array: np.ndarray) -> ir.Value:
    if array.size == 1:
        return splat(array.item(), array.shape)
    return build("const", [], array.shape, value=resource(name, array, tensor_type(array.shape)))


def splat(number: float, shape: Sequence[int] = ()) -> ir.Value:
    value = ir.DenseElementsAttr.get_splat(tensor_type(shape), ir.FloatAttr.get_f32(number))
    return build("const", [], shape, value=value)


def unary(name: str, x: ir.Value, **attrs: Any) -> ir.Value:
    return build(name, [x], shape_of(x), **attrs)


def binary(name: str, left: ir.Value | float, right: ir.Value | float) -> ir.Value:
    operands = [x if isinstance(x, ir.Value) else splat(x) for x in (left, right)]
    axes = zip_longest(*(reversed(shape_of(x)) for x in operands), fillvalue=1)
    shape = [
        other if size == 1 else size if other == 1 else max(size, other) for size, other in axes
    ]
    return build(name, operands, shape[::-1])


def reshape(x: ir.Value, shape: Sequence[int]) -> ir.Value:
    if list(shape).count(DYNAMIC) > 1:
        raise Unsupported("it reshapes to more than one dynamic size")
    return x if shape_of(x) == list(shape) else build("reshape", [x], shape, newshape=list(shape))


def clamp(x: ir.Value, low: float | None, high: float | None) -> ir.Value:
    if low is not None:
        x = unary("relu", x) if low == 0 else binary("maximum", x, low)
    if high is not None:  # min(x, high) = -max(-x, -high)
        x = unary("negative", binary("maximum", unary("negative", x), -high))
    return x
