"""Calls precast-run as a user does, on small models that a test writes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np


def run(command, status=0):
    words = command.split() if isinstance(command, str) else command
    result = subprocess.run(["precast-run", *words], capture_output=True, text=True)
    assert result.returncode == status, (command, result.stdout, result.stderr)
    return result.stdout + result.stderr


def refuses(command, message):
    output = run(command, 1)
    assert message in output and len(re.findall(r"(?m)(?:^|: )error:", output)) == 1, output


def save(**arrays):
    for name, array in arrays.items():
        np.save(name, array)


def write_chain(path, steps, dtype="f32", shape=(4,), located=True, promise=None):
    """Writes a model in which each TOSA op takes the result of the one before.

    A step is (op, location) or (op, location, extra). The extra is a transpose's permutation, a
    cast's type, or else the constant that is the op's second operand.
    """
    lines, value = [], "%x"

    def tensor():
        return f"tensor<{''.join(f'{size}x' for size in shape)}{dtype}>"

    argument = tensor()
    for i, (op, name, *extra) in enumerate(steps):
        before, operands, attributes = tensor(), [value], ""
        if op == "transpose":
            shape = [shape[axis] for axis in extra[0]]
            attributes = f"{{perms = array<i32: {str(extra[0])[1:-1]}>}}"
        elif op == "cast":
            dtype = extra[0]
        elif extra:
            lines.append(f"%c{i} = arith.constant dense<{extra[0]}> : {before}")
            operands.append(f"%c{i}")
        types = ", ".join([before] * len(operands))
        location = f"loc({name})" * located
        value = f"%{i}"
        lines.append(
            f"{value} = tosa.{op} {', '.join(operands)} {attributes} : ({types}) -> {tensor()} "
            + location
        )
    if promise:
        argument += f" {{precast.range = array<f64: {promise[0]}, {promise[1]}>}}"
    header = f'func.func @main(%x: {argument} loc("x")) -> {tensor()} {{'
    Path(path).write_text("\n".join([header, *lines, f"return {value} : {tensor()}", "}"]))


def run_tests(namespace):
    """Runs each test_* function, in a new folder that the first argument names."""
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    for name, test in list(namespace.items()):
        if name.startswith("test_"):
            test()
