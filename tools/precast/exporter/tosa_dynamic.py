"""Gives TOSA dynamic sizes, which torch-mlir's lowering does not take.

The module is lowered at two static sizes, and the results are compared op by op. A size that
differs becomes dynamic:

    reshape to 5x512    reshape to 4x512    ->    reshape to -1x512, of type ?x512

TOSA 1.0 cannot compute with a size. It can leave one to be inferred in a reshape, take the whole of
an axis in a slice, and broadcast to an input's size. Any other difference is an error.
"""

from collections.abc import Sequence

import numpy as np
import sympy
import torch
from torch.utils import _pytree as pytree
from torch_mlir import ir

from .dynamic import is_dynamic
from .examples import Sizes
from .graph import Capture
from .lowering import Backend, ops_in
from .output import tensor_of
from .tosa_builder import CONSTANTS, INFERRED, const, const_shape, constant_of, stretch

# An argument and its axis, by the size of that axis in the two lowerings.
Sources = dict[tuple[int, int], tuple[ir.Value, int]]


class _NeedsNumber(Exception):
    """The two lowerings differ in a way that TOSA cannot leave open."""


def two_sizes(sizes: Sizes) -> tuple[Sizes, Sizes]:
    """Near the example's, which the module takes, and past 1, which torch-mlir broadcasts.

    No two names share a size, and all shrink together, so any product of them changes.
    """
    larger: Sizes = {}
    for name in sorted(sizes, key=sizes.__getitem__):
        larger[name] = max(sizes[name], 3, *(size + 1 for size in larger.values()))
    return larger, {name: size - 1 for name, size in larger.items()}


def _is_product(size: sympy.Expr) -> bool:
    return all(
        factor.is_Integer or factor.is_Symbol or (factor.is_Pow and factor.base.is_Symbol)
        for factor in sympy.Mul.make_args(size)
    )


def check_sizes(captured: Capture, backend: Backend) -> None:
    """A size that is rounded or clamped could be the same in both lowerings by chance."""
    for node in captured.graph.nodes:
        for value in pytree.tree_leaves(node.meta.get("val")):
            sizes = value.shape if isinstance(value, torch.Tensor) else [value]
            if any(is_dynamic(size) and not _is_product(size.node.expr) for size in sizes):
                cause = "a size here is computed from a dynamic one, which TOSA cannot do"
                raise backend.refusal(cause, ir.Location.name(captured.path(node)))


def _require(condition: bool) -> None:
    if not condition:
        raise _NeedsNumber


def _merged(one: Sequence[int], other: Sequence[int]) -> list[int]:
    _require(len(one) == len(other))
    return [a if a == b else INFERRED for a, b in zip(one, other, strict=True)]


def _stretched(
    value: ir.Value, one: Sequence[int], other: Sequence[int], sources: Sources
) -> ir.Value:
    """Along each axis in which the two lowerings have different sizes."""
    for axis, sizes in enumerate(zip(one, other, strict=True)):
        if sizes[0] != sizes[1]:
            _require(sizes in sources and value.type.shape[axis] == 1)
            value = stretch(value, axis, *sources[sizes])
    return value


def _repeated_part(values: ir.Attribute, shape: Sequence[int]) -> ir.Attribute:
    """What the constant repeats along the inferred axes, as the zeros of a first state do."""
    element = values.type.element_type
    part_type = tensor_of([1 if size == INFERRED else size for size in shape], element)
    _require(isinstance(values, ir.DenseElementsAttr))
    if values.is_splat:
        return ir.DenseElementsAttr.get_splat(part_type, values.get_splat_value())
    _require(not isinstance(element, ir.BF16Type))  # The bindings cannot read it.
    array = np.asarray(values)
    part = array[tuple(slice(1 if size == INFERRED else None) for size in shape)]
    _require(bool((array == part).all()))
    return ir.DenseElementsAttr.get(np.ascontiguousarray(part), type=part_type)


def _general_constant(one: ir.Attribute, other: ir.Attribute, sources: Sources) -> ir.Value | None:
    """None if it can stay."""
    if one.type == other.type:
        # Each lowering has its own resources. They hold weights, which no size changes.
        _require(one == other or not isinstance(one, ir.DenseElementsAttr))
        return None
    shape = _merged(one.type.shape, other.type.shape)
    part = _repeated_part(one, shape)
    _require(part == _repeated_part(other, shape))
    return _stretched(const(part), one.type.shape, other.type.shape, sources)


def _generalize_shape(op: ir.Operation, twin: ir.Operation, index: int, sources: Sources) -> None:
    one, other = (list(each.operands[index].owner.attributes["values"]) for each in (op, twin))
    if one == other:
        return
    sizes = _merged(one, other)
    if op.name == "tosa.slice" and index == 2:
        axes = zip(sizes, twin.operands[0].type.shape, other, strict=True)
        _require(all(whole == part for size, whole, part in axes if size == INFERRED))
    elif op.name == "tosa.tile":
        op.operands[0] = _stretched(op.operands[0], one, other, sources)
        sizes = [1 if size == INFERRED else size for size in sizes]
    else:
        _require(op.name == "tosa.reshape" and sizes.count(INFERRED) == 1)
    op.operands[index] = const_shape(sizes)


def _generalize_operand(op: ir.Operation, twin: ir.Operation, index: int, sources: Sources) -> None:
    operand = op.operands[index]
    one, other = (constant_of(each.operands[index]) for each in (op, twin))
    if one is None or other is None:
        _require(one is None and other is None)
    elif not isinstance(operand.type, ir.RankedTensorType):
        _generalize_shape(op, twin, index, sources)
    elif (general := _general_constant(one, other, sources)) is not None:
        op.operands[index] = general


def _steps(function: ir.Operation) -> list[ir.Operation]:
    """Equal constants are shared, so their number may differ. They are compared at their uses."""
    return [op for op in ops_in(function) if op.name not in CONSTANTS]


def _generalize_op(op: ir.Operation, twin: ir.Operation, sources: Sources) -> None:
    _require((op.name, len(op.operands)) == (twin.name, len(twin.operands)))
    _require(all(op.attributes[name] == twin.attributes[name] for name in op.attributes))
    with op.location, ir.InsertionPoint(op):
        for index in range(len(op.operands)):
            _generalize_operand(op, twin, index, sources)
    for value, other in zip(op.results, twin.results, strict=True):
        _generalize_type(value, other)


def _generalize_type(value: ir.Value, twin: ir.Value) -> None:
    shape = _merged(value.type.shape, twin.type.shape)
    value.set_type(tensor_of(shape, value.type.element_type))


def generalize(function: ir.Operation, other: ir.Operation, backend: Backend) -> None:
    """Makes each size of the function dynamic that is another in the other lowering."""
    entry, other_entry = (each.regions[0].blocks[0] for each in (function, other))
    sources: Sources = {}
    for argument, twin in zip(entry.arguments, other_entry.arguments, strict=True):
        for axis, sizes in enumerate(zip(argument.type.shape, twin.type.shape, strict=True)):
            sources.setdefault(sizes, (argument, axis))
        _generalize_type(argument, twin)
    # Both end in a return, so lists of different lengths differ before the shorter one ends.
    for op, twin in zip(_steps(function), _steps(other), strict=False):
        try:
            _generalize_op(op, twin, sources)
        except _NeedsNumber:
            cause = f"this {op.name} needs a dynamic size as a number, which TOSA cannot compute"
            raise backend.refusal(cause, op.location) from None
    for op in ops_in(function):
        if op.name in CONSTANTS and not list(op.result.uses):
            op.erase()
    results = [value.type for value in _steps(function)[-1].operands]
    signature = ir.FunctionType.get(list(entry.arguments.types), results)
    function.attributes["function_type"] = ir.TypeAttr.get(signature)
