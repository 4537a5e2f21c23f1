"""Builds TOSA ops at the current insertion point and location, and reads their constants."""

from collections.abc import Sequence

import numpy as np
from torch_mlir import ir

from .output import tensor_of

CONSTANTS = ("tosa.const", "tosa.const_shape")
INFERRED = -1  # A size that a reshape or a slice works out for itself.


def build(name: str, result: ir.Type, *operands: ir.Value, **attributes: ir.Attribute) -> ir.Value:
    return ir.Operation.create(f"tosa.{name}", [result], list(operands), attributes).result


def const(values: ir.Attribute) -> ir.Value:
    return build("const", values.type, values=values)


def const_shape(sizes: Sequence[int]) -> ir.Value:
    values = ir.DenseElementsAttr.get(np.array(sizes, np.int64), type=ir.IndexType.get())
    return build("const_shape", ir.Type.parse(f"!tosa.shape<{len(sizes)}>"), values=values)


def constant_of(value: ir.Value) -> ir.Attribute | None:
    owner = value.owner
    is_constant = not isinstance(owner, ir.Block) and owner.name in CONSTANTS
    return owner.attributes["values"] if is_constant else None


def stretch(value: ir.Value, axis: int, source: ir.Value, source_axis: int) -> ir.Value:
    """Repeats an axis of size 1 until it is as long as the source's dynamic one.

    Only elementwise ops broadcast to a size that is not known. So the value is chosen by a
    condition that has the source's size, and is false throughout: nothing is greater than itself.
    """
    source_rank, rank = source.type.rank, value.type.rank
    kept = [INFERRED if each == source_axis else 1 for each in range(source_rank)]
    along = [INFERRED if each == axis else 1 for each in range(rank)]
    element = source.type.element_type
    starts = const_shape([0] * source_rank)
    row = build("slice", tensor_of(kept, element), source, starts, const_shape(kept))
    row = build("reshape", tensor_of(along, element), row, const_shape(along))
    if not isinstance(element, ir.FloatType):
        row = build("cast", tensor_of(along, ir.IntegerType.get_signless(32)), row)
    never = build("greater", tensor_of(along, ir.IntegerType.get_signless(1)), row, row)

    element = value.type.element_type
    zero = ir.Attribute.parse(f"{'0.0' if isinstance(element, ir.FloatType) else '0'} : {element}")
    unused = const(ir.DenseElementsAttr.get_splat(tensor_of([1] * rank, element), zero))
    shape = [INFERRED if each == axis else size for each, size in enumerate(value.type.shape)]
    return build("select", tensor_of(shape, element), never, unused, value)
