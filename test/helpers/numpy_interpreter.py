"""Runs generic-form IR on NumPy arrays. It needs no compiler, so it suits many small graphs.

It walks the blocks that generic_ir parsed, takes each op's formula from FORMULAS, and runs calls,
branches and loops itself. Every result is rounded to its type, and its shape checked against it.
"""

from functools import partial

import numpy as np
from generic_ir import is_float, rounded
from numpy_ops import OPS
from numpy_stablehlo import REDUCTIONS, STABLEHLO, run_reduction
from numpy_upstream import UPSTREAM, pad, run_structured

FORMULAS = OPS | STABLEHLO | UPSTREAM
CONTROL_FLOW = {
    *("scf.for", "scf.if", "tosa.while_loop", "tosa.cond_if"),
    *("stablehlo.while", "stablehlo.if", "stablehlo.case"),
}
MOST_ITERATIONS = 100


def fits(shape, sizes):
    return len(shape) == len(sizes) and all(
        size in (None, actual) for actual, size in zip(shape, sizes, strict=True)
    )


def run_control_flow(runner, op, operands, values):
    """The runner gives `call` for a function, and `run` for a block."""
    match op.name:
        case "func.call":
            return runner.call(op["callee"], operands)
        case "tosa.cond_if" | "scf.if" | "stablehlo.if":
            return runner.run(op.regions[0 if operands[0].item() else 1], operands[1:], values)
        case "stablehlo.case":
            index = operands[0].item()
            return runner.run(op.regions[index if 0 <= index < len(op.regions) else -1], [], values)
        case "scf.for":
            state = operands[3:]
            for index in range(*operands[:3]):
                state = runner.run(op.regions[0], [index, *state], values)
            return state
        case "tosa.while_loop" | "stablehlo.while":
            for _ in range(MOST_ITERATIONS):
                if not runner.run(op.regions[0], operands, values)[0].item():
                    return operands
                operands = runner.run(op.regions[1], operands, values)
            raise ValueError("the loop does not end")
    raise ValueError(f"{op.name} is not known")


class Interpreter:
    def __init__(self, functions, disturb=None):
        """`disturb`, if given, maps each float result to the one that is used."""
        self.functions, self.disturb = functions, disturb
        self.counters = None  # of the loops, while a body runs for all their steps at once

    def call(self, name, arguments):
        with np.errstate(all="ignore"):
            return self.run(self.functions[name], arguments, {})

    def run(self, block, arguments, values):
        self.bind(block.arguments, block.types, arguments, values)
        for op in block.ops[:-1]:
            results = self.compute(op, [values[name] for name in op.operands], values)
            self.bind(op.results, op.types, results, values)
        return [values[name] for name in block.ops[-1].operands]

    def bind(self, names, types, arrays, values):
        for name, (sizes, element), array in zip(names, types, arrays, strict=True):
            array = rounded(array, element)
            if self.counters is None and array.shape != sizes and not fits(array.shape, sizes):
                raise ValueError(f"{name} has shape {array.shape}, but its type says {sizes}")
            values[name] = self.disturb(array) if self.disturb and is_float(element) else array

    def run_body(self, op, values, elements, counters=()):
        self.counters = counters
        try:
            return self.run(op.regions[0], elements, values)
        finally:
            self.counters = None

    def compute(self, op, operands, values):
        if op.name in FORMULAS:
            results = FORMULAS[op.name](op, *operands)
            return results if isinstance(results, list) else [results]
        body = partial(self.run_body, op, values)
        if op.name in REDUCTIONS:
            return run_reduction(op, operands, body)
        if op.name == "tensor.pad":
            return [pad(op, *operands, *body([0] * operands[0].ndim))]
        if op.name == "linalg.index":
            return [self.counters[op["dim"]]]
        if op.name.startswith("linalg."):
            return run_structured(op, operands, body, sums_at_once=True)
        return run_control_flow(self, op, operands, values)
