# RUN: %python %s %t
"""Under overflow=keep, random integer graphs give the answers of Python's own integers."""

import operator
import random
import re

import numpy as np
from retyping import run, transform

COUNT = 64
T = f"tensor<{COUNT}xi64>"


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def unsigned(a):
    return a % 2**64


def wrapped(a):
    return unsigned(a + 2**63) - 2**63


PLAIN = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.maxsi": max,
    "arith.minsi": min,
    "arith.maxui": lambda a, b: max(a, b, key=unsigned),
    "arith.minui": lambda a, b: min(a, b, key=unsigned),
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "tosa.add": operator.add,
    "tosa.bitwise_and": operator.and_,
    "relay.subtract": operator.sub,
    "relay.multiply": operator.mul,
}
DIVISIONS = {
    "arith.divsi": quotient,
    "arith.floordivsi": operator.floordiv,
    "arith.ceildivsi": lambda a, b: -(-a // b),
    "arith.remsi": lambda a, b: a - b * quotient(a, b),
    "arith.remui": lambda a, b: unsigned(a) % unsigned(b),
}
SHIFTS = {
    "arith.shli": operator.lshift,
    "arith.shrsi": operator.rshift,
    "arith.shrui": lambda a, b: unsigned(a) >> b,
}
PROMISES = [(0, 255), (-(2**15), 2**15), (-(2**31), -1), (1, 2**31 - 1), (-46341, 46341)]
NUMBERS = [2, 3, -7, 255, 65536, -65537, 1000003, 2**31 - 1, -(2**31), 2**31, 2**40]


def random_graph(rng, op_count):
    """Its text, its inputs, and the value of every op, all of which it returns."""
    inputs = [
        [rng.choice([low, high, rng.randint(low, high)]) for _ in range(COUNT)]
        for low, high in PROMISES
    ]
    values = {f"%x{index}": each for index, each in enumerate(inputs)}
    arguments = ", ".join(
        f"{name}: {T} {{precast.range = array<f64: {low}.0, {high}.0>}}"
        for name, (low, high) in zip(values, PROMISES, strict=True)
    )
    lines, results = [], []
    for index in range(op_count):
        name, compute = rng.choice([*PLAIN.items(), *DIVISIONS.items(), *SHIFTS.items()])
        a, b = rng.choice(list(values)), rng.choice(list(values))
        second = values[b]
        if name not in PLAIN or rng.random() < 0.3:
            number = rng.randrange(40) if name in SHIFTS else rng.choice(NUMBERS)
            b, second = f"%c{index}", [number] * COUNT
            lines.append(f"{b} = arith.constant dense<{number}> : {T}")
        results.append(f"%v{index}")
        lines.append(f'{results[-1]} = "{name}"({a}, {b}) : ({T}, {T}) -> {T}')
        values[results[-1]] = [wrapped(each) for each in map(compute, values[a], second)]
    types = ", ".join([T] * op_count)
    body = "\n".join([*lines, f"return {', '.join(results)} : {types}"])
    text = f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}"
    return text, [np.int64(each) for each in inputs], [values[name] for name in results]


def wrong_ops(text, inputs, expected):
    actual = run(text, inputs, len(expected))
    return [index for index, each in enumerate(actual) if each.tolist() != expected[index]]


OPTIONS = "--precast-convert-precision=from=i64 to=i32"
narrow_count = 0
for seed in range(4):
    text, inputs, expected = random_graph(random.Random(seed), 30)
    kept = transform(text, f"{OPTIONS} overflow=keep")
    assert not wrong_ops(kept, inputs, expected), (seed, kept)
    narrow_count += sum(
        line.endswith("xi32>") and not re.search("const|cast|trunci", line)
        for line in kept.splitlines()
    )
assert narrow_count >= 20, narrow_count

# The inputs do reach the ends of the type: without the option, the last graph goes wrong.
assert wrong_ops(transform(text, OPTIONS), inputs, expected)
