"""Spells out each view of a dynamic shape as the axes that it joins and those that it splits.

torch-mlir sees only `?` for a dynamic size, and guesses how the axes of a view correspond. For
?x?x16 to ?x16 it guesses that the second is 1. The trace knows each size as a product of symbols,
so it knows which axes belong together:

    batch x length x 16  ->  batch*length x 2 x 8      flatten axes 0 to 1, unflatten the last
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import floordiv, mul
from typing import Any

import sympy
import torch
from torch.fx import Graph, Node

from .dynamic import is_dynamic

aten = torch.ops.aten
_VIEWS = (aten.view.default, aten._unsafe_view.default, aten.reshape.default)


def _running_products(shape: Sequence[Any]) -> list[sympy.Expr]:
    sizes = (size.node.expr if isinstance(size, torch.SymInt) else size for size in shape)
    return [sympy.expand(product) for product in accumulate(sizes, mul)]


def _cuts(source: Sequence[Any], target: Sequence[Any]) -> list[tuple[int, int]]:
    """The pairs of axes before which both shapes hold equally many elements."""
    cuts = [(0, 0)]
    after = _running_products(target)[:-1]
    for axis, product in enumerate(_running_products(source)[:-1], 1):
        if product in after[cuts[-1][1] :]:
            cuts.append((axis, after.index(product, cuts[-1][1]) + 1))
    return [*cuts, (len(source), len(target))]


def _call(view: Node, value: Any, op: Any, *args: Any) -> Node:
    """A new node, in the view's place in the model."""
    node = view.graph.create_node("call_function", op, args, name=view.name)
    node.meta = {"nn_module_stack": view.meta.get("nn_module_stack", {}), "val": value}
    return node


def _parts(view: Node, x: Node, axis: int, first: int, last: int) -> list[Any]:
    """The sizes to split the axis into. torch-mlir infers a -1 only among static ones."""
    sizes = view.meta["val"].shape[first:last]
    given = zip(view.args[1][first:last], sizes, strict=True)
    parts = [part if is_dynamic(size) else int(size) for part, size in given]
    if -1 in parts and sum(map(is_dynamic, sizes)) > 1:
        rest = _call(view, x.meta["val"].shape[axis], aten.sym_size.int, x, axis)
        for part, size in zip(parts, sizes, strict=True):
            if part != -1:
                rest = _call(view, rest.meta["val"] // size, floordiv, rest, part)
        parts[parts.index(-1)] = rest
    return parts


def _spell_out(view: Node) -> Node:
    x = view.args[0]
    before, after = x.meta["val"], view.meta["val"]
    # From the right, so that the axes still to come keep their numbers.
    for (start, first), (end, last) in reversed(list(pairwise(_cuts(before.shape, after.shape)))):
        left, group, right = before.shape[:start], after.shape[first:last], after.shape[last:]
        if end - start > 1:
            joined = after.new_empty([*left, math.prod(group), *right])
            x = _call(view, joined, aten.flatten.using_ints, x, start, end - 1)
        if len(group) > 1:
            split = after.new_empty([*left, *group, *right])
            x = _call(
                view, split, aten.unflatten.int, x, start, _parts(view, x, start, first, last)
            )
    return x


def spell_out_views(graph: Graph) -> None:
    for node in list(graph.nodes):
        if node.target in _VIEWS and any(map(is_dynamic, node.meta["val"].shape)):
            with graph.inserting_before(node):
                node.replace_all_uses_with(_spell_out(node))
            graph.erase_node(node)
