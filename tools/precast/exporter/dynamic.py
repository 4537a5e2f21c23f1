"""Makes sure that a trace with dynamic axes holds at sizes other than the example's.

A trace follows one way through the module's Python. torch.export notes what it assumed of the sizes
on that way as guards, and assumes besides that no size is 1. Neither reaches the MLIR. So the trace
is run beside the module at a size that breaks each assumption. Most are harmless: they chose a
kernel, or they are the module's own limit, past which it fails too. A broken guard may
hide others, as in `n > 8 and n % 8 == 0`, so the module is traced again there.
"""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP
from torch.utils._sympy.printers import PythonPrinter

from .._errors import Error, warn
from . import eager
from .examples import PER_INPUT_FORM, Example, Sizes

_MOST_TRACES = 8
_LARGEST_SIZE_TRIED = 4097
_LARGEST_INPUT_TRIED = 2**23  # Elements.
# No tensor has an axis this long, so a guard that only breaks past it always holds.
_LARGEST_SIZE = 2**24


def for_tracing(example: Example) -> Example:
    """torch.export takes a size of 1 for a constant."""
    return example.resized({name: max(size, 2) for name, size in example.sizes.items()})


def shapes_for_export(example: Example) -> torch.export.ShapesCollection:
    shapes = torch.export.ShapesCollection()
    for tensor, axes in zip(example.tensors, example.axes, strict=True):
        # With AUTO, a size that turns out fixed is no failure, and `_symbols` can say which it is.
        shapes[tensor] = dict.fromkeys(axes, torch.export.Dim.AUTO)
    return shapes


def is_dynamic(size: Any) -> bool:
    return isinstance(size, torch.SymInt) and bool(size.node.expr.free_symbols)


class ShapeCheckingInterpreter(torch.fx.Interpreter):
    """Fails where a size that the trace took for static is not, as in x[:3] of two rows."""

    def run_node(self, node: torch.fx.Node) -> Any:
        result, traced = super().run_node(node), node.meta.get("val")
        if isinstance(traced, torch.Tensor):
            for size, expected in zip(result.shape, traced.shape, strict=True):
                if not is_dynamic(expected) and size != int(expected):
                    raise ValueError(f"{node.name} has a size of {size}, not {expected}")
        return result


def _symbols(example: Example, traced: Sequence[torch.Tensor]) -> list[tuple[str, torch.SymInt]]:
    """The size of each dynamic axis in the trace, with its name."""
    found = []
    for index, (tensor, axes) in enumerate(zip(traced, example.axes, strict=True)):
        for axis, name in axes.items():
            if not is_dynamic(tensor.shape[axis]):
                raise Error(
                    f"the {name} cannot be dynamic: the module fixes axis {axis} of input {index}, "
                    "by a weight's shape, a static input or a Python loop. If another axis is "
                    f"meant, {PER_INPUT_FORM}"
                )
            found.append((name, tensor.shape[axis]))
    return found


def _breaking_sizes(holds: Callable[[int], bool], traced: int) -> Iterator[int]:
    """The nearest size below the traced one at which a guard fails, and the nearest above."""
    below = range(traced - 1, 0, -1)
    above = range(traced + 1, traced + _LARGEST_SIZE_TRIED)
    for sizes in (below, above):
        size = next((size for size in sizes if not holds(size)), None)
        if size is not None:
            yield size
    low, high = above[-1], _LARGEST_SIZE
    if holds(low) and not holds(high):
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if holds(middle) else (low, middle)
        yield high


def _sizes_past_guards(sizes: Sizes, symbols: list[tuple[str, torch.SymInt]]) -> list[Sizes]:
    trials: list[Sizes] = []
    # `_expr` is the symbol as it was made, before a guard showed it equal to another.
    names = {size.node._expr: name for name, size in symbols}
    by_name = {symbol: sympy.Symbol(name, integer=True) for symbol, name in names.items()}
    guards = {guard.expr for guard in symbols[0][1].node.shape_env.guards}
    for guard in sorted(guards, key=str):
        if not guard.free_symbols <= names.keys():
            continue
        for name in {names[symbol] for symbol in guard.free_symbols}:
            others = {symbol: sizes[other] for symbol, other in names.items() if other != name}
            holds = _as_function(guard.xreplace({**by_name, **sympy.sympify(others)}), name)
            trials += [{**sizes, name: size} for size in _breaking_sizes(holds, sizes[name])]
    return trials


def _as_function(guard: sympy.Basic, name: str) -> Callable[[int], bool]:
    """In Python's integers, since SymPy is too slow for thousands of sizes."""
    symbol = sympy.Symbol(name, integer=True)
    source = PythonPrinter().doprint(guard.xreplace({symbol: sympy.Symbol("size")}))
    function = eval(f"lambda size: {source}", dict(SYMPY_INTERP))

    def holds(size: int) -> bool:
        try:
            return bool(function(size))
        except (ArithmeticError, ValueError):
            return False

    return holds


def _with_noise(example: Example) -> Example:
    """An example of zeros would hide a difference."""
    generator = torch.Generator().manual_seed(0)

    def disturb(tensor: torch.Tensor) -> torch.Tensor:
        if not tensor.is_floating_point():
            return tensor
        return tensor + torch.rand(tensor.shape, generator=generator).to(tensor.dtype) / 2

    return replace(example, tensors=tuple(map(disturb, example.tensors)))


def _agree(traced: torch.Tensor, expected: torch.Tensor) -> bool:
    if traced.shape != expected.shape or traced.dtype != expected.dtype:
        return False
    if not expected.is_floating_point() or expected.numel() == 0:
        return torch.equal(traced, expected)
    largest = float(expected.nan_to_num(0, 0, 0).abs().max())
    share = max(1e-3, 8 * torch.finfo(expected.dtype).eps)
    return torch.allclose(traced, expected, 0, share * largest, equal_nan=True)


def _gives(run_trace: Callable[..., Any], example: Example, expected: list[torch.Tensor]) -> bool:
    try:
        with torch.no_grad():
            results = run_trace(*example.tensors)
    except Exception:
        return False
    return len(results) == len(expected) and all(map(_agree, results, expected))


def _try_sizes(
    module: torch.nn.Module, example: Example, run_trace: Callable[..., Any], trial: Sizes
) -> bool:
    """Whether the module ran at these sizes. It is an error if the trace then differs."""
    sizes = example.sizes
    changed = {name: size for name, size in trial.items() if size != sizes[name]}
    where = " and ".join(f"a {name} of {size}" for name, size in changed.items())
    growth = max(size / sizes[name] for name, size in trial.items())
    elements = growth * max(tensor.numel() for tensor in example.tensors)
    if growth > 2 and (
        max(changed.values()) > _LARGEST_SIZE_TRIED or elements > _LARGEST_INPUT_TRIED
    ):
        warn(f"the module may take another way from {where} on, which was not checked")
        return False
    resized = _with_noise(example.resized(trial))
    with warnings.catch_warnings(action="ignore"):  # Of sizes that the caller never gave.
        try:
            expected = eager.run(module, resized)
        except Error:
            return False  # The module does not take these sizes either.
        if _gives(run_trace, resized, expected):
            return True
    traced = " and ".join(str(sizes[name]) for name in changed)
    raise Error(
        f"the {' and '.join(changed)} cannot be dynamic: the module takes another "
        f"way for {where} than for {traced}, as an `if` on a size, a slice past the end "
        "or a bare squeeze() does"
    )


def check_trace(
    module: torch.nn.Module,
    example: Example,
    traced_inputs: Sequence[torch.Tensor],
    run_trace: Callable[..., Any],
    trace_again: Callable[[Example], Sequence[torch.Tensor]],
) -> None:
    sizes = example.sizes
    pending = _sizes_past_guards(sizes, _symbols(example, traced_inputs))
    nearby = [{**sizes, name: size} for name in sizes for size in (1, sizes[name] + 1)]
    tried = [sizes]
    for trial in (dict.fromkeys(sizes, 1), *nearby):
        if trial not in tried and trial not in pending:
            tried.append(trial)
            _try_sizes(module, example, run_trace, trial)
    traces = 0
    while pending:
        trial = pending.pop(0)
        if trial in tried:
            continue
        tried.append(trial)
        if not _try_sizes(module, example, run_trace, trial) or 1 in trial.values():
            continue
        traces += 1
        if traces > _MOST_TRACES:
            continue
        # A trace that fails, or that fixes a size, has no guards to show.
        with contextlib.suppress(Error):
            resized = example.resized(trial)
            pending += _sizes_past_guards(trial, _symbols(resized, trace_again(resized)))
    if traces > _MOST_TRACES:
        warn("the module's way depends on its sizes in more places than were checked")
