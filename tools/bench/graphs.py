"""Writes the benchmark's models, in MLIR's generic syntax.

A Function collects lines of text, in which a weight is only a name. `write` parses the text and
then attaches the arrays, so that large weights never pass through text.

    f = Function()
    write(path, f.returning(f.transpose(f.const(array), 1, 0)))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from precast.exporter.output import resource, write_module
from torch_mlir import ir

_TYPES = {"float32": "f32", "float64": "f64", "int64": "i64"}
Shape = tuple[int, ...]


def _tensor_type(shape: Shape, element: str) -> str:
    return f"tensor<{'x'.join([*map(str, shape), element])}>"


@dataclass(frozen=True)
class Value:
    name: str
    shape: Shape
    element: str = "f32"

    @property
    def type(self) -> str:
        return _tensor_type(self.shape, self.element)


def random_weights(count: int, dtype: str = "float32") -> np.ndarray:
    """A normal distribution like that of trained weights. A block of prime length repeats."""
    block = np.random.default_rng(0).normal(0, 1e6 if dtype == "int64" else 0.02, 1_000_003)
    return np.resize(block.astype(dtype), count)


class Function:
    """A function under construction. Methods that are named for an op build TOSA."""

    def __init__(self, name: str = "main") -> None:
        self.name = name
        self.arguments: list[Value] = []
        self.lines: list[str] = []
        self.arrays: dict[int, np.ndarray] = {}  # By the index of the op.
        self.splats: dict[tuple[Shape, str], Value] = {}

    def argument(self, *shape: int) -> Value:
        self.arguments.append(Value(f"%arg{len(self.arguments)}", shape))
        return self.arguments[-1]

    def op(
        self, name: str, operands: Sequence[Value], shape: Shape, attrs: str = "", of: str = "f32"
    ) -> Value:
        """Appends an op whose one result has the shape, and elements of the type `of`."""
        result = Value(f"%{len(self.lines)}", shape, of)
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        self.lines.append(
            f'{result.name} = "{name}"({names}) {{{attrs}}} : ({types}) -> {result.type}'
        )
        return result

    def const(self, array: np.ndarray, dialect: str = "tosa") -> Value:
        element = _TYPES[array.dtype.name]
        key = f"{self.name}_{len(self.lines)}"
        name = "values" if dialect == "tosa" else "value"
        attrs = f"{name} = dense_resource<{key}> : {_tensor_type(array.shape, element)}"
        self.arrays[len(self.lines)] = array
        return self.op(f"{dialect}.const", [], array.shape, attrs, element)

    def zeros(self, *shape: int, of: str = "f32") -> Value:
        if (shape, of) not in self.splats:
            zero = "0.0" if of == "f32" else "0"
            attrs = f"values = dense<{zero}> : {_tensor_type(shape, of)}"
            self.splats[shape, of] = self.op("tosa.const", [], shape, attrs, of)
        return self.splats[shape, of]

    def transpose(self, x: Value, *order: int) -> Value:
        attrs = f"perms = array<i32: {', '.join(map(str, order))}>"
        return self.op("tosa.transpose", [x], tuple(x.shape[axis] for axis in order), attrs)

    def concat(self, parts: Sequence[Value], axis: int, name: str = "tosa.concat") -> Value:
        shape = list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        return self.op(name, parts, tuple(shape), f"axis = {axis} : i32")

    def mul(self, x: Value, y: Value) -> Value:
        """`y` broadcasts to `x`."""
        return self.op("tosa.mul", [x, y, self.zeros(1, of="i8")], x.shape)

    def conv2d(self, x: Value, weight: Value) -> Value:
        """NHWC by OHWI, padded to keep the image's size."""
        channels, height, width, _ = weight.shape
        attrs = (
            f"pad = array<i64: 0, {height - 1}, 0, {width - 1}>, stride = array<i64: 1, 1>, "
            "dilation = array<i64: 1, 1>, acc_type = f32"
        )
        operands = [x, weight, self.zeros(channels), self.zeros(1), self.zeros(1)]
        return self.op("tosa.conv2d", operands, (*x.shape[:3], channels), attrs)

    def batch_norm(self, x: Value, axis: int) -> Value:
        """What is left of one when its parameters are folded: a scale and a shift."""
        shape = [size if i == axis else 1 for i, size in enumerate(x.shape)]
        steps = np.linspace(0.5, 1, x.shape[axis], dtype=np.float32).reshape(shape)
        x = self.mul(x, self.const(steps))
        return self.op("tosa.add", [x, self.const(steps)], x.shape)

    def returning(self, result: Value) -> "Function":
        """Ends the function."""
        arguments = ", ".join(f"{value.name}: {value.type}" for value in self.arguments)
        self.lines.insert(0, f"func.func @{self.name}({arguments}) -> {result.type} {{")
        self.lines.append(f"return {result.name} : {result.type} }}")
        return self


def _attach(op: ir.Operation, array: np.ndarray, key: str, inline: bool) -> None:
    name = "values" if op.name == "tosa.const" else "value"
    if inline:
        op.attributes[name] = ir.DenseElementsAttr.get(array, type=op.result.type)
    else:
        op.attributes[name] = resource(key, array, op.result.type)


def _text(functions: Sequence[Function]) -> str:
    return "\n".join(line for function in functions for line in function.lines)


def write_text(path: Path, *functions: Function) -> Path:
    """The quicker way for many small weights."""
    # A blob starts with its alignment.
    blobs = ",\n".join(
        f'{function.name}_{index}: "0x08000000{array.tobytes().hex()}"'
        for function in functions
        for index, array in function.arrays.items()
    )
    resources = "{-# dialect_resources: { builtin: {" + blobs + "} } #-}"
    path.write_text(f"{_text(functions)}\n{resources}\n")
    return path


def write(path: Path, function: Function, inline: bool = False) -> Path:
    """Writes bytecode."""
    # Replacing a file makes ext4 write the new one to disk at once, which disturbs the timing.
    path.unlink(missing_ok=True)
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(_text([function]))
        ops = module.body.operations[0].regions[0].blocks[0].operations
        for index, array in function.arrays.items():
            _attach(ops[index], array, f"weight{index}", inline)
        write_module(module, path)
    return path
