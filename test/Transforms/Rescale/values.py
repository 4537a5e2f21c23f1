# RUN: rm -rf %t && %python %s %t
"""Networks whose values are far outside f16's range, with random weights, in three dialects.

Each is written once, over a class that either spells it or computes it in f64. After
precast-rescale, precast-run gives the same bits as before. After precast-optimize, every layer is
in f16, and the answer is NumPy's.
"""

import re
import subprocess
from pathlib import Path

import numpy as np
from run_tool import run, run_tests, save

ROWS, WIDTH = 6, 16
EPSILON = float(np.float32(1e-5))


class Computed:
    def constant(self, array):
        return np.float32(array).astype(float)

    def product(self, x, rows):
        """x times the transpose of `rows`."""
        return x @ rows.T

    def transpose(self, x):
        return x.T

    def add(self, a, b):
        return a + b

    def subtract(self, a, b):
        return a - b

    def multiply(self, a, b):
        return a * b

    def relu(self, x):
        return np.maximum(x, 0)

    def gate(self, x):
        return 1 / (1 + np.exp(-x))

    def mean(self, x):
        return x.mean(1, keepdims=True)

    def over_root(self, x, y):
        return x / np.sqrt(y)

    def softmax(self, x):
        powers = np.exp(x - x.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)


class Spelled:
    """A value is its name and the shape of its matrix."""

    def __init__(self):
        self.lines = []

    def write(self, name, operands, shape, attributes="", extra=()):
        pairs = [(value, self.type(sizes)) for value, sizes in operands] + list(extra)
        values, types = (", ".join(pair[i] for pair in pairs) for i in range(2))
        self.lines.append(
            f'%v{len(self.lines)} = "{self.DIALECT}.{name}"({values}) {{{attributes}}} '
            f": ({types}) -> {self.type(shape)}"
        )
        return f"%v{len(self.lines) - 1}", shape

    def binary(self, name, a, b, **more):
        return self.write(name, [a, b], np.broadcast_shapes(a[1], b[1]), **more)

    def constant(self, array):
        data = np.float32(array).tobytes().hex()
        text = f'{self.VALUE} = dense<"0x{data}"> : {self.type(array.shape)}'
        return self.write("const", [], array.shape, text)

    def add(self, a, b):
        return self.binary("add", a, b)

    def text(self, limit, result):
        promise = f"{{precast.range = array<f64: {-limit:e}, {limit:e}>}}"
        name, result_type = result[0], self.type(result[1])
        head = f"func.func @main(%x: {self.type((ROWS, WIDTH))} {promise}) -> {result_type} {{"
        return "\n".join([head, *self.PRELUDE, *self.lines, f"return {name} : {result_type}", "}"])


class Relay(Spelled):
    DIALECT, VALUE, PRELUDE, BATCH = "relay", "value", (), ()

    def type(self, shape):
        return f"tensor<{shape[0]}x{shape[1]}xf32>"

    def product(self, x, rows):
        return self.write("dense", [x, rows], (x[1][0], rows[1][0]))

    def transpose(self, x):
        return self.write("transpose", [x], x[1][::-1])

    def subtract(self, a, b):
        return self.binary("subtract", a, b)

    def multiply(self, a, b):
        return self.binary("multiply", a, b)

    def relu(self, x):
        return self.write("relu", [x], x[1])

    def gate(self, x):
        """Relay has no sigmoid of its own."""
        self.lines.append(
            f"%v{len(self.lines)} = tosa.sigmoid {x[0]} : ({self.type(x[1])}) -> {self.type(x[1])}"
        )
        return f"%v{len(self.lines) - 1}", x[1]

    def mean(self, x):
        return self.write("mean", [x], (x[1][0], 1), "axis = [1], keepdims = true")

    def over_root(self, x, y):
        root = self.write("sqrt", [y], y[1])
        return self.multiply(x, self.binary("divide", self.constant(np.ones((1, 1))), root))

    def softmax(self, x):
        return self.write("softmax", [x], x[1])


class Tosa(Spelled):
    DIALECT, VALUE, BATCH = "tosa", "values", (1,)
    PRELUDE = (
        '%zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>',
        '%shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>',
    )

    def type(self, shape):
        return f"tensor<1x{shape[0]}x{shape[1]}xf32>"

    def product(self, x, rows):
        zeros = [("%zero", "tensor<1xf32>")] * 2
        return self.write("matmul", [x, self.transpose(rows)], (x[1][0], rows[1][0]), extra=zeros)

    def transpose(self, x):
        return self.write("transpose", [x], x[1][::-1], "perms = array<i32: 0, 2, 1>")

    def subtract(self, a, b):
        return self.binary("sub", a, b)

    def multiply(self, a, b):
        return self.binary("mul", a, b, extra=[("%shift", "tensor<1xi8>")])

    def relu(self, x):
        return self.write("clamp", [x], x[1], "min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32")

    def gate(self, x):
        return self.write("sigmoid", [x], x[1])

    def reduce(self, name, x):
        return self.write(name, [x], (x[1][0], 1), "axis = 2 : i32")

    def mean(self, x):
        share = self.constant(np.full((1, 1), 1 / x[1][1]))
        return self.multiply(self.reduce("reduce_sum", x), share)

    def over_root(self, x, y):
        return self.multiply(x, self.write("rsqrt", [y], y[1]))

    def softmax(self, x):
        powers = self.write("exp", [self.subtract(x, self.reduce("reduce_max", x))], x[1])
        total = self.reduce("reduce_sum", powers)
        return self.multiply(powers, self.write("reciprocal", [total], total[1]))


class Linalg(Spelled):
    """Enough for a perceptron. Every value but a weight has the input's shape."""

    DIALECT, VALUE, BATCH = "arith", "value", ()
    X = f"tensor<{ROWS}x{WIDTH}xf32>"
    PRELUDE = (
        "%zero = arith.constant 0.0 : f32",
        f"%empty = tensor.empty() : {X}",
        f"%zeros = linalg.fill ins(%zero : f32) outs(%empty : {X}) -> {X}",
    )
    type = Relay.type

    def write(self, name, *rest):
        return super().write({"const": "constant"}[name], *rest)

    def structured(self, head, inputs, output, body=""):
        names = ", ".join(name for name, _ in inputs)
        types = ", ".join(self.type(shape) for _, shape in inputs)
        self.lines.append(
            f"%v{len(self.lines)} = linalg.{head} ins({names} : {types}) "
            f"outs({output} : {self.X}) {body} -> {self.X}"
        )
        return f"%v{len(self.lines) - 1}", (ROWS, WIDTH)

    def generic(self, inputs, arguments, body):
        rows = ["0" if shape[0] == 1 else "i" for _, shape in inputs] + ["i"]
        maps = ", ".join(f"affine_map<(i, j) -> ({row}, j)>" for row in rows)
        head = f'generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}'
        region = f"{{ ^bb0({arguments}, %out: f32): {body}\nlinalg.yield %y : f32 }}"
        return self.structured(head, inputs, "%empty", region)

    def product(self, x, rows):
        return self.structured("matmul", [x, rows], "%zeros")

    def constant(self, array):
        """A weight is stored transposed, as the product takes it."""
        return super().constant(array.T.copy() if array.shape[0] > 1 else array)

    def add(self, a, b):
        return self.generic([a, b], "%a: f32, %b: f32", "%y = arith.addf %a, %b : f32")

    def relu(self, x):
        return self.generic([x], "%a: f32", "%y = arith.maximumf %a, %zero : f32")


def layer(g, numbers, x, gain):
    return g.product(x, g.constant(numbers.normal(0, gain / WIDTH**0.5, (WIDTH, WIDTH))))


def bias(g, numbers, x, size):
    return g.add(x, g.constant(numbers.normal(0, size, (1, WIDTH))))


def rms_norm(g, x, epsilon=EPSILON):
    return g.over_root(x, g.add(g.mean(g.multiply(x, x)), g.constant(np.full((1, 1), epsilon))))


def perceptron(gain):
    def network(g, numbers, x):
        hidden = g.relu(bias(g, numbers, layer(g, numbers, x, gain), gain))
        return layer(g, numbers, hidden, 1 / gain)

    return network


def gated(g, numbers, x):
    normed = rms_norm(g, x)
    gate = layer(g, numbers, normed, 2)
    product = g.multiply(g.multiply(gate, g.gate(gate)), layer(g, numbers, normed, 3e4))
    return g.add(x, layer(g, numbers, product, 1 / 3e4))


def attention(g, numbers, x):
    scores = g.product(layer(g, numbers, x, 1e6), layer(g, numbers, x, 1e-6))
    context = g.product(g.softmax(scores), g.transpose(layer(g, numbers, x, 1e6)))
    return layer(g, numbers, context, 1e-6)


def residual(g, numbers, x):
    """The epsilon is as large as the variance, so a wrong one shows."""
    stream = layer(g, numbers, x, 1e6)
    for _ in range(2):
        normed = rms_norm(g, g.subtract(stream, g.mean(stream)), 1e12)
        stream = g.add(stream, layer(g, numbers, g.relu(layer(g, numbers, normed, 1)), 1e6))
    return layer(g, numbers, rms_norm(g, stream, 1e12), 1)


def wide_ends(g, numbers, x):
    return layer(g, numbers, g.relu(layer(g, numbers, x, 1)), 10)


def transformed(option):
    command = ["precast-opt", "model.mlir", option, "-o", "changed.mlir"]
    subprocess.run(command, check=True)
    run("changed.mlir --input x.npy --output y.npy")
    return Path("changed.mlir").read_text(), np.load("y.npy")


def check(network, limit=1.0, dialects=(Relay, Tosa)):
    x = np.float32(np.random.default_rng(0).uniform(-limit, limit, (ROWS, WIDTH)))
    expected = network(Computed(), np.random.default_rng(1), x.astype(float))
    for dialect in dialects:
        g = dialect()
        result = network(g, np.random.default_rng(1), ("%x", x.shape))
        Path("model.mlir").write_text(g.text(limit, result))
        save(x=x.reshape(g.BATCH + x.shape))
        original, before = transformed("--verify-each")
        rescaled, after = transformed("--precast-rescale=evidence=proved")
        assert rescaled != original and after.tobytes() == before.tobytes(), dialect
        for evidence in ("proved", "assumed"):
            narrow, y = transformed(f"--precast-optimize=precision=f16 evidence={evidence}")
            layers = re.findall(r"(?:dense\"|matmul).*? : \(?tensor<[\dx]+(f\d+)>", narrow)
            assert set(layers) == {"f16"}, (dialect, evidence, layers)
            error = np.abs(y - expected).max() / np.abs(expected).max()
            assert error < 0.005, (dialect, evidence, error)


def test_too_large():
    check(perceptron(1e6), dialects=(Relay, Tosa, Linalg))


def test_too_small():
    check(perceptron(1e-8), dialects=(Relay, Tosa, Linalg))


def test_gated_product():
    check(gated)


def test_attention():
    check(attention)


def test_residual_sums_and_norms():
    check(residual)


def test_argument_and_result():
    check(wide_ends, limit=1e7)


run_tests(globals())
