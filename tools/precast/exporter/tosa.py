"""PyTorch to TOSA through torch-mlir, kept within what the TOSA specification allows.

torch-mlir does the lowering. The rest of this file steers it, in the order of `to_tosa`:

1. While tracing, variances and group norms get decompositions that need no f64 or i64.
2. Integers that depend on shapes alone are computed ahead.
3. The import keeps each weight as a named resource, and locates each op by its module's path.
   A tied weight is an argument for the time being (ties.py).
4. After the lowering, all constants become tosa.const, and what is not TOSA 1.0 is an error.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.fx import Node
from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import fx_importer
from torch_mlir.extras.fx_decomp_util import get_decomposition_table
from torch_mlir.passmanager import PassManager

from .._errors import Error
from . import summary
from .graph import Capture, Decompositions, Tensors, Weight, capture
from .output import resource
from .promises import Ranges, promise
from .ties import make_ties_arguments, make_ties_constants

aten = torch.ops.aten

_PIPELINE = (
    "builtin.module(torchdynamo-export-to-torch-backend-pipeline,"
    "torch-backend-to-tosa-backend-pipeline)"
)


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
        variance = variance * (count / (count - correction))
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


def _decompositions() -> Decompositions:
    return {
        **get_decomposition_table(),
        aten.group_norm.default: _group_norm,
        aten.var_mean.correction: _var_mean,
        aten.var.correction: lambda *args, **kwargs: _var_mean(*args, **kwargs)[0],
    }


def _precompute_indices(captured: Capture) -> None:
    """Turns integers that depend on shapes alone, such as positions, into constants.

    T5 derives its position buckets through a logarithm and casts between i64 and f32. TOSA has
    no such cast, and in a narrower float the logarithm would pick other buckets.
    """
    known = {
        node: weight.tensor
        for node, weight in captured.weights.items()
        if not weight.tensor.is_floating_point()
    }
    for node in captured.graph.nodes:
        if node.op != "call_function" or not all(arg in known for arg in node.all_input_nodes):
            continue
        if torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()):
            continue
        args, kwargs = torch.fx.node.map_arg((node.args, node.kwargs), known.__getitem__)
        value = node.target(*args, **kwargs)
        known[node] = value
        if isinstance(value, torch.Tensor) and value.dtype in (torch.int32, torch.int64):
            captured.weights[node] = Weight(captured.path(node), value)


def _freeze(captured: Capture) -> None:
    """Turns the weights into attributes of the graph, which torch-mlir takes as literals."""
    graph = captured.graph

    def literal(node: Node) -> Node:
        if node not in captured.weights:
            return node
        name = f"frozen_{node.name}"
        setattr(graph.owning_module, name, captured.weights[node].tensor)
        attribute = graph.create_node("get_attr", name)
        attribute.meta["val"] = node.meta["val"]
        return attribute

    # One node a use, since torch-mlir fails on the second use of a get_attr.
    for user in list(graph.nodes):
        with graph.inserting_before(user):
            user.args, user.kwargs = torch.fx.node.map_arg((user.args, user.kwargs), literal)
    for node in reversed(graph.nodes):
        removable = node.op in ("call_function", "get_attr") or node in captured.weights
        if removable and not node.users:
            graph.erase_node(node)


class _Literals(fx_importer.FxImporterHooks):
    """Names each float weight's resource, and spares it a trip through a Python list."""

    def __init__(self, captured: Capture) -> None:
        self.names = {id(weight.tensor): weight.name for weight in captured.weights.values()}
        self.made: dict[int, ir.Attribute] = {}

    def resolve_literal(self, gni: Any, literal: Any, info: Any = None) -> ir.Value | None:
        name = self.names.get(id(literal))
        if name is None or literal.numel() <= 1:
            return None
        tensor_type = fx_importer.create_mlir_tensor_type(literal)
        array = literal.contiguous().numpy()
        if id(literal) not in self.made:
            if literal.is_floating_point():
                self.made[id(literal)] = resource(name, array, tensor_type)
            else:
                self.made[id(literal)] = ir.DenseElementsAttr.get(array, type=tensor_type)
        return ir.Operation.create(
            "torch.vtensor.literal",
            results=[gni._cc.tensor_to_vtensor_type(literal)],
            attributes={"value": self.made[id(literal)]},
        ).result


class _ModulePaths(fx_importer.ContextCache):
    """Locates ops by module path. The default is a stack trace, full of local file names."""

    def __init__(self, context: ir.Context, captured: Capture) -> None:
        super().__init__(context)
        self.captured = captured

    def get_node_location(self, node: Node) -> ir.Location:
        return ir.Location.name(self.captured.path(node), context=self._c)


def _import(captured: Capture, context: ir.Context) -> ir.Module:
    importer = fx_importer.FxImporter(context=context, hooks=_Literals(captured))
    importer._cc = _ModulePaths(context, captured)
    _freeze(captured)
    try:
        importer.import_stateless_graph(captured.graph, func_name="main")
    except Exception as error:
        raise Error(f"torch-mlir cannot import it: {summary(error)}") from error
    return importer.module


def _lower(module: ir.Module) -> None:
    try:
        PassManager.parse(_PIPELINE).run(module.operation)
    except ir.MLIRError as error:
        causes = [f"{each.location}: {each.message}" for each in error.error_diagnostics]
        cause = causes[0].splitlines()[0][:300] if causes else summary(error)
        raise Error(f"torch-mlir cannot lower it to TOSA: {cause}") from error


def _make_tosa_const(op: ir.Operation) -> None:
    const = ir.Operation.create(
        "tosa.const",
        results=[op.result.type],
        attributes={"values": op.attributes["value"]},
        loc=op.location,
        ip=ir.InsertionPoint(op),
    )
    op.result.replace_all_uses_with(const.result)
    op.erase()


def _move_to_resource(const: ir.Operation) -> None:
    """torch-mlir inlines each weight that it transposes."""
    values = const.attributes["values"]
    if not isinstance(values, ir.DenseFPElementsAttr) or values.is_splat:
        return
    # The resource is named after the module that uses it: loc("fc") gives "fc.weight".
    user = next((use.owner for use in const.result.uses), const)
    path = re.search(r'"([^"]+)"', str(user.location))
    name = f"{path[1]}.weight" if path else "weight"
    const.attributes["values"] = resource(name, np.asarray(values), values.type)


def _check(op: ir.Operation) -> None:
    if not op.name.startswith(("tosa.", "func.")):
        raise Error(f"{op.location}: torch-mlir left {op.name}, which is not TOSA")
    if any(str(result.type).endswith("f64>") for result in op.results):
        raise Error(f"{op.location}: {op.name} computes in f64, which TOSA lacks")


def _drop_later_attributes(op: ir.Operation) -> None:
    """torch-mlir's TOSA is newer than MLIR 22's."""
    if op.name == "tosa.cast" and "input_unsigned" in op.attributes:
        if op.attributes["input_unsigned"].value:
            raise Error(f"{op.location}: MLIR 22's tosa.cast takes no unsigned input")
        del op.attributes["input_unsigned"]


def _entry(module: ir.Module) -> ir.Block:
    return module.body.operations[0].regions[0].blocks[0]


def _body(module: ir.Module) -> list[ir.Operation]:
    return [op.operation for op in _entry(module)]


def to_tosa(module: torch.nn.Module, inputs: Tensors, ranges: Ranges = ()) -> ir.Module:
    """TOSA with one function, @main, for inputs of these shapes. Batch norms are not folded."""
    captured = capture(module, inputs, _decompositions())
    _precompute_indices(captured)
    tied = make_ties_arguments(captured)
    with ir.Context() as context, ir.Location.unknown():
        torch_dialect.register_dialect(context)
        result = _import(captured, context)
        _lower(result)
        make_ties_constants(result.body.operations[0].operation, tied)
        for argument, name in zip(_entry(result).arguments, captured.input_names, strict=True):
            argument.set_location(ir.Location.name(name))
        for op in _body(result):
            if op.name == "arith.constant" and isinstance(op.result.type, ir.RankedTensorType):
                _make_tosa_const(op)
        for op in _body(result):
            _check(op)
            _drop_later_attributes(op)
            if op.name == "tosa.const":
                _move_to_resource(op)
        promise(result.body.operations[0].operation, ranges)
    return result
