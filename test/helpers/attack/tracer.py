"""Runs a graph as a machine would, overflows included, and keeps every value that it computes.

Floats are f32 arrays that hold only what their own type can. Ops that a `Narrowing` picks compute
as if they had moved to its type: their operands and results are rounded to it.
"""

from dataclasses import dataclass

import ml_dtypes
import numpy as np
from generic_ir import DTYPES, is_float
from numpy_interpreter import CONTROL_FLOW, FORMULAS, run_control_flow
from numpy_stablehlo import REDUCTIONS
from numpy_upstream import pad, run_structured

from .sums import SUMS

CONSTANTS = {
    "tosa.const",
    "tosa.const_shape",
    "relay.const",
    "arith.constant",
    "stablehlo.constant",
}
CASTS = {"tosa.cast", "relay.cast", "arith.extf", "arith.truncf", "stablehlo.convert"}
# These sum in their data's type, and those in their result's.
PLAIN_SUMS = {"tosa.reduce_sum", *REDUCTIONS}
WIDENING_SUMS = {"tosa.matmul", "stablehlo.dot_general", "stablehlo.convolution"}
READS = {"tosa.variable_read", "ml_program.global_load"}
WRITES = {"tosa.variable_write", "ml_program.global_store"}
LARGEST = {name: float(ml_dtypes.finfo(DTYPES[name]).max) for name in ("f16", "bf16", "f32")}


def held(array, element):
    if element == "f32":
        return np.asarray(array, np.float32)
    array = np.asarray(array).astype(DTYPES[element])
    return array.astype(np.float32) if is_float(element) else array


def saturated(array, element):
    """As a constant is converted: a finite value stays finite."""
    most = LARGEST[element]
    return held(np.where(np.isinf(array), array, np.clip(array, -most, most)), element)


@dataclass
class Narrowing:
    type: str = "f32"
    accumulates_narrow: bool = False
    moved: frozenset = frozenset()  # the names of the ops' first results


class Tracer:
    def __init__(self, functions, variables, narrowing=None):
        self.functions, self.variables = functions, dict(variables)
        self.narrowing = narrowing or Narrowing()
        self.trace = []  # (op, name, array); the op is None for an argument
        self.constants = set()

    def call(self, name, arguments):
        return self.run(self.functions[name], arguments, {})

    def run(self, block, arguments, values, narrow=None):
        """`narrow` is the type of every f32 value in the block, if it is that of a moved op."""
        for name, (_, element), array in zip(block.arguments, block.types, arguments, strict=True):
            values[name] = held(array, element)
            self.trace.append((None, name, values[name]))
        for op in block.ops[:-1]:
            self.execute(op, values, narrow)
        return [values[name] for name in block.ops[-1].operands]

    def execute(self, op, values, narrow=None):
        if op.name in CONSTANTS:
            self.constants.add(op.results[0])
            narrow = None
        elif op.results and op.results[0] in self.narrowing.moved:
            narrow = self.narrowing.type
        if narrow:
            results = self.compute_narrow(op, values, narrow)
        else:
            results = self.compute(op, [values[name] for name in op.operands], values)
        if not isinstance(results, list):
            results = [results]
        for name, (_, element), array in zip(op.results, op.types, results, strict=True):
            values[name] = held(array, element)
            self.trace.append((op, name, values[name]))

    def compute_narrow(self, op, values, narrow):
        operands = [self.narrowed(name, values[name], narrow) for name in op.operands]
        accumulator = narrow if self.narrowing.accumulates_narrow else "f32"
        if op.name in PLAIN_SUMS:
            accumulator = narrow
        elif op.name.startswith("tosa") and narrow == "bf16":
            accumulator = "f32"
        if op.name in SUMS:
            result = SUMS[op.name](op, accumulator, *operands)
            return held(result, accumulator if op.name in WIDENING_SUMS else narrow)
        if op.name == "tosa.clamp":
            return np.clip(operands[0], *saturated([op["min_val"], op["max_val"]], narrow))
        if op.name.startswith("linalg") and op.name not in FORMULAS:
            if accumulator == "f32" and reads_output(op):
                return self.compute(op, [*operands[:-1], values[op.operands[-1]]], values)
            return run_structured(op, operands, lambda x, _: self.run_body(op, x, values, narrow))
        result = self.compute(op, operands, values)
        if isinstance(result, list):
            (result,) = result
        return held(result, narrow) if op.types[0][1] == "f32" else result

    def narrowed(self, name, array, narrow):
        if array.dtype != np.float32:
            return array
        return saturated(array, narrow) if name in self.constants else held(array, narrow)

    def run_body(self, op, elements, values, narrow=None):
        return self.run(op.regions[0], elements, values, narrow)

    def compute(self, op, operands, values):
        if op.name in SUMS:
            own = "f32" if op.name.startswith("relay") else op.types[0][1]
            return SUMS[op.name](op, op.get("acc_type", own), *operands)
        if op.name in FORMULAS:
            return FORMULAS[op.name](op, *operands)
        match op.name:
            case "tensor.pad":
                return pad(op, *operands, *self.run(op.regions[0], [0] * operands[0].ndim, values))
            case name if name in READS:
                return self.variables[op.get("name") or op["global"]]
            case name if name in WRITES:
                self.variables[op.get("name") or op["global"]] = operands[0]
                return []
            case name if name == "func.call" or name in CONTROL_FLOW:
                return run_control_flow(self, op, operands, values)
        return run_structured(op, operands, lambda x, _: self.run_body(op, x, values))


def reads_output(op):
    body = op.regions[0]
    return any(body.arguments[-1] in inner.operands for inner in body.ops)
