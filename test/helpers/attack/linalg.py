"""The primitives of a hostile graph, in linalg on tensors.

An elementwise primitive is a scalar op inside a body, and a linalg.generic of its own outside one.
"""

import math
from types import SimpleNamespace

import numpy as np
from generic_ir import parse_type
from graph_builder import need
from numpy_upstream import INTEGER_RELATIONS, LAYOUTS, loops, maps_of_layout
from random_linalg.spelling import generic_attributes, grouping, segments

from .steps import Steps
from .tosa import WithScf
from .writer import Value, tensor_type

UNARY = {"negate": "arith.negf", "abs": "math.absf"}
BINARY = {"pow": "math.powf", "maximum": "arith.maximumf", "minimum": "arith.minimumf"}
PREDICATES = {"equal": 1, "greater": 2, "greater_equal": 3}
COMBINERS = {"sum": "add", "product": "mul", "max": "maximum", "min": "minimum"}
STARTS = {"sum": 0, "product": 1, "max": -np.inf, "min": np.inf}


def elementwise(method):
    """Gives the method a body to stand in, unless it has one."""

    def in_body(self, *items):
        tensors = list(dict.fromkeys(item for item in items if isinstance(item, Value)))
        if not any(x.type.startswith("tensor") for x in tensors):
            return method(self, *items)

        def formula(*scalars):
            inside = dict(zip(tensors, scalars, strict=True))
            return method(self, *(inside.get(item, item) for item in items))

        return self.fused(formula, *tensors)

    return in_body


class Linalg(WithScf):
    CONSTANT = "arith.constant", "value"
    STEPS = Steps.STEPS | {"recurrence": 4, "variable_step": 1, "overwrite": 1, "asserted_sum": 4}

    def number(self, number, x):
        return self.scalar(number, x.element)

    def empty(self, shape, element):
        return self.op("tensor.empty", like=self.tensor(shape, element))

    def body(self, operands, formula):
        scalars = [Value("", x.element, x.element, None) for x in operands]
        text, block = self.region(scalars, lambda *elements: [formula(*elements)], "linalg.yield")
        self.undefined |= set(block.arguments).difference(*(op.operands for op in block.ops))
        return text, block

    def named(self, name, operands, formula, **attributes):
        if name not in ("transpose", "broadcast", "reduce"):
            attributes["operandSegmentSizes"] = segments(len(operands) - 1, 1)
        regions = [self.body(operands, formula)]
        return self.op(
            f"linalg.{name}", *operands, like=operands[-1].type, regions=regions, **attributes
        )

    def filled(self, shape, number, element="f32"):
        operands = self.scalar(number, element), self.empty(shape, element)
        return self.named("fill", operands, lambda value, _: value)

    def generic(self, operands, region, shape, reduced=(), indices=None):
        """`shape` is that of the loops. An axis of size one is broadcast."""
        every = loops(range(len(shape)))
        maps = [
            ", ".join(f"d{i}" if n == shape[i] else "0" for i, n in enumerate(x.shape))
            for x in operands[:-1]
        ]
        attributes = generic_attributes([*maps, indices or every], len(shape), reduced)
        like = operands[-1].type
        return self.op("linalg.generic", *operands, like=like, regions=[region], **attributes)

    def fused(self, formula, *operands):
        if not operands[0].type.startswith("tensor"):
            return formula(*operands)
        shape = np.broadcast_shapes(*(x.shape for x in operands))
        operands = [self.spread(x, shape) for x in operands]
        yielded = []

        def body(*elements):
            yielded.append(formula(*elements[:-1]))
            return yielded[0]

        # The output's type is known only once the body is written.
        text, block = self.body([*operands, Value("", "", "OUTPUT", None)], body)
        element = yielded[0].element
        block.types[-1] = None, element
        region = text.replace("OUTPUT", element), block
        return self.generic([*operands, self.empty(shape, element)], region, shape)

    def spread(self, x, shape):
        """Now and then, a broadcast is an op of its own."""
        added = [axis for axis, size in enumerate(shape) if x.shape[axis] != size]
        if not added or len(added) == len(shape) or self.chance(0.85):
            return x
        x = self.reshape(x, [size for axis, size in enumerate(shape) if axis not in added])
        operands = x, self.empty(shape, x.element)
        return self.named("broadcast", operands, lambda value, _: value, dimensions=added)

    @elementwise
    def unary(self, name, x):
        match name:
            case "reciprocal":
                return self.binary("div", 1, x)
            case "sigmoid":
                return self.binary(
                    "div", 1, self.add(self.unary("exp", self.unary("negate", x)), 1)
                )
            case "relu":
                return self.select(self.compare("greater", x, 0), x, 0)
        return self.op(UNARY.get(name, f"math.{name}"), x, like=x.type)

    @elementwise
    def binary(self, name, a, b):
        a, b = self.operands(a, b)
        if name in ("maximum", "minimum") and self.chance(0.3):
            name = f"{name[:3]}num"
        return self.op(BINARY.get(name, f"arith.{name}f"), a, b, like=a.type)

    @elementwise
    def multiply_add(self, a, b, c):
        a, b, c = self.operands(a, b, c)
        return self.op("math.fma", a, b, c, like=a.type)

    @elementwise
    def clamp(self, x, low, high):
        if self.chance(0.5):
            return self.binary("minimum", self.binary("maximum", x, low), high)
        low, high = self.number(low, x), self.number(high, x)
        x = self.select(self.compare("greater", low, x), low, x)
        return self.select(self.compare("greater", x, high), high, x)

    @elementwise
    def compare(self, name, a, b):
        predicate = f"{PREDICATES[name]} : i64"
        return self.op("arith.cmpf", *self.operands(a, b), predicate=predicate, like="i1")

    @elementwise
    def select(self, condition, a, b):
        condition, a, b = self.operands(condition, a, b)
        return self.op("arith.select", condition, a, b, like=a.type)

    @elementwise
    def cast(self, x, element):
        """arith has no cast from one 16-bit float to another."""
        need(not {x.element, element} <= {"f16", "bf16"})
        name = {"i1": "uitofp", "i32": "sitofp", "f16": "extf", "bf16": "extf"}.get(x.element)
        name = name or ("fptosi" if element == "i32" else "truncf")
        return self.op(f"arith.{name}", x, like=element)

    def reduce(self, kind, axes, *operands, term=None):
        def step(*elements):
            value = term(*elements[:-1]) if term else elements[0]
            return self.binary(COMBINERS[kind], *self.either_order(value, elements[-1]))

        if term and self.chance(0.5):
            operands, term = [self.fused(term, *operands)], None
        start = STARTS[kind]
        if self.chance(0.06):
            start = self.pick(0, 1, -1, -1e-3, -3e38, 1e4)
        return self.reduction(axes, operands, start, step, is_plain=not term)

    def reduction(self, axes, operands, start, step, is_plain=False):
        shape, element = np.broadcast_shapes(*(x.shape for x in operands)), operands[0].element
        kept = [1 if axis in axes else size for axis, size in enumerate(shape)]
        rest = [axis for axis in range(len(shape)) if axis not in axes]
        if not rest or self.chance(0.5):
            operands = [*operands, self.filled(kept, start, element)]
            indices = ", ".join(f"d{i}" if i in rest else "0" for i in range(len(shape)))
            return self.generic(operands, self.body(operands, step), shape, axes, indices)
        operands = [*operands, self.filled([shape[axis] for axis in rest], start, element)]
        if is_plain and self.chance(0.3):
            return self.reshape(self.named("reduce", operands, step, dimensions=axes), kept)
        y = self.generic(operands, self.body(operands, step), shape, axes, loops(rest))
        return self.reshape(y, kept)

    def recurrence(self, x):
        """A reduction whose body is not a plain sum."""
        factor = self.pick(0.5, 1, 2, -1, 1.01, 30)
        step = self.pick(
            lambda value, state: self.multiply_add(state, factor, value),
            lambda value, state: self.multiply_add(value, value, state),
            lambda value, state: self.mul(self.add(state, value), factor),
            lambda value, state: self.add(self.add(state, value), state),
            lambda value, state: self.add(self.add(state, value), factor),
            lambda value, state: self.add(state, self.mul(state, value)),
            lambda value, state: self.sub(value, state),
            lambda value, state: self.sub(state, value),
            lambda value, state: self.binary("maximum", self.add(state, value), 0),
            lambda value, state: self.select(self.compare("greater", value, state), value, state),
            lambda value, state: value,
        )
        y = self.reduction([self.any_axis(x)], [x], self.pick(0, 0, 1, -5), step)
        return self.binary(self.pick("add", "mul"), x, y)

    def overwrite(self, x):
        """Writes over the first element of each row, and leaves the others as they were."""
        first = self.reduce("max", [x.rank - 1], self.unary("tanh", x))
        operands = self.reshape(first, x.shape[:-1]), x
        region = self.body(operands, lambda value, _: value)
        return self.generic(operands, region, x.shape[:-1], (), f"{loops(range(x.rank - 1))}, 0")

    def reshape(self, x, shape):
        shape, like = list(map(int, shape)), self.tensor(shape, x.element)
        if len(shape) < x.rank and (groups := grouping(x.shape, shape)):
            return self.op("tensor.collapse_shape", x, reassociation=str(groups), like=like)
        if len(shape) > x.rank and (groups := grouping(shape, x.shape)):
            attributes = {"reassociation": str(groups), "static_output_shape": shape}
            return self.op("tensor.expand_shape", x, like=like, **attributes)
        if tuple(shape) == x.shape:
            return x
        return self.reshape(self.reshape(x, [x.array.size]), shape)

    def transpose(self, x, order):
        out = self.empty([x.shape[axis] for axis in order], x.element)
        if self.chance(0.7):
            return self.named("transpose", [x, out], lambda value, _: value, permutation=order)
        region = self.body([x, out], lambda value, _: value)
        return self.generic([x, out], region, x.shape, indices=loops(order))

    def concat(self, parts, axis):
        return self.op("tensor.concat", *parts, dim=f"{axis} : i64")

    def slice(self, x, start, size):
        box = {"static_offsets": start, "static_sizes": size, "static_strides": [1] * x.rank}
        return self.op("tensor.extract_slice", x, operandSegmentSizes=segments(1, 0, 0, 0), **box)

    def pad(self, x, pairs, fill):
        fill, index = self.scalar(fill, x.element), Value("", "index", "index", None)
        region = self.region([index] * x.rank, lambda *_: [fill], "tensor.yield")
        low, high = zip(*pairs, strict=True)
        amounts = {"static_low": low, "static_high": high, "operandSegmentSizes": segments(1, 0, 0)}
        return self.op("tensor.pad", x, regions=[region], **amounts)

    def shuffle(self, x, axis):
        need(x.shape[axis] > 1)
        return self.concat(self.halves(x, axis)[::-1], axis)

    def repeat(self, x, axis):
        return self.concat([x, x], axis)

    def contraction(self, name, a, b, out, **attributes):
        """Now and then it is a generic with the same maps."""
        if self.chance(0.25):
            layout = LAYOUTS[name]
            count = len(set(layout) - {" "})
            attributes = generic_attributes(maps_of_layout(layout), count, range(out.rank, count))
            name = "generic"
        return self.named(
            name, [a, b, out], lambda a, b, state: self.add(state, self.mul(a, b)), **attributes
        )

    def assert_limit(self, size):
        """Asserts that the size is at most what it is, or only seems to assert a lower limit."""
        miss = self.pick(None, None, None, "other relation", "other size", "unused", "not reached")
        self.tags.append(f"limit: {miss or 'true'}")
        limit = self.scalar(1 if miss else size.array, "index")
        least = self.op("arith.minsi", size, limit, like="index")
        relation = INTEGER_RELATIONS.index("greater_equal" if miss == "other relation" else "equal")
        operands = (limit, least) if miss == "other size" else (size, least)
        holds = self.op("arith.cmpi", *operands, predicate=f"{relation} : i64", like="i1")

        def check():
            return self.op("cf.assert", holds, msg='"it is too long"', like=[])

        if miss == "not reached":
            arms = [self.unrun_region(check, "scf.yield"), self.region([], list, "scf.yield")]
            self.op("scf.if", holds, like=[], regions=arms)
        elif miss != "unused":
            check()

    def unrun_region(self, body, terminator):
        tracer, self.tracer = self.tracer, SimpleNamespace(execute=lambda *_: None)
        try:
            return self.region([], body, terminator)
        finally:
            self.tracer = tracer

    def asserted_sum(self, x):
        """A product over a dynamic size, which only an assertion limits. Its terms are large."""
        need(x.rank == 3 and x.shape[2] > 1 and x.element == "f32")
        batch, rows, _ = x.shape
        y = self.clamp(self.mul(self.unary("abs", x), 1e9), 0, self.pick(1, 60, 100, 200))
        opened = tensor_type((batch, rows, None), "f32")
        y = self.op("tensor.cast", y, like=opened)
        size = self.op("tensor.dim", y, self.scalar(2, "index"), like="index")
        self.assert_limit(size)

        def moved(x, order, size):
            sizes = [parse_type(x.type)[0][axis] for axis in order]
            out = self.op("tensor.empty", size, like=tensor_type(tuple(sizes), "f32"))
            return self.named("transpose", [x, out], lambda value, _: value, permutation=order)

        y = moved(y, [0, 1, 2], size)
        if self.chance(0.5):
            return self.matmul(y, moved(y, [0, 2, 1], size))
        joined = tensor_type((batch, None), "f32")
        y = self.op("tensor.collapse_shape", y, reassociation="[[0], [1, 2]]", like=joined)
        size = self.op("tensor.dim", y, self.scalar(1, "index"), like="index")
        y = self.contraction("matmul", y, moved(y, [1, 0], size), self.filled([batch] * 2, 0))
        return self.reshape(y, [1, batch, batch])

    def matmul(self, a, b):
        out = self.filled([*a.shape[:2], b.shape[2]], 0, a.element)
        return self.contraction("batch_matmul", a, b, out)

    def dense(self, x, weight):
        outputs, inputs = weight.shape
        rows = self.reshape(x, [x.array.size // inputs, inputs])
        shape = rows.shape[0], outputs
        if self.chance(0.7):
            out = self.filled(shape, self.pick(0, 0, 0, 3), x.element)
        else:
            out = self.constant(np.broadcast_to(self.offsets(outputs), shape), x.element)
        y = self.contraction("matmul", rows, self.constant(weight.T, x.element), out)
        return self.reshape(y, [*x.shape[:-1], outputs])

    def windowed(self, x, kernel, pad, fill):
        """The padded image, and the height and width of the result."""
        if any(pad):
            x = self.pad(x, [(0, 0), pad[:2], pad[2:], (0, 0)], fill)
        return x, [size - taps + 1 for size, taps in zip(x.shape[1:3], kernel, strict=True)]

    def convolve(self, x, weight, bias, pad, groups):
        x, places = self.windowed(x, weight.shape[1:3], pad, 0)
        start = np.broadcast_to(bias, [x.shape[0], *places, len(bias)])
        if groups == len(weight) == x.shape[3] > 1:
            operands = self.constant(weight[..., 0].transpose(1, 2, 0)), self.constant(start)
            return self.contraction("depthwise_conv_2d_nhwc_hwc", x, *operands)
        order = [0, 3, 1, 2]
        x, weight, start = self.transpose(x, order), weight.transpose(order), start.transpose(order)
        out = self.constant(start) if self.chance(0.5) else self.bias(bias, start.shape, 1)
        if groups == 1:
            y = self.contraction("conv_2d_nchw_fchw", x, self.constant(weight), out)
        else:
            x, out = (
                self.reshape(y, [len(y.array), groups, y.shape[1] // groups, *y.shape[2:]])
                for y in (x, out)
            )
            weight = self.constant(weight.reshape(groups, -1, *weight.shape[1:]))
            y = self.reshape(self.contraction("conv_2d_ngchw_gfchw", x, weight, out), start.shape)
        return self.transpose(y, [0, 2, 3, 1])

    def bias(self, vector, shape, axis):
        operands = self.constant(vector), self.empty(shape, "f32")
        added = [i for i in range(len(shape)) if i != axis]
        return self.named("broadcast", operands, lambda value, _: value, dimensions=added)

    def pool(self, x, kind, kernel, pad):
        kind, combiner = ("max", "maximumf") if kind == "max" else ("sum", "addf")
        x, places = self.windowed(x, kernel, pad, STARTS[kind])
        out = self.filled([x.shape[0], *places, x.shape[3]], STARTS[kind])
        y = self.named(
            f"pooling_nhwc_{kind}",
            [x, self.empty(kernel, "f32"), out],
            lambda value, _, state: self.op(f"arith.{combiner}", state, value, like="f32"),
        )
        return y if kind == "max" else self.div(y, math.prod(kernel))
