# RUN: %python %s
"""A sum is matched with its data through random reshapes and transposes only where NumPy agrees.

The data, its squares and the inverse of their sum each take random moves. The same moves, on an
array of the elements' numbers, show which elements each sum holds and which it then multiplies.
"""

import math
import re
import subprocess

import numpy as np
from graph_builder import type_text

CASES = 1500
random = np.random.default_rng(0)


def factorize(count):
    """A random shape of three axes."""
    shape = [1, 1, 1]
    for prime in (2, 3):
        while count % prime == 0:
            shape[random.integers(3)] *= prime
            count //= prime
    return tuple(shape)


class Function:
    def __init__(self):
        self.lines = []

    def emit(self, op, operands, array, attributes=""):
        """A value is its name and its array."""
        name = f"%{len(self.lines)}"
        names = ", ".join(each for each, _ in operands)
        types = ", ".join(type_text(each.shape, "f32") for _, each in operands)
        result = type_text(array.shape, "f32")
        self.lines.append(
            f'{name} = "relay.{op}"({names}) {{{attributes}}} : ({types}) -> {result}'
        )
        return name, array

    def reshape(self, value, shape):
        sizes = ", ".join(map(str, shape))
        return self.emit(
            "reshape", [value], value[1].reshape(shape), f"newshape = array<i64: {sizes}>"
        )

    def move(self, value):
        for _ in range(random.integers(3)):
            if random.random() < 0.5:
                value = self.reshape(value, factorize(value[1].size))
                continue
            axes = random.permutation(3)
            listed = f"axes = array<i64: {', '.join(map(str, axes))}>"
            value = self.emit("transpose", [value], value[1].transpose(axes), listed)
        return value


def make_case(number):
    """The text, the bit of each element of the data, and the bits in the sum that it meets."""
    shape = factorize(random.choice([8, 12, 16, 24, 36]))
    x = "%x", (1 << np.arange(math.prod(shape))).reshape(shape)
    f = Function()
    squares = f.move(f.emit("multiply", [x, x], x[1]))
    axis = random.integers(3)
    kept = f"axis = array<i64: {axis}>, keepdims = true"
    total = f.emit("sum", [squares], squares[1].sum(axis, keepdims=True), kept)
    epsilon = f.emit("const", [], np.zeros(()), "value = dense<1.0> : tensor<f32>")
    root = f.move(f.emit("sqrt", [f.emit("add", [total, epsilon], total[1])], total[1]))
    data = f.move(x)
    if any(a != b and b != 1 for a, b in zip(data[1].shape, root[1].shape, strict=True)):
        return make_case(number)
    f.emit("divide", [data, root], data[1])
    body = "\n".join(f.lines)
    text = f"func.func @f{number}(%x: {type_text(shape, 'f32')}) {{\n{body}\nreturn\n}}\n"
    return text, data[1], np.broadcast_to(root[1], data[1].shape)


cases = [make_case(number) for number in range(CASES)]
module = "".join(text for text, _, _ in cases)
output = subprocess.check_output(["test-find-norms", "-"], input=module, text=True)
found = dict(re.findall(r"@f(\d+)\nrelay.divide: length along \[(.*?)\]", output))
norms = 0
for number, (text, data, sums) in enumerate(cases):
    is_norm = np.all(data & sums)
    norms += is_norm
    if str(number) in found:
        axes = tuple(map(int, re.findall(r"\d", found[str(number)])))
        assert is_norm and np.all(sums == sums.max(axes, keepdims=True)), text
print(f"{len(found)} of {norms} norms were found among {CASES} cases")
# Shapes that cut across each other, as 2 x 3 and 3 x 2 do, are refused even where they cancel.
assert 0.8 * norms <= len(found) and norms <= 0.8 * CASES
