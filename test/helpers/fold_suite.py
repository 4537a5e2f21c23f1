"""Many small graphs in one module: runs passes on it, and checks ops and values against NumPy.

A test adds cases to a `Suite`. It writes each op together with the array that NumPy gives for it,
and ends the case with `returns`, which may name the ops that must be left:

    g = suite.case("negative")
    x = g.const([1, 2])
    g.returns(g.op("negative", [x], -x.array), ops="")

`Suite.run` adds a main function that calls every case, so one call of precast-run checks them all.
"""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from op_batch import TYPES, check, numbers

CONSTANT_OPS = {
    "relay": ("relay.const", "value"),
    "tosa": ("tosa.const", "values"),
    "stablehlo": ("stablehlo.constant", "value"),
}


@dataclass
class Value:
    """An SSA value with what NumPy says it holds. Floats are carried unrounded, in f64."""

    name: str
    array: np.ndarray
    dtype: str
    type: str


def attribute(value):
    """A str is MLIR's own syntax."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.17e}"
    if isinstance(value, list | tuple):
        return numbers(*value) if value else "array<i64>"
    return str(value)


def elements(array):
    if array.size == 0:
        return "dense<>"
    if array.dtype == np.bool_:
        return f"dense<{str(array.tolist()).lower()}>"
    return f'dense<"0x{array.tobytes().hex()}">'


class Case:
    """One function. With `dynamic`, the first axis of its inputs and results is open."""

    def __init__(self, suite, name, dynamic):
        self.suite, self.name, self.dynamic = suite, name, dynamic
        self.inputs, self.lines, self.results = [], [], []
        self.ops, self.tolerance = None, 0

    def _value(self, array, dtype, dynamic=False):
        array = np.asarray(array)
        if dtype.startswith(("f", "bf")):
            array = array.astype(np.float64)
        sizes = ["?" if dynamic and i == 0 else size for i, size in enumerate(array.shape)]
        name = f"%v{len(self.inputs) + len(self.lines)}"
        return Value(name, array, dtype, f"tensor<{''.join(f'{n}x' for n in sizes)}{dtype}>")

    def input(self, array, dtype="f32"):
        value = self._value(np.asarray(array).astype(TYPES[dtype]), dtype, self.dynamic)
        self.inputs.append(value)
        return value

    def const(self, array, dtype="f32", resource=False):
        stored = np.asarray(array).astype(TYPES[dtype])
        value = self._value(stored, dtype)
        text = elements(stored)
        if resource and stored.size:
            text = f"dense_resource<blob{len(self.suite.blobs)}>"
            self.suite.blobs.append(
                f'blob{len(self.suite.blobs)}: "0x08000000{stored.tobytes().hex()}"'
            )
        op, key = CONSTANT_OPS[self.suite.dialect]
        self.lines.append(
            f'{value.name} = "{op}"() {{{key} = {text} : {value.type}}} : () -> {value.type}'
        )
        return value

    def shape(self, sizes):
        value = self._value(list(sizes), "index")
        value.type = f"!tosa.shape<{len(sizes)}>"
        self.lines.append(
            f"{value.name} = tosa.const_shape {{values = dense<{list(sizes) or ''}> : "
            f"tensor<{len(sizes)}xindex>}} : () -> {value.type}"
        )
        return value

    def op(self, name, operands, array, dtype=None, **attributes):
        """The result has the first operand's element type, unless `dtype` is given."""
        dynamic = any("?" in operand.type for operand in operands)
        value = self._value(array, dtype or operands[0].dtype, dynamic)
        written = ", ".join(f"{key} = {attribute(item)}" for key, item in attributes.items())
        self.lines.append(
            f'{value.name} = "{self.suite.dialect}.{name}"({joined(operands, "name")}) '
            f"{{{written}}} : ({joined(operands, 'type')}) -> {value.type}"
        )
        return value

    def returns(self, *results, ops=None, tolerance=0):
        """`ops` names, in order, all that the passes must leave besides constants."""
        self.results, self.ops, self.tolerance = results, ops, tolerance

    def text(self):
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.inputs)
        types = joined(self.results, "type")
        body = "\n  ".join([*self.lines, f"return {joined(self.results, 'name')} : {types}"])
        return f"func.func @{self.name}({arguments}) -> ({types}) {{\n  {body}\n}}\n"


def joined(values, field):
    return ", ".join(getattr(value, field) for value in values)


class Suite:
    def __init__(self, folder, dialect):
        self.folder, self.dialect = Path(folder), dialect
        self.folder.mkdir(parents=True, exist_ok=True)
        self.cases, self.blobs = [], []

    def case(self, *words, dynamic=False):
        name = re.sub(r"\W+", "_", "_".join(map(str, ["case", len(self.cases), *words])))
        self.cases.append(Case(self, name, dynamic))
        return self.cases[-1]

    def _main(self):
        arguments, calls, results = [], [], []
        for i, case in enumerate(self.cases):
            inputs = [f"%a{i}_{j}" for j in range(len(case.inputs))]
            outputs = [f"%r{i}_{j}" for j in range(len(case.results))]
            arguments += [f"{a}: {v.type}" for a, v in zip(inputs, case.inputs, strict=True)]
            results += outputs
            calls.append(
                f"  {', '.join(outputs)} = call @{case.name}({', '.join(inputs)}) : "
                f"({joined(case.inputs, 'type')}) -> ({joined(case.results, 'type')})\n"
            )
        types = ", ".join(joined(case.results, "type") for case in self.cases)
        return (
            f"func.func @main({', '.join(arguments)}) -> ({types}) {{\n{''.join(calls)}"
            f"  return {', '.join(results)} : {types}\n}}\n"
        )

    def _write(self):
        text = "".join(case.text() for case in self.cases) + self._main()
        if self.blobs:
            text += "{-# dialect_resources: {builtin: {\n" + ",\n".join(self.blobs) + "}} #-}\n"
        (self.folder / "before.mlir").write_text(text)

    def _wrong_ops(self):
        text = (self.folder / "after.mlir").read_text()
        bodies = dict(re.findall(r"func\.func @(\w+)(.*?)\n  }\n", text, re.DOTALL))
        for case in self.cases:
            names = re.findall(r'^ *%[^=]* = "?\w+\.(\w+)', bodies[case.name], re.MULTILINE)
            left = " ".join(name for name in names if not name.startswith("const"))
            if case.ops not in (None, left):
                yield f"{case.name}: left '{left}', not '{case.ops}'"

    def _wrong_values(self, model):
        command = ["precast-run", model]
        for i, value in enumerate(value for case in self.cases for value in case.inputs):
            np.save(self.folder / f"a{i}.npy", value.array.astype(TYPES[value.dtype]))
            command.append(f"--input=a{i}.npy")
        results = [(case, value) for case in self.cases for value in case.results]
        command += [f"--output=r{i}.npy" for i in range(len(results))]
        assert subprocess.run(command, cwd=self.folder, check=False).returncode == 0, model
        for i, (case, value) in enumerate(results):
            with np.errstate(over="ignore"):
                expected = value.array.astype(TYPES[value.dtype])
            try:
                check(
                    f"{case.name} in {model}",
                    np.load(self.folder / f"r{i}.npy"),
                    expected,
                    case.tolerance,
                )
            except AssertionError as failure:
                yield str(failure)

    def run(self, *flags, before=True, validate=False):
        """Unless `before` is false, the graphs must give NumPy's values without the passes too."""
        self._write()
        command = ["precast-opt", *flags, "before.mlir", "-o", "after.mlir"]
        subprocess.run(command, cwd=self.folder, check=True)
        failures = [*self._wrong_ops(), *self._wrong_values("after.mlir")]
        if before:
            failures += self._wrong_values("before.mlir")
        assert not failures, "\n".join(failures)
        if validate:
            command = [*shlex.split(os.environ["PRECAST_VALIDATE"]), "after.mlir"]
            subprocess.run(command, cwd=self.folder, check=True)
