"""The attack's writers with their choices fixed, and the few ops that only a fault needs.

A writer computes each value with NumPy as it writes the op. What relay lacks is TOSA's.
"""

import json
import math

import numpy as np
from attack.linalg import Linalg
from attack.relay import Relay
from attack.tosa import Tosa
from attack.tracer import held
from attack.writer import Value, hex_of
from generic_ir import is_float
from graph_builder import names, types
from numpy_upstream import loops


class Graph:
    """Takes the commonest spelling of each primitive. An array as an operand is a constant."""

    MOST_ELEMENTS = math.inf

    def __init__(self, name, seed):
        super().__init__(seed)
        self.name, self.tags = name, []

    def chance(self, probability):
        return probability > 0.5

    def pick(self, *choices):
        return choices[0]

    def uniform(self, low, high, *shape):
        return self.numbers.uniform(low, high, shape)

    def normal(self, deviation, *shape):
        return self.numbers.normal(0, deviation, shape)

    def binary(self, name, a, b):
        if isinstance(b, np.ndarray):
            b = self.constant(b.reshape((1,) * (a.rank - b.ndim) + b.shape), a.element)
        return super().binary(name, a, b)

    def conv(self, x, weight):
        """With a kernel of 1 x 1 and a small bias. The weight is [outputs, inputs]."""
        return self.convolve(x, weight[:, None, None], self.normal(0.1, len(weight)), [0] * 4, 1)

    def product(self, x, weight):
        """As `dense`, with a weight that need not be a constant."""
        a, b = (self.reshape(y, [1, *y.shape]) for y in (x, self.transpose(weight, [1, 0])))
        return self.reshape(self.matmul(a, b), [x.shape[0], weight.shape[0]])

    def batch_norm(self, x, gamma, beta, mean, variance):
        variance = self.constant(variance[None], x.element)
        normal = self.mul(self.sub(x, mean), self.unary("rsqrt", self.add(variance, 1e-5)))
        return self.add(self.mul(normal, gamma), beta)

    def state(self, array):
        read, _, name = Tosa.new_variable(self, array)
        return self.op(read, **name, like=self.tensor(array.shape, "f32"))

    def argmax(self, x):
        return self.op("tosa.argmax", x, to="i32", axis=1)

    def gather(self, table, indices):
        count = indices.array.size
        operands = self.reshape(table, [1, *table.shape, 1]), self.reshape(indices, [1, count])
        return self.reshape(self.op("tosa.gather", *operands), indices.shape)

    def invert(self, x):
        return self.op("tosa.bitwise_not", x)

    def remainder(self, x, divisor):
        return self.sub(x, self.mul(self.quotient(x, divisor), divisor))

    def quotient(self, a, b):
        return self.op("tosa.intdiv", *self.operands(a, b))

    def moments(self, x):
        return [self.reduce("sum", [1], x), self.reduce("sum", [1], self.mul(x, x))]

    def sum_of_squares(self, row):
        return self.product(row, row)


class TosaGraph(Graph, Tosa):
    pass


class RelayGraph(Graph, Relay):
    def product(self, x, weight):
        return self.op("relay.dense", x, weight)

    def batch_norm(self, x, *vectors):
        vectors = [self.constant(vector, x.element) for vector in vectors]
        return self.op("relay.batch_norm", x, *vectors, epsilon=1e-5)

    def invert(self, x):
        """Relay has no bitwise ops. What depends on a width there is a cast that wraps."""
        if x.element == "i1":
            return self.op("relay.logical_not", x)
        return self.cast(self.sub(-1, self.cast(x, "i32")), x.element)

    def quotient(self, a, b):
        return self.div(a, b)


class LinalgGraph(Graph, Linalg):
    def argument(self, array, element="f32", promise=None):
        """Its integers are signless, so a ui8 is an i8 that is read as unsigned."""
        return super().argument(array, element.removeprefix("u"), promise)

    def loops(self, x, body, *outputs):
        """A generic that the tracer cannot run. Each output is (element, expected array, start).

        The body reads %in and %out0..., and defines %new0... With starts, it reduces axis 1.
        """
        results = [self.value(held(array, element), element) for element, array, _ in outputs]
        reduces = outputs[0][2] is not None
        starts = [
            self.filled(array.shape, start, element) if reduces else self.empty(x.shape, element)
            for element, array, start in outputs
        ]
        every = loops(range(x.rank))
        maps = [every, *["d0" if reduces else every] * len(results)]
        maps = ", ".join(f"affine_map<({every}) -> ({indices})>" for indices in maps)
        kinds = ["parallel", "reduction"] if reduces else ["parallel"] * x.rank
        self.lines += [
            f"{names(results)} = linalg.generic "
            f"{{indexing_maps = [{maps}], iterator_types = {json.dumps(kinds)}}} "
            f"ins({x.name} : {x.type}) outs({names(starts)} : {types(starts)}) {{",
            f"^bb0(%in: {x.element}",
            *(f", %out{i}: {y.element}" for i, y in enumerate(results)),
            "):",
            *body,
            f"linalg.yield {', '.join(f'%new{i}' for i in range(len(results)))} :",
            f"{', '.join(y.element for y in results)}}} -> ({types(results)})",
        ]
        return results

    def mapped(self, x, body, element, expected):
        return self.loops(x, body, (element, expected, None))[0]

    def state(self, array):
        state, symbol = self.value(held(array, "f32"), "f32"), f"@{self.name}_state"
        value = f'dense<"0x{hex_of(array, "f32")}"> : {state.type}'
        self.declarations.append(f"ml_program.global private {symbol}({value}) : {state.type}")
        self.lines.append(f"{state.name} = ml_program.global_load_const {symbol} : {state.type}")
        return state

    def argmax(self, x):
        body = [
            "%index = linalg.index 1 : index",
            "%place = arith.index_cast %index : index to i64",
            "%new0 = arith.maximumf %in, %out0 : f32",
            "%better = arith.cmpf ogt, %in, %out0 : f32",
            "%new1 = arith.select %better, %place, %out1 : i64",
        ]
        outputs = ("f32", x.array.max(1), -np.inf), ("i64", x.array.argmax(1), 0)
        return self.loops(x, body, *outputs)[1]

    def gather(self, table, indices):
        body = [
            "%index = arith.index_cast %in : i32 to index",
            f"%new0 = tensor.extract {table.name}[%index] : {table.type}",
        ]
        return self.mapped(indices, body, "f32", table.array[indices.array])

    def cast(self, x, element):
        if x.element != "i8":
            return super().cast(x, element)
        body = [f"%new0 = arith.uitofp %in : i8 to {element}"]
        return self.mapped(x, body, element, x.array.view(np.uint8))

    def with_integer(self, name, formula, x, number):
        body = [f"%new0 = {name} %in, {self.number(number, x).name} : {x.element}"]
        return self.mapped(x, body, x.element, formula(x.array, np.array(number, x.array.dtype)))

    def binary(self, name, a, b):
        if isinstance(a, Value) and not is_float(a.element):
            formula = {"add": np.add, "mul": np.multiply}[name]
            return self.with_integer(f"arith.{name}i", formula, a, b)
        return super().binary(name, a, b)

    def invert(self, x):
        return self.with_integer("arith.xori", np.bitwise_xor, x, -1)

    def remainder(self, x, divisor):
        return self.with_integer("arith.remsi", np.fmod, x, divisor)

    def moments(self, x):
        """One loop with two accumulators, as fusion leaves them."""
        body = [
            "%new0 = arith.addf %in, %out0 : f32",
            "%square = arith.mulf %in, %in : f32",
            "%new1 = arith.addf %square, %out1 : f32",
        ]
        return self.loops(x, body, *(("f32", (x.array**power).sum(1), 0) for power in (1, 2)))

    def sum_of_squares(self, row):
        return self.reduction([1], [row], 0, lambda x, total: self.multiply_add(x, x, total))


GRAPHS = {"tosa": TosaGraph, "relay": RelayGraph, "linalg": LinalgGraph}
