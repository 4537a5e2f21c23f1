"""PyTorch to linalg on tensors through torch-mlir."""

from collections.abc import Sequence
from typing import Any

import torch
from torch_mlir import ir
from torch_mlir.dialects import arith

from .constants import booleans_as_bytes, move_to_resource
from .decompositions import decompositions
from .examples import Dynamic, read_example
from .graph import capture
from .lowering import Backend, function_of, lower, ops_in
from .promises import Ranges, promise
from .views import spell_out_views

_LINALG = Backend(
    "linalg",
    # Otherwise the first pipeline makes views of what views.py spells out.
    "torchdynamo-export-to-torch-backend-pipeline"
    "{backend-legal-ops=aten.flatten.using_ints,aten.unflatten.int},"
    "torch-backend-to-linalg-on-tensors-backend-pipeline,lower-affine",
)
_DIALECTS = ("arith", "cf", "func", "linalg", "math", "scf", "tensor", "tm_tensor")


def _rewrite_booleans(op: ir.Operation) -> None:
    as_bytes = booleans_as_bytes(op.attributes["value"])
    if as_bytes is None:
        return
    with op.location, ir.InsertionPoint(op):
        booleans = arith.trunci(op.result.type, arith.constant(as_bytes.type, as_bytes))
    op.result.replace_all_uses_with(booleans)
    op.erase()


def to_linalg(
    module: torch.nn.Module, inputs: Sequence[Any], ranges: Ranges = (), dynamic: Dynamic = ()
) -> ir.Module:
    """linalg with one function, @main. Batch norms are not folded."""
    captured = capture(module, read_example(inputs, dynamic), decompositions())
    spell_out_views(captured.graph)
    with ir.Context(), ir.Location.unknown():
        result = lower(captured, _LINALG)
        for op in ops_in(function_of(result)):
            if op.name.partition(".")[0] not in _DIALECTS:
                cause = f"torch-mlir left {op.name}, which is not linalg"
                raise _LINALG.refusal(cause, op.location)
            if op.name == "arith.constant":
                move_to_resource(op, "value")
                _rewrite_booleans(op)
        promise(function_of(result), ranges)
    return result
