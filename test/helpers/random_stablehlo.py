"""Random StableHLO, in generic form and in the spellings of JAX and Flax."""

import math

import numpy as np
from graph_builder import Value, need, wide
from numpy_stablehlo import DIRECTIONS
from random_spelt_out import SpeltOutGraph, broadcast_sizes, is_number

FUNCTIONS = {
    "exp": "stablehlo.exponential",
    "expm1": "stablehlo.exponential_minus_one",
    "sigmoid": "stablehlo.logistic",
    "sin": "stablehlo.sine",
    "cos": "stablehlo.cosine",
    "erf": "chlo.erf",
    "square": "chlo.square",
}
RETURN = "stablehlo.return"


def fields(kind, **lists):
    text = ", ".join(f"{name} = {items}" for name, items in lists.items() if items != [])
    return f"#stablehlo.{kind}<{text}>"


def padding_text(pairs):
    return f"dense<{[list(pair) for pair in pairs]}> : tensor<{len(pairs)}x2xi64>"


def comparison_attributes(relation, element):
    direction = next(key for key, name in DIRECTIONS.items() if name == relation)
    kind = "FLOAT" if element[0] in "fb" else "SIGNED"
    kind = "UNSIGNED" if element == "i1" or element[0] == "u" else kind
    return {
        "comparison_direction": f"#stablehlo<comparison_direction {direction}>",
        "compare_type": f"#stablehlo<comparison_type {kind}>",
    }


class StableHloGraph(SpeltOutGraph):
    CONSTANT = "stablehlo.constant", "value"
    DIALECTS = {"stablehlo", "chlo", "func"}
    ELEMENTS = ("i1", "i8", "i16", "i32", "i32", "i64", "ui8", "ui32", "f16", "bf16", "f64")
    LAYOUT_FREE_STEPS = SpeltOutGraph.LAYOUT_FREE_STEPS | {"reverse": 1}
    STEPS = SpeltOutGraph.STEPS | {"reverse": 1, "dynamic_slice": 1, "update_slice": 1, "scan": 2}

    def hlo(self, name, *operands, **attributes):
        return self.op(f"stablehlo.{name}", *operands, **attributes)

    def scalar(self, number, element):
        return self.literal(np.array(number), element, inline=True)

    def number(self, number, like):
        return self.scalar(number, like.element)

    def fused(self, formula, *operands):
        return formula(*operands)

    def shape_operand(self, sizes, like, shape=None):
        """The dynamic size is that of `like`, or else in proportion to it as `shape` says."""
        parts = []
        for axis, size in enumerate(sizes):
            if size is not None:
                parts.append(self.literal(np.array([size]), "i32", inline=True))
                continue
            source = like.sizes.index(None)
            part = self.hlo("get_dimension_size", like, to="i32", dimension=wide(source))
            if shape:
                common = math.gcd(shape[axis], like.shape[source])
                part = self.with_number("divide", part, like.shape[source] // common)
                part = self.with_number("multiply", part, shape[axis] // common)
            parts.append(self.reshape(part, [1]))
        return self.concat(parts, 0)

    def broadcast(self, x, targets, sizes, like=None):
        attributes = {"broadcast_dimensions": list(targets), "sizes": tuple(sizes)}
        if None not in sizes:
            return self.hlo("broadcast_in_dim", x, **attributes)
        shape = self.shape_operand(sizes, like or x)
        return self.hlo("dynamic_broadcast_in_dim", x, shape, **attributes)

    def alike(self, *values):
        """JAX first adds the axes that are lacking, and then repeats along them."""
        sizes = broadcast_sizes(values)
        like = next((x for x in values if None in x.sizes), None)

        def stretched(x):
            lacking = len(sizes) - x.rank
            if x.rank and lacking and self.chance(0.7):
                x = self.broadcast(x, range(lacking, len(sizes)), (1,) * lacking + x.sizes)
            targets = range(len(sizes) - x.rank, len(sizes))
            return x if x.sizes == sizes else self.broadcast(x, targets, sizes, like)

        return map(stretched, values)

    def reshape(self, x, shape):
        sizes = self.sizes_after_reshape(x, shape)
        if None in sizes:
            return self.hlo("dynamic_reshape", x, self.shape_operand(sizes, x, shape), sizes=sizes)
        return self.hlo("reshape", x, sizes=sizes)

    def transpose(self, x, order):
        return self.hlo("transpose", x, permutation=order)

    def concat(self, parts, axis):
        return self.hlo("concatenate", *parts, dimension=wide(axis))

    def cast(self, x, element):
        return self.hlo("convert", x, to=element)

    def arithmetic(self, name, a, b):
        need(is_number(a) or name not in ("subtract", "divide"))
        # A fold may multiply by the inverse, which is not exact.
        is_exact = name != "divide" or not a.is_float or bool((a.array == 1).all())
        return self.hlo(name, *self.alike(a, b), exact=is_exact)

    def function(self, name, x, exact=True):
        return self.op(FUNCTIONS.get(name, f"stablehlo.{name}"), x, exact=exact)

    def compared(self, relation, a, b):
        attributes = comparison_attributes(relation, a.element)
        return self.hlo("compare", *self.alike(a, b), to="i1", **attributes)

    def where(self, condition, a, b):
        if not condition.rank and self.chance(0.5):
            return self.hlo("select", condition, *self.alike(a, b), to=a.element)
        return self.hlo("select", *self.alike(condition, a, b), to=a.element)

    def bits(self, x):
        if x.is_float:
            return self.hlo("is_finite", x, to="i1")
        return self.hlo("not", x) if self.chance(0.25) else super().bits(x)

    def relu(self, x):
        def formula(a):
            return self.with_number("maximum", a, 0)

        return self.call(x, formula) if self.chance(0.6) else formula(x)

    def clamp(self, x):
        need(is_number(x))
        if self.chance(0.5):
            low, high = (self.number(end, x) for end in self.pick((0, 6), (1, 3), (2, 1)))
            return self.hlo("clamp", low, x, high)
        return self.hlo("clamp", *self.alike(self.partner(x), x, self.partner(x)))

    def combining(self, name, start):
        """The region of a reduction."""
        single = Value("", np.array(1), start.element, ())
        return self.block([single] * 2, lambda a, b: [self.hlo(name, a, b, exact=False)], RETURN)[0]

    def start_value(self, name, number, x):
        """StableHLO may combine a start any number of times."""
        need(name not in ("add", "multiply") or number == (name == "multiply"))
        start = self.number(number, x)
        return self.broadcast(start, [], ()) if self.chance(0.3) else start

    def reduction(self, name, x, axes, start, keeps_axes):
        # XLA leaves the start out of a reduction of one element.
        need(math.prod(x.shape[axis] for axis in axes) > 1)
        start = self.start_value(name, start, x)
        y = self.hlo("reduce", x, start, regions=[self.combining(name, start)], dimensions=axes)
        if not keeps_axes:
            return y
        sizes = [1 if axis in axes else size for axis, size in enumerate(x.sizes)]
        return self.broadcast(y, [axis for axis in range(x.rank) if axis not in axes], sizes)

    def iota(self, sizes, axis, element):
        need(None not in sizes)
        return self.hlo("iota", to=element, sizes=tuple(sizes), iota_dimension=wide(axis))

    def positions(self, x):
        need(is_number(x))
        counted = self.iota(x.sizes, self.static_axis(x), self.pick("i32", x.element))
        return self.arithmetic("add", x, self.cast(counted, x.element))

    def argmax(self, x):
        need(x.is_float and x.exact)
        axis = self.static_axis(x)

        def pick_greater(value, position, other, other_position):
            is_nan = self.compared("not_equal", value, value)
            wins = self.hlo("or", self.compared("greater", value, other), is_nan)
            ties = self.compared("equal", value, other)
            ties = self.hlo("and", ties, self.compared("less", position, other_position))
            position = self.where(self.hlo("or", wins, ties), position, other_position)
            return [self.where(wins, value, other), position]

        starts = [self.number(-np.inf, x), self.scalar(0, "i32")]
        region, _ = self.block(starts * 2, pick_greater, RETURN)
        operands = x, self.iota(x.sizes, axis, "i32"), *starts
        results = self.hlo(
            "reduce", *operands, to=[x.element, "i32"], regions=[region], dimensions=[axis]
        )
        return results[self.chance(0.8)]

    def stretch(self, x):
        """A broadcast that adds an axis, and may reorder the others."""
        need(x.rank < 5)
        targets = self.random.sample(range(x.rank + 1), x.rank)
        targets = sorted(targets) if self.chance(0.7) else targets
        sizes = self.between(1, 3, x.rank + 1)
        for target, size in zip(targets, x.sizes, strict=True):
            sizes[target] = sizes[target] if size == 1 else size
        return self.broadcast(x, targets, sizes)

    def pad(self, x):
        low, high = (self.pad_amounts(x, (0, 0, 1, 2, -1)) for _ in range(2))
        gaps = self.pad_amounts(x, (0, 0, 0, 1, 2))
        ends = {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": gaps}
        need(all(size + a + b > 0 for size, a, b in zip(x.shape, low, high, strict=True)))
        return self.hlo("pad", x, self.number(self.fill_of(x), x), **ends)

    def slice(self, x):
        need(None not in x.sizes)
        starts, sizes, steps = self.box(x)
        limits = [a + (n - 1) * step + 1 for a, n, step in zip(starts, sizes, steps, strict=True)]
        return self.hlo("slice", x, start_indices=starts, limit_indices=limits, strides=steps)

    def reverse(self, x):
        return self.hlo("reverse", x, dimensions=self.some_axes(x))

    def some_starts(self, x):
        need(x.rank and None not in x.sizes)
        return [self.parameter([], "i32") for _ in x.shape]

    def dynamic_slice(self, x):
        sizes = [self.between(1, size) for size in x.shape]
        return self.hlo("dynamic_slice", x, *self.some_starts(x), slice_sizes=sizes)

    def update_slice(self, x):
        update = self.parameter([self.between(1, n) for n in x.shape], x.element, exact=x.exact)
        return self.hlo("dynamic_update_slice", x, update, *self.some_starts(x))

    def gather(self, x):
        """As jnp.take. An index may be out of bounds."""
        need(x.rank and None not in x.sizes)
        axis, batch = self.static_axis(x), self.between(1, 3, self.between(1, 2))
        indices = self.parameter([*batch, 1], self.pick("i32", "i64"))
        numbers = fields(
            "gather",
            offset_dims=[i if i < axis else i + len(batch) for i in range(x.rank - 1)],
            collapsed_slice_dims=[axis],
            start_index_map=[axis],
            index_vector_dim=len(batch),
        )
        sizes = [1 if i == axis else size for i, size in enumerate(x.shape)]
        return self.hlo("gather", x, indices, dimension_numbers=numbers, slice_sizes=sizes)

    def batch_norm(self, x, axis=None):
        need(x.is_float)
        axis = self.static_axis(x) if axis is None else axis
        gamma, beta, mean, variance = self.norm_parameters(x, axis)
        if self.chance(0.25):
            attributes = {"epsilon": 1e-3, "feature_index": wide(axis), "exact": False}
            return self.hlo("batch_norm_inference", x, gamma, beta, mean, variance, **attributes)

        def along(vector):
            shape = [size if i == axis else 1 for i, size in enumerate(x.shape)]
            if self.chance(0.5):
                return self.reshape(vector, shape)
            return self.broadcast(vector, [axis], shape)

        x = self.arithmetic("subtract", x, along(mean))
        scale = self.function("rsqrt", self.with_number("add", along(variance), 1e-3), exact=False)
        x = self.arithmetic("multiply", x, self.arithmetic("multiply", scale, along(gamma)))
        return self.arithmetic("add", x, along(beta))

    def sum_type(self, x):
        return "f32" if x.element in ("f16", "bf16") and self.chance(0.4) else x.element

    def convolution(self, x):
        need(x.is_float and x.rank > 2)
        axis = self.pick(1, x.rank - 1, x.rank - 1)
        return self.between_norms(x, axis, lambda x: self.plain_convolution(x, axis))

    def plain_convolution(self, x, axis):
        places = [i for i in range(1, x.rank) if i != axis]
        kernel, strides, dilations, pairs = self.window([x.sizes[i] for i in places])
        if kernel[0] < x.shape[places[0]] and self.chance(0.1):
            pairs[0][0] = -1
        groups = self.groups_in(x.shape[axis])
        inputs = x.shape[axis] // groups
        outputs = self.channels(inputs) if groups == 1 else groups * self.between(1, 2)
        sizes = {**dict(enumerate(kernel)), "i": inputs, "o": outputs}
        order = list(sizes) if self.chance(0.6) else self.random.sample(list(sizes), x.rank)
        weight = self.weight([sizes[key] for key in order], x, math.prod(kernel) * inputs)
        layout = ["b", *range(len(places))]
        layout.insert(axis, "f")
        numbers = f"#stablehlo.conv<{layout}x{order}->{layout}>".replace("'", "")
        return self.hlo(
            "convolution",
            x,
            weight,
            to=self.sum_type(x),
            exact=False,
            dimension_numbers=numbers,
            feature_group_count=wide(groups),
            batch_group_count=wide(1),
            window_strides=strides,
            padding=padding_text(pairs),
            lhs_dilation=[2 if self.chance(0.1) else 1 for _ in places],
            rhs_dilation=dilations,
        )

    def dot(self, a, b, batch, summed):
        """`batch` and `summed` have a list of axes for each operand."""
        numbers = fields(
            "dot",
            lhs_batching_dimensions=batch[0],
            rhs_batching_dimensions=batch[1],
            lhs_contracting_dimensions=summed[0],
            rhs_contracting_dimensions=summed[1],
        )
        attributes = {"dot_dimension_numbers": numbers, "exact": not a.is_float}
        return self.hlo("dot_general", a, b, to=self.sum_type(a), **attributes)

    def matmul(self, x):
        need(x.is_float or x.element == "i32")
        if not x.is_float:
            return self.any_product(x, self.static_axis(x))
        if self.chance(0.4):
            axis = self.static_axis(x)
            x = self.moved_norm(x, axis) if self.chance(0.5) else x
            y = self.any_product(x, axis)
            return self.moved_norm(y, self.static_axis(y))
        need(x.rank)

        def dense(x):
            weight = self.weight([x.shape[-1], self.channels(x.shape[-1])], x, x.shape[-1])
            return self.dot(x, weight, ([], []), ([x.rank - 1], [0]))

        return self.between_norms(x, x.rank - 1, dense)

    def any_product(self, x, axis):
        others = [i for i, size in enumerate(x.sizes) if size and i != axis]
        self.random.shuffle(others)
        summed = [axis, *([others.pop()] if others and self.chance(0.3) else [])]
        batch = others[: self.between(0, 2)]
        if self.chance(0.15):
            need(None not in x.sizes)
            return self.dot(x, self.same_type(x), (batch, batch), (summed, summed))
        sizes = [x.shape[i] for i in batch + summed] + self.between(1, 4, self.between(0, 2))
        order = self.permutation(len(sizes))
        fan_in = math.prod(x.shape[i] for i in summed)
        weight = self.weight([sizes[i] for i in order], x, fan_in)
        places = [order.index(i) for i in range(len(batch + summed))]
        lists = (batch, places[: len(batch)]), (summed, places[len(batch) :])
        if self.chance(0.7):
            return self.dot(x, weight, *lists)
        return self.dot(weight, x, *(pair[::-1] for pair in lists))

    def pool(self, x):
        need(x.is_float and x.rank > 2)
        kernel, strides, dilations, pairs = self.window(x.sizes[1:-1])
        name = self.pick("maximum", "maximum", "add", "minimum")
        start = self.start_value(name, self.start_of(name, x.element), x)
        y = self.hlo(
            "reduce_window",
            x,
            start,
            regions=[self.combining(name, start)],
            window_dimensions=[1, *kernel, 1],
            window_strides=[1, *strides, 1],
            window_dilations=[1, *dilations, 1],
            base_dilations=[1, *(2 if self.chance(0.05) else 1 for _ in kernel), 1],
            padding=padding_text([(0, 0), *pairs, (0, 0)]),
        )
        return self.with_number("divide", y, math.prod(kernel)) if name == "add" else y

    def branch(self, x):
        need(self.depth < 2)
        is_case = self.chance(0.7)
        # MLIR 22 finds no callee from within an unknown op that has just one region.
        count, choice = self.between(2, 3), self.parameter([], "i32" if is_case else "i1")
        arms = [
            self.block([], lambda: [self.same_type(x)], RETURN, captures=True)
            for _ in range(count if is_case else 2)
        ]
        index = int(choice.array) if is_case else int(not choice.array)
        taken = arms[index if 0 <= index < len(arms) else -1][1]
        name = "stablehlo.case" if is_case else "stablehlo.if"
        return self.compound(name, [choice], taken, [text for text, _ in arms])[0]

    def repeat(self, trips, state, body):
        """A loop as JAX writes it. `body` takes the counter too, and gives the next state."""
        state = [self.scalar(0, "i32"), *state]

        def goes_on(count, *_):
            return [self.compared("less", count, self.number(trips, count))]

        def advance(count, *values):
            return [self.with_number("add", count, 1), *body(count, *values)]

        regions = [self.block(state, part, RETURN, captures=True)[0] for part in (goes_on, advance)]
        last = state
        for _ in range(trips):
            last = self.block(last, advance, "", captures=True)[1]
        return self.compound("stablehlo.while", state, last, regions)[1:]

    def loop(self, x):
        """The parameters do not change. They go round with the state, or come from outside."""
        need(x.is_float and x.rank and x.sizes[-1] and self.depth < 2)
        width, is_carried = x.shape[-1], self.chance(0.7)
        outer = [self.weight([width, width], x, width), self.per_channel(x, x.rank - 1)]
        name, swaps = self.pick("add", "multiply"), is_carried and width > 1 and self.chance(0.2)

        def body(_, value, *carried):
            weight, other = carried or outer
            y = self.cast(self.dot(value, weight, ([], []), ([x.rank - 1], [0])), x.element)
            y = self.function("tanh", self.arithmetic(name, y, other), exact=False)
            if swaps:
                return [y, self.transpose(weight, [1, 0]), other]
            return [y, *carried]

        return self.repeat(self.between(0, 3), [x, *outer * is_carried], body)[0]

    def scan(self, x):
        """Reads a row in each step, and writes the running sum of its scaled values."""
        need(x.is_float and x.rank and None not in x.sizes and len(x.array) < 5 and self.depth < 2)
        row = (1, *x.shape[1:])
        zeros = [self.broadcast(self.number(0, x), [], sizes) for sizes in (row, x.sizes)]

        def body(count, rows, factor, total, totals):
            starts = [count, *[self.number(0, count)] * (x.rank - 1)]
            term = self.hlo("dynamic_slice", rows, *starts, slice_sizes=row)
            total = self.arithmetic("add", total, self.arithmetic("multiply", term, factor))
            return [rows, factor, total, self.hlo("dynamic_update_slice", totals, total, *starts)]

        state = [x, self.parameter(row[1:], x.element), *zeros]
        return self.repeat(len(x.array), state, body)[self.pick(2, 3, 3)]
