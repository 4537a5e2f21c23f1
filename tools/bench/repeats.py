"""Small files in which one thing happens very often, and must not cost time or memory each time."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from . import BenchError
from .graphs import Function, random_weights, write_text
from .measure import Setup, Word, peak_memory, run, wall_time
from .networks import TO_F16
from .table import Figure, at_most, control, pass_name

MEGABYTE_SHAPE = (1, 512, 512)
FOLD = "--precast-fold-constants"


def _megabyte() -> np.ndarray:
    return 1 + random_weights(512 * 512).reshape(MEGABYTE_SHAPE)


def _chain_of_folds() -> Function:
    f = Function()
    x = f.const(_megabyte())
    step = f.const(np.full((1, 1, 1), 0.5, np.float32))
    for _ in range(1000):
        x = f.op("tosa.add", [x, step], x.shape)
    return f.returning(x)


def _growing_concats(shares_piece: bool) -> Function:
    f = Function()
    x = f.const(np.array([0.5, 1.5], np.float32))
    for index in range(50_000):
        if index == 0 or not shares_piece:
            piece = f.const(np.array([index], np.float32))
        x = f.concat([x, piece], 0)
    return f.returning(x)


def _shared_factor() -> Function:
    f = Function()
    x = f.argument(*MEGABYTE_SHAPE)
    factor = f.const(_megabyte())
    for _ in range(1000):
        x = f.op("tosa.tanh", [f.mul(x, factor)], x.shape)
    return f.returning(x)


def _named_ops(count: int) -> Function:
    f = Function()
    x = f.argument(1, 8)
    for index in range(count):
        x = f.op("tosa.tanh", [x], x.shape)
        f.lines[-1] += f' loc("encoder.layer{index}.activation")'
    return f.returning(x)


def _model(setup: Setup, function: Function) -> Path:
    text = write_text(setup.scratch / "model.mlir", function)
    run(setup.precast_opt, text, "--emit-bytecode", "-o", text.with_suffix(".mlirbc"))
    return text.with_suffix(".mlirbc")


def _job(setup: Setup, model: Path, flag: str) -> tuple[Word, ...]:
    return setup.precast_opt, model, flag, "--emit-bytecode", "-o", os.devnull


def _peak_rows(setup: Setup, size: str, function: Function, folded: str) -> Iterator[str]:
    model = _model(setup, function)
    if folded in run(setup.precast_opt, model, FOLD).stdout:
        raise BenchError(f"{FOLD} left {folded} in {size}")
    limit = Figure("the limit", 200, "MB")
    unchanged = peak_memory(*_job(setup, model, "--pass-pipeline=builtin.module()")).resident
    yield control("peak memory, no pass", size, unchanged, limit)
    for flag in FOLD, TO_F16:
        peak = peak_memory(*_job(setup, model, flag)).resident
        yield at_most(1, f"peak memory, {pass_name(flag)}", size, peak, limit)


def _time_row(setup: Setup, size: str, model: Path, flag: str) -> str:
    seconds = min(wall_time(*_job(setup, model, flag)) for _ in range(setup.fewer_repeats))
    return at_most(1, pass_name(flag), size, seconds, Figure("the limit", 1))


def _keep_row(setup: Setup, model: Path, form: str) -> str:
    """So many patterns are too long for a command line, and go into a response file."""
    patterns = ",".join(form.replace("N", str(index)) for index in range(10_000))
    options = setup.scratch / "options"
    options.write_text(f"--precast-mixed-precision=keep={patterns}")
    seconds = min(wall_time(*_job(setup, model, f"@{options}")) for _ in range(setup.fewer_repeats))
    size = f"10,000 patterns like `{form}` on 10,000 ops"
    return at_most(1, "precast-mixed-precision", size, seconds, Figure("the limit", 1))


def measure(setup: Setup) -> Iterator[str]:
    yield from _peak_rows(setup, "1,000 folds on 1 MB", _chain_of_folds(), "tosa.add")
    for pieces, is_shared in ("one constant", True), ("as many resources", False):
        size = f"50,000 growing concats of {pieces}"
        yield from _peak_rows(setup, size, _growing_concats(is_shared), "tosa.concat")
    model = _model(setup, _shared_factor())
    for flag in TO_F16, "--precast-mixed-precision", "--precast-compress-weights":
        yield _time_row(setup, "1,000 users of a 1 MB factor", model, flag)
    model = _model(setup, _named_ops(10_000))
    for form in "encoder.layerN", "*.layerN.*":
        yield _keep_row(setup, model, form)


ROWS = {"repeats": measure}
