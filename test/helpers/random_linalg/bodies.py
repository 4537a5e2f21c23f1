"""Structured ops, and the elementwise primitives.

Such a primitive is a scalar op inside a body, and a linalg.generic of its own outside one. A scalar
in a body holds its values for all steps of the loops at once.
"""

from dataclasses import replace
from functools import wraps

import numpy as np
from generic_ir import DTYPES, is_float
from graph_builder import Value, need, wide
from numpy_upstream import FIRST_ORDERED, FIRST_UNORDERED, FLOAT_RELATIONS, INTEGER_RELATIONS, loops
from random_spelt_out import SpeltOutGraph, broadcast_sizes, is_number

from .spelling import generic_attributes, segments

# For floats, and for integers.
ARITHMETIC = {
    "add": ("arith.addf", "arith.addi"),
    "subtract": ("arith.subf", "arith.subi"),
    "multiply": ("arith.mulf", "arith.muli"),
    "divide": ("arith.divf", "arith.divsi"),
    "remainder": ("arith.remf", "arith.remsi"),
    "maximum": ("arith.maximumf", "arith.maxsi"),
    "minimum": ("arith.minimumf", "arith.minsi"),
    "power": ("math.powf", None),
    **{name: (None, f"arith.{name}i") for name in ("and", "or", "xor")},
}
YIELD = "linalg.yield"


def element_of(x, array=1):
    return replace(x, array=np.asarray(array), sizes=(), other_type=x.element)


def elementwise(method):
    """Gives the method a body to stand in, unless it has one."""

    @wraps(method)
    def in_body(self, *items, **options):
        values = [item for item in items if isinstance(item, Value)]

        def formula(*scalars):
            scalars = iter(scalars)
            inside = [next(scalars) if isinstance(item, Value) else item for item in items]
            return method(self, *inside, **options)

        return self.fused(formula, *values)

    return in_body


class Bodies(SpeltOutGraph):
    def __init__(self, seed):
        super().__init__(seed)
        self.outside_body = None  # the lines before the op whose body is being written

    def scalar_op(self, name, *operands, **attributes):
        return self.op(name, *operands, scalar=True, **attributes)

    def scalar(self, number, element):
        """torch-mlir leaves constants outside the bodies that use them."""
        value = replace(self.leaf(number, element, ()), other_type=element)
        bits = value.array.astype(DTYPES[element]).tobytes()[::-1].hex()
        text = f"0x{bits}" if value.is_float else int(value.array)
        self.write([value], "arith.constant", [], f"value = {text} : {element}")
        if self.outside_body is not None and self.chance(0.8):
            self.outside_body.append(self.lines.pop())
        return value

    def number(self, number, like):
        if like.element == "f32" and self.chance(0.2):
            return self.cast(self.scalar(number, "f64"), "f32")
        return self.scalar(number, like.element)

    def size_of(self, x):
        axis = self.scalar(x.sizes.index(None), "index")
        return self.scalar_op("tensor.dim", x, axis, to="index")

    def empty(self, sizes, element, like=None):
        """`like` has the dynamic size."""
        operands = [self.size_of(like)] if None in sizes else []
        return self.op("tensor.empty", *operands, to=element, sizes=tuple(sizes))

    def body(self, elements, formula):
        self.outside_body = self.lines
        try:
            return self.block(elements, formula, YIELD, captures=True)
        finally:
            self.outside_body = None

    def structured(self, name, inputs, outputs, formula, **attributes):
        """Its results are what the interpreter makes of it."""
        region, _ = self.body([element_of(x) for x in (*inputs, *outputs)], formula)
        if name not in ("transpose", "broadcast", "reduce"):
            attributes["operandSegmentSizes"] = segments(len(inputs), len(outputs))
        attributes |= {"to": [x.element for x in outputs], "sizes": outputs[0].sizes}
        return self.op(f"linalg.{name}", *inputs, *outputs, regions=[region], **attributes)

    def moved(self, name, x, out, **attributes):
        return self.structured(name, [x], [out], lambda value, _: [value], **attributes)[0]

    def filled(self, sizes, number, element, like=None):
        return self.moved("fill", self.scalar(number, element), self.empty(sizes, element, like))

    def broadcast(self, x, targets, sizes, like=None):
        out = self.empty(sizes, x.element, like or x)
        if sorted(targets) == list(targets) and self.chance(0.6):
            added = [axis for axis in range(len(sizes)) if axis not in targets]
            return self.moved("broadcast", x, out, dimensions=added)
        maps = loops(targets), loops(range(len(sizes)))
        return self.moved("generic", x, out, **generic_attributes(maps, len(sizes)))

    def read_in_loops(self, x, sizes):
        """An operand that stands for `x`, and its indices. Now and then its map transposes it."""
        first = len(sizes) - x.rank
        indices = [f"d{i}" if n == sizes[i] else "0" for i, n in enumerate(x.sizes, first)]
        if x.rank > 1 and self.chance(0.08):
            order = self.permutation(x.rank)
            x, indices = self.transpose(x, order), [indices[axis] for axis in order]
        return x, ", ".join(indices)

    def fused(self, formula, *values):
        if all(x.other_type for x in values):
            return formula(*values)
        return self.parallel(formula, values, broadcast_sizes(values), values)

    def parallel(self, formula, values, sizes, likes):
        """A generic over `sizes`. One of `likes` has the dynamic size."""
        reads = [self.read_in_loops(x, sizes) for x in values]
        # The output's type is known only once the body is written.
        elements = [*(element_of(x, x.array) for x in values), Value("", 0, "", (), other_type="?")]
        region, (y,) = self.body(elements, lambda *scalars: [formula(*scalars[:-1])])
        out = self.empty(sizes, y.element, next((x for x in likes if None in x.sizes), None))
        # Any tensor of the type will do, since the body does not read it.
        others = [x for x in (*likes, *self.values) if (x.type, x.shape) == (out.type, out.shape)]
        if others and self.depth == 0 and self.chance(0.1):
            out = self.pick(*others)
        maps = [*(indices for _, indices in reads), loops(range(len(sizes)))]
        result = self.op(
            "linalg.generic",
            *(x for x, _ in reads),
            out,
            to=y.element,
            sizes=tuple(sizes),
            exact=y.exact,
            regions=[region.replace(": ?)", f": {y.element})")],
            **generic_attributes(maps, len(sizes)),
        )
        result.epsilon = max(result.epsilon, y.epsilon)
        return result

    @elementwise
    def arithmetic(self, name, a, b):
        need(is_number(a) or name in ("and", "or", "xor"))
        op = ARITHMETIC[name][not a.is_float]
        if a.is_float and name in ("maximum", "minimum") and self.chance(0.2):
            # Of two zeros, these may give either.
            return self.scalar_op(f"arith.{name[:3]}numf", a, b, exact=False)
        # A fold may multiply by the inverse, which is not exact.
        is_exact = name != "divide" or not a.is_float or bool((a.array == 1).all())
        return self.scalar_op(op, a, b, exact=is_exact)

    @elementwise
    def function(self, name, x, exact=True):
        match name:
            case "square" if self.chance(0.3):
                return self.scalar_op("math.fpowi", x, self.scalar(2, "i64"), exact=exact)
            case "square":
                return self.arithmetic("multiply", x, x)
            case "sigmoid":
                x = self.function("exp", self.function("negate", x), exact=False)
                return self.arithmetic("divide", self.number(1, x), self.with_number("add", x, 1))
            case "negate" if not x.is_float:
                return self.arithmetic("subtract", self.number(0, x), x)
        names = {"negate": "arith.negf", "abs": "math.absf" if x.is_float else "math.absi"}
        return self.scalar_op(names.get(name, f"math.{name}"), x, exact=exact)

    @elementwise
    def compared(self, relation, a, b, first=None):
        need(is_number(a))
        if not a.is_float:
            predicate = INTEGER_RELATIONS.index(relation)
            return self.scalar_op("arith.cmpi", a, b, to="i1", predicate=wide(predicate))
        first = first or self.pick(FIRST_ORDERED, FIRST_UNORDERED)
        predicate = first + FLOAT_RELATIONS.index(relation)
        return self.scalar_op("arith.cmpf", a, b, to="i1", predicate=wide(predicate))

    @elementwise
    def where(self, condition, a, b):
        return self.scalar_op("arith.select", condition, a, b, to=a.element)

    @elementwise
    def cast(self, x, element):
        if element == x.element:
            return x
        if element == "i1":
            return self.compared("not_equal", x, self.number(0, x), first=FIRST_UNORDERED)
        if {x.element, element} == {"f16", "bf16"}:
            return self.cast(self.cast(x, "f32"), element)
        widens = DTYPES[element].itemsize > DTYPES[x.element].itemsize
        if x.element == "i1":
            name = "uitofp" if is_float(element) else "extui"
        elif x.is_float != is_float(element):
            name = "fptosi" if x.is_float else "sitofp"
        else:
            name = (("trunci", "extsi"), ("truncf", "extf"))[x.is_float][widens]
        return self.scalar_op(f"arith.{name}", x, to=element)

    @elementwise
    def relu(self, x):
        zero = self.number(0, x)
        return self.where(self.compared("greater", x, zero, first=FIRST_UNORDERED), x, zero)

    @elementwise
    def clamp(self, x):
        low, high = (self.number(end, x) for end in self.pick((0, 6), (-1, 3)))
        x = self.where(self.compared("less", x, low, first=FIRST_UNORDERED), low, x)
        return self.where(self.compared("greater", x, high, first=FIRST_UNORDERED), high, x)

    def check(self, condition):
        self.scalar_op("cf.assert", condition, to=[], msg='"it must hold"')

    def long_body(self, x):
        """Several ops in one body, as fusion leaves them."""
        need(x.is_float)

        def formula(a, b, c):
            for _ in range(self.between(2, 3)):
                name = self.pick("add", "subtract", "multiply", "multiply", "maximum")
                a = self.arithmetic(name, *self.either_order(a, self.pick(b, c, a)))
            return self.relu(a) if self.chance(0.3) else a

        axis = self.static_axis(x)
        return self.fused(formula, x, self.per_channel(x, axis), self.per_channel(x, axis))

    def on_tensors(self, x):
        need(is_number(x) and None not in x.sizes)
        if x.is_float and self.chance(0.3):
            return self.op(self.pick("math.tanh", "math.absf", "arith.negf"), x, exact=False)
        if x.rank and self.chance(0.5):
            axis = self.static_axis(x)
            other = self.broadcast(self.parameter([x.shape[axis]], x.element), [axis], x.sizes)
        else:
            other = self.parameter(x.shape, x.element, exact=x.exact)
        name = ARITHMETIC[self.pick("add", "subtract", "multiply", "maximum")][not x.is_float]
        return self.op(name, *self.either_order(x, other))
