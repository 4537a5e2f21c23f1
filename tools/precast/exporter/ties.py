"""Stores a tied weight once.

A language model's last layer often has the embedding table for its weight. torch-mlir transposes a
constant as it lowers, which would leave two copies. So such a weight goes through the lowering as
an argument, and becomes a constant afterwards.
"""

from collections import defaultdict

from torch.fx import Node
from torch_mlir import ir

from .eager import memory_of
from .graph import Capture, Weight
from .output import float_constant


def make_ties_arguments(captured: Capture) -> list[Weight]:
    """Gives the weights that have several uses, which are now the graph's first inputs."""
    nodes_of: dict[object, list[Node]] = defaultdict(list)
    for node, weight in captured.weights.items():
        tensor = weight.tensor
        is_large = tensor.is_floating_point() and tensor.dim() >= 2 and tensor.numel() > 1
        if node.op == "placeholder" and is_large:
            nodes_of[memory_of(tensor)].append(node)
    tied = []
    for nodes in nodes_of.values():
        if sum(len(node.users) for node in nodes) > 1:
            for twin in nodes[1:]:
                twin.replace_all_uses_with(nodes[0])
            tied.append(captured.weights.pop(nodes[0]))
    return tied


def make_ties_constants(function: ir.Operation, tied: list[Weight]) -> None:
    entry = function.regions[0].blocks[0]
    for weight in tied:
        argument = entry.arguments[0]
        values = float_constant(weight.name, weight.tensor, argument.type)
        const = ir.Operation.create(
            "arith.constant",
            results=[argument.type],
            attributes={"value": values},
            loc=ir.Location.name(weight.name),
            ip=ir.InsertionPoint.at_block_begin(entry),
        )
        argument.replace_all_uses_with(const.result)
        entry.erase_argument(0)
    signature = function.attributes["function_type"].value
    remaining = ir.FunctionType.get(signature.inputs[len(tied) :], signature.results)
    function.attributes["function_type"] = ir.TypeAttr.get(remaining)
