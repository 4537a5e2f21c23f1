"""PyTorch to TOSA through torch-mlir, kept within what the TOSA specification allows.

After the lowering, all constants become tosa.const, and what is not TOSA 1.0 is an error.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch_mlir import ir

from . import tosa_dynamic
from .constants import booleans_as_bytes, move_to_resource
from .decompositions import decompositions
from .examples import Dynamic, Example, read_example
from .graph import Capture, capture
from .lowering import Backend, function_of, lower, ops_in
from .promises import Ranges, promise
from .tosa_builder import build, const

_TOSA = Backend(
    "TOSA",
    "torchdynamo-export-to-torch-backend-pipeline,torch-backend-to-tosa-backend-pipeline",
    "; linalg may hold it",
)


def _rewrite_constant(op: ir.Operation) -> None:
    values = op.attributes["values" if op.name == "tosa.const" else "value"]
    as_bytes = booleans_as_bytes(values)
    with op.location, ir.InsertionPoint(op):
        result = const(values) if as_bytes is None else build("cast", values.type, const(as_bytes))
    op.result.replace_all_uses_with(result)
    op.erase()


def _refuse_f64(captured: Capture) -> None:
    """torch-mlir would fail on the first layer, and not say why."""
    for node in captured.inputs():
        if node.meta["val"].dtype == torch.float64:
            cause = "this input is f64, which TOSA lacks"
            raise _TOSA.refusal(cause, ir.Location.name(node.name))


def _refuse_long_integers(captured: Capture, example: Example) -> None:
    """torch-mlir's TOSA adds and subtracts i64 in i32."""
    tensors = dict(zip(captured.input_names, example.tensors, strict=True))
    tensors.update((weight.name, weight.tensor) for weight in captured.weights.values())
    for name, tensor in tensors.items():
        if tensor.dtype == torch.int64 and not torch.equal(tensor.int().long(), tensor):
            cause = "this has values past int32, in which torch-mlir's TOSA computes"
            raise _TOSA.refusal(cause, ir.Location.name(name))


def _check(op: ir.Operation) -> None:
    if not op.name.startswith(("tosa.", "func.")):
        raise _TOSA.refusal(f"torch-mlir left {op.name}, which is not TOSA", op.location)
    if any(str(value.type).endswith("f64>") for value in (*op.operands, *op.results)):
        raise _TOSA.refusal(f"{op.name} computes in f64, which TOSA lacks", op.location)


def _drop_later_attributes(op: ir.Operation) -> None:
    """torch-mlir's TOSA is newer than MLIR 22's."""
    if op.name == "tosa.cast" and "input_unsigned" in op.attributes:
        if op.attributes["input_unsigned"].value:
            raise _TOSA.refusal("MLIR 22's tosa.cast takes no unsigned input", op.location)
        del op.attributes["input_unsigned"]


def _static(module: torch.nn.Module, example: Example) -> ir.Module:
    captured = capture(module, example, decompositions())
    _refuse_f64(captured)
    _refuse_long_integers(captured, example)
    result = lower(captured, _TOSA)
    for op in ops_in(function_of(result)):
        is_constant = op.name in ("arith.constant", "tosa.const")
        if is_constant and isinstance(op.result.type, ir.RankedTensorType):
            _rewrite_constant(op)
    for op in ops_in(function_of(result)):
        _check(op)
        _drop_later_attributes(op)
    return result


def _dynamic(module: torch.nn.Module, example: Example) -> ir.Module:
    tosa_dynamic.check_sizes(capture(module, example, decompositions()), _TOSA)
    result, other = (
        _static(module, example.resized(sizes).static())
        for sizes in tosa_dynamic.two_sizes(example.sizes)
    )
    tosa_dynamic.generalize(function_of(result), function_of(other), _TOSA)
    return result


def to_tosa(
    module: torch.nn.Module, inputs: Sequence[Any], ranges: Ranges = (), dynamic: Dynamic = ()
) -> ir.Module:
    """TOSA with one function, @main. Batch norms are not folded."""
    example = read_example(inputs, dynamic)
    with ir.Context(), ir.Location.unknown():
        result = _dynamic(module, example) if example.sizes else _static(module, example)
        for op in ops_in(function_of(result)):
            if op.name == "tosa.const":
                move_to_resource(op, "values")
        promise(function_of(result), ranges)
    return result
