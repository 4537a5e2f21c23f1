"""Stores a tied weight once.

A language model's last layer often has the embedding table for its weight. torch-mlir transposes a
constant as it lowers, which would leave two copies. So such a weight goes through the lowering as
an argument, and becomes a constant afterwards.
"""

from collections import defaultdict

from torch.fx import Node
from torch_mlir import ir

from .graph import Capture, Weight
from .output import resource


def make_ties_arguments(captured: Capture) -> list[Weight]:
    """Gives the matrices that have several uses, which are now the graph's first inputs."""
    # Tied parameters are two tensors on the same memory.
    nodes_of: dict[object, list[Node]] = defaultdict(list)
    for node, weight in captured.weights.items():
        tensor = weight.tensor
        if node.op == "placeholder" and tensor.is_floating_point() and tensor.dim() == 2:
            nodes_of[tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()].append(node)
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
        values = resource(weight.name, weight.tensor.numpy(), argument.type)
        const = ir.Operation.create(
            "tosa.const",
            results=[argument.type],
            attributes={"values": values},
            loc=ir.Location.name(weight.name),
            ip=ir.InsertionPoint.at_block_begin(entry),
        )
        argument.replace_all_uses_with(const.result)
        entry.erase_argument(0)
    signature = function.attributes["function_type"].value
    remaining = ir.FunctionType.get(signature.inputs[len(tied) :], signature.results)
    function.attributes["function_type"] = ir.TypeAttr.get(remaining)
