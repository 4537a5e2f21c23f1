"""Takes a trace through torch-mlir, which lowers it to TOSA or to linalg.

1. uint8 is widened (unsigned.py), and integers that depend on static shapes alone are computed
   ahead.
2. The import keeps each weight as a named resource, and locates each op by its module's path.
   A tied weight is an argument for the time being (ties.py).
3. After the lowering, the constants are put in a form that every MLIR reads (constants.py).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.fx import Node
from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import fx_importer
from torch_mlir.passmanager import PassManager

from .._errors import Error
from . import summary
from .graph import Capture, Weight
from .output import float_constant
from .ties import make_ties_arguments, make_ties_constants
from .unsigned import widen_bytes


@dataclass(frozen=True)
class Backend:
    name: str
    pipeline: str
    advice: str = ""  # Ends each error about what the dialect cannot hold.

    def refusal(self, cause: str, location: ir.Location | None = None) -> Error:
        return Error(cause + self.advice, location and path_of(location))


def path_of(location: ir.Location) -> str | None:
    """The first name in it, which is a module's path."""
    name = re.search(r'"([^"]+)"', str(location))
    return name and name[1]


def function_of(module: ir.Module) -> ir.Operation:
    return module.body.operations[len(module.body.operations) - 1].operation


def ops_in(parent: ir.Operation) -> Iterator[ir.Operation]:
    """At any depth. The op that was last given may be erased if it has no regions."""
    for region in parent.regions:
        for block in region:
            for op in [op.operation for op in block]:
                yield from ops_in(op)
                yield op


def _refuse_random_numbers(captured: Capture) -> None:
    """For TOSA, torch-mlir would draw them once, and make a constant of them."""
    for node in captured.graph.nodes:
        if torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ()):
            raise Error(f"{node.target} draws random numbers as it runs", captured.path(node))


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
        if name is None or (literal.numel() <= 1 and literal.dtype != torch.bfloat16):
            return None
        tensor_type = fx_importer.create_mlir_tensor_type(literal)
        if id(literal) not in self.made:
            if literal.is_floating_point():
                self.made[id(literal)] = float_constant(name, literal, tensor_type)
            else:
                array = literal.contiguous().numpy()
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
        self.last_path: str | None = None

    def get_node_location(self, node: Node) -> ir.Location:
        self.last_path = self.captured.path(node)
        return ir.Location.name(self.last_path, context=self._c)


def _import(captured: Capture, context: ir.Context) -> ir.Module:
    importer = fx_importer.FxImporter(context=context, hooks=_Literals(captured))
    importer._cc = _ModulePaths(context, captured)
    _freeze(captured)
    try:
        importer.import_stateless_graph(captured.graph, func_name="main")
    except Exception as error:
        # What follows the op's name is all that PyTorch knows of its node.
        lacked = re.search(
            r"Unimplemented call_function: target=(?:<.*?function )?([\w.]+)", str(error)
        )
        cause = f"it has no {lacked[1]}" if lacked else summary(error)[:300]
        raise Error(f"torch-mlir cannot import it: {cause}", importer._cc.last_path) from error
    return importer.module


def _run_pipeline(module: ir.Module, backend: Backend) -> None:
    try:
        PassManager.parse(f"builtin.module({backend.pipeline})").run(module.operation)
    except ir.MLIRError as error:
        first = next(iter(error.error_diagnostics), None)
        cause = first.message.splitlines()[0][:300] if first else summary(error)
        # The rest of this message is the op's whole text.
        illegal = re.match(r"failed to legalize operation 'torch\.([^']+)'", cause)
        if illegal and illegal[1] == "operator":
            illegal = re.search(r'name = "torch\.([^"]+)"', cause)
        if illegal and illegal[1].startswith(("aten", "prim")):
            cause = f"torch-mlir cannot lower this {illegal[1]} to {backend.name}"
        else:
            cause = f"torch-mlir cannot lower it to {backend.name}: {cause}"
        raise backend.refusal(cause, first and first.location) from error


def lower(captured: Capture, backend: Backend) -> ir.Module:
    """In the current context. Some of the constants are arith's, whatever the dialect."""
    _refuse_random_numbers(captured)
    widen_bytes(captured)
    _precompute_indices(captured)
    tied = make_ties_arguments(captured)
    torch_dialect.register_dialect(ir.Context.current)
    module = _import(captured, ir.Context.current)
    _run_pipeline(module, backend)
    function = function_of(module)
    make_ties_constants(function, tied)
    arguments = function.regions[0].blocks[0].arguments
    for argument, name in zip(arguments, captured.input_names, strict=True):
        argument.set_location(ir.Location.name(name))
    return module
