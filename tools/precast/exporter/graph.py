"""Captures a module as a functional graph of ATen ops, with its state and its module paths.

torch.export does the tracing. It makes every weight a placeholder of the graph, like the inputs,
so a Capture says which placeholders are weights and what they hold.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Graph, Node

from .._errors import Error
from . import summary

Tensors = tuple[torch.Tensor, ...]
Decompositions = dict[Any, Callable[..., Any]]


class FirstOutput(torch.nn.Module):
    """Gives a transformers model positional inputs and one result."""

    def __init__(self, model: torch.nn.Module, input_names: Sequence[str]) -> None:
        super().__init__()
        self.model = model
        self.input_names = tuple(input_names)

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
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


def capture(module: torch.nn.Module, inputs: Tensors, decompositions: Decompositions) -> Capture:
    if any(part.training for part in module.modules()):
        raise Error("the module is in training mode; call eval() on it first")
    try:
        # Tracing computes no values, so only a real run finds an index that is out of range.
        with torch.no_grad():
            module(*(tensor.clone() for tensor in inputs))
    except Exception as error:
        shapes = ", ".join("x".join(map(str, tensor.shape)) for tensor in inputs)
        raise Error(f"PyTorch cannot run it on {shapes}: {summary(error)}") from error
    try:
        program = torch.export.export(module, inputs).run_decompositions(decompositions)
    except Exception as error:
        raise Error(f"torch.export cannot trace it: {summary(error)}") from error

    signature = program.graph_signature
    if any(output.kind != OutputKind.USER_OUTPUT for output in signature.output_specs):
        raise Error("it changes its inputs or its own state as it runs")
    prefix = "model." if isinstance(module, FirstOutput) else ""
    # Buffers that are not persistent, such as BERT's position_ids, are among the constants.
    state = {**program.state_dict, **program.constants}
    placeholders = program.graph.find_nodes(op="placeholder")
    weights = {
        node: Weight(spec.target.removeprefix(prefix), state[spec.target].detach())
        for node, spec in zip(placeholders, signature.input_specs, strict=True)
        if spec.kind != InputKind.USER_INPUT
    }
    names = module.input_names if isinstance(module, FirstOutput) else signature.user_inputs
    return Capture(program.graph, weights, prefix, names)
