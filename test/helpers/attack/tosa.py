"""The primitives of a hostile graph, in TOSA. The other dialects replace those that they have.

Operands of elementwise primitives have one rank, and a number stands for a constant. Reductions
keep their axes. Images are NHWC, and kernels OHWI.
"""

import numpy as np
from generic_ir import Op
from graph_builder import need

from .steps import Steps
from .writer import Value, float_text, tensor_type


class Tosa(Steps):
    CONSTANT = "tosa.const", "values"
    STEPS = Steps.STEPS | {"variable_step": 1, "positions": 1, "embedding": 1, "dynamic_sum": 1}

    def sizes(self, items):
        op = Op("tosa.const_shape", {"values": np.array(items)}, [(None, "index")])
        text = f"values = dense<{list(map(int, items))}> : tensor<{len(items)}xindex>"
        return self.emit(op, [], text, result_types=[f"!tosa.shape<{len(items)}>"])[0]

    def zero_points(self, x):
        return [self.constant([0], x.element)] * 2

    def operands(self, *items):
        x = next(item for item in items if isinstance(item, Value) and item.element != "i1")
        return [item if isinstance(item, Value) else self.number(item, x) for item in items]

    def number(self, number, x):
        return self.constant(np.full([1] * x.rank, number), x.element)

    def fused(self, formula, *operands):
        """A dialect with bodies makes one op of an elementwise formula."""
        return formula(*operands)

    def unary(self, name, x):
        if name == "sqrt":
            return self.binary("pow", x, 0.5)
        if name == "relu":
            return self.clamp(x, 0, self.pick(np.inf, np.finfo(np.float32).max))
        return self.op(f"tosa.{name}", x, *(self.zero_points(x) if name == "negate" else ()))

    def binary(self, name, a, b):
        a, b = self.operands(a, b)
        if name == "div":
            return self.binary("mul", a, self.unary("reciprocal", b))
        return self.op(f"tosa.{name}", a, b, *([self.constant([0], "i8")] if name == "mul" else ()))

    def multiply_add(self, a, b, c):
        return self.binary("add", self.binary("mul", a, b), c)

    def clamp(self, x, low, high):
        ends = {"min_val": float_text(low, x.element), "max_val": float_text(high, x.element)}
        return self.op("tosa.clamp", x, **ends)

    def compare(self, name, a, b):
        return self.op(f"tosa.{name}", *self.operands(a, b), to="i1")

    def select(self, condition, a, b):
        condition, a, b = self.operands(condition, a, b)
        return self.op("tosa.select", condition, a, b, to=a.element)

    def cast(self, x, element):
        if x.element == "i1":
            x = self.op("tosa.cast", x, to="i8")
        return self.op("tosa.cast", x, to=element)

    def reduce(self, kind, axes, *operands, term=lambda x: x):
        x = term(*operands)
        for axis in axes:
            x = self.op(f"tosa.reduce_{kind}", x, axis=axis)
        return x

    def reshape(self, x, shape):
        return self.op("tosa.reshape", x, self.sizes(shape))

    def transpose(self, x, order):
        return self.op("tosa.transpose", x, perms=f"array<i32: {str(list(order))[1:-1]}>")

    def concat(self, parts, axis):
        return self.op("tosa.concat", *parts, axis=axis)

    def slice(self, x, start, size):
        return self.op("tosa.slice", x, self.sizes(start), self.sizes(size))

    def pad(self, x, pairs, fill):
        return self.op("tosa.pad", x, self.sizes(np.ravel(pairs)), self.constant([fill], x.element))

    def shuffle(self, x, axis):
        """Moves elements along the axis, and keeps the shape."""
        if x.rank == 3 and axis == 1 and self.chance(0.5):
            indices = self.numbers.integers(0, x.shape[1], x.shape[:2])
            return self.op("tosa.gather", x, self.constant(indices, "i32"))
        return self.op("tosa.reverse", x, axis=axis)

    def repeat(self, x, axis):
        return self.op("tosa.tile", x, self.sizes([1 + (i == axis) for i in range(x.rank)]))

    def matmul(self, a, b):
        """[B, M, K] by [B, K, N]."""
        return self.op("tosa.matmul", a, b, *self.zero_points(a))

    def dense(self, x, weight):
        """The weight is an array of [outputs, inputs]."""
        outputs, inputs = weight.shape
        if x.rank == 3 and self.chance(0.3):
            return self.matmul(x, self.constant([weight.T] * x.shape[0], x.element))
        rows = self.reshape(x, [1, x.array.size // inputs, inputs])
        if self.chance(0.7):
            y = self.matmul(rows, self.constant([weight.T], x.element))
        elif self.chance(0.5):
            y = self.matmul(rows, self.transpose(self.constant([weight], x.element), [0, 2, 1]))
        else:
            y = self.matmul(self.constant([weight], x.element), self.transpose(rows, [0, 2, 1]))
            y = self.transpose(y, [0, 2, 1])
        return self.reshape(y, [*x.shape[:-1], outputs])

    def convolve(self, x, weight, bias, pad, groups):
        window = {"pad": pad, "stride": [1, 1], "dilation": [1, 1]}
        name = "tosa.conv2d"
        if groups > 1:
            need(groups == x.shape[3])
            name = "tosa.depthwise_conv2d"
            weight = weight.transpose(1, 2, 0, 3).reshape(*weight.shape[1:3], groups, -1)
        elif self.chance(0.2):
            name = "tosa.transpose_conv2d"
            window = {"out_pad": pad, "stride": [self.between(1, 2), 1]}
        operands = x, self.constant(weight), self.constant(bias), *self.zero_points(x)
        return self.op(name, *operands, acc_type="f32", **window)

    def pool(self, x, kind, kernel, pad):
        window = {"kernel": kernel, "pad": pad, "stride": [1, 1]}
        if kind == "max":
            return self.op("tosa.max_pool2d", x, **window)
        return self.op("tosa.avg_pool2d", x, *self.zero_points(x), acc_type="f32", **window)

    def branch(self, x, first, second):
        condition = self.argument(self.chance(0.5), "i1")
        arms = [self.region([x], lambda a, f=f: [f(a)], "tosa.yield") for f in (first, second)]
        return self.op("tosa.cond_if", condition, x, like=x.type, regions=arms)

    def loop(self, x, trips, advance):
        def goes_on(count, _):
            return [self.op("tosa.greater", self.constant(trips, "i32"), count, to="i1")]

        def body(count, value):
            return [self.op("tosa.add", count, self.constant(1, "i32")), advance(value)]

        state = [self.constant(0, "i32"), x]
        regions = [self.region(state, part, "tosa.yield") for part in (goes_on, body)]
        return self.op("tosa.while_loop", *state, like=[v.type for v in state], regions=regions)[1]

    def new_variable(self, array):
        """Gives the ops that read and write it, and the attribute that names it."""
        name = self.variable(array, "tosa.variable @{name} = {value}")
        return "tosa.variable_read", "tosa.variable_write", {"name": f'"{name}"'}

    def variable_step(self, x):
        """A variable keeps its value from one call to the next."""
        initial = self.numbers.standard_normal(x.shape) * self.pick(1, 1e5)
        read, write, name = self.new_variable(initial)
        y = self.binary(self.pick("add", "mul"), x, self.op(read, like=x.type, **name))
        if self.chance(0.7):
            self.op(write, self.pick(x, y), like=[], **name)
        return y

    def positions(self, x):
        """Integer arithmetic, which may wrap, on the way from floats to floats."""
        axis = self.any_axis(x)
        places = self.op("tosa.argmax", x, to="i32", axis=axis)
        for _ in range(self.between(0, 2)):
            number = self.pick(-3, 2, 9400, 65504, 10**9, -(2**31))
            name = self.pick("add", "sub", "mul", "maximum")
            places = Tosa.binary(self, name, *self.either_order(places, number))
        kept = [1 if i == axis else size for i, size in enumerate(x.shape)]
        return self.mul(x, self.reshape(self.cast(places, "f32"), kept))

    def embedding(self, x):
        rows, size = x.array.size // x.shape[-1], x.shape[-1]
        table = self.constant([[self.offsets(size) for _ in range(5)]])
        indices = self.argument(self.numbers.integers(0, 5, (1, rows)), "i32")
        return self.add(x, self.reshape(self.op("tosa.gather", table, indices), x.shape))

    def dynamic_sum(self, x):
        """Its type does not say how many terms it has."""
        axis = self.any_axis(x)
        sizes = tuple(None if i == axis else size for i, size in enumerate(x.shape))
        x = self.op("tensor.cast", x, like=tensor_type(sizes, x.element))
        return self.reduce(self.pick("sum", "sum", "max"), [axis], x)

    def scalar(self, number, element):
        text = float_text(number, element) if element[0] in "fb" else f"{number} : {element}"
        return self.op("arith.constant", value=text, like=element)


class WithScf(Tosa):
    """For the dialects that take their control flow from scf, and their state from ml_program."""

    def new_variable(self, array):
        name = self.variable(array, "ml_program.global private mutable @{name}({value}) : {type}")
        return "ml_program.global_load", "ml_program.global_store", {"global": f"@{name}"}

    def branch(self, x, first, second):
        condition = self.op("arith.constant", value=self.chance(0.5), like="i1")
        arms = [self.region([], lambda f=f: [f(x)], "scf.yield") for f in (first, second)]
        return self.op("scf.if", condition, like=x.type, regions=arms)

    def loop(self, x, trips, advance):
        limits = [self.scalar(number, "index") for number in (0, trips, 1)]
        body = self.region([limits[0], x], lambda _, value: [advance(value)], "scf.yield")
        return self.op("scf.for", *limits, x, like=x.type, regions=[body])
