"""The ops that move, repeat or look up elements."""

import math
from dataclasses import replace

import numpy as np
from graph_builder import Value, need, wide
from numpy_upstream import loops
from random_spelt_out import is_number

from .bodies import Bodies
from .spelling import generic_attributes, grouping, segments, static


class Moves(Bodies):
    def reshape(self, x, shape):
        shape, sizes = tuple(shape), self.sizes_after_reshape(x, shape)
        if shape == x.shape:
            return x
        if len(shape) < x.rank and (groups := grouping(x.shape, shape)) is not None:
            return self.op("tensor.collapse_shape", x, sizes=sizes, reassociation=str(groups))
        opened = [self.size_after_reshape(x, shape[sizes.index(None)])] if None in sizes else []
        if len(shape) > x.rank and (groups := grouping(shape, x.shape)) is not None:
            attributes = {"reassociation": str(groups), "static_output_shape": static(sizes)}
            return self.op("tensor.expand_shape", x, *opened, sizes=sizes, **attributes)
        if not opened or self.chance(0.5):
            return self.reshape(self.reshape(x, [x.array.size]), shape)
        size = self.scalar_op("arith.index_cast", opened[0], to="i64")
        parts = [size if n is None else self.scalar(n, "i64") for n in sizes]
        vector = self.op("tensor.from_elements", *parts, sizes=(len(parts),))
        return self.op("tensor.reshape", x, vector, sizes=sizes)

    def size_after_reshape(self, x, after):
        before = x.shape[x.sizes.index(None)]
        common = math.gcd(before, after)
        size = self.with_number("divide", self.size_of(x), before // common)
        return self.with_number("multiply", size, after // common)

    def transpose(self, x, order):
        out = self.empty([x.sizes[axis] for axis in order], x.element, x)
        if self.chance(0.7):
            return self.moved("transpose", x, out, permutation=order)
        maps = self.pick(
            (loops(range(x.rank)), loops(order)), (loops(np.argsort(order)), loops(range(x.rank)))
        )
        return self.moved("generic", x, out, **generic_attributes(maps, x.rank))

    def concat(self, parts, axis):
        return self.op("tensor.concat", *parts, dim=wide(axis))

    def padded(self, x, low, high, number):
        if not any(low + high):
            return x
        fill, index = self.scalar(number, x.element), Value("", 0, "index", (), other_type="index")
        region, _ = self.block([index] * x.rank, lambda *_: [fill], "tensor.yield")
        amounts = {"static_low": low, "static_high": high, "operandSegmentSizes": segments(1, 0, 0)}
        return self.op("tensor.pad", x, regions=[region], exact=fill.exact, **amounts)

    def pad(self, x):
        return self.padded(x, *(self.pad_amounts(x, (0, 0, 1)) for _ in range(2)), self.fill_of(x))

    def slice(self, x):
        starts, sizes, steps = self.box(x)
        opened = [self.size_of(x)] if None in sizes else []
        drops_axes = self.chance(0.3)
        return self.op(
            "tensor.extract_slice",
            x,
            *opened,
            sizes=tuple(size for size in sizes if size != 1 or not drops_axes),
            static_offsets=starts,
            static_sizes=static(sizes),
            static_strides=steps,
            operandSegmentSizes=segments(1, 0, len(opened), 0),
        )

    def counter(self, loop):
        """It holds only the first step's value."""
        value = replace(self.leaf(0, "index", ()), other_type="index")
        self.write([value], "linalg.index", [], f"dim = {wide(loop)}")
        return value

    def looked_up(self, table, sizes, indices_of, *values):
        def formula(*scalars):
            return self.scalar_op("tensor.extract", table, *indices_of(*scalars))

        return self.parallel(formula, values, sizes, [table, *values])

    def stretch(self, x):
        need(x.rank < 5)
        axis, count = self.between(0, x.rank), self.between(1, 3)
        targets = [i for i in range(x.rank + 1) if i != axis]
        sizes = [*x.sizes[:axis], count, *x.sizes[axis:]]
        if self.chance(0.5):
            return self.broadcast(x, targets, sizes)

        def index(loop):
            # A dynamic size might be one, and be repeated.
            if sizes[loop] is not None:
                return self.counter(loop)
            is_one = self.compared("equal", size, self.scalar(1, "index"))
            return self.where(is_one, self.scalar(0, "index"), self.counter(loop))

        size = self.size_of(x) if None in sizes else None
        return self.looked_up(x, sizes, lambda: [index(loop) for loop in targets])

    def rows_of(self, table, positions):
        def indices(position):
            row = self.scalar_op("arith.index_cast", position, to="index")
            self.check(self.compared("less", row, self.scalar(len(table.array), "index")))
            self.check(self.compared("greater_equal", position, self.number(0, position)))
            return [row, *(self.counter(loop) for loop in range(positions.rank, len(sizes)))]

        need(table.rank and table.sizes[0] and (positions.sizes + table.sizes).count(None) < 2)
        sizes = positions.sizes + table.sizes[1:]
        column = self.reshape(positions, positions.shape + (1,) * (table.rank - 1))
        return self.looked_up(table, sizes, indices, column)

    def gather(self, x):
        need(0 < x.rank < 5)
        positions = self.numbers.integers(0, len(x.array), self.between(1, 3, self.between(1, 2)))
        return self.rows_of(x, self.literal(positions, "i64"))

    def embed(self, x):
        need(x.element in ("i32", "i64") and x.rank < 4)
        table = self.parameter([12, self.pick(3, 4, 90)], self.float)
        return self.rows_of(table, self.function("abs", x))

    def positions(self, x):
        need(is_number(x))
        size = x.sizes[-1] if x.rank else 0
        need(size != 0)

        def count():
            return self.cast(
                self.scalar_op("arith.index_cast", self.counter(0), to="i64"), x.element
            )

        return self.arithmetic("add", x, self.parallel(count, [], [size], [x]))
