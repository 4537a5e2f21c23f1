"""Batch norms, products, convolutions and pools."""

import math

from graph_builder import need
from numpy_upstream import FIRST_ORDERED, LAYOUTS, maps_of_layout

from .bodies import ARITHMETIC
from .moves import Moves
from .spelling import generic_attributes

MOST_STEPS = 200_000


class Layers(Moves):
    def batch_norm(self, x, axis=None):
        need(x.is_float)
        axis = self.static_axis(x) if axis is None else axis
        gamma, beta, mean, variance = self.norm_parameters(x, axis)

        def along(vector):
            return self.reshape(vector, [x.shape[axis]] + [1] * (x.rank - 1 - axis))

        def inverse(a):
            self.check(self.compared("not_equal", a, self.number(0, a), first=FIRST_ORDERED))
            return self.arithmetic("divide", self.number(1, a), a)

        def whole(a, gamma, beta, mean, variance):
            scale = self.function("rsqrt", self.with_number("add", variance, 1e-3), exact=False)
            a = self.arithmetic("multiply", self.arithmetic("subtract", a, mean), scale)
            return self.arithmetic("add", self.arithmetic("multiply", a, gamma), beta)

        if self.chance(0.25):
            return self.fused(whole, x, *map(along, (gamma, beta, mean, variance)))
        root = self.function("sqrt", self.with_number("add", variance, 1e-3), exact=False)
        y = self.arithmetic("subtract", x, along(mean))
        y = self.arithmetic("multiply", y, along(self.fused(inverse, root)))
        return self.arithmetic("add", self.arithmetic("multiply", y, along(gamma)), along(beta))

    def start_of_sum(self, sizes, axis, like):
        """Zeros, a bias along `axis`, or now and then something that is neither."""
        element = "f32" if like.element in ("f16", "bf16") and self.chance(0.4) else like.element
        if self.chance(0.45) or not sizes:
            return self.filled(sizes, self.pick(0, 0, 0, 0, 1.5), element, like)
        if None not in sizes and self.chance(0.15):
            return self.parameter(sizes, element)
        axis = axis if self.chance(0.85) else self.between(0, len(sizes) - 1)
        need(sizes[axis])
        return self.broadcast(self.parameter([sizes[axis]], element), [axis], sizes, like)

    def contraction(self, name, layout, a, b, out, strides=None, dilations=None):
        """The named op, or a generic with its maps. Without a name it is always the generic."""

        def step(first, second, state):
            first, second = (self.cast(factor, out.element) for factor in (first, second))
            return [self.arithmetic("add", state, self.arithmetic("multiply", first, second))]

        need(out.array.size * b.array.size < MOST_STEPS * max(b.shape, default=1))
        maps = maps_of_layout(layout, strides, dilations)
        count = len(set(layout) - {" "})
        attributes = generic_attributes(maps, count, range(out.rank, count))
        if not name or self.chance(0.15):
            name = "generic"
        elif strides:
            attributes = self.window_attributes(strides, dilations)
        else:
            attributes = (
                {} if layout == LAYOUTS[name] else {"indexing_maps": attributes["indexing_maps"]}
            )
        return self.structured(name, [a, b], [out], step, exact=False, **attributes)[0]

    def matmul(self, x):
        need(x.is_float and x.rank)
        if x.rank > 3 and self.chance(0.6):
            x = self.reshape(x, [x.array.size // x.shape[-1], x.shape[-1]])
        is_first = x.rank not in (2, 3) or self.chance(0.75)
        axis = x.rank - 1 if is_first else x.rank - 2
        return self.between_norms(x, axis, lambda x: self.plain_product(x, is_first))

    def plain_product(self, x, is_first):
        name = {1: "vecmat", 2: "matmul", 3: "batch_matmul"}.get(x.rank)
        layout = LAYOUTS.get(name) or f"{'abcde'[: x.rank - 1]}k nk {'abcde'[: x.rank - 1]}n"
        if name == "matmul" and self.chance(0.3):
            layout = self.pick("mk nk mn", "km kn mn") if is_first else "km kn mn"
            need(is_first == (layout == "mk nk mn"))
        if x.rank == 3 and is_first and (x.sizes[0] is None or self.chance(0.3)):
            name, layout = None, "bmk kn bmn"
        first, second, result = layout.split()
        own, other = (first, second) if is_first else (second, first)
        sizes, free = dict(zip(own, x.sizes, strict=True)), "n" if is_first else "m"
        sizes[free] = self.channels(sizes["k"])
        shape = [sizes[letter] for letter in other]
        need(None not in shape)
        if name == "batch_matmul" and self.chance(0.5):
            weight = self.broadcast(self.weight(shape[1:], x, sizes["k"]), [1, 2], shape)
        else:
            weight = self.weight(shape, x, sizes["k"])
        out = self.start_of_sum([sizes[letter] for letter in result], result.index(free), x)
        return self.contraction(name, layout, *((x, weight) if is_first else (weight, x)), out)

    def window_attributes(self, strides, dilations):
        steps = {"strides": strides, "dilations": dilations}
        return {key: f"dense<{row}> : vector<{len(row)}xi64>" for key, row in steps.items()}

    def windowed(self, x, axis, fill):
        """The padded image, the sizes by their letters in a layout, the strides and dilations."""
        places = [i for i in range(1, x.rank) if i != axis]
        kernel, strides, dilations, pairs = self.window([x.sizes[i] for i in places])
        pairs = dict(zip(places, pairs, strict=True))
        low, high = zip(*(pairs.get(i, (0, 0)) for i in range(x.rank)), strict=True)
        x, sizes = self.padded(x, low, high, fill), {"n": x.sizes[0], "c": x.sizes[axis]}
        for i, letter in enumerate("hw"[-len(places) :]):
            room = x.shape[places[i]] - (kernel[i] - 1) * dilations[i] - 1
            sizes |= {letter: kernel[i], letter.upper(): room // strides[i] + 1}
        return x, sizes, (strides, dilations)

    def convolution(self, x):
        need(x.is_float and x.rank in (3, 4))
        axis = self.pick(1, 1, 3) if x.rank == 4 else 1
        return self.between_norms(x, axis, lambda x: self.plain_convolution(x, axis))

    def plain_convolution(self, x, axis):
        x, sizes, steps = self.windowed(x, axis, self.pick(0, 0, 0, 0, 1))
        kinds = ("nchw", "ngchw") if axis == 1 else ("nhwc",)
        names = [n for n in LAYOUTS if "conv_2d" in n and n.split("_")[-2] in kinds]
        name = self.pick(*names) if x.rank == 4 else "conv_1d_ncw_fcw"
        _, weight_axes, result_axes = LAYOUTS[name].split()
        sizes |= {"f": self.channels(sizes["c"]), "m": self.between(1, 2)}
        if "g" in weight_axes:
            groups = self.groups_in(sizes["c"])
            sizes |= {"g": groups, "c": sizes["c"] // groups, "f": self.between(1, 3)}
            x = self.reshape(x, [len(x.array), groups, sizes["c"], *x.shape[2:]])
        shape = [sizes[letter] for letter in weight_axes]
        fan_in = math.prod(sizes[letter] for letter in weight_axes if letter not in result_axes)
        weight = self.weight(shape, x, fan_in)
        split = [sizes[letter] for letter in result_axes]
        joined = split
        if len(split) > 4:
            joined = [*split[:axis], split[axis] * split[axis + 1], *split[axis + 2 :]]
        out = self.start_of_sum(joined, axis, x)
        shape = out.shape
        out = self.reshape(out, [size or len(x.array) for size in split])
        return self.reshape(self.contraction(name, LAYOUTS[name], x, weight, out, *steps), shape)

    def pool(self, x):
        need(x.is_float and x.rank == 4)
        axis, kind = self.pick(1, 1, 3), self.pick("max", "max", "sum")
        combiner = "maximum" if kind == "max" else "add"
        start = self.start_of(combiner, x.element)
        x, sizes, steps = self.windowed(x, axis, start)
        name = f"pooling_{'nchw' if axis == 1 else 'nhwc'}_{kind}"
        out = self.filled([sizes[key] for key in LAYOUTS[name].split()[2]], start, x.element, x)
        (y,) = self.structured(
            name,
            [x, self.empty([sizes["h"], sizes["w"]], x.element)],
            [out],
            lambda value, _, state: [self.scalar_op(ARITHMETIC[combiner][0], state, value)],
            **self.window_attributes(*steps),
        )
        return y if kind == "max" else self.with_number("divide", y, sizes["h"] * sizes["w"])
