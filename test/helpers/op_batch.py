"""Runs many single ops in one call of precast-run, and checks each against an expected array.

`Batch.add` appends an op, with arrays as its operands, to one main function that returns every
result. `Batch.run` passes the arrays as .npy files, and reports all the ops that differ at once.
"""

import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np

TYPES = {
    "i1": np.bool_,
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}


def tensor_type(array, dynamic=False):
    sizes = "".join("?x" if dynamic else f"{size}x" for size in array.shape)
    return f"tensor<{sizes}{NAMES[array.dtype]}>"


def numbers(*values):
    return f"array<i64: {', '.join(map(str, values))}>"


def check(name, actual, expected, tolerance):
    if NAMES[expected.dtype].startswith(("bf", "f8")):
        actual = actual.view(expected.dtype)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), name
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected, name)
        return
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, 0, tolerance * scale, err_msg=name)
    if not tolerance:
        zeros = expected == 0
        np.testing.assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]), name)


class Constant:
    """An operand that is a tosa.const. An array is an argument, and a tuple a tosa.const_shape."""

    def __init__(self, values, dtype=None):
        self.array = np.asarray(values, dtype)


class Batch:
    def __init__(self, folder, dynamic=False):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.dynamic = dynamic
        self.arguments, self.lines, self.results = [], [], []

    def _operand(self, operand):
        if isinstance(operand, np.ndarray):
            self.arguments.append(operand)
            return f"%a{len(self.arguments) - 1}", tensor_type(operand, self.dynamic)
        name = f"%c{len(self.lines)}"
        if isinstance(operand, tuple):
            op, result = "tosa.const_shape", f"!tosa.shape<{len(operand)}>"
            values = f"dense<{list(operand) or ''}> : tensor<{len(operand)}xindex>"
        else:
            op, result = "tosa.const", tensor_type(operand.array)
            values = f'dense<"0x{operand.array.tobytes().hex()}"> : {result}'
        self.lines.append(f'{name} = "{op}"() <{{values = {values}}}> : () -> {result}')
        return name, result

    def add(self, op, operands, expected, attributes="", tolerance=0):
        """`expected` is an array, or a list of them. The tolerance is relative to the largest."""
        expected = expected if isinstance(expected, list) else [np.asarray(expected)]
        values, types = zip(*map(self._operand, operands), strict=True)
        names = [f"%r{len(self.results) + i}" for i in range(len(expected))]
        results = ", ".join(tensor_type(array, self.dynamic) for array in expected)
        line = (
            f'{", ".join(names)} = "{op}"({", ".join(values)}) {{{attributes}}} '
            f": ({', '.join(types)}) -> ({results})"
        )
        self.lines.append(line)
        self.results += [(line, array, tolerance) for array in expected]

    def _module(self):
        arguments = ", ".join(
            f"%a{i}: {tensor_type(array, self.dynamic)}" for i, array in enumerate(self.arguments)
        )
        types = ", ".join(tensor_type(array, self.dynamic) for _, array, _ in self.results)
        names = ", ".join(f"%r{i}" for i in range(len(self.results)))
        body = "\n".join(self.lines)
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}"

    def run(self):
        (self.folder / "batch.mlir").write_text(self._module())
        command = ["precast-run", "batch.mlir"]
        for i, array in enumerate(self.arguments):
            np.save(self.folder / f"a{i}.npy", array)
            command.append(f"--input=a{i}.npy")
        command += [f"--output=r{i}.npy" for i in range(len(self.results))]
        subprocess.run(command, cwd=self.folder, check=True)
        failures = []
        for i, (line, expected, tolerance) in enumerate(self.results):
            try:
                check(line, np.load(self.folder / f"r{i}.npy"), expected, tolerance)
            except AssertionError as failure:
                failures.append(str(failure))
        assert not failures, "\n".join(failures)
