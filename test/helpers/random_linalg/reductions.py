"""Bodies that reduce, and near misses of them."""

import numpy as np
from graph_builder import need
from numpy_upstream import FIRST_ORDERED, loops

from .bodies import ARITHMETIC
from .moves import Moves
from .spelling import generic_attributes


class Reductions(Moves):
    def reducing(self, inputs, axes, starts, formula, keeps_axes, **options):
        """`starts` has a number and an element type for each result."""
        x, rest = inputs[0], [axis for axis in range(inputs[0].rank) if axis not in axes]
        shown = range(x.rank) if keeps_axes else rest
        sizes = [x.sizes[axis] if axis in rest else 1 for axis in shown]
        outputs = [self.filled(sizes, *start, x) for start in starts]
        if len(inputs) == len(starts) == 1 and not keeps_axes and self.chance(0.2):
            return self.structured("reduce", inputs, outputs, formula, dimensions=axes, **options)
        indices = ", ".join(f"d{axis}" if axis in rest else "0" for axis in shown)
        maps = [loops(range(x.rank))] * len(inputs) + [indices] * len(starts)
        attributes = generic_attributes(maps, x.rank, axes, len(starts))
        return self.structured("generic", inputs, outputs, formula, **attributes, **options)

    def reduction(self, name, x, axes, start, keeps_axes):
        def step(value, state):
            return [self.scalar_op(ARITHMETIC[name][not x.is_float], value, state)]

        return self.reducing([x], axes, [(start, x.element)], step, keeps_axes)[0]

    def fused_sum(self, x):
        """A sum of terms that the body computes."""
        need(x.is_float)

        def step(a, b, state):
            term = self.arithmetic(self.pick("multiply", "subtract"), a, b)
            return [self.arithmetic("add", *self.either_order(state, term))]

        inputs, starts = [x, self.same_type(x)], [(self.start_of("add", x.element), x.element)]
        return self.reducing(inputs, self.some_axes(x), starts, step, True, exact=False)[0]

    def odd_indices(self, x, sizes):
        """For each axis a new loop, a fixed place, a diagonal or a window. Adds to `sizes`."""
        indices = []
        for size in x.shape:
            kind = self.pick("fixed", "diagonal", "window", *["own"] * 7)
            if kind == "fixed":
                indices.append(str(self.pick(0, 0, size - 1)))
            elif kind == "diagonal" and size in sizes:
                indices.append(f"d{sizes.index(size)}")
            elif kind == "window" and size > 2:
                indices.append(f"d{len(sizes)} + d{len(sizes) + 1}")
                sizes += [size - 1, 2]
            else:
                indices.append(f"d{len(sizes)}")
                sizes.append(size)
        return indices

    def odd_maps(self, x):
        """A near miss of a copy, a scale, a reduction or a product, between two norms."""
        need(x.is_float and 0 < x.rank < 5 and None not in x.sizes)
        x = self.scale_and_shift(x) if self.chance(0.4) else x
        sizes = self.between(2, 3, self.between(0, 1))
        indices, has_weight = self.odd_indices(x, sizes), self.chance(0.6)
        every = self.random.sample(range(len(sizes)), len(sizes))
        every = sorted(every) if self.chance(0.6) else every
        # A loop takes its size from an operand that it indexes plainly.
        sizeless = [loop for loop in every if f"d{loop}" not in indices]
        weighted = [loop for loop in every if has_weight and self.chance(0.5)]
        kept = [n for n in every if self.chance(0.75) or (n in sizeless and n not in weighted)]
        written, shape = [f"d{loop}" for loop in kept], [sizes[loop] for loop in kept]
        if kept and self.chance(0.2):
            written.append(self.pick("0", written[0]))
            shape.append(shape[0])
        need(len(shape) < 6)
        if tuple(shape) == x.shape and self.chance(0.3):
            out = x
        elif shape and self.chance(0.6):
            out = self.start_of_sum(shape, self.between(0, len(shape) - 1), x)
        else:
            out = self.parameter(shape, x.element)
        need(out.element == x.element)
        inputs, maps = [x], [", ".join(indices), ", ".join(written)]
        if has_weight:
            inputs.append(self.weight([sizes[loop] for loop in weighted], x, 2))
            maps.insert(1, loops(weighted))
        name = self.pick("add", "add", "add", "maximum", "subtract", None, None)
        # MLIR's bufferization drops an output that the body does not read, though a part stays.
        need(name or len(written) == len(kept))

        def step(*elements):
            term = self.arithmetic("multiply", *elements[:2]) if has_weight else elements[0]
            return [self.arithmetic(name, *self.either_order(elements[-1], term)) if name else term]

        attributes = generic_attributes(maps, len(sizes), set(every) - set(kept))
        (y,) = self.structured("generic", inputs, [out], step, exact=False, **attributes)
        return self.scale_and_shift(y) if y.rank and self.chance(0.6) else y

    def argmax(self, x):
        need(x.is_float and x.exact)
        axis = self.static_axis(x)

        def step(value, best, position):
            here = self.scalar_op("arith.index_cast", self.counter(axis), to="i64")
            wins = self.compared("greater", value, best, first=FIRST_ORDERED)
            return [self.scalar_op("arith.maximumf", value, best), self.where(wins, here, position)]

        starts = [(-np.inf, x.element), (0, "i64")]
        return self.pick(*self.reducing([x], [axis], starts, step, keeps_axes=False))
