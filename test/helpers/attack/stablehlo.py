"""The primitives of a hostile graph, in StableHLO. Every broadcast is an op of its own."""

import math

import numpy as np
from graph_builder import wide
from random_stablehlo import FUNCTIONS, RETURN, comparison_attributes, fields, padding_text

from .linalg import COMBINERS, STARTS
from .steps import Steps
from .tosa import Tosa

BINARY = {"sub": "subtract", "mul": "multiply", "div": "divide", "pow": "power"}


class StableHlo(Tosa):
    CONSTANT = "stablehlo.constant", "value"
    STEPS = Steps.STEPS | {"positions": 1, "embedding": 1, "overwrite": 1}

    def hlo(self, name, *operands, **attributes):
        return self.op(f"stablehlo.{name}", *operands, **attributes)

    def number(self, number, x):
        return self.constant(number, x.element)

    def broadcast(self, x, targets, shape):
        like = self.tensor(shape, x.element)
        return self.hlo("broadcast_in_dim", x, broadcast_dimensions=list(targets), like=like)

    def operands(self, *items):
        values = super().operands(*items)
        shape = np.broadcast_shapes(*(x.shape for x in values))
        return [x if x.shape == shape else self.broadcast(x, range(x.rank), shape) for x in values]

    def along(self, x, axis, vector):
        if self.chance(0.5):
            return super().along(x, axis, vector)
        shape = [len(vector) if i == axis else 1 for i in range(x.rank)]
        return self.broadcast(self.constant(vector, x.element), [axis], shape)

    def unary(self, name, x):
        if name == "relu":
            return self.binary("maximum", x, 0)
        if name == "reciprocal":
            return self.div(1, x)
        return self.op(FUNCTIONS.get(name, f"stablehlo.{name}"), x)

    def square(self, x):
        return self.unary("square", x) if self.chance(0.4) else super().square(x)

    def binary(self, name, a, b):
        return self.hlo(BINARY.get(name, name), *self.operands(a, b))

    def clamp(self, x, low, high):
        if self.chance(0.5):
            return self.hlo("clamp", self.number(low, x), x, self.number(high, x))
        return self.binary("minimum", self.binary("maximum", x, low), high)

    def compare(self, name, a, b):
        a, b = self.operands(a, b)
        return self.hlo("compare", a, b, to="i1", **comparison_attributes(name, a.element))

    def select(self, condition, a, b):
        condition, a, b = self.operands(condition, a, b)
        return self.hlo("select", condition, a, b, to=a.element)

    def cast(self, x, element):
        return self.hlo("convert", x, to=element)

    def combined(self, name, kind, x, **attributes):
        """A greatest or a least element may start from anything."""
        start = STARTS[kind]
        if kind in ("max", "min") and self.chance(0.06):
            start = self.pick(0, -1, -3e38, 1e5)
            attributes["is_unknown"] = name == "reduce"
        start = self.number(start, x)
        region = self.region([start] * 2, lambda a, b: [self.binary(COMBINERS[kind], a, b)], RETURN)
        return self.hlo(name, x, start, regions=[region], **attributes)

    def reduce(self, kind, axes, *operands, term=lambda x: x):
        x = term(*operands)
        y = self.combined("reduce", kind, x, dimensions=axes)
        kept = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
        if self.chance(0.3):
            return self.reshape(y, kept)
        return self.broadcast(y, [axis for axis in range(x.rank) if axis not in axes], kept)

    def reshape(self, x, shape):
        return self.hlo("reshape", x, like=self.tensor(shape, x.element))

    def transpose(self, x, order):
        if self.chance(0.15):
            return self.broadcast(x, np.argsort(order), [x.shape[axis] for axis in order])
        return self.hlo("transpose", x, permutation=order)

    def concat(self, parts, axis):
        return self.hlo("concatenate", *parts, dimension=wide(axis))

    def slice(self, x, start, size):
        limits = np.add(start, size)
        return self.hlo("slice", x, start_indices=start, limit_indices=limits, strides=[1] * x.rank)

    def pad(self, x, pairs, fill):
        """Now and then the elements move along the axis, and its size stays."""
        low, high = np.transpose(pairs)
        gaps = 0 * low
        match self.pick("plain", "plain", "shift", "interior"):
            case "shift":
                low, high = low - high, high - low
            case "interior":
                low, high, gaps = gaps, gaps, low + high
        amounts = {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": gaps}
        return self.hlo("pad", x, self.number(fill, x), **amounts)

    def take(self, x, axis, indices):
        numbers = fields(
            "gather",
            offset_dims=[i for i in range(x.rank) if i != axis],
            collapsed_slice_dims=[axis],
            start_index_map=[axis],
            index_vector_dim=1,
        )
        sizes = [1 if i == axis else size for i, size in enumerate(x.shape)]
        return self.hlo("gather", x, indices, dimension_numbers=numbers, slice_sizes=sizes)

    def shuffle(self, x, axis):
        if self.chance(0.5):
            return self.hlo("reverse", x, dimensions=[axis])
        indices = self.numbers.integers(0, x.shape[axis], (x.shape[axis], 1))
        return self.take(x, axis, self.constant(indices, "i32"))

    def repeat(self, x, axis):
        targets = [i + (i >= axis) for i in range(x.rank)]
        y = self.broadcast(x, targets, [*x.shape[:axis], 2, *x.shape[axis:]])
        return self.reshape(y, [size * (1 + (i == axis)) for i, size in enumerate(x.shape)])

    def overwrite(self, x):
        """Puts a part of another tensor in another place."""
        axis = self.pick(x.rank - 1, self.any_axis(x))
        starts = [self.constant(9 * (i == axis), "i32") for i in range(x.rank)]
        return self.hlo("dynamic_update_slice", x, self.halves(self.twin(x), axis)[0], *starts)

    def dot(self, a, b, summed, batch=()):
        numbers = fields(
            "dot",
            lhs_batching_dimensions=list(batch),
            rhs_batching_dimensions=list(batch),
            lhs_contracting_dimensions=[summed[0]],
            rhs_contracting_dimensions=[summed[1]],
        )
        return self.hlo("dot_general", a, b, dot_dimension_numbers=numbers)

    def matmul(self, a, b):
        if self.chance(0.3):
            return self.dot(a, self.transpose(b, [0, 2, 1]), (2, 2), [0])
        return self.dot(a, b, (2, 1), [0])

    def dense(self, x, weight):
        last = x.rank - 1
        if self.chance(0.6):
            return self.dot(x, self.constant(weight.T, x.element), (last, 0))
        if self.chance(0.5):
            return self.dot(x, self.constant(weight, x.element), (last, 1))
        y = self.dot(self.constant(weight, x.element), x, (1, last))
        return self.transpose(y, [*range(1, x.rank), 0])

    def convolve(self, x, weight, bias, pad, groups):
        y = self.hlo(
            "convolution",
            x,
            self.constant(weight.transpose(1, 2, 3, 0)),
            dimension_numbers="#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>",
            feature_group_count=wide(groups),
            batch_group_count=wide(1),
            padding=padding_text([pad[:2], pad[2:]]),
            lhs_dilation=[self.pick(1, 1, 1, 2), 1],
        )
        return self.add_bias(y, 3, bias)

    def pool(self, x, kind, kernel, pad):
        padding = padding_text([(0, 0), pad[:2], pad[2:], (0, 0)])
        window = {"window_dimensions": [1, *kernel, 1], "padding": padding}
        if kind == "max":
            return self.combined("reduce_window", "max", x, **window)
        return self.div(self.combined("reduce_window", "sum", x, **window), math.prod(kernel))

    def branch(self, x, first, second):
        index = self.argument(self.between(-1, 2), "i32")
        arms = [self.region([], lambda f=f: [f(x)], RETURN) for f in (first, second)]
        return self.hlo("case", index, like=x.type, regions=arms)

    def loop(self, x, trips, advance):
        def goes_on(count, _):
            return [self.compare("less", count, trips)]

        def body(count, value):
            return [self.add(count, 1), advance(value)]

        state = [self.constant(0, "i32"), x]
        regions = [self.region(state, part, RETURN) for part in (goes_on, body)]
        return self.hlo("while", *state, like=[v.type for v in state], regions=regions)[1]

    def positions(self, x):
        """Integer arithmetic, which may wrap, on the way to floats."""
        like = self.tensor(x.shape, "i32")
        places = self.hlo("iota", iota_dimension=wide(self.any_axis(x)), like=like)
        for _ in range(self.between(0, 2)):
            number = self.pick(-3, 2, 9400, 65504, 10**9, -(2**31))
            name = self.pick("add", "sub", "mul", "maximum")
            places = self.binary(name, *self.either_order(places, number))
        return self.mul(x, self.cast(places, "f32"))

    def embedding(self, x):
        rows, size = x.array.size // x.shape[-1], x.shape[-1]
        table = self.constant([self.offsets(size) for _ in range(5)])
        indices = self.argument(self.numbers.integers(-1, 6, (rows, 1)), "i32")
        return self.add(x, self.reshape(self.take(table, 0, indices), x.shape))
