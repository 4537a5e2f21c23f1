"""Random graphs that the TOSA specification allows.

`TosaGraph` gives random_graph its primitives and its steps. The tables at its top weigh the steps
by name. A step calls `need` on what it requires of its value, and another is tried if that fails.
"""

import numpy as np
from graph_builder import BATCH, Value, need
from random_graph import RandomGraph

INTEGERS = ("i8", "i16", "i32")
CASTS = {
    "i1": INTEGERS,
    "f32": (*INTEGERS, "f16", "bf16"),
    "f16": (*INTEGERS, "f32", "f32"),
    "bf16": (*INTEGERS, "f32", "f32"),
    "i8": ("i1", "i16", "i32", "f32", "f16"),
    "i16": ("i1", "i8", "i32", "f32", "bf16"),
    "i32": ("i1", "i8", "i16", "i64", "f32", "f32"),
    "i64": ("i32",),
}


def is_number(x):
    return x.is_float or x.element in ("i32", "i64")


class TosaGraph(RandomGraph):
    CONSTANT = "tosa.const", "values"
    ELEMENTS = ("i1", "i8", "i16", "i32", "i32", "i64", "f16")
    BODY_STEPS = {"unary": 3, "binary": 3, "clamp": 2, "scale_and_shift": 2, "bits": 2, "select": 1}
    LAYOUT_FREE_STEPS = BODY_STEPS | dict.fromkeys(
        ["reduce", "pad", "slice", "tile", "reverse", "any_concat", "any_cast", "residual"], 1
    )
    STEPS = LAYOUT_FREE_STEPS | {
        "convolution": 14, "matmul": 4, "pool": 3, "sandwich": 4, "any_transpose": 3,
        "any_reshape": 3, "batch_norm": 1, "compare": 1, "argmax": 1, "gather": 2, "pack": 1,
        "softmax": 1, "branch": 1, "loop": 1, "call": 1,
    }  # fmt: skip

    def shorten(self, shape):
        return shape

    def sizes(self, items):
        array = np.array(items, np.int64)
        value = Value(self.fresh_name(), array, "index", array.shape)
        value.other_type = f"!tosa.shape<{len(items)}>"
        text = f"values = dense<{array.tolist() or ''}> : tensor<{len(items)}xindex>"
        self.write([value], "tosa.const_shape", [], text)
        return value

    def scalar(self, number, element, rank=1):
        return self.literal(np.full([1] * rank, number), element, inline=True)

    def zero_points(self, x):
        return [self.scalar(0, x.element)] * 2

    def reshape(self, x, shape):
        shape = [-1 if None in x.sizes and size % BATCH == 0 else size for size in shape]
        need(shape.count(-1) < 2)
        return self.op("tosa.reshape", x, self.sizes(shape))

    def transpose(self, x, order):
        return self.op("tosa.transpose", x, perms=f"array<i32: {str(order)[1:-1]}>")

    def concat(self, parts, axis):
        need(parts[0].element != "i64")
        return self.op("tosa.concat", *parts, axis=axis)

    def cast(self, x, element):
        return self.op("tosa.cast", x, to=element)

    def arithmetic(self, name, a, b):
        need(is_number(a))
        if name == "multiply":
            return self.op("tosa.mul", a, b, self.scalar(0, "i8"))
        return self.op("tosa.sub" if name == "subtract" else f"tosa.{name}", a, b)

    def any_cast(self, x):
        element = self.pick(*CASTS[x.element])
        need(x.exact or element[0] != "i")
        return self.cast(x, element)

    def unary(self, x):
        need(is_number(x))
        name = self.pick("abs", "negate", "identity", "smooth", "smooth", "round", "positive")
        if name == "negate":
            return self.op("tosa.negate", x, *self.zero_points(x))
        if name in ("abs", "identity"):
            return self.op(f"tosa.{name}", x)
        need(x.is_float)
        if name == "round":
            need(x.exact)
            return self.op(self.pick("tosa.floor", "tosa.ceil"), x)
        if name == "smooth":
            name = self.pick("exp", "tanh", "sigmoid", "erf", "sin", "cos")
            return self.op(f"tosa.{name}", x, exact=False)
        x = self.arithmetic("add", self.op("tosa.abs", x), self.scalar(0.5, x.element, x.rank))
        if self.chance(0.25):
            power = self.scalar(self.pick(0.5, 2, -1), x.element, x.rank)
            return self.op("tosa.pow", x, power, exact=False)
        return self.op(self.pick("tosa.rsqrt", "tosa.reciprocal", "tosa.log"), x, exact=False)

    def binary(self, x):
        name = self.pick("add", "subtract", "multiply", "maximum", "minimum")
        return self.arithmetic(name, *self.either_order(x, self.partner(x)))

    def bits(self, x):
        need(not x.is_float)
        kind = "logical" if x.element == "i1" else "bitwise"
        name = self.pick("not", "and", "or", "xor", "shift", "divide")
        if name == "not":
            return self.op(f"tosa.{kind}_not", x)
        if name in ("and", "or", "xor"):
            return self.op(f"tosa.{kind}_{name}", x, self.partner(x))
        need(x.element == "i32")
        other = self.partner(x, positive=True)
        if name == "shift":
            return self.op("tosa.arithmetic_right_shift", x, other, round=self.chance(0.5))
        if self.chance(0.3):
            return self.op("tosa.mul", x, other, self.scalar(2, "i8"))
        return self.op("tosa.intdiv", x, other)

    def clamp(self, x):
        need(x.is_float or x.element in ("i8", "i16"))
        top = {"f32": "3.40282347E+38", "f16": "65504.0", "bf16": "3.38953e+38"}.get(x.element)
        low, high = self.pick(("0.0", top), ("0.0", "6.0"), ("-1.0", "1.5")) if top else (-1, 3)
        return self.op(
            "tosa.clamp", x, min_val=f"{low} : {x.element}", max_val=f"{high} : {x.element}"
        )

    def compare(self, x):
        other = self.partner(x)
        need(is_number(x) and x.exact and other.exact)
        name = self.pick("tosa.equal", "tosa.greater", "tosa.greater_equal")
        return self.op(name, x, other, to="i1")

    def select(self, x):
        if x.exact and self.chance(0.6):
            condition = self.compare(x)
        else:
            condition = self.parameter([size or 1 for size in x.sizes], "i1")
        return self.op("tosa.select", condition, x, self.partner(x), to=x.element)

    def reduce(self, x):
        need(x.rank)
        kinds = ("all", "any") if x.element == "i1" else ("max", "min", *["sum"] * 2 * is_number(x))
        return self.op(f"tosa.reduce_{self.pick(*kinds)}", x, axis=self.between(0, x.rank - 1))

    def argmax(self, x):
        need(x.rank and x.exact and (x.is_float or x.element == "i8"))
        return self.op("tosa.argmax", x, to="i32", axis=self.static_axis(x))

    def softmax(self, x):
        need(x.is_float)
        axis = self.static_axis(x)
        x = self.arithmetic("subtract", x, self.op("tosa.reduce_max", x, axis=axis))
        x = self.op("tosa.exp", x, exact=False)
        total = self.op("tosa.reduce_sum", x, axis=axis)
        return self.arithmetic("multiply", x, self.op("tosa.reciprocal", total))

    def pad(self, x):
        need(x.rank)
        amounts = [self.pick(0, 0, 1) if size else 0 for size in x.sizes for _ in range(2)]
        return self.op("tosa.pad", x, self.sizes(amounts), self.scalar(self.pick(0, 1), x.element))

    def slice(self, x):
        need(x.rank and None not in x.sizes)
        start = [self.between(0, size // 2) for size in x.shape]
        size = [self.between(1, n - first) for n, first in zip(x.shape, start, strict=True)]
        return self.op("tosa.slice", x, self.sizes(start), self.sizes(size))

    def tile(self, x):
        need(x.rank)
        return self.op("tosa.tile", x, self.sizes([self.pick(1, 1, 2) for _ in x.shape]))

    def reverse(self, x):
        return self.op("tosa.reverse", x, axis=self.static_axis(x))

    def gather(self, x):
        need(x.rank == 3 and None not in x.sizes and x.element not in ("i1", "i64"))
        indices = self.numbers.integers(0, x.shape[1], (x.shape[0], 3))
        return self.op("tosa.gather", x, self.literal(indices, "i32"))

    def pack(self, x):
        need(0 < x.rank < 5 and None not in x.sizes)
        joined = self.concat([x, self.parameter(x.shape, x.element, exact=x.exact)], 0)
        return self.any_transpose(self.reshape(joined, [2, *x.shape]))

    def batch_norm(self, x, axis=None):
        need(x.is_float)
        axis = self.static_axis(x) if axis is None else axis
        variance = self.per_channel(x, axis, positive=True)
        variance = self.arithmetic("add", variance, self.scalar(1e-3, x.element, x.rank))
        if self.chance(0.7):
            inverse = self.op("tosa.rsqrt", variance)
        else:
            root = self.op("tosa.pow", variance, self.scalar(0.5, x.element, x.rank))
            inverse = self.op("tosa.reciprocal", root)
        x = self.arithmetic("subtract", x, self.per_channel(x, axis))
        x = self.arithmetic("multiply", x, inverse)
        x = self.arithmetic("multiply", x, self.per_channel(x, axis))
        return self.arithmetic("add", x, self.per_channel(x, axis))

    def window(self, x, dilates):
        """TOSA wants strides that divide exactly, and a pool less padding than its kernel."""
        need(None not in x.sizes[1:])
        kernel, pad, stride, dilation = [], [], [], []
        for size in x.shape[1:-1]:
            kernel.append(self.between(1, min(3, size)))
            dilation.append(2 if dilates and size > 4 and self.chance(0.3) else 1)
            pad += self.between(0, min(1, kernel[-1] - 1), 2) if self.chance(0.4) else [0, 0]
            room = size + sum(pad[-2:]) - (kernel[-1] - 1) * dilation[-1] - 1
            stride.append(2 if room % 2 == 0 and self.chance(0.3) else 1)
        return kernel, {"pad": pad, "stride": stride, "dilation": dilation if dilates else None}

    def accumulator(self, x):
        return "f16" if x.element == "f16" and self.chance(0.3) else "f32"

    def convolution(self, x):
        need(x.is_float and x.rank in (4, 5))
        return self.between_norms(x, x.rank - 1, self.plain_convolution)

    def plain_convolution(self, x):
        name = (
            "conv3d"
            if x.rank == 5
            else self.pick("conv2d", "conv2d", "depthwise_conv2d", "transpose_conv2d")
        )
        kernel, window = self.window(x, dilates=True)
        inputs, outputs = x.shape[-1], self.channels(x.shape[-1])
        shape = [outputs, *kernel, inputs]
        if name == "depthwise_conv2d":
            shape = [*kernel, inputs, self.between(1, 2)]
            outputs = inputs * shape[3]
        elif name == "transpose_conv2d":
            pad = [self.between(-(size > 1), 1) for size in kernel for _ in range(2)]
            window = {"out_pad": pad, "stride": self.between(1, 2, 2)}
        weight = self.weight(shape, x, int(np.prod(shape)) // outputs)
        bias = self.parameter([outputs if self.chance(0.8) else 1], x.element)
        operands = x, weight, bias, *self.zero_points(x)
        return self.op(f"tosa.{name}", *operands, acc_type=self.accumulator(x), **window)

    def matmul(self, x):
        need(x.element in ("f32", "f16") and x.rank > 1)
        if x.rank != 3:
            x = self.reshape(x, [1, x.array.size // x.shape[-1], x.shape[-1]])
        axis = self.pick(2, 2, 1)

        def product(x):
            need(x.sizes[0])
            batch, inputs, outputs = len(x.array), x.shape[axis], self.channels(x.shape[axis])
            if axis == 2:
                operands = x, self.weight([batch, inputs, outputs], x, inputs)
            else:
                operands = self.weight([batch, outputs, inputs], x, inputs), x
            return self.op("tosa.matmul", *operands, *self.zero_points(x), to=self.accumulator(x))

        return self.between_norms(x, axis, product)

    def pool(self, x):
        need(x.is_float and x.rank == 4)
        kernel, window = self.window(x, dilates=False)
        if self.chance(0.5):
            return self.op("tosa.max_pool2d", x, kernel=kernel, **window)
        window |= {"kernel": kernel, "acc_type": self.accumulator(x), "exact": False}
        return self.op("tosa.avg_pool2d", x, *self.zero_points(x), **window)

    def branch(self, x):
        need(self.depth < 2)
        condition = self.parameter([], "i1")
        arms = [self.block([x], lambda a: [self.same_type(a)], "tosa.yield") for _ in range(2)]
        taken = arms[0 if condition.array else 1][1]
        return self.compound("tosa.cond_if", [condition, x], taken, [text for text, _ in arms])[0]

    def loop(self, x):
        need(self.depth < 2)
        trips = self.between(0, 3)
        advance, _, last = self.loop_body(x, trips)
        state = [self.scalar(0, "i32", 0), x]

        def goes_on(count, _):
            return [self.op("tosa.greater", self.scalar(trips, "i32", 0), count, to="i1")]

        def body(count, value):
            return [self.arithmetic("add", count, self.scalar(1, "i32", 0)), advance(value)]

        regions = [self.block(state, part, "tosa.yield")[0] for part in (goes_on, body)]
        return self.compound("tosa.while_loop", state, [state[0], last], regions)[1]
