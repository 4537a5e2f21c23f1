# RUN: %python %s
"""Scales and shifts beside products with batch axes and several summed or free ones.

Each graph is evaluated with NumPy's einsum before and after the fold. The axes are the letters of
a spec, and each has its own size, so that no two can be confused.
"""

import ast
import math
import re
import subprocess

import numpy as np

SIZES = {"b": 2, "h": 3, "i": 4, "j": 5, "k": 6, "l": 2, "m": 3, "u": 1}
random = np.random.default_rng(0)


def type_of(shape):
    return "tensor<" + "".join(f"{size}x" for size in shape) + "f64>"


def shape_of(term):
    return [SIZES[letter] for letter in term]


class Graph:
    def __init__(self, term):
        self.argument = shape_of(term)
        self.lines, self.shapes = [], {"%arg0": self.argument}

    def add(self, name, operands, shape, attributes=""):
        result = f"%{len(self.lines)}"
        types = ", ".join(type_of(self.shapes[operand]) for operand in operands)
        self.lines.append(
            f'{result} = "test.{name}"({", ".join(operands)}) {attributes}'
            f" : ({types}) -> {type_of(shape)}"
        )
        self.shapes[result] = shape
        return result

    def constant(self, shape):
        values = random.integers(2, 50, shape).astype(float).tolist()
        return self.add("const", [], shape, f"{{value = dense<{values}> : {type_of(shape)}}}")

    def scale_and_shift(self, value, term, along):
        vector = [SIZES[letter] if letter == along else 1 for letter in term]
        value = self.add("mul", [value, self.constant(vector)], shape_of(term))
        return self.add("add", [value, self.constant(vector)], shape_of(term))

    def text(self):
        last = f"%{len(self.lines) - 1}"
        result = type_of(self.shapes[last])
        body = "\n".join([*self.lines, f"return {last} : {result}"])
        return f"func.func @main(%arg0: {type_of(self.argument)}) -> {result} {{\n{body}\n}}"


def evaluate(text, argument):
    values = {"%arg0": argument}
    for result, name, operands, rest in re.findall(r'(%\d+) = "test\.(\w+)"\((.*?)\)(.*)', text):
        inputs = [values[operand] for operand in operands.split(", ") if operand]
        if name == "const":
            shape = [int(size) for size in re.findall(r"(\d+)x", rest.rsplit("->", 1)[1])]
            literal = re.search(r"dense<(.*?)> :", rest)[1]
            if literal.startswith('"'):
                values[result] = np.frombuffer(bytes.fromhex(literal[3:-1])).reshape(shape)
            else:
                values[result] = np.broadcast_to(ast.literal_eval(literal), shape)
        elif name in ("add", "mul"):
            values[result] = inputs[0] + inputs[1] if name == "add" else inputs[0] * inputs[1]
        else:
            values[result] = np.einsum(re.search(r'spec = "(.*?)"', rest)[1], *inputs)
    return values[re.search(r"return (%\w+)", text)[1]]


def run(text):
    pipeline = "builtin.module(precast-summary,precast-fold-batch-norm)"
    done = subprocess.run(
        ["test-product-host", pipeline], input=text, capture_output=True, text=True, check=True
    )
    return done.stdout, done.stderr


def check(spec, side, along, left, data=0, name="product"):
    """`left` is the number of multiplies that must remain; `data` the operand that is no weight."""
    *terms, output = re.split(",|->", spec)
    graph = Graph(terms[data])
    value = graph.scale_and_shift("%arg0", terms[data], along) if side == "before" else "%arg0"
    weight = graph.constant(shape_of(terms[1 - data]))
    operands = [value, weight] if data == 0 else [weight, value]
    value = graph.add(name, operands, shape_of(output), f'{{spec = "{spec}"}}')
    if side == "after":
        graph.scale_and_shift(value, output, along)
    folded, summary = run(graph.text())
    case = (spec, side, along, folded)
    assert folded.count("test.mul") == left, case
    argument = random.integers(-9, 9, graph.argument).astype(float)
    assert np.array_equal(evaluate(folded, argument), evaluate(graph.text(), argument)), case
    products = math.prod(SIZES[letter] for letter in set("".join(terms)))
    assert f"multiply-adds: {products}," in summary, (case, summary)


# A scale of the output channels goes into the weight, whatever else the product has.
check("ikl,klj->ij", "after", "j", left=0)
check("bhik,bhkj->bhij", "after", "j", left=0)
check("kbil,ljbk->jbi", "after", "j", left=0)
check("ik,kjm->ijm", "after", "m", left=0)
check("bikl,bklj->bij", "after", "i", left=0, data=1)
check("ikl,klj->ij", "after", "j", left=0, name="opaque")
# These are not the output channels.
check("bik,bkj->bij", "after", "b", left=1)
check("bik,bkj->bij", "after", "i", left=1)
check("ik,k->i", "after", "i", left=1)

# A shift passes through a sum over several axes, and through a batch of one.
check("ikl,lkj->ij", "before", "l", left=0)
check("uikl,uklj->uij", "before", "l", left=0)
check("ikl,klj->ij", "before", "l", left=0, data=1)
# Each batch, or each place on a second free axis, would need a bias of its own.
check("bikl,bklj->bij", "before", "l", left=1)
check("ik,kjm->ijm", "before", "k", left=1)

# Two ops of one name, in one module, may have different rows.
graph = Graph("ik")
first = graph.add("opaque", ["%arg0", graph.constant([6, 5])], [4, 5], '{spec = "ik,kj->ij"}')
second = graph.add("opaque", [first, graph.constant([5, 5])], [4, 5])
graph.scale_and_shift(second, "ij", "j")
folded, summary = run(graph.text())
assert "test.mul" in folded and "multiply-adds: 120," in summary, (folded, summary)
