"""Runs a pass on a module given as text, and runs modules on arrays.

`transform`, `validate` and `run` wrap precast-opt, MLIR's TOSA validation and precast-run, and
`Tosa` writes a small module for them. Files go to the folder that is the test's first argument.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)

# Operands that TOSA ops need beside their data.
PRELUDE = """
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
"""


def call(command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stderr}\n{text}"
    return done.stdout


def transform(text, *flags):
    return call(["precast-opt", *flags], text)


def validate(text):
    call(shlex.split(os.environ["PRECAST_VALIDATE"]), text)


def run(text, inputs, result_count=1):
    model = FOLDER / "model.mlir"
    model.write_text(text)
    command = ["precast-run", model]
    for index, array in enumerate(inputs):
        np.save(FOLDER / f"in{index}.npy", array)
        command += ["--input", FOLDER / f"in{index}.npy"]
    outputs = [FOLDER / f"out{index}.npy" for index in range(result_count)]
    call(command + [word for path in outputs for word in ("--output", path)])
    return [np.load(path) for path in outputs]


class Tosa:
    """Writes one f32 TOSA function. A value is its name, its shape and its element type."""

    def __init__(self):
        self.lines, self.arguments, self.inputs = [], [], []

    @staticmethod
    def type_of(value):
        _, shape, dtype = value
        return f"tensor<{''.join(f'{size}x' for size in shape)}{dtype}>"

    def argument(self, array, dtype="f32"):
        array = np.asarray(array, {"f32": np.float32, "i32": np.int32, "i1": np.bool_}[dtype])
        self.arguments.append((f"%arg{len(self.arguments)}", array.shape, dtype))
        self.inputs.append(array)
        return self.arguments[-1]

    def op(self, name, operands, shape, dtype="f32", attributes=""):
        result = (f"%{len(self.lines)}", tuple(shape), dtype)
        names = ", ".join(operand[0] for operand in operands)
        types = ", ".join(map(self.type_of, operands))
        self.lines.append(
            f'{result[0]} = "tosa.{name}"({names}) {{{attributes}}}'
            f" : ({types}) -> {self.type_of(result)}"
        )
        return result

    def constant(self, values):
        array = np.asarray(values, np.float32)
        kind = self.type_of(("", array.shape, "f32"))
        data = f'values = dense<"0x{array.tobytes().hex()}"> : {kind}'
        return self.op("const", [], array.shape, attributes=data)

    def apply(self, name, *operands, attributes=""):
        """An elementwise op; a number stands for a constant."""
        rank = next(len(each[1]) for each in operands if isinstance(each, tuple))
        values = [
            each if isinstance(each, tuple) else self.constant(np.full((1,) * rank, each))
            for each in operands
        ]
        shape = np.broadcast_shapes(*(value[1] for value in values))
        shift = [("%shift", (1,), "i8")] if name == "mul" else []
        return self.op(name, values + shift, shape, attributes=attributes)

    def reduce(self, name, value, axis):
        shape = [1 if index == axis else size for index, size in enumerate(value[1])]
        return self.op(f"reduce_{name}", [value], shape, attributes=f"axis = {axis} : i32")

    def cast(self, value, dtype):
        return self.op("cast", [value], value[1], dtype)

    def matmul(self, a, b):
        zero = ("%zero", (1,), "f32")
        return self.op("matmul", [a, b, zero, zero], (*a[1][:2], b[1][2]))

    def layer(self, value):
        """A product with the identity, which pulls its neighbours toward the narrow type."""
        return self.matmul(value, self.constant(np.eye(value[1][2])[None]))

    def text(self, *results):
        arguments = ", ".join(f"{each[0]}: {self.type_of(each)}" for each in self.arguments)
        types = ", ".join(map(self.type_of, results))
        body = "\n".join(self.lines)
        names = ", ".join(result[0] for result in results)
        return (
            f"func.func @main({arguments}) -> ({types}) {{{PRELUDE}{body}\n"
            f"return {names} : {types}\n}}"
        )
