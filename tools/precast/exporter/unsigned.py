"""Keeps uint8 from the ops in which its sign matters.

MLIR's bytes have no sign, and torch-mlir often reads them as signed: 200 / 255 gives -0.22. So a
uint8 is widened by hand wherever it becomes another type:

    x / 255    ->    (x.to(int32) & 255).to(float32) / 255
"""

import torch
from torch.fx import Node

from .._errors import Error
from .graph import Capture

aten = torch.ops.aten

_CONVERSIONS = {aten._to_copy, torch.ops.prims.convert_element_type}
# With the views, these give the same bits whether bytes are signed or not.
_BLIND_TO_SIGN = {
    *_CONVERSIONS,
    *(aten._unsafe_view, aten.clone, aten.cat, aten.stack, aten.flip, aten.repeat),
    *(aten.index, aten.index_select, aten.gather, aten.constant_pad_nd, aten.where),
    *(aten.add, aten.sub, aten.rsub, aten.mul, aten.neg, aten.full_like),
    *(aten.bitwise_and, aten.bitwise_or, aten.bitwise_xor, aten.bitwise_not),
}


def _dtypes(node: Node) -> list[torch.dtype]:
    value = node.meta.get("val")
    values = value if isinstance(value, tuple | list) else [value]
    return [each.dtype for each in values if isinstance(each, torch.Tensor)]


def _add_before(user: Node, target: object, source: Node, dtype: torch.dtype, *more: int) -> Node:
    keywords = {"dtype": dtype} if target is aten._to_copy.default else {}
    with user.graph.inserting_before(user):
        node = user.graph.call_function(target, (source, *more), keywords)
    node.meta = {**user.meta, "val": source.meta["val"].to(dtype)}
    node.meta.pop("tensor_meta", None)
    return node


def _low_byte(source: Node, user: Node) -> Node:
    wide = _add_before(user, aten._to_copy.default, source, torch.int32)
    return _add_before(user, aten.bitwise_and.Scalar, wide, torch.int32, 255)


def _widen(source: Node, user: Node) -> None:
    wide = _low_byte(source, user)
    if (dtype := _dtypes(user)[0]).is_floating_point:
        wide = _add_before(user, aten._to_copy.default, wide, dtype)
    user.replace_input_with(source, wide)


def widen_bytes(captured: Capture) -> None:
    for node in list(captured.graph.nodes):
        kind = getattr(node.target, "overloadpacket", None)
        if kind is None or not _dtypes(node):
            continue
        sources = [each for each in node.all_input_nodes if _dtypes(each) == [torch.uint8]]
        if torch.uint8 not in _dtypes(node):
            for source in sources:
                _widen(source, node)
        elif kind in _CONVERSIONS and _dtypes(node.args[0])[0].is_floating_point:
            # A float would saturate at 127.
            node.replace_input_with(node.args[0], _low_byte(node.args[0], node))
        elif sources and not node.target.is_view and kind not in _BLIND_TO_SIGN:
            cause = f"torch-mlir may read the uint8 of {node.target} as signed; convert it to int32"
            raise Error(cause, captured.path(node))
