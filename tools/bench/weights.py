"""Rows that rewrite one large constant.

Each builds a function around 25 or 250 million random weights, times one pass on it, and sets that
beside memcpy of the same bytes or beside the stock pass that does the same job.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from .graphs import Function, Value, random_weights, write
from .measure import Setup, memcpy_time, pass_time
from .table import Figure, at_most, faster, pass_name

SMALL, LARGE = 25_000_000, 250_000_000
FOLD = "--precast-fold-constants"
STOCK_FOLD = "--tosa-layerwise-constant-fold"
Build = Callable[[Function, np.ndarray], Value]


def _matrix(f: Function, data: np.ndarray) -> Value:
    return f.const(data.reshape(-1, 5000))


def _filters(data: np.ndarray) -> np.ndarray:
    """OIHW with 3 x 3 kernels, which leaves out under 0.1% of the data."""
    return data[: data.size // 9000 * 9000].reshape(-1, 1000, 3, 3)


def _layer(f: Function, data: np.ndarray) -> Value:
    return f.conv2d(f.argument(1, 8, 8, 1000), f.const(_filters(data).reshape(-1, 3, 3, 1000)))


def _inner_layer(f: Function, data: np.ndarray) -> Value:
    """The last layer would keep 8 bits."""
    x = _layer(f, data)
    return f.conv2d(x, f.zeros(1, 1, 1, x.shape[3]))


def _normalized_layer(f: Function, data: np.ndarray) -> Value:
    return f.batch_norm(_layer(f, data), 3)


def _transpose(f: Function, data: np.ndarray) -> Value:
    return f.transpose(_matrix(f, data), 1, 0)


def _to_ohwi(f: Function, data: np.ndarray) -> Value:
    return f.transpose(f.const(_filters(data)), 0, 2, 3, 1)


def _reciprocal(f: Function, data: np.ndarray) -> Value:
    x = _matrix(f, data)
    return f.op("tosa.reciprocal", [x], x.shape)


def _concat(axis: int, f: Function, data: np.ndarray) -> Value:
    return f.concat([f.const(part) for part in data.reshape(4, -1, 1250)], axis)


def _pack(axis: int, f: Function, data: np.ndarray) -> Value:
    parts = [f.const(part, "relay") for part in data.reshape(4, -1, 1250)]
    shape = (*parts[0].shape[:axis], len(parts), *parts[0].shape[axis:])
    return f.op("relay.pack", parts, shape, f"axis = {axis}")


@dataclass(frozen=True)
class Row:
    work: str
    build: Build
    flag: str
    gone: str  # A pattern that matches the input, and not the result.
    target: float  # How many times faster than the stock pass, or at most slower than memcpy.
    stock: str | None = None  # The pass to beat, which needs inline input; otherwise memcpy.
    dtype: str = "float32"
    stock_is_slow: bool = False  # It is timed on SMALL alone, and that time is scaled.

    def __call__(self, setup: Setup) -> Iterator[str]:
        stock_time = 0.0
        for count in (SMALL,) if setup.quick else (SMALL, LARGE):
            data = random_weights(count, self.dtype)
            f = Function()
            f.returning(self.build(f, data))
            model = write(setup.scratch / "weights.mlirbc", f, inline=bool(self.stock))
            # A large inline constant takes seconds to read.
            repeats = setup.fewer_repeats if self.stock and count == LARGE else setup.repeats
            measure = partial(pass_time, model=model, gone=self.gone)
            ours = min(measure(setup.precast_opt, flag=self.flag) for _ in range(repeats))
            size = f"{count // 10**6}M"
            if not self.stock:
                memcpy = Figure("memcpy", memcpy_time(data, repeats))
                yield at_most(self.target, self.work, size, ours, memcpy)
                continue
            if count == LARGE and self.stock_is_slow:
                label = "10 x its time on 25M,"
                stock_time = stock_time * LARGE / SMALL
            else:
                label = f"`{pass_name(self.stock)}`"
                runs = 1 if self.stock_is_slow or count == LARGE else repeats
                stock_time = min(measure(setup.mlir_opt, flag=self.stock) for _ in range(runs))
            yield faster(self.target, self.work, size, ours, Figure(label, stock_time))


def _convert(source: str, to: str) -> str:
    return f"--precast-convert-precision=from={source} to={to} convert-io=true storage=resource"


def _narrow(source: str, to: str, dtype: str) -> Row:
    options = "convert-function-boundaries=true aggressive-rewrite=true"
    stock = f"--tosa-narrow-{source}-to-{to}={options}"
    work = f"{source} to {to}, inline input"
    return Row(
        work,
        _matrix,
        _convert(source, to),
        gone=f"x{source}>",
        target=50,
        stock=stock,
        dtype=dtype,
        stock_is_slow=True,
    )


def _levels(to: str, target: float) -> Row:
    flag = f"--precast-compress-weights=to={to}"
    return Row(f"f32 to {to}, with scales", _inner_layer, flag, r"tosa\.const.*x1000xf32>", target)


def _fold(work: str, build: Build, op: str, target: float, slow: bool = False) -> Row:
    flag = f"{FOLD}=storage=resource"
    return Row(
        f"{work}, inline input",
        build,
        flag,
        gone=op,
        target=target,
        stock=STOCK_FOLD,
        stock_is_slow=slow,
    )


ROWS = {
    "f16": Row("f32 to f16", _matrix, _convert("f32", "f16"), "xf32>", target=1.5),
    "bf16": Row("f32 to bf16", _matrix, _convert("f32", "bf16"), "xf32>", target=1.5),
    "fp8": Row(
        "f32 to fp8, with scales",
        _layer,
        "--precast-compress-weights=to=f8E4M3FN",
        r"tosa\.const.*x1000xf32>",
        target=4,
    ),
    "i8": _levels("i8", target=3),
    "i4": _levels("i4", target=20),
    "f64": _narrow("f64", "f32", "float64"),
    "i64": _narrow("i64", "i32", "int64"),
    "transpose": _fold("transpose N x 5000", _transpose, "tosa.transpose", target=8),
    "ohwi": _fold("OIHW to OHWI", _to_ohwi, "tosa.transpose", target=8),
    "reciprocal": _fold("reciprocal", _reciprocal, "tosa.reciprocal", target=100, slow=True),
    "pack-first": Row("pack, first axis", partial(_pack, 0), FOLD, "relay.pack", target=3),
    "pack-last": Row("pack, last axis", partial(_pack, 2), FOLD, "relay.pack", target=3),
    "concat-first": Row("concat, first axis", partial(_concat, 0), FOLD, "tosa.concat", target=3),
    "concat-last": Row("concat, last axis", partial(_concat, 1), FOLD, "tosa.concat", target=3),
    "batch-norm": Row(
        "batch norm into weights",
        _normalized_layer,
        "--precast-fold-batch-norm",
        "tosa.mul",
        target=3,
    ),
}
