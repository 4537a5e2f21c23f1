"""What a hostile graph is made of. A dialect's class gives the primitives.

A graph is a few steps from one argument. Each step sees the values that the inputs give so far, so
it can aim: a layer's weights point along its input, and a factor or a shift takes the largest value
to the end of a type, or the least to the pole of a function. A step that does not suit its value
calls `need`, and another is tried.
"""

import math
from contextlib import contextmanager
from itertools import combinations

import numpy as np
from graph_builder import Unsuitable, need

from .norms import Norms
from .tracer import LARGEST
from .writer import tensor_type

# What an argument without a promise may hold.
LARGEST_UNPROMISED = 1e15
PROMISES = (
    None, None, (-1, 1), (-1, 1), (0, 1), (0, 255), (-2.7, 2.7), (-100, 100), (0.1, 10), (-8, -0.5),
    (999.9, 1000.3), (1e-6, 1e-3), (-1e-22, 1e-22), (-6e4, 6e4), (0, 65519), (-1e19, 1e19),
    (-3e38, 3e38),
)  # fmt: skip
CONSTANTS = (
    0, 1, -1, 0.5, 2, 3, -7.3, 0.1, 1.0004, 1.003, 255, 4096, 65504, 7e4, 1e9, 1e20, -1e30, 3e38,
    1e-3, 6.2e-5, 4e-8, 2e-8, 1e-12, -1e-20, 1e-30, 1e-39, np.inf,
)  # fmt: skip
# Just inside and just outside an edge, by the rounding of each type.
MARGINS = (0, 1e-7, 1e-6, 1e-4, 4e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.3, -1e-7, -1e-3, -1)
FUNCTIONS = (
    "abs", "negate", "relu", "exp", "log", "sqrt", "rsqrt", "reciprocal", "tanh", "sigmoid", "erf",
    "sin", "cos", "floor", "ceil",
)  # fmt: skip


def finite_ends(x):
    finite = x.array[np.isfinite(x.array)]
    need(finite.size)
    return float(finite.min()), float(finite.max())


class Steps(Norms):
    # These keep the shape and need no argument, so they can stand in a region.
    INNER_STEPS = {
        "scale": 3, "shift": 3, "function_of": 3, "activation": 3, "power": 1, "any_clamp": 1,
        "choice": 2, "square_layer": 2, "round_trip": 1,
    }  # fmt: skip
    STEPS = INNER_STEPS | {
        "norm": 14, "any_softmax": 4, "attention": 6, "layer": 8, "convolution": 10, "any_pool": 4,
        "to_the_edge": 5, "at_a_pole": 5, "combination": 4, "gate": 2, "any_reduction": 4,
        "rotation": 1, "move": 7, "formula": 3, "any_call": 1, "any_loop": 2, "any_branch": 1,
        "long_sum": 0.5, "large_average": 2,
    }  # fmt: skip

    def generate(self):
        self.tags, self.earlier = [], []
        with np.errstate(all="ignore"):
            x = self.input(self.start_shape())
            for _ in range(self.between(1, 4)):
                self.earlier.append(x)
                x = self.step(x, self.STEPS)
        return self.finish([x])

    def step(self, x, table):
        while True:
            (name,) = self.random.choices(list(table), table.values())
            lists = self.lines, self.ops, self.arguments, self.declarations, self.tags
            lengths, functions = [len(items) for items in lists], dict(self.functions)
            try:
                y = getattr(self, name)(x)
                need(np.isfinite(y.array).any() or not np.isfinite(x.array).any())
                self.tags.append(name)
                return y
            except Unsuitable:
                for items, length in zip(lists, lengths, strict=True):
                    del items[length:]
                for callee in self.functions.keys() - functions.keys():
                    del self.functions[callee]

    def inner_steps(self, x):
        for _ in range(self.between(1, 2)):
            x = self.step(x, self.INNER_STEPS)
        return x

    @contextmanager
    def perhaps_kept(self):
        """The bounds of an op that cannot move leave no room for the narrow type's rounding."""
        self.keeps = self.chance(0.2)
        try:
            yield
        finally:
            self.keeps = False

    # Inputs and constants.

    def start_shape(self):
        """Sizes are often equal, so that an op on the wrong axis still has the right shape."""
        size = self.pick(2, 3, 4, 4, 6, 8)
        if self.chance(0.3):
            return 2, self.between(2, 3), self.pick(3, min(size, 4)), min(size, 4)
        return self.pick(3, size), self.pick(size, size, 4), size

    def input(self, shape):
        """Each vector along the last axis follows one pattern between the ends of the promise."""
        promise = self.pick(*PROMISES)
        most = self.pick(LARGEST_UNPROMISED, LARGEST_UNPROMISED, 1e5, 1)
        low, high = promise or (-most, most)
        size, count = shape[-1], math.prod(shape[:-1])
        noise, rest = self.numbers.random((count, size)), min(max(0, low), high)
        hot = noise == noise.max(1, keepdims=True)
        uniform = low + (high - low) * noise
        patterns = (
            np.where(noise < 0.5, low, high),
            np.where(hot, high, low),
            np.where(hot, high, rest),
            np.where(hot, low, rest),
            np.full_like(noise, high),
            np.full_like(noise, low),
            np.full_like(noise, rest),
            high - abs(high) * self.pick(1e-3, 3e-7) * noise,
            uniform,
            uniform * 10 ** self.numbers.uniform(-40, 0, (count, 1)),
        )
        chosen = self.numbers.integers(0, len(patterns), count)
        if self.chance(0.4):
            # A whole sample at one end, for the sums across it.
            chosen[: count // shape[0]] = self.pick(4, 5)
        array = np.array(patterns)[chosen, np.arange(count)].clip(low, high).astype(np.float32)
        array = np.where(array.astype(float) > high, np.nextafter(array, -np.float32("inf")), array)
        array = np.where(array.astype(float) < low, np.nextafter(array, np.float32("inf")), array)
        return self.argument(array.reshape(shape), promise=promise)

    def twin(self, x):
        """Another tensor of the same type."""
        if not self.depth and x.element == "f32" and self.chance(0.4):
            return self.input(x.shape)
        if self.chance(0.4):
            return self.shuffle(x, self.any_axis(x))
        return self.mul(x, self.pick(1e-3, 0.9, -1, 50))

    def offsets(self, size):
        return self.numbers.standard_normal(size) * self.pick(0, 0.1, 1, 1, 50, 3e4)

    def weights(self, rows, outputs):
        """[outputs, inputs]. Each points along one of the rows, or along its signs, or anywhere."""
        rows = np.nan_to_num(rows[self.numbers.integers(0, len(rows), outputs)].astype(float))
        noise = self.numbers.standard_normal(rows.shape)
        match self.pick("direction", "direction", "signs", "signs", "ones", "random"):
            case "direction":
                weights = rows / (abs(rows).max(1, keepdims=True) + 1e-300)
            case "signs":
                weights = np.sign(rows - self.pick(0, rows.mean(1, keepdims=True))) * abs(noise)
            case "ones":
                weights = np.full(rows.shape, self.pick(1, 1.0005, 1.004))
            case _:
                weights = noise
        factors = np.where(noise[:, :1] > 1, -1, 1) * self.pick(1, 1, 1, 0.05, 20, 3e3, 1e-7)
        return weights * factors

    def along(self, x, axis, vector):
        shape = [len(vector) if i == axis else 1 for i in range(x.rank)]
        if x.rank > 1 and self.chance(0.2):
            return self.reshape(self.constant(vector, x.element), shape)
        return self.constant(np.reshape(vector, shape), x.element)

    # Short forms.

    def tensor(self, shape, element):
        return tensor_type(tuple(map(int, shape)), element)

    def add(self, a, b):
        return self.binary("add", a, b)

    def sub(self, a, b):
        return self.binary("sub", a, b)

    def mul(self, a, b):
        return self.binary("mul", a, b)

    def div(self, a, b):
        return self.binary("div", a, b)

    def add_bias(self, x, axis, vector):
        return self.add(x, self.along(x, axis, vector))

    def either_order(self, a, b):
        return (a, b) if self.chance(0.6) else (b, a)

    def any_axis(self, x):
        return self.between(0, x.rank - 1)

    def swaps(self, rank):
        pairs = combinations(range(rank), 2)
        return [[{a: b, b: a}.get(i, i) for i in range(rank)] for a, b in pairs]

    def halves(self, x, axis):
        need(x.shape[axis] > 1)
        middle = x.shape[axis] // 2
        return [
            self.slice(
                x,
                [start if i == axis else 0 for i in range(x.rank)],
                [size if i == axis else whole for i, whole in enumerate(x.shape)],
            )
            for start, size in ((0, middle), (middle, x.shape[axis] - middle))
        ]

    # Elementwise steps.

    def operand_for(self, x):
        """A number, or a vector along some axis."""
        number = self.pick(*CONSTANTS)
        if self.chance(0.5):
            return number
        axis = self.pick(x.rank - 1, self.any_axis(x))
        if self.chance(0.5):
            return self.along(x, axis, self.gamma(x.shape[axis]))
        return self.along(x, axis, [self.pick(1, number) for _ in range(x.shape[axis])])

    def scale(self, x):
        operands = self.either_order(x, self.operand_for(x))
        return self.binary(self.pick("mul", "mul", "div"), *operands)

    def shift(self, x):
        return self.binary(self.pick("add", "sub"), *self.either_order(x, self.operand_for(x)))

    def function_of(self, x):
        return self.unary(self.pick(*FUNCTIONS), x)

    def power(self, x):
        if self.chance(0.25):
            return self.binary("pow", self.pick(2, 0.5, 1e4, -2, 0, 1, x), x)
        return self.binary("pow", x, self.pick(2, 3, 0.5, -1, -2, -0.5, 0, 1.5, 7, 2.0005, 2049))

    def any_clamp(self, x):
        ends = self.pick((0, 6), (-1, 1), (1e-8, 1e9), (-65519, 65519), (0.1, 0.1), (-np.inf, 3))
        if self.chance(0.5):
            return self.clamp(x, *ends)
        return self.binary(self.pick("maximum", "minimum"), x, self.pick(*ends))

    def choice(self, x):
        low, high = finite_ends(x)
        limit = self.pick(0, 0, low, high, self.pick(*CONSTANTS))
        test = self.pick("greater", "greater", "greater_equal", "equal")
        other = self.pick(0, limit, -np.inf, 1e30, "log", "reciprocal", "exp", "sqrt", "negate")

        def formula(x):
            condition = self.compare(test, *self.either_order(x, limit))
            if self.chance(0.15):
                return self.mul(x, self.cast(condition, x.element))
            value = self.unary(other, x) if isinstance(other, str) else other
            return self.select(condition, *self.either_order(value, x))

        return self.fused(formula, x) if self.chance(0.6) else formula(x)

    def round_trip(self, x):
        element = self.pick("f16", "bf16", "i32")
        if element == "i32":
            need(not self.depth and abs(x.array).max() < 1e9)
        y = self.cast(x, element)
        if element != "i32" and self.chance(0.4):
            y = self.pick(self.scale, self.shift, self.square)(y)
        return self.cast(y, x.element)

    def activation(self, x):
        """GELU, SiLU and their kin; now and then with a gate that passes one, or is another's."""
        half, one = self.pick(*[(0.5, 1)] * 5, (0.6, 1), (0.5, 2), (-0.5, 1), (0.5, -1))
        slope = self.pick(0.70710678, 0.70710678, 1.702, 0.01, -1)
        name = self.pick("erf", "tanh", "sigmoid", "hard", "softplus")

        def formula(x, gate):
            if name == "softplus":
                return self.unary("log", self.add(self.unary("exp", x), one))
            if name == "hard":
                return self.div(self.mul(x, self.clamp(self.add(gate, 3), 0, 6)), 6)
            if name == "tanh":
                gate = self.multiply_add(self.binary("pow", gate, 3), 0.044715, gate)
            if name != "sigmoid" or self.chance(0.3):
                gate = self.mul(gate, slope)
            gate = self.unary(name, gate)
            if name == "sigmoid":
                return self.mul(*self.either_order(x, gate))
            if self.chance(0.5):
                return self.mul(self.mul(x, half), self.add(gate, one))
            return self.mul(x, self.mul(self.add(gate, one), half))

        if self.chance(0.15):
            return self.fused(formula, x, self.twin(x))
        return self.fused(lambda x: formula(x, x), x) if self.chance(0.6) else formula(x, x)

    def formula(self, x):
        """A few ops at random, in one body if the dialect has bodies."""

        def body(*values):
            values = list(values)
            for _ in range(self.between(2, 3)):
                other = self.pick(*values, self.pick(*CONSTANTS))
                name = self.pick("add", "sub", "mul", "div", "maximum", "minimum", None, None)
                if name:
                    values.append(self.binary(name, *self.either_order(values[-1], other)))
                else:
                    values.append(self.function_of(values[-1]))
            return values[-1]

        return self.fused(body, x, self.pick(x, self.twin(x)))

    def to_the_edge(self, x):
        """Takes the largest value to about the largest of a type, or of what `exp` can take."""
        low, high = finite_ends(x)
        limit = LARGEST[self.pick("f16", "f16", "f16", "bf16", "f32")]
        limit *= 1 - self.pick(*MARGINS)
        need(low or high)
        match self.pick("scale", "scale", "scale", "shift", "exp", "square"):
            case "shift":
                return self.add(x, limit - high)
            case "exp":
                return self.unary("exp", self.add(x, math.log(limit) - high))
            case "square":
                return self.square(self.mul(x, limit**0.5 / max(-low, high)))
        y = self.mul(x, limit / max(-low, high))
        # A layer draws its neighbours into the narrow type.
        size = x.shape[-1]
        return self.dense(y, np.eye(size) * self.pick(1, 0.5)) if self.chance(0.6) else y

    def at_a_pole(self, x):
        """Takes the least value to about zero, and then a function that is not defined there."""
        if self.chance(0.4):
            x = self.pick(self.square, self.layer, lambda x: self.unary("sigmoid", x))(x)
        low, _ = finite_ends(x)
        gap = self.pick(abs(low) * self.pick(*MARGINS), 1e-3, 1e-5, 2e-8, 1e-12, 1e-38)
        x = self.add(x, gap - low)
        if self.chance(0.3):
            x = self.dense(x, np.eye(x.shape[-1]) * self.pick(1, 1e-4, 1e-7))
        return self.unary(self.pick("log", "sqrt", "rsqrt", "reciprocal"), x)

    def combination(self, x):
        others = [y for y in self.earlier if y.shape == x.shape and y is not x]
        other = self.pick(*others) if others else self.pick(x, self.twin(x))
        name = self.pick("add", "add", "sub", "mul", "div", "maximum", "minimum")
        return self.binary(name, *self.either_order(x, other))

    def rotation(self, x):
        """Of pairs of channels; now and then by a sine and a cosine that do not belong together."""
        last = x.rank - 1
        need(x.shape[last] % 2 == 0)
        angles = np.tile(self.numbers.uniform(0, 7, (x.shape[-2], x.shape[last] // 2)), 2)
        angles = angles.reshape([1] * (x.rank - 2) + list(angles.shape))
        first, second = self.halves(x, last)
        turned = self.concat(
            [self.unary(self.pick("negate", "negate", "abs"), second), first], last
        )
        sines = np.sin(angles + self.pick(0, 0, 1.5))
        return self.add(
            self.mul(x, self.constant(np.cos(angles))), self.mul(turned, self.constant(sines))
        )

    # Layers and sums.

    def layer(self, x, outputs=None):
        rows = (x.array if x.aim is None else x.aim).reshape(-1, x.shape[-1])
        weights = self.weights(rows, outputs or self.pick(x.shape[-1], 2, 4, 5))
        y = self.dense(x, weights)
        return self.add_bias(y, x.rank - 1, self.offsets(len(weights))) if self.chance(0.4) else y

    def square_layer(self, x):
        return self.layer(x, x.shape[-1])

    def then_layer(self, x):
        """What a norm's bound is for. A step in between may keep the ball, or must lose it."""
        if self.chance(0.3):
            aim = x.aim
            x = self.step(x, {"move": 4, "scale": 1, "shift": 1, "combination": 1, "round_trip": 1})
            x.aim = aim if aim is not None and aim.shape == x.shape and self.chance(0.3) else None
        if self.chance(0.2):
            return x
        return self.convolution(x) if x.rank == 4 and self.chance(0.6) else self.layer(x)

    def gate(self, x):
        size = self.pick(2, 4)
        return self.layer(self.mul(self.activation(self.layer(x, size)), self.layer(x, size)))

    def window(self, x):
        need(x.rank == 4)
        kernel = [self.between(1, min(size, 2 + self.chance(0.3))) for size in x.shape[1:3]]
        pad = [int(size > 1 and self.chance(0.4)) for size in kernel for _ in range(2)]
        return kernel, pad

    def convolution(self, x):
        kernel, pad = self.window(x)
        channels = x.shape[3]
        groups = self.pick(1, 1, channels, math.gcd(channels, 2))
        outputs = groups * self.between(1, 2) if groups > 1 else self.between(2, 4)
        seen = np.lib.stride_tricks.sliding_window_view(
            x.array if x.aim is None else x.aim, kernel, (1, 2)
        )
        patches = seen.transpose(0, 1, 2, 4, 5, 3).reshape(-1, math.prod(kernel) * channels)
        whole = self.weights(patches, outputs).reshape(
            groups, -1, *kernel, groups, channels // groups
        )
        weight = np.concatenate([whole[group, ..., group, :] for group in range(groups)])
        return self.convolve(x, weight, self.offsets(outputs), pad, groups)

    def any_pool(self, x):
        return self.pool(x, self.pick("avg", "avg", "max"), *self.window(x))

    def any_reduction(self, x):
        kind, axes = self.pick("sum", "sum", "mean", "max", "min", "product"), [self.any_axis(x)]
        y = self.mean(axes, x) if kind == "mean" else self.reduce(kind, axes, x)
        return self.binary(self.pick("sub", "div", "mul"), x, y) if self.chance(0.5) else y

    def large_average(self, x):
        """The terms and their average fit f16, but not their sum."""
        y = self.clamp(self.mul(self.unary("abs", x), 1e9), 0, self.pick(2e4, 4e4, 6e4))
        return self.pool(y, "avg", *self.window(y)) if y.rank == 4 else self.mean([y.rank - 1], y)

    def long_sum(self, x):
        """In a narrow accumulator, many equal terms can each round the same way."""
        need(x.array.size > 40)
        row = self.reshape(self.pick(x, self.unary("abs", x)), [1, 1, x.array.size])
        return self.layer(row, 2) if self.chance(0.5) else self.reduce("sum", [2], row)

    # Moves.

    def swap_axes(self, x):
        return self.transpose(x, self.pick(*self.swaps(x.rank)))

    def move(self, x):
        axis = self.pick(x.rank - 1, self.any_axis(x))
        match self.pick("swap", "rotate", "reshape", "split", "concat", "pad", "slice", "shuffle"):
            case "swap":
                return self.swap_axes(x)
            case "rotate":
                return self.transpose(x, [*range(1, x.rank), 0])
            case "reshape":
                return self.reshape(x, self.random.sample(x.shape, x.rank))
            case "split" if x.rank == 4:
                a, b, c, d = x.shape
                return self.reshape(x, self.pick([a, b, c * d], [a, b * c, d], [a * b, c, d]))
            case "split":
                parts = math.gcd(x.shape[axis], 6 if x.shape[axis] != 6 else 2)
                sizes = self.either_order(parts, x.shape[axis] // parts)
                return self.reshape(x, [*x.shape[:axis], *sizes, *x.shape[axis + 1 :]])
            case "concat" if self.chance(0.3):
                return self.repeat(x, axis)
            case "concat":
                return self.concat(self.either_order(x, self.twin(x)), axis)
            case "pad":
                pairs = [self.either_order(int(i == axis), 0) for i in range(x.rank)]
                return self.pad(x, pairs, self.pick(0, 0, 5, -1e5, -np.inf))
            case "slice":
                return self.pick(*self.halves(x, axis))
        return self.shuffle(x, axis)

    # Control flow.

    def any_call(self, x):
        """Twice, so that one body meets two bounds."""
        name = self.function([x], lambda value: [self.inner_steps(value)])
        other = self.twin(x)
        results = [self.op("func.call", y, callee=f"@{name}", like=x.type) for y in (x, other)]
        return self.add(*results)

    def any_loop(self, x):
        def advance(value):
            y = self.inner_steps(value)
            return self.add(y, value) if self.chance(0.4) else y

        return self.loop(x, self.pick(0, 1, 2, 3, 5, 12), advance)

    def any_branch(self, x):
        return self.branch(x, self.inner_steps, self.inner_steps)
