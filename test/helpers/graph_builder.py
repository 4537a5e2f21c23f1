"""Writes a graph op by op, and computes each value with NumPy on the way.

Values stay small and finite, so that every type conversion can hold them. An op that would break
that raises Unsuitable, and the generator tries something else. A graph with special values also has
NaN and infinities, where no rounding can have made them.
"""

import random
from collections import ChainMap
from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np
from generic_ir import DTYPES, Op, is_float, parse_attributes, parse_block, rounded
from numpy_interpreter import Interpreter

# In a graph with dynamic shapes, this is the size that the types leave open.
BATCH = 7
LARGEST = 120
MOST_ELEMENTS = 6000


class Unsuitable(Exception):
    pass


def need(condition):
    if not condition:
        raise Unsuitable


def epsilon(element):
    return float(ml_dtypes.finfo(DTYPES[element]).eps) if is_float(element) else 0.0


def type_text(sizes, element):
    return f"tensor<{''.join('?x' if size is None else f'{size}x' for size in sizes)}{element}>"


def is_short(array):
    """Whether each element has so few bits that all float types from bf16 up hold it."""
    is_whole = np.rint(array * 16) == array * 16
    return (is_whole & (rounded(array, "bf16") == array)) | np.isnan(array)


def largest_finite(array):
    return np.abs(array).max(initial=0, where=np.isfinite(array))


def wide(number):
    return f"{number} : i64"


def attribute_text(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value} : i32"
    if isinstance(value, float):
        return f"{value:.8e} : f32"
    if isinstance(value, str):
        return value
    return f"array<i64: {', '.join(map(str, value))}>" if len(value) else "array<i64>"


class HoldsArray:
    __slots__ = ()

    @property
    def shape(self):
        return self.array.shape

    @property
    def rank(self):
        return self.array.ndim


@dataclass(eq=False)
class Value(HoldsArray):
    name: str
    array: np.ndarray
    element: str
    sizes: tuple
    # No rounding touched it or its sources, so a comparison or a floor of it has one right answer.
    exact: bool = True
    # Of the coarsest float type among its sources.
    epsilon: float = 0
    other_type: str = ""

    @property
    def type(self):
        return self.other_type or type_text(self.sizes, self.element)

    @property
    def is_float(self):
        return is_float(self.element)


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(value.type for value in values)


def declared(values):
    return ", ".join(f"{value.name}: {value.type}" for value in values)


def regions_text(regions):
    return f" ({', '.join(regions)})" if regions else ""


class GraphBuilder:
    """A subclass gives CONSTANT, the op and the attribute that hold one."""

    has_special_values = False

    def __init__(self, seed):
        self.seed, self.name = seed, f"g{seed}"
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.arguments, self.results, self.constants = [], [], [], []
        self.blobs, self.callees = {}, []
        self.count = self.depth = 0
        self.arrays = {}  # by name, for the bodies that use a value from outside

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, least, most, count=None):
        if count is None:
            return self.random.randint(least, most)
        return [self.random.randint(least, most) for _ in range(count)]

    def fresh_name(self):
        self.count += 1
        return f"%v{self.count}"

    def draw(self, shape, element, exact=False, positive=False, scale=1):
        if not is_float(element):
            least = 1 if positive else 0 if element == "i1" or element[0] == "u" else -4
            return self.numbers.integers(least, 2 if element == "i1" else 5, shape)
        if exact:
            return self.numbers.integers(1 if positive else -6, 7, shape) / 2
        return self.numbers.uniform(0.4 if positive else -1.6, 1.6, shape) * scale

    def leaf(self, array, element, sizes):
        array = rounded(array, element)
        exact = not is_float(element) or bool(is_short(array).all())
        return Value(self.fresh_name(), array, element, tuple(sizes), exact, epsilon(element))

    def argument(self, sizes, element, **kind):
        need(not self.depth)
        shape = [BATCH if size is None else size for size in sizes]
        self.arguments.append(self.leaf(self.draw(shape, element, **kind), element, sizes))
        self.arrays[self.arguments[-1].name] = self.arguments[-1].array
        return self.arguments[-1]

    def literal(self, array, element, inline=False):
        value = self.leaf(array, element, np.shape(array))
        data = value.array.astype(DTYPES[element]).tobytes().hex().upper()
        if not data:
            text = "dense<>"
        elif not inline and self.chance(0.4):
            # Equal bytes share a key, whatever their types.
            key = self.blobs.setdefault(f"08000000{data}", f"{self.name}_{len(self.blobs)}")
            text = f"dense_resource<{key}>"
        elif element == "i1":
            text = f"dense<{str(value.array.tolist()).lower()}>"
        else:
            text = f'dense<"0x{data}">'
        op, attribute = self.CONSTANT
        self.write([value], op, [], f"{attribute} = {text} : {value.type}")
        return value

    def constant(self, shape, element, **kind):
        """A splat, a full one, or one that other ops use too."""
        key = tuple(shape), element, kind
        earlier = [value for other, value in self.constants if other == key]
        if earlier and self.chance(0.5):
            return self.pick(*earlier)
        if self.chance(0.15):
            array = np.full(shape, self.draw((), element, **kind))
        else:
            array = self.draw(shape, element, **kind)
        self.constants.append((key, self.literal(array, element)))
        return self.constants[-1][1]

    def write(self, results, name, operands, attributes="", regions=""):
        self.arrays |= {value.name: value.array for value in results}
        head = f"{names(results)} = " if results else ""
        self.lines.append(
            f'{head}"{name}"({names(operands)}){regions} {{{attributes}}} '
            f": ({types(operands)}) -> ({types(results)})"
        )

    def may_be_special(self, operands):
        """Whether a result that is not finite comes from such an operand, or from exact ones."""
        return self.has_special_values and (
            all(value.exact for value in operands)
            or not all(np.isfinite(value.array).all() for value in operands)
        )

    def result(self, array, element, operands, exact, sizes):
        array = np.asarray(array)
        held = rounded(array, element)
        need(array.size <= MOST_ELEMENTS and largest_finite(array) <= LARGEST)
        need(np.isfinite(array).all() or self.may_be_special(operands))
        need(is_float(element) or element == "i1" or (held == np.trunc(array)).all())
        if sizes is None:
            open_sizes = max(value.sizes.count(None) for value in operands)
            sizes = tuple(None if open_sizes and n and n % BATCH == 0 else n for n in array.shape)
            need(sizes.count(None) <= open_sizes)
        exact = exact and all(value.exact for value in operands)
        exact = exact and (not is_float(element) or bool(is_short(array).all()))
        coarsest = max([epsilon(element), *(value.epsilon for value in operands)])
        return Value(self.fresh_name(), held, element, tuple(sizes), exact, coarsest)

    def op(
        self,
        name,
        *operands,
        to=None,
        exact=True,
        sizes=None,
        scalar=False,
        regions=(),
        **attributes,
    ):
        """`to` is the result's element type, or a list with one for each result.

        `regions` are the texts of bodies. A `scalar` result is no tensor.
        """
        elements = to if isinstance(to, list) else [to or operands[0].element]
        sizes = () if scalar else sizes
        text = ", ".join(
            f"{k} = {attribute_text(v)}" for k, v in attributes.items() if v is not None
        )
        op = Op(name, parse_attributes(text), [(sizes, element) for element in elements])
        op.regions = [parse_block(iter(region.split("\n")[1:]))[0] for region in regions]
        with np.errstate(all="ignore"):
            try:
                inputs = [value.array for value in operands]
                arrays = Interpreter({}).compute(op, inputs, ChainMap({}, self.arrays))
            except ValueError as error:
                raise Unsuitable from error
            results = [
                self.result(array, element, operands, exact, sizes)
                for array, element in zip(arrays, elements, strict=True)
            ]
        for value in results:
            value.other_type = value.element if scalar else ""
        self.write(results, name, operands, text, regions_text(regions))
        return results if isinstance(to, list) else results[0]

    def block(self, inputs, body, terminator, captures=False):
        """Calls `body` on block arguments that hold `inputs`. Gives the text and what it yields."""
        arguments = [replace(value, name=self.fresh_name()) for value in inputs]
        self.arrays |= {value.name: value.array for value in arguments}
        outside = self.lines, self.constants
        self.lines, self.constants = [], list(self.constants) if captures else []
        self.depth += 1
        try:
            yielded = body(*arguments)
            head = [f"^bb0({declared(arguments)}):"] if arguments else []
            tail = f'"{terminator}"({names(yielded)}) : ({types(yielded)}) -> ()'
            return "\n".join(["{", *head, *self.lines, tail, "}"]), yielded
        finally:
            self.lines, self.constants = outside
            self.depth -= 1

    def compound(self, name, operands, yielded, regions=(), attributes=""):
        """An op with regions, or a call, whose results are already known."""
        results = [replace(value, name=self.fresh_name()) for value in yielded]
        self.write(results, name, operands, attributes, regions_text(regions))
        return results

    def text(self):
        return "".join(self.callees) + (
            f"func.func @{self.name}({declared(self.arguments)}) -> ({types(self.results)}) {{\n"
            + "\n".join(self.lines)
            + f"\nreturn {names(self.results)} : {types(self.results)}\n}}\n"
        )
