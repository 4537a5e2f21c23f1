"""Writes a graph as text and as ops for the tracer, and runs each op as it is written.

A generator therefore sees the values that its inputs give, and can choose a constant that takes
them to the edge of a type or of a function's domain.
"""

import random
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from generic_ir import DTYPES, Block, Op, parse_attribute, parse_type
from graph_builder import HoldsArray, attribute_text, declared, names, need, type_text, types

from .tracer import Tracer, held

tensor_type = lru_cache(maxsize=None)(type_text)


@dataclass(eq=False, slots=True)
class Value(HoldsArray):
    name: str
    type: str
    element: str
    array: np.ndarray  # None in the body of a structured op
    # If the value is a norm's result: the weights that make the most of each vector in it.
    aim: np.ndarray = None


def hex_of(array, element):
    return array.astype(DTYPES[element]).tobytes().hex()


def float_text(number, element):
    return f"0x{bytes.fromhex(hex_of(held(number, element), element))[::-1].hex()} : {element}"


class Writer:
    """A subclass gives CONSTANT, the op and the attribute that hold one."""

    MOST_ELEMENTS = 1600

    def __init__(self, seed):
        self.seed, self.name = seed, f"g{seed}"
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.ops, self.count, self.depth = [], [], 0, 0
        self.arguments, self.promises = [], {}
        self.functions, self.variables, self.declarations = {}, {}, []
        self.tracer, self.values = Tracer(self.functions, {}), {}
        self.keeps = False  # whether the ops that are written now get precast.keep
        self.kept, self.elements, self.scalars = set(), {}, set()
        self.undefined = set()  # arguments that a body does not read, such as an empty output's

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return choices[int(self.random.random() * len(choices))]

    def between(self, least, most):
        return least + int(self.random.random() * (most - least + 1))

    def fresh_name(self):
        self.count += 1
        return f"%v{self.count}"

    def value(self, array, element, text=None):
        name = self.fresh_name()
        self.values[name], self.elements[name] = array, element
        if text == element:
            self.scalars.add(name)
        return Value(name, text or tensor_type(array.shape, element), element, array)

    def argument(self, array, element="f32", promise=None):
        need(not self.depth)
        self.arguments.append(self.value(held(array, element), element))
        self.promises[self.arguments[-1].name] = promise
        return self.arguments[-1]

    def emit(self, op, operands, attributes="", regions=(), result_types=None):
        """Runs and writes an op. By default a result is a tensor of the shape that it gets."""
        op.operands = [value.name for value in operands]
        op.regions = [block for _, block in regions]
        name, count = self.fresh_name(), len(op.types)
        op.results = [name] if count == 1 else [f"{name}#{i}" for i in range(count)]
        if all(value.array is not None for value in operands):
            self.tracer.execute(op, self.values)
        results = []
        for i, (result, (_, element)) in enumerate(zip(op.results, op.types, strict=True)):
            array, self.elements[result] = self.values.get(result), element
            need(array is None or array.size <= self.MOST_ELEMENTS)
            text = result_types[i] if result_types else tensor_type(array.shape, element)
            results.append(Value(result, text, element, array))
            if text == element:
                self.scalars.add(result)
        if self.keeps:
            self.kept.add(name)
            attributes = f"precast.keep, {attributes}" if attributes else "precast.keep"
        head = "" if not count else f"{name} = " if count == 1 else f"{name}:{count} = "
        bodies = f" ({', '.join(text for text, _ in regions)})" if regions else ""
        self.lines.append(
            f'{head}"{op.name}"({names(operands)}){bodies} {{{attributes}}} '
            f": ({types(operands)}) -> ({types(results)})"
        )
        self.ops.append(op)
        return results

    def op(self, kind, /, *operands, to=None, like=None, regions=(), **attributes):
        """`to` is the result's element type. `like` is the text of its type, or a list of them."""
        texts = {key: attribute_text(item) for key, item in attributes.items() if item is not None}
        result_types = [like] if isinstance(like, str) else like
        if result_types is None:
            parsed = [(None, to or operands[0].element)]
        else:
            parsed = [parse_type(text) for text in result_types]
        op = Op(kind, {key: parse_attribute(text) for key, text in texts.items()}, parsed)
        text = ", ".join(f"{key} = {item}" for key, item in texts.items())
        results = self.emit(op, operands, text, regions, result_types)
        return results if isinstance(like, list) else results[0]

    def constant(self, array, element="f32"):
        array = held(array, element)
        name, attribute = self.CONSTANT
        op = Op(name, {attribute: array}, [(array.shape, element)])
        text = f'dense<"0x{hex_of(array, element)}"> : {tensor_type(array.shape, element)}'
        return self.emit(op, [], f"{attribute} = {text}")[0]

    def region(self, inputs, body, terminator, heading=None):
        """Calls `body` on block arguments that are like `inputs`. Gives the text and the block."""
        arguments = [self.value(x.array, x.element, x.type) for x in inputs]
        outside = self.lines, self.ops
        self.lines, self.ops = [], []
        self.depth += 1
        try:
            yielded = body(*arguments)
            head = f"{{\n^bb0({declared(arguments)}):" if arguments else "{"
            if heading:
                head = f"{heading}({declared(arguments)}) -> ({types(yielded)}) {{"
            tail = f'"{terminator}"({names(yielded)}) : ({types(yielded)}) -> ()\n}}'
            return "\n".join([head, *self.lines, tail]), self.block(arguments, yielded)
        finally:
            self.lines, self.ops = outside
            self.depth -= 1

    def block(self, arguments, yielded):
        end = Op("yield", {}, operands=[value.name for value in yielded])
        kinds = [(None, value.element) for value in arguments]
        return Block([value.name for value in arguments], kinds, [*self.ops, end])

    def function(self, inputs, body):
        """Gives the name of a new private function."""
        name = f"{self.name}_{self.fresh_name()[1:]}"
        text, block = self.region(inputs, body, "func.return", f"func.func private @{name}")
        self.functions[name] = block
        self.declarations.append(text)
        return name

    def variable(self, array, declaration):
        """`declaration` is a format for its name, its initial value and its type."""
        name = f"{self.name}_{self.fresh_name()[1:]}"
        self.variables[name] = self.tracer.variables[name] = array = held(array, "f32")
        kind = tensor_type(array.shape, "f32")
        value = f'dense<"0x{hex_of(array, "f32")}"> : {kind}'
        self.declarations.append(declaration.format(name=name, value=value, type=kind))
        return name

    def finish(self, results):
        def parameter(value):
            promise = self.promises[value.name]
            ends = ", ".join(f"{end:.17e}" for end in promise or ())
            mark = f" {{precast.range = array<f64: {ends}>}}" if promise else ""
            return f"{value.name}: {value.type}{mark}"

        self.functions[self.name] = self.block(self.arguments, results)
        parameters = ", ".join(map(parameter, self.arguments))
        head = f"func.func @{self.name}({parameters}) -> ({types(results)}) {{"
        tail = f"return {names(results)} : {types(results)}\n}}\n"
        self.text = "\n".join([*self.declarations, head, *self.lines, tail])
        self.inputs = [value.array for value in self.arguments]
        return self
