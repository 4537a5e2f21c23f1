"""Random relay graphs, with scf for control flow.

`RelayGraph` gives random_graph its primitives and its steps. The tables at its top weigh the steps
by name. A step calls `need` on what it requires of its value, and another is tried if that fails.
"""

import math

import numpy as np
from graph_builder import BATCH, Value, need
from numpy_ops import to_order
from random_graph import RandomGraph, WithScf


class RelayGraph(WithScf, RandomGraph):
    CONSTANT = "relay.const", "value"
    BODY_STEPS = {
        "unary": 3,
        "binary": 4,
        "scale_and_shift": 2,
        "logic": 2,
        "where": 1,
        "dropout": 1,
    }
    LAYOUT_FREE_STEPS = BODY_STEPS | dict.fromkeys(
        ["reduce", "any_concat", "any_cast", "residual", "softmax", "bias_add", "batch_norm"], 1
    )
    STEPS = LAYOUT_FREE_STEPS | {
        "convolution": 14, "dense": 3, "pool": 4, "sandwich": 3, "any_transpose": 2, "norm": 4,
        "any_reshape": 2, "compare": 1, "pack": 2, "expand_dims": 1, "index": 2, "branch": 1,
        "loop": 1, "call": 1,
    }  # fmt: skip

    def __init__(self, seed):
        super().__init__(seed)
        # The others have what TOSA lacks: empty tensors, f64, unsigned types, topk and so on.
        self.fits_tosa = self.chance(0.7)
        self.ELEMENTS = ["i1", "i8", "i16", "i32", "i32", "f16", "f32", "bf16"]
        if not self.fits_tosa:
            self.ELEMENTS += ["f64", "i64", "i64", "ui8", "ui16", "ui32", "ui64"]

    def start_shape(self):
        shape = super().start_shape()
        if shape and not self.fits_tosa and self.chance(0.3):
            shape[self.between(0, len(shape) - 1)] = 0
        return shape

    def shorten(self, shape):
        while shape and shape[0] == 1 and self.chance(0.7):
            shape = shape[1:]
        return shape

    def spelled(self, axis, rank):
        return axis - rank if self.chance(0.3) else axis

    def maybe(self, value):
        """None leaves an attribute to its default."""
        return value if self.chance(0.4) else None

    def reshape(self, x, shape):
        sizes = [None if None in x.sizes and size % BATCH == 0 else size for size in shape]
        need(sizes.count(None) < 2)
        return self.op("relay.reshape", x, sizes=sizes, newshape=[n or -1 for n in sizes] or None)

    def transpose(self, x, order):
        if order == list(range(x.rank))[::-1] and self.chance(0.5):
            return self.op("relay.transpose", x)
        return self.op("relay.transpose", x, axes=[self.spelled(axis, x.rank) for axis in order])

    def concat(self, parts, axis):
        return self.op("relay.concatenate", *parts, axis=self.spelled(axis, parts[0].rank))

    def cast(self, x, element):
        return self.op("relay.cast", x, to=element)

    def arithmetic(self, name, a, b):
        need(a.element != "i1")
        return self.op(f"relay.{name}", a, b)

    def any_cast(self, x):
        element = self.pick(*self.ELEMENTS)
        need(x.exact or element[0] in "fb")
        return self.cast(x, element)

    def unary(self, x):
        need(x.element != "i1")
        if not x.is_float or self.chance(0.7):
            return self.op(self.pick("relay.negative", "relay.relu"), x)
        x = self.arithmetic("maximum", x, self.partner(x, positive=True))
        return self.op("relay.sqrt", x, exact=False)

    def binary(self, x):
        need(x.element != "i1")
        if self.chance(0.2):
            return self.op("relay.divide", x, self.partner(x, positive=True), exact=not x.is_float)
        name = self.pick("add", "subtract", "multiply", "maximum")
        return self.arithmetic(name, *self.either_order(x, self.partner(x)))

    def logic(self, x):
        need(x.element == "i1")
        if self.chance(0.25):
            return self.op("relay.logical_not", x)
        return self.op(f"relay.logical_{self.pick('and', 'or', 'xor')}", x, self.partner(x))

    def compare(self, x, to=None):
        other = self.partner(x)
        need(x.exact and other.exact)
        name = self.pick("equal", "not_equal", "greater", "greater_equal", "less", "less_equal")
        return self.op(f"relay.{name}", x, other, to=to or self.pick("i1", "i1", "i1", "i8", "i32"))

    def where(self, x):
        if x.exact and self.chance(0.6):
            condition = self.compare(x)
        else:
            condition = self.parameter(self.shorten([1 if n is None else n for n in x.sizes]), "i1")
        return self.op("relay.where", condition, x, self.partner(x), to=x.element)

    def dropout(self, x):
        return self.pick(*self.op("relay.dropout", x, to=[x.element] * self.between(1, 2)))

    def some_axes(self, x):
        need(x.rank)
        axes = self.random.sample(range(x.rank), self.between(1, min(x.rank, 2)))
        return [self.spelled(axis, x.rank) for axis in axes]

    def reduce(self, x):
        name = self.pick(*(("all", "any") if x.element == "i1" else ("sum", "mean")))
        need(name != "mean" or (x.is_float and not (self.fits_tosa and None in x.sizes)))
        attributes = {"keepdims": self.chance(0.6), "exact": name != "mean"}
        if self.chance(0.85):
            attributes |= {"axis": self.some_axes(x), "exclude": self.chance(0.15)}
        return self.op(f"relay.{name}", x, **attributes)

    def softmax(self, x):
        need(x.is_float and x.rank)
        return self.op("relay.softmax", x, exact=False, axis=self.maybe(self.some_axes(x)[0]))

    def bias_add(self, x):
        need(x.element != "i1")
        axis = self.static_axis(x)
        bias = self.parameter([x.shape[axis]], x.element, exact=x.exact)
        return self.op("relay.bias_add", x, bias, axis=self.spelled(axis, x.rank))

    def pack(self, x):
        need(x.rank < 5)
        parts = [x]
        for _ in range(self.between(0, 2)):
            parts.append(
                x if None in x.sizes else self.parameter(x.shape, x.element, exact=x.exact)
            )
        return self.op("relay.pack", *parts, axis=self.between(-x.rank - 1, x.rank))

    def expand_dims(self, x):
        need(x.rank < 4)
        axis = self.between(-x.rank - 1, x.rank)
        return self.op(
            "relay.expand_dims", x, axis=axis, num_newaxis=self.maybe(self.between(0, 2))
        )

    def index(self, x):
        need(not self.fits_tosa and x.rank and x.exact and x.element != "i1")
        index = self.pick("i32", "i64")
        match self.between(0, 2):
            case 0:
                return self.op("relay.shape_of", x, to=index)
            case 1:
                edges = self.literal([0, 1, 3], x.element)
                return self.op("relay.bucketize", x, edges, to=index, right=self.maybe(True))
        axis = self.static_axis(x)
        need(x.shape[axis])
        k = self.between(1, x.shape[axis])
        return self.pick(*self.op("relay.topk", x, to=[x.element, index], axis=axis, k=k))

    def norm_op(self, name, x, axis, results=1, **attributes):
        need(x.is_float)
        element = "f32" if self.chance(0.3) else x.element
        count = 4 if name == "batch_norm" else 2
        parameters = [
            self.parameter([x.shape[axis]], element, positive=i == 3) for i in range(count)
        ]
        attributes |= {flag: False for flag in ("center", "scale") if self.chance(0.15)}
        attributes |= {"axis": self.spelled(axis, x.rank), "exact": False}
        to = [x.element, element, element][:results]
        return self.op(f"relay.{name}", x, *parameters, to=to, **attributes)

    def batch_norm(self, x, axis=None):
        axis = self.static_axis(x) if axis is None else axis
        y, *rest = self.norm_op("batch_norm", x, axis, self.pick(1, 1, 3), epsilon=self.maybe(0.1))
        if not self.depth and self.chance(0.3):
            self.results += rest
        return y

    def norm(self, x):
        need(x.is_float and x.rank > 1 and None not in x.sizes[1:] and 0 not in x.shape[1:])
        name = self.pick("layer_norm", "instance_norm", "group_norm", "l2_normalize")
        if name == "l2_normalize":
            return self.op("relay.l2_normalize", x, exact=False, axis=self.some_axes(x), eps=0.05)
        axis = self.between(1, x.rank - 1)
        groups = self.divisor(x.shape[axis]) if name == "group_norm" else None
        return self.norm_op(name, x, axis, epsilon=self.pick(0.01, 0.1), num_groups=groups)[0]

    def divisor(self, number):
        return self.pick(*(n for n in range(1, number + 1) if number % n == 0))

    def window(self, x, layout):
        need(all(x.sizes[1:]))
        kernel = [self.between(1, min(3, x.shape[layout.index(letter)])) for letter in "HW"]
        padding = self.between(0, min(1, min(kernel) - 1), self.pick(1, 2, 4))
        steps = {"strides": self.maybe(self.between(1, 2, 2)), "padding": self.maybe(padding)}
        return kernel, steps

    def convolution(self, x):
        need(x.is_float and x.rank == 4)
        layout = self.pick("NCHW", "NHWC")
        return self.between_norms(x, layout.index("C"), lambda y: self.plain_convolution(y, layout))

    def plain_convolution(self, x, layout):
        kernel, window = self.window(x, layout)
        inputs, transposed = x.shape[layout.index("C")], self.chance(0.3)
        groups = self.divisor(inputs) if inputs < 10 and self.chance(0.5) else 1
        outputs = self.between(1, 2) if groups > 1 else self.channels(inputs)
        if transposed:
            shape = [outputs, *kernel, inputs]
            window["output_padding"] = self.maybe([n - 1 for n in window["strides"] or [1]])
        else:
            shape = [outputs * groups, *kernel, inputs // groups]
        if self.chance(0.2):
            window["dilation"] = self.between(1, 2, 2)
        order = self.pick("OIHW", "HWIO", "OHWI", "IOHW", "HWOI")
        fan_in = math.prod(kernel) * inputs // groups
        weight = self.weight([shape[i] for i in to_order("OHWI", order)], x, fan_in)
        window |= {"data_layout": f'"{layout}"', "kernel_layout": f'"{order}"', "groups": groups}
        y = self.op("relay.conv2d" + "_transpose" * transposed, x, weight, **window)
        need(all(y.sizes[1:]))
        if self.chance(0.6):
            return y
        axis = layout.index("C")
        return self.op("relay.bias_add", y, self.parameter([y.shape[axis]], y.element), axis=axis)

    def dense(self, x):
        need(x.is_float and x.rank)

        def product(x):
            weight = self.weight([self.channels(x.shape[-1]), x.shape[-1]], x, x.shape[-1])
            widens = x.element != "f64" and self.chance(0.2)
            return self.op("relay.dense", x, weight, to="f32" if widens else None)

        return self.between_norms(x, x.rank - 1, product)

    def pool(self, x):
        need(x.is_float and x.rank == 4)
        layout = self.pick("NCHW", "NHWC")
        kernel, window = self.window(x, layout)
        window |= {"pool_size": kernel, "layout": f'"{layout}"', "ceil_mode": self.maybe(True)}
        if self.chance(0.5):
            return self.op("relay.max_pool2d", x, **window)
        window["count_include_pad"] = self.maybe(True)
        return self.op("relay.avg_pool2d", x, exact=False, **window)

    def scalar(self, number, element):
        value = Value(self.fresh_name(), np.array(number), element, (), other_type=element)
        self.write([value], "arith.constant", [], f"value = {number} : {element}")
        return value

    def any_condition(self):
        return self.scalar(self.between(0, 1), "i1")
