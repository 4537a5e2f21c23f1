"""Captures a module as a functional graph of ATen ops, with its state and its module paths.

torch.export does the tracing. It makes every weight a placeholder of the graph, like the inputs,
so a Capture says which placeholders are weights and what they hold.
"""

import contextlib
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode, free_unbacked_symbols
from torch.nn.attention import SDPBackend, sdpa_kernel

from .._errors import Error
from . import dynamic, eager, summary
from .examples import Example

Decompositions = dict[Any, Callable[..., Any]]


class FirstOutput(torch.nn.Module):
    """Gives a transformers model positional inputs and one result."""

    def __init__(self, model: torch.nn.Module, input_names: Sequence[str]) -> None:
        super().__init__()
        self.model = model
        self.input_names = tuple(input_names)

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        if len(inputs) != len(self.input_names):
            raise TypeError(f"it takes {' and '.join(self.input_names)}, each as one argument")
        return self.model(**dict(zip(self.input_names, inputs, strict=True)))[0]


@dataclass
class Weight:
    """A parameter, a buffer or a constant, under its name in the model."""

    name: str
    tensor: torch.Tensor


@dataclass
class Capture:
    graph: Graph
    weights: dict[Node, Weight]  # The other placeholders are the inputs.
    prefix: str  # What FirstOutput put before the model's own names.
    input_names: Sequence[str]

    def path(self, node: Node) -> str:
        """The innermost module that ran the op, or the op's own name if that is the root."""
        stack = list(node.meta.get("nn_module_stack", {}).values())
        if not stack:
            return node.name
        innermost = stack[-1][0]
        # With the dot, the wrapped model's own path, "model", loses its prefix and becomes empty.
        return f"{innermost}.".removeprefix(self.prefix).removesuffix(".") or node.name

    def inputs(self) -> list[Node]:
        return [
            node for node in self.graph.find_nodes(op="placeholder") if node not in self.weights
        ]

    def run(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        """The graph's results in PyTorch."""
        values = {node: weight.tensor for node, weight in self.weights.items()}
        values.update(zip(self.inputs(), inputs, strict=True))
        interpreter = dynamic.ShapeCheckingInterpreter(self.graph.owning_module, graph=self.graph)
        return interpreter.run(initial_env=values, enable_io_processing=False)


def _trace(
    module: torch.nn.Module, example: Example, decompositions: Decompositions
) -> torch.export.ExportedProgram:
    shapes = dynamic.shapes_for_export(example) if example.sizes else None
    try:
        with (
            eager.left_as_it_was(module, copy_parameters=False),
            # PyTorch warns of its own internals, and prints the graph so far when it fails.
            warnings.catch_warnings(action="ignore"),
            contextlib.redirect_stderr(io.StringIO()),
            torch.no_grad(),
            # A fused kernel gives other strides than its decomposition, on which a view may fail.
            sdpa_kernel(SDPBackend.MATH),
        ):
            program = torch.export.export(module, example.arguments(), dynamic_shapes=shapes)
            return program.run_decompositions(decompositions)
    except GuardOnDataDependentSymNode as error:
        raise Error(
            "torch.export cannot trace it: its Python depends on a tensor's values, as in "
            "`if x.sum() > 0`"
        ) from error
    except Exception as error:
        raise Error(f"torch.export cannot trace it: {summary(error)}") from error


def _traced_inputs(module: torch.nn.Module, example: Example) -> list[torch.Tensor]:
    """Their sizes know what a trace assumes at this example."""
    program = _trace(module, example, {})
    placeholders = zip(
        program.graph.find_nodes(op="placeholder"), program.graph_signature.input_specs, strict=True
    )
    values = (
        node.meta.get("val") for node, spec in placeholders if spec.kind == InputKind.USER_INPUT
    )
    return [value for value in values if isinstance(value, torch.Tensor)]


def _keep_only_tensors(graph: Graph) -> None:
    """None among the inputs or results has no place in the function. Nor has PyTorch's checking."""
    output = graph.output_node()
    output.args = (tuple(result for result in output.args[0] if result is not None),)
    for node in reversed(graph.nodes):
        is_tensor = isinstance(node.meta.get("val"), torch.Tensor)
        unused = node.op == "call_function" or (node.op == "placeholder" and not is_tensor)
        if unused and not node.users:
            graph.erase_node(node)


def _refuse_shapes_from_values(captured: Capture) -> None:
    """torch-mlir's lowering of these may never end."""
    for node in captured.graph.nodes:
        value = node.meta.get("val")
        if isinstance(value, torch.Tensor) and free_unbacked_symbols(value):
            cause = "this result's shape depends on a tensor's values, as in x[x > 0]"
            raise Error(cause, captured.path(node))


def capture(module: torch.nn.Module, example: Example, decompositions: Decompositions) -> Capture:
    eager.check_module(module)
    # Tracing computes no values, so only a real run finds an index that is out of range.
    eager.run(module, example)
    example = dynamic.for_tracing(example)
    program = _trace(module, example, decompositions)

    signature = program.graph_signature
    prefix = "model." if isinstance(module, FirstOutput) else ""
    for output in signature.output_specs:
        if output.kind != OutputKind.USER_OUTPUT:
            place = output.target and output.target.removeprefix(prefix)
            is_input = output.kind == OutputKind.USER_INPUT_MUTATION
            what = "this input in place" if is_input else "its own state"
            raise Error(f"it changes {what} as it runs, which a function cannot do", place)
    # Buffers that are not persistent, such as BERT's position_ids, are among the constants.
    state = {**program.state_dict, **program.constants}
    placeholders = program.graph.find_nodes(op="placeholder")
    weights = {
        node: Weight(spec.target.removeprefix(prefix), state[spec.target].detach())
        for node, spec in zip(placeholders, signature.input_specs, strict=True)
        if spec.kind != InputKind.USER_INPUT
    }
    _keep_only_tensors(program.graph)
    captured = Capture(program.graph, weights, prefix, ())
    _refuse_shapes_from_values(captured)
    inputs = captured.inputs()
    is_wrapped = isinstance(module, FirstOutput)
    captured.input_names = module.input_names if is_wrapped else [node.name for node in inputs]
    if example.sizes:
        traced = [node.meta["val"] for node in inputs]
        dynamic.check_trace(module, example, traced, captured.run, partial(_traced_inputs, module))
    return captured
