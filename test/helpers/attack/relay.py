"""The primitives of a hostile graph, in relay. What relay lacks stays in TOSA."""

import math

from graph_builder import need
from numpy_ops import to_order

from .tosa import WithScf

UNARY = {"negate": "negative", "relu": "relu", "sqrt": "sqrt"}
BINARY = {"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "maximum": "maximum"}


class Relay(WithScf):
    CONSTANT = "relay.const", "value"
    STEPS = WithScf.STEPS | {"whole_norm": 8}

    def unary(self, name, x):
        if name == "rsqrt":
            return self.binary("div", 1, self.unary("sqrt", x))
        if name == "reciprocal":
            return self.binary("div", 1, x)
        return self.op(f"relay.{UNARY[name]}", x) if name in UNARY else super().unary(name, x)

    def binary(self, name, a, b):
        if name not in BINARY:
            return super().binary(name, a, b)
        return self.op(f"relay.{BINARY[name]}", *self.operands(a, b))

    def add_bias(self, x, axis, vector):
        return self.op("relay.bias_add", x, self.constant(vector, x.element), axis=axis)

    def compare(self, name, a, b):
        return self.op(f"relay.{name}", *self.operands(a, b), to="i1")

    def select(self, condition, a, b):
        condition, a, b = self.operands(condition, a, b)
        return self.op("relay.where", condition, a, b, to=a.element)

    def cast(self, x, element):
        return self.op("relay.cast", x, to=element)

    def reduce(self, kind, axes, *operands, term=lambda x: x):
        if kind not in ("sum", "mean"):
            return super().reduce(kind, axes, *operands, term=term)
        x = term(*operands)
        if self.chance(0.7):
            return self.op(f"relay.{kind}", x, axis=axes, keepdims=True)
        kept = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
        return self.reshape(self.op(f"relay.{kind}", x, axis=axes), kept)

    def mean(self, axes, *operands, **term):
        if self.chance(0.8):
            return self.reduce("mean", axes, *operands, **term)
        return super().mean(axes, *operands, **term)

    def reshape(self, x, shape):
        return self.op("relay.reshape", x, like=self.tensor(shape, x.element))

    def transpose(self, x, order):
        return self.op("relay.transpose", x, axes=list(order))

    def concat(self, parts, axis):
        return self.op("relay.concatenate", *parts, axis=axis)

    def dense(self, x, weight):
        return self.op("relay.dense", x, self.constant(weight, x.element))

    def in_layout(self, x, layout, layer):
        if layout == "NHWC":
            return layer(x)
        y = layer(self.transpose(x, to_order("NHWC", layout)))
        return self.transpose(y, to_order(layout, "NHWC"))

    def convolve(self, x, weight, bias, pad, groups):
        layout, kernel_layout = self.pick("NCHW", "NHWC"), self.pick("OIHW", "HWIO", "OHWI")
        name = "relay.conv2d"
        attributes = {"data_layout": f'"{layout}"', "kernel_layout": f'"{kernel_layout}"'}
        if groups == 1 and self.chance(0.2):
            name, attributes["strides"] = "relay.conv2d_transpose", [self.between(1, 2), 1]
        else:
            attributes |= {"padding": [pad[0], pad[2], pad[1], pad[3]], "groups": groups}
        weight = self.constant(weight.transpose(to_order("OHWI", kernel_layout)))

        def layer(x):
            return self.add_bias(self.op(name, x, weight, **attributes), layout.index("C"), bias)

        return self.in_layout(x, layout, layer)

    def pool(self, x, kind, kernel, pad):
        layout = self.pick("NCHW", "NHWC")
        window = {"pool_size": kernel, "padding": [pad[0], pad[2], pad[1], pad[3]]}
        if kind == "avg":
            window["count_include_pad"] = self.chance(0.5)
        return self.in_layout(
            x, layout, lambda x: self.op(f"relay.{kind}_pool2d", x, layout=f'"{layout}"', **window)
        )

    def softmax(self, x, axis):
        if self.chance(0.7):
            return self.op("relay.softmax", x, axis=axis)
        return super().softmax(x, axis)

    def whole_norm(self, x):
        """One of the ops that are a norm by themselves."""
        need(x.rank > 2)
        self.note_statistics_of(x)
        name = self.pick("layer", "layer", "layer", "instance", "group", "batch", "l2")
        axis = self.pick(x.rank - 1, x.rank - 1, self.between(1, x.rank - 1))
        epsilon, size = float(self.epsilon()), x.shape[axis]
        if name == "l2":
            axes = [axis, *[0] * self.chance(0.2)]
            return self.then_layer(self.op("relay.l2_normalize", x, axis=axes, eps=epsilon))
        gamma, beta = self.gamma(size), self.offsets(size)
        vectors, attributes = [gamma, beta], {"axis": axis, "epsilon": epsilon}
        if name == "batch":
            vectors += [self.offsets(size), abs(self.gamma(size))]
        if name == "group":
            attributes["num_groups"] = math.gcd(size, self.pick(1, 2, 3))
        if self.chance(0.2):
            attributes |= {"center": self.chance(0.5), "scale": self.chance(0.5)}
        y = self.op(f"relay.{name}_norm", x, *map(self.constant, vectors), **attributes)
        if axis == x.rank - 1:
            y.aim = (y.array - beta) / gamma**2
        return self.then_layer(y)
