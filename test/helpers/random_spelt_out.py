"""The steps that StableHLO and linalg share, since their exporters spell each layer out.

A third of these graphs have NaN, infinities and signed zeros among their constants and inputs.
"""

import math

import numpy as np
from generic_ir import is_float
from graph_builder import BATCH, need
from numpy_upstream import FLOAT_RELATIONS
from random_graph import RandomGraph

SPECIAL_VALUES = (np.nan, np.inf, -np.inf, -0.0, -0.0, 0.0)


def broadcast_sizes(values):
    """The sizes that the values have together, by NumPy's rule."""
    shape = np.broadcast_shapes(*(x.shape for x in values))
    open_axes = {len(shape) - x.rank + x.sizes.index(None) for x in values if None in x.sizes}
    return tuple(None if axis in open_axes else size for axis, size in enumerate(shape))


def is_number(x):
    return x.element != "i1"


class SpeltOutGraph(RandomGraph):
    """A subclass also gives `number`, `function`, `compared`, `where`, `fused` and `reduction`."""

    BODY_STEPS = {
        "unary": 3, "binary": 3, "clamp": 2, "scale_and_shift": 2, "bits": 1, "select": 1,
        "activation": 2, "invert": 1,
    }  # fmt: skip
    LAYOUT_FREE_STEPS = BODY_STEPS | dict.fromkeys(
        ["reduce", "pad", "slice", "any_concat", "any_cast", "residual"], 1
    )
    STEPS = LAYOUT_FREE_STEPS | {
        "convolution": 16, "matmul": 8, "pool": 4, "sandwich": 3, "any_transpose": 2,
        "any_reshape": 2, "any_cast": 2, "batch_norm": 2, "layer_norm": 2, "softmax": 1,
        "compare": 1, "argmax": 1, "gather": 2, "stretch": 2, "positions": 1, "branch": 1,
        "loop": 2, "call": 2,
    }  # fmt: skip

    def __init__(self, seed):
        super().__init__(seed)
        self.has_special_values = self.chance(1 / 3)

    def draw(self, shape, element, **kind):
        array = np.array(super().draw(shape, element, **kind))
        if self.has_special_values and is_float(element) and array.size and self.chance(0.25):
            for _ in range(self.between(1, 3)):
                array.flat[self.between(0, array.size - 1)] = self.pick(*SPECIAL_VALUES)
        return array

    def result(self, *arguments):
        value = super().result(*arguments)
        # Such a size would later be taken for the dynamic one.
        need(not self.dynamic or all(size is None or size % BATCH for size in value.sizes))
        return value

    def channels(self, inputs):
        """Now and then a small result of a weight that is worth compressing."""
        return 1100 // inputs + 1 if inputs > 5 and self.chance(0.3) else super().channels(inputs)

    def shorten(self, shape):
        while shape and shape[0] == 1 and self.chance(0.8):
            shape = shape[1:]
        return shape

    def sizes_after_reshape(self, x, shape):
        sizes = tuple(None if None in x.sizes and n % BATCH == 0 else n for n in shape)
        need(sizes.count(None) == x.sizes.count(None))
        return sizes

    def some_axes(self, x):
        need(x.rank)
        return sorted(self.random.sample(range(x.rank), self.between(1, min(x.rank, 3))))

    def with_number(self, name, x, number):
        return self.fused(lambda a: self.arithmetic(name, a, self.number(number, a)), x)

    def any_cast(self, x):
        element = self.pick(*self.ELEMENTS, "f32", "f32", "f32")
        need(x.exact or is_float(element))
        return self.cast(x, element)

    def unary(self, x):
        need(is_number(x))
        kind = self.pick("sign", "smooth", "round", "positive") if x.is_float else "sign"
        if kind == "sign":
            need(x.element[0] != "u")
            return self.function(self.pick("abs", "negate"), x)
        if kind == "round":
            need(x.exact)
            return self.function(self.pick("floor", "ceil"), x)
        if kind == "smooth":
            name = self.pick("exp", "expm1", "tanh", "sigmoid", "erf", "sin", "cos", "square")
            return self.function(name, x, exact=False)

        def of_positive(a):
            a = self.with_number("add", self.function("abs", a), 0.5)
            if self.chance(0.25):
                return self.with_number("power", a, self.pick(0.5, 2, -1))
            return self.function(self.pick("rsqrt", "sqrt", "log"), a, exact=False)

        return self.fused(of_positive, x)

    def invert(self, x):
        """This shows the sign of a zero."""
        need(x.is_float and x.exact)
        return self.fused(lambda a: self.arithmetic("divide", self.number(1, a), a), x)

    def activation(self, x):
        need(x.is_float)
        if self.chance(0.3):
            return self.fused(
                lambda a: self.arithmetic("multiply", a, self.function("sigmoid", a, exact=False)),
                x,
            )
        return self.relu(x)

    def binary(self, x):
        need(is_number(x))
        name = self.pick("add", "subtract", "multiply", "maximum", "minimum", "divide", "remainder")
        if name not in ("divide", "remainder"):
            return self.arithmetic(name, *self.either_order(x, self.partner(x)))
        divisor = self.partner(x, positive=True)
        need(name == "divide" or (x.exact and divisor.exact))
        return self.arithmetic(name, x, divisor)

    def bits(self, x):
        need(not x.is_float)
        return self.arithmetic(self.pick("and", "or", "xor"), x, self.partner(x))

    def compare(self, x):
        other = self.partner(x)
        need(x.exact and other.exact)
        return self.compared(self.pick(*FLOAT_RELATIONS), *self.either_order(x, other))

    def select(self, x):
        if x.exact and self.chance(0.6):
            condition = self.compare(x)
        else:
            condition = self.parameter([size or 1 for size in x.sizes], "i1")
        return self.where(condition, *self.either_order(x, self.partner(x)))

    def start_of(self, name, element):
        """What a reduction starts from: now and then not the identity."""
        if element == "i1":
            return (name in ("and", "minimum")) != self.chance(0.1)
        if name in ("maximum", "minimum") and self.chance(0.85) and is_float(element):
            return -np.inf if name == "maximum" else np.inf
        return int(name == "multiply") if self.chance(0.85) else 2

    def reduce(self, x):
        names = ("add", "add", "maximum", "minimum", "multiply") if is_number(x) else ("and", "or")
        name, axes = self.pick(*names), self.some_axes(x)
        # A longer product may overflow or vanish on its way.
        need(name != "multiply" or math.prod(x.shape[axis] for axis in axes) < 3)
        start = self.start_of(name, x.element)
        return self.reduction(name, x, axes, start, keeps_axes=self.chance(0.5))

    def mean(self, x, axes):
        total = self.reduction("add", x, axes, 0, keeps_axes=True)
        return self.with_number("divide", total, math.prod(x.shape[axis] for axis in axes))

    def softmax(self, x):
        need(x.is_float)
        axes = [self.static_axis(x)]
        if self.has_special_values and self.chance(0.5):
            mask = self.parameter([size or 1 for size in x.sizes], "i1")
            x = self.fused(lambda c, a: self.where(c, a, self.number(-np.inf, a)), mask, x)
        x = self.arithmetic("subtract", x, self.reduction("maximum", x, axes, -np.inf, True))
        x = self.function("exp", x, exact=False)
        return self.arithmetic("divide", x, self.reduction("add", x, axes, 0, True))

    def layer_norm(self, x):
        need(x.is_float and x.rank and (x.sizes[-1] or 0) > 2)
        axes = [x.rank - 1]
        mean = self.mean(x, axes)
        centred = self.arithmetic("subtract", x, mean)
        match self.pick("one pass", "two passes", "root mean square"):
            case "one pass":
                squares = self.mean(self.function("square", x), axes), self.function("square", mean)
                variance = self.with_number("maximum", self.arithmetic("subtract", *squares), 0)
            case "two passes":
                variance = self.mean(self.function("square", centred), axes)
            case _:
                centred, variance = x, self.mean(self.function("square", x), axes)
        # Nothing is left of a smaller one in 16 bits.
        need(not (variance.array < 0.05 * np.mean(x.array**2, -1, keepdims=True)).any())
        inverse = self.function("rsqrt", self.with_number("add", variance, 1e-3), exact=False)
        inverse = self.arithmetic("multiply", inverse, self.per_channel(x, x.rank - 1))
        x = self.arithmetic("multiply", centred, inverse)
        return self.arithmetic("add", x, self.per_channel(x, x.rank - 1))

    def norm_parameters(self, x, axis):
        """Gamma, beta, mean and variance."""
        return [self.parameter([x.shape[axis]], x.element, positive=i == 3) for i in range(4)]

    def pad_amounts(self, x, choices):
        need(x.rank)
        return [self.pick(*choices) if size else 0 for size in x.sizes]

    def fill_of(self, x):
        return self.draw((), x.element, exact=True) if self.chance(0.6) else 0

    def box(self, x):
        """A start, a size and a stride for each axis. A dynamic one is taken whole."""
        need(x.rank)
        starts = [self.between(0, size // 2) if size else 0 for size in x.sizes]
        steps = [self.pick(1, 1, 2, 3) if size else 1 for size in x.sizes]
        sizes = [
            size and self.between(1, -((start - size) // step))
            for size, start, step in zip(x.sizes, starts, steps, strict=True)
        ]
        return starts, sizes, steps

    def window(self, sizes):
        """For each size a kernel, a stride, a dilation and a pair of paddings."""
        need(None not in sizes)
        kernel = [self.between(1, min(3, size)) for size in sizes]
        dilations = [2 if size > 4 and self.chance(0.3) else 1 for size in sizes]
        pairs = [self.between(0, 1, 2) if self.chance(0.3) else [0, 0] for _ in sizes]
        return kernel, [self.pick(1, 1, 2) for _ in sizes], dilations, pairs

    def groups_in(self, channels):
        divisors = [n for n in (2, 3, channels) if channels % n == 0]
        return self.pick(*divisors) if self.chance(0.4) else 1
