"""The part of the graph generator that all dialects share.

A graph is a few strands. A strand starts at an argument, a constant or an earlier value, and grows
by steps: methods that take a value and give the next.
"""

import math
from contextlib import suppress
from functools import partial

import numpy as np
from graph_builder import BATCH, GraphBuilder, Unsuitable, need, types


class RandomGraph(GraphBuilder):
    """A subclass gives ELEMENTS, STEPS (with weights) and the primitives that the steps call."""

    def __init__(self, seed):
        super().__init__(seed)
        self.dynamic = self.chance(0.2)
        self.float = self.pick(*["f32"] * 8, "f16", "bf16")
        self.values = []

    def generate(self):
        for _ in range(self.between(1, 3)):
            x = self.start()
            for _ in range(self.between(2, 5)):
                x = self.step(x, self.STEPS)
                self.values.append(x)
            self.results.append(x)
        if self.chance(0.3):
            self.results.append(self.pick(*self.values, *(value for _, value in self.constants)))
        return self

    def step(self, x, steps):
        for name in self.random.choices(list(steps), steps.values(), k=8):
            with suppress(Unsuitable):
                return getattr(self, name)(x)
        return x

    def start_shape(self):
        if self.chance(0.5):
            return [self.between(1, 2), *(self.pick(2, 3, 4, 4, 6) for _ in range(3))]
        return self.between(1, 4, self.pick(0, 1, 2, 2, 3, 3, 5))

    def start(self):
        if self.values and self.chance(0.3):
            return self.pick(*self.values)
        element = self.float if self.chance(0.7) else self.pick(*self.ELEMENTS)
        shape, exact = self.start_shape(), self.chance(0.35)
        if self.chance(0.3):
            return self.constant(shape, element, exact=exact)
        if self.dynamic and shape and math.prod(shape) < 500:
            shape[0] = None
        return self.argument(shape, element, exact=exact)

    def static_axis(self, x):
        axes = [axis for axis, size in enumerate(x.sizes) if size is not None]
        need(axes)
        return self.pick(*axes)

    def permutation(self, rank):
        if rank == 4 and self.chance(0.6):
            return self.pick([0, 2, 3, 1], [0, 3, 1, 2])
        return self.random.sample(range(rank), rank)

    def parameter(self, shape, element, **kind):
        """A constant, perhaps behind the reshape, transpose or cast that an exporter leaves."""
        match self.between(0, 11):
            case 0 | 1 if 0 not in shape:
                return self.reshape(self.constant([math.prod(shape)], element, **kind), shape)
            case 2 if len(shape) > 1:
                order = self.permutation(len(shape))
                stored = self.constant([shape[i] for i in np.argsort(order)], element, **kind)
                return self.transpose(stored, order)
            case 3 if element == "f32" and self.chance(0.3):
                return self.cast(self.constant(shape, "f16", **kind), element)
            case 4 if not self.depth and self.chance(0.3):
                return self.argument(shape, element, **kind)
        return self.constant(shape, element, **kind)

    def weight(self, shape, x, fan_in):
        return self.parameter(shape, x.element, scale=max(fan_in, 1) ** -0.5)

    def channels(self, inputs):
        """Now and then enough for a weight that is worth compressing."""
        return (
            self.pick(64, 90, 180) if inputs > 2 and self.chance(0.25) else self.pick(1, 2, 3, 4, 6)
        )

    def partner(self, x, **kind):
        """An earlier value or a constant that broadcasts with `x`."""
        alike = [v for v in self.values if (v.type, v.shape) == (x.type, x.shape)]
        if alike and not kind and not self.depth and self.chance(0.4):
            return self.pick(*alike)
        shape = [1 if size is None or self.chance(0.4) else size for size in x.sizes]
        if 1 in x.sizes and self.chance(0.15):
            shape[x.sizes.index(1)] = 3
        return self.parameter(self.shorten(shape), x.element, exact=x.exact, **kind)

    def either_order(self, x, y):
        return (x, y) if self.chance(0.7) else (y, x)

    def per_channel(self, x, axis, **kind):
        shape = [size if i == axis else 1 for i, size in enumerate(x.shape)]
        return self.parameter(self.shorten(shape), x.element, **kind)

    def scale_and_shift(self, x, axis=None):
        need(x.is_float)
        axis = self.static_axis(x) if axis is None else axis
        for _ in range(self.between(1, 3)):
            other = self.per_channel(x, axis, exact=self.chance(0.2))
            x = self.arithmetic(
                self.pick("add", "subtract", "multiply"), *self.either_order(x, other)
            )
        return x

    def moved_norm(self, x, axis):
        """A norm of the channels on `axis`, perhaps in another layout."""
        need(x.sizes[axis] is not None)
        norm = self.pick(self.batch_norm, self.scale_and_shift)
        match self.between(0, 5):
            case 0 | 1 | 2 if x.rank > 1:
                order = self.permutation(x.rank)
                y = norm(self.transpose(x, order), order.index(axis))
                return self.transpose(y, np.argsort(order).tolist()) if self.chance(0.8) else y
            case 3 if x.array.size:
                parts = x.shape[:axis], x.shape[axis : axis + 1], x.shape[axis + 1 :]
                y = norm(self.reshape(x, [math.prod(part) for part in parts]), 1)
                return self.reshape(y, x.shape)
        # A norm of the wrong axis must stay out of the weights.
        return norm(x, axis if self.chance(0.8) else self.static_axis(x))

    def between_norms(self, x, axis, layer):
        if self.chance(0.35):
            x = self.moved_norm(x, axis)
        need(x.sizes[axis] is not None)
        x = layer(x)
        if self.chance(0.1) and not self.depth:
            self.results.append(x)
        return self.moved_norm(x, axis) if self.chance(0.75) else x

    def any_transpose(self, x):
        need(x.rank > 1)
        return self.transpose(x, self.permutation(x.rank))

    def sandwich(self, x):
        """Steps between a transpose and its inverse."""
        need(x.rank > 1)
        order = self.permutation(x.rank)
        y = self.transpose(x, order)
        for _ in range(self.between(1, 3)):
            y = self.step(y, self.LAYOUT_FREE_STEPS)
            if not self.depth:
                self.values.append(y)
        need(y.rank == x.rank)
        return self.transpose(y, np.argsort(order).tolist())

    def any_reshape(self, x):
        need(x.array.size)
        shape, left = [1] * self.between(x.array.size > 1, 4), x.array.size
        for factor in (2, 3, 5, BATCH):
            while left % factor == 0:
                shape[self.between(0, len(shape) - 1)] *= factor
                left //= factor
        need(left == 1)
        return self.reshape(x, shape)

    def any_concat(self, x):
        axis = self.static_axis(x)
        parts = [x]
        for _ in range(self.between(0, 2)):
            shape = [self.between(1, 3) if i == axis else n for i, n in enumerate(x.shape)]
            again = None in x.sizes or self.chance(0.3)
            parts.append(x if again else self.parameter(shape, x.element, exact=x.exact))
        self.random.shuffle(parts)
        return self.concat(parts, axis)

    def residual(self, x):
        return self.arithmetic("add", x, self.same_type(x))

    def same_type(self, x):
        y = x
        for _ in range(self.between(1, 2)):
            z = self.step(y, self.BODY_STEPS)
            y = z if z.type == x.type else y
        return y

    def call(self, x, formula=None):
        need(self.depth < 2)
        formula = formula or partial(self.step, steps=self.STEPS)
        body, (y,) = self.block([x], lambda a: [formula(a)], "func.return")
        name = f"{self.name}_{len(self.callees)}"
        self.callees.append(
            f'"func.func"() <{{function_type = ({x.type}) -> {types([y])}, sym_name = "{name}", '
            f'sym_visibility = "private"}}> ({body}) : () -> ()\n'
        )
        return self.compound("func.call", [x], [y], attributes=f"callee = @{name}")[0]

    def loop_body(self, x, trips):
        """Gives a step to repeat, and x after `trips` of it. Its constant may lie outside."""
        need(x.is_float)
        name = self.pick("add", "subtract", "multiply")
        shape = [1 if size is None or self.chance(0.5) else size for size in x.sizes]
        operand = self.draw(shape, x.element)

        def advance(value, constant=None):
            return self.arithmetic(name, value, constant or self.literal(operand, x.element))

        def unrolled(value):
            for _ in range(trips):
                value = advance(value)
            return [value]

        return advance, operand, self.block([x], unrolled, "")[1][0]


class WithScf:
    """Control flow for the dialects that take it from scf.

    A subclass gives `scalar`, `any_condition`, and how often a loop's constant lies outside it.
    """

    OUTER_CONSTANT_CHANCE = 0.5

    def branch(self, x):
        need(self.depth < 2)
        condition = self.any_condition()
        arms = [
            self.block([], lambda: [self.same_type(x)], "scf.yield", captures=True)
            for _ in range(2)
        ]
        taken = arms[0 if condition.array else 1][1]
        return self.compound("scf.if", [condition], taken, [text for text, _ in arms])[0]

    def loop(self, x):
        need(self.depth < 2)
        trips = self.between(0, 3)
        advance, operand, last = self.loop_body(x, trips)
        is_outside = self.chance(self.OUTER_CONSTANT_CHANCE)
        outer = self.literal(operand, x.element) if is_outside else None
        bounds = [self.scalar(number, "index") for number in (0, trips, 1)]
        region, _ = self.block([bounds[0], x], lambda _, a: [advance(a, outer)], "scf.yield")
        return self.compound("scf.for", [*bounds, x], [last], [region])[0]
