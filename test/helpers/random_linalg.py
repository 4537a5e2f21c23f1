"""Random linalg on tensors, with arith, math and tensor, in the spellings of torch-mlir.

An elementwise primitive is a scalar op inside a body, and a linalg.generic of its own outside one.
A scalar in a body holds its values for all steps of the loops at once.
"""

import math
from dataclasses import replace
from functools import wraps

import numpy as np
from generic_ir import DTYPES, is_float
from graph_builder import Value, need, wide
from numpy_upstream import (
    DYNAMIC,
    FIRST_ORDERED,
    FIRST_UNORDERED,
    FLOAT_RELATIONS,
    INTEGER_RELATIONS,
    LAYOUTS,
    loops,
    maps_of_layout,
)
from random_spelt_out import SpeltOutGraph, broadcast_sizes, is_number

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
MOST_STEPS = 200_000
YIELD = "linalg.yield"


def segments(*sizes):
    return f"array<i32: {', '.join(map(str, sizes))}>"


def grouping(fine, coarse):
    """The axes of `fine` that make up each axis of `coarse`, or None."""
    groups, axis = [], 0
    for size in coarse:
        groups.append([])
        while axis < len(fine) and (
            not groups[-1] or math.prod(fine[i] for i in groups[-1]) < size
        ):
            groups[-1].append(axis)
            axis += 1
        if not groups[-1] or math.prod(fine[i] for i in groups[-1]) != size:
            return None
    if groups:
        groups[-1] += range(axis, len(fine))
    return groups


def generic_attributes(maps, count, reduced=(), outputs=1):
    """`maps` has the indices of each operand, for `count` loops."""
    texts = ", ".join(f"affine_map<({loops(range(count))}) -> ({indices})>" for indices in maps)
    kinds = ("reduction" if loop in reduced else "parallel" for loop in range(count))
    return {
        "indexing_maps": f"[{texts}]",
        "iterator_types": f"[{', '.join(f'#linalg.iterator_type<{kind}>' for kind in kinds)}]",
        "operandSegmentSizes": segments(len(maps) - outputs, outputs),
    }


def static(sizes):
    return [DYNAMIC if size is None else size for size in sizes]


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


class LinalgGraph(SpeltOutGraph):
    CONSTANT = "arith.constant", "value"
    DIALECTS = {"linalg", "arith", "math", "tensor", "cf", "scf", "func"}
    ELEMENTS = ("i1", "i8", "i32", "i64", "i64", "f16", "bf16", "f64")
    BODY_STEPS = SpeltOutGraph.BODY_STEPS | {"on_tensors": 2, "long_body": 2}
    STEPS = SpeltOutGraph.STEPS | {
        "on_tensors": 2,
        "long_body": 2,
        "embed": 1,
        "fused_sum": 1,
        "odd_maps": 6,
    }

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

    def batch_norm(self, x, axis=None):
        need(x.is_float)
        axis = self.static_axis(x) if axis is None else axis
        gamma, beta, mean, variance = (
            self.parameter([x.shape[axis]], x.element, positive=i == 3) for i in range(4)
        )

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

    def branch(self, x):
        need(self.depth < 2)
        condition = self.scalar_op("tensor.extract", self.parameter([], "i1"))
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
        outer = self.literal(operand, x.element) if self.chance(0.6) else None
        bounds = [self.scalar(number, "index") for number in (0, trips, 1)]
        region, _ = self.block([bounds[0], x], lambda _, a: [advance(a, outer)], "scf.yield")
        return self.compound("scf.for", [*bounds, x], [last], [region])[0]
