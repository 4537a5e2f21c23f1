"""Rows that give every pass ten times the ops, to show that its time is linear.

Each row repeats one small layer in a form that would expose a different quadratic step: a deep
chain, a wide fan-out, many functions, or many users of one constant.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .graphs import Function, Value, random_weights, write_text
from .measure import Setup, best_in_turns, pass_time, run
from .table import Figure, at_most, control

SIZES = (10_000, 100_000)
OPS_A_LAYER = 10
IMAGE = (1, 32, 4, 4)
# Each pass, with a dialect in which it has work to do.
PASSES = {
    "simplify-inference": "relay",
    "relay-to-tosa": "relay",
    "fold-constants": "tosa",
    "fold-transposes": "tosa",
    "fold-batch-norm": "tosa",
    "convert-precision=from=f32 to=f16": "tosa",
    "mixed-precision": "tosa",
    "compress-weights": "tosa",
    "summary": "tosa",
}
# Makes the functions of a model, from a dialect and a number of layers.
Form = Callable[[str, int], list[Function]]


def _tosa_layer(f: Function, x: Value, weight: Value) -> Value:
    x = f.conv2d(f.transpose(x, 0, 2, 3, 1), f.transpose(weight, 3, 1, 2, 0))
    x = f.batch_norm(f.transpose(x, 0, 3, 1, 2), 1)
    return f.op("tosa.clamp", [x], IMAGE, "min_val = 0.0 : f32, max_val = 6.0 : f32")


def _relay_layer(f: Function, x: Value, weight: Value) -> Value:
    steps = np.linspace(0.5, 1, IMAGE[1], dtype=np.float32)
    y = f.op("relay.conv2d", [x, weight], IMAGE)
    y = f.op("relay.batch_norm", [y, *(f.const(steps, "relay") for _ in range(4))], IMAGE)
    y = f.op("relay.dropout", [f.op("relay.relu", [y], IMAGE)], IMAGE)
    return f.op("relay.add", [x, y], IMAGE)


def _layer(f: Function, dialect: str, x: Value, weight: Value) -> Value:
    if dialect == "tosa":
        return _tosa_layer(f, x, weight)
    return _relay_layer(f, x, weight)


def _weight(dialect: str) -> np.ndarray:
    return random_weights(1024).reshape((32, 1, 1, 32) if dialect == "tosa" else (32, 32, 1, 1))


def _sequence(name: str, dialect: str, layers: int, weight: np.ndarray) -> Function:
    f = Function(name)
    x = f.argument(*IMAGE)
    for _ in range(layers):
        x = _layer(f, dialect, x, f.const(weight, dialect))
    return f.returning(x)


def _chain(dialect: str, layers: int) -> list[Function]:
    return [_sequence("f0", dialect, layers, _weight(dialect))]


def _many_functions(dialect: str, layers: int) -> list[Function]:
    weight = _weight(dialect)
    return [_sequence(f"f{index}", dialect, 1, weight) for index in range(layers)]


def _fan_out(dialect: str, layers: int) -> list[Function]:
    f = Function("f0")
    x = f.argument(*IMAGE)
    weight = _weight(dialect)
    branches = [_layer(f, dialect, x, f.const(weight, dialect)) for _ in range(layers)]
    concat = "tosa.concat" if dialect == "tosa" else "relay.concatenate"
    return [f.returning(f.concat(branches, 0, concat))]


def _many_users(dialect: str, layers: int) -> list[Function]:
    f = Function("f0")
    x = f.argument(*IMAGE)
    shared = f.const(_weight(dialect), dialect)
    for _ in range(layers):
        x = _layer(f, dialect, x, shared)
    return [f.returning(x)]


def _model(setup: Setup, form: Form, dialect: str, ops: int) -> Path:
    path = setup.scratch / f"{dialect}-{ops}.mlirbc"
    text = write_text(path.with_suffix(".mlir"), *form(dialect, ops // OPS_A_LAYER))
    run(setup.precast_opt, text, "--emit-bytecode", "-o", path)
    text.unlink()
    return path


def _measure(form: Form, work: str, setup: Setup) -> Iterator[str]:
    models = {
        dialect: [_model(setup, form, dialect, ops) for ops in SIZES]
        for dialect in set(PASSES.values())
    }

    def times(flag: str, dialect: str) -> tuple[float, Figure]:
        """The best time on the larger model, and that on the smaller to set it beside."""
        timers = [partial(pass_time, setup.precast_opt, model, flag) for model in models[dialect]]
        few, many = best_in_turns(timers, setup.fewer_repeats)
        return many, Figure("10k ops", few)

    for name, dialect in PASSES.items():
        label = f"{work}: {name.partition('=')[0]}"
        yield at_most(12, label, "100k ops", *times(f"--precast-{name}", dialect))
    # A linear stock pass shows what the processor's caches alone add.
    yield control(f"{work}: stock `cse`, as a control", "100k ops", *times("--cse", "tosa"))


ROWS = {
    "chain": partial(_measure, _chain, "deep chain"),
    "fan-out": partial(_measure, _fan_out, "wide fan-out"),
    "functions": partial(_measure, _many_functions, "many functions"),
    "users": partial(_measure, _many_users, "one constant, many users"),
}
