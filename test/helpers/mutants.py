"""Breaks a graph on purpose, in one place, as a faulty pass might.

A mutant is the graph's generic text with one line changed: an op becomes its sibling, a difference
has its operands swapped, or a constant has its elements in the wrong order.
"""

import re

import numpy as np
from generic_ir import DTYPES, is_float, parse_type

SIBLINGS = {
    "tosa.add": "tosa.sub",
    "tosa.sub": "tosa.add",
    "tosa.maximum": "tosa.minimum",
    "tosa.minimum": "tosa.maximum",
    "tosa.reduce_max": "tosa.reduce_min",
    "tosa.reduce_sum": "tosa.reduce_max",
    "tosa.floor": "tosa.ceil",
    "tosa.rsqrt": "tosa.reciprocal",
    "tosa.abs": "tosa.identity",
    "tosa.greater": "tosa.greater_equal",
    "relay.add": "relay.subtract",
    "relay.subtract": "relay.add",
    "relay.multiply": "relay.add",
    "relay.sum": "relay.mean",
    "relay.relu": "relay.negative",
    "relay.logical_and": "relay.logical_or",
    "stablehlo.subtract": "stablehlo.add",
    "stablehlo.multiply": "stablehlo.add",
    "stablehlo.maximum": "stablehlo.minimum",
    "stablehlo.rsqrt": "stablehlo.sqrt",
    "arith.subf": "arith.addf",
    "arith.divf": "arith.mulf",
    "arith.maximumf": "arith.minimumf",
    "math.sqrt": "math.rsqrt",
}


def sibling_op(line):
    name = re.search(r'= "([\w.]+)"', line)
    return line.replace(name[1], SIBLINGS[name[1]]) if name and name[1] in SIBLINGS else line


def swapped_operands(line):
    return re.sub(
        r'("(?:tosa.sub|relay.subtract|relay.divide)")\((\S+), (\S+)\)', r"\1(\3, \2)", line
    )


def reversed_constant(line):
    found = re.search(r'<"0x(\w+)"> : (tensor<[^>]*>)', line)
    if not found or not is_float(element := parse_type(found[2])[1]):
        return line
    values = np.frombuffer(bytes.fromhex(found[1]), DTYPES[element])
    return line.replace(found[1], values[::-1].tobytes().hex().upper())


def mutants_of(text):
    """Yields each mutant's text, and the line that was changed."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        for mutate in (sibling_op, swapped_operands, reversed_constant):
            if (changed := mutate(line)) != line:
                yield "\n".join([*lines[:index], changed, *lines[index + 1 :]]), changed.strip()
