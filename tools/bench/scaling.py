"""Rows that give every pass ten times the ops."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .graphs import Function, Value, random_weights, write_text
from .measure import Setup, pass_time, run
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


def _graph(form: str, dialect: str, layers: int) -> list[Function]:
    layer = _tosa_layer if dialect == "tosa" else _relay_layer
    array = random_weights(1024).reshape((32, 1, 1, 32) if dialect == "tosa" else (32, 32, 1, 1))
    functions = []
    for index in range(layers if form == "functions" else 1):
        f = Function(f"f{index}")
        values = [f.argument(*IMAGE)]
        shared = f.const(array, dialect) if form == "users" else None
        for _ in range(1 if form == "functions" else layers):
            x = values[0 if form == "fan-out" else -1]
            values.append(layer(f, x, shared or f.const(array, dialect)))
        if form == "fan-out":
            name = "tosa.concat" if dialect == "tosa" else "relay.concatenate"
            values.append(f.concat(values[1:], 0, name))
        functions.append(f.returning(values[-1]))
    return functions


def _model(setup: Setup, form: str, dialect: str, ops: int) -> Path:
    path = setup.scratch / f"{dialect}-{ops}.mlirbc"
    text = write_text(path.with_suffix(".mlir"), *_graph(form, dialect, ops // OPS_A_LAYER))
    run(setup.precast_opt, text, "--emit-bytecode", "-o", path)
    text.unlink()
    return path


def _measure(form: str, work: str, setup: Setup) -> Iterator[str]:
    models = {
        dialect: [_model(setup, form, dialect, ops) for ops in SIZES]
        for dialect in set(PASSES.values())
    }

    def times(flag: str, dialect: str) -> tuple[float, Figure]:
        runs = [
            [pass_time(setup.precast_opt, model, flag) for model in models[dialect]]
            for _ in range((setup.repeats + 1) // 2)
        ]
        few, many = map(min, zip(*runs, strict=True))
        return many, Figure("10k ops", few)

    for name, dialect in PASSES.items():
        label = f"{work}: {name.partition('=')[0]}"
        yield at_most(12, label, "100k ops", *times(f"--precast-{name}", dialect))
    # A linear stock pass shows what the processor's caches alone add.
    yield control(f"{work}: stock `cse`, as a control", "100k ops", *times("--cse", "tosa"))


ROWS = {
    "chain": partial(_measure, "chain", "deep chain"),
    "fan-out": partial(_measure, "fan-out", "wide fan-out"),
    "functions": partial(_measure, "functions", "many functions"),
    "users": partial(_measure, "users", "one constant, many users"),
}
