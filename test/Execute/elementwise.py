# RUN: %python %s %t
"""Elementwise ops, casts and reductions against NumPy, on the values that folders get wrong."""

import math
import sys

import numpy as np
from op_batch import NAMES, TYPES, Batch, Constant

np.seterr(all="ignore")
batch = Batch(sys.argv[1])
random = np.random.default_rng(0)
INF, NAN = np.inf, np.nan
SPECIAL = [0.0, -0.0, 1.0, -2.5, 0.5, 3.0, -12.0, INF, -INF, NAN]
NO_SHIFT = Constant([0], np.int8)
EPSILON = {"f64": 1e-15, "f32": 2e-7, "f16": 1e-3, "bf16": 8e-3}

EXACT_UNARY = {"abs": np.abs, "ceil": np.ceil, "floor": np.floor, "reciprocal": np.reciprocal}
UNARY = {
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
COMPARISONS = {"equal": np.equal, "greater": np.greater, "greater_equal": np.greater_equal}

for name, epsilon in EPSILON.items():
    dtype = TYPES[name]
    wide = np.array(SPECIAL)
    x = wide.astype(dtype)
    row, column = x[None], x[:, None]
    for op, formula in EXACT_UNARY.items():
        batch.add(f"tosa.{op}", [x], formula(wide).astype(dtype))
    for op, formula in UNARY.items():
        batch.add(f"tosa.{op}", [x], formula(wide).astype(dtype), tolerance=epsilon)
    for op, formula in COMPARISONS.items():
        batch.add(f"tosa.{op}", [row, column], formula(row, column))
    batch.add("tosa.sub", [row, column], row - column)
    batch.add("tosa.pow", [row, column], (wide ** wide[:, None]).astype(dtype), tolerance=epsilon)
    batch.add("tosa.select", [row > column, row, column], np.where(row > column, row, column))

    # MLIR folds these to their first operand, or to zero.
    zero = Constant([0], dtype)
    batch.add("tosa.add", [x, zero], x + zero.array)
    batch.add("tosa.mul", [x, zero, NO_SHIFT], x * zero.array)
    batch.add("tosa.negate", [x, zero, zero], -x)

    ignore = "nan_mode = #tosa.nan_mode<IGNORE>"
    a, b = x[None, 2:], x[2:, None]
    batch.add("tosa.maximum", [a, b], np.maximum(a, b))
    batch.add("tosa.minimum", [a, b], np.fmin(a, b), ignore)
    bounds = f"min_val = -1.0 : {name}, max_val = 2.0 : {name}"
    batch.add("tosa.clamp", [x], np.clip(wide, -1, 2).astype(dtype), bounds)
    batch.add("tosa.clamp", [x], np.fmin(np.fmax(wide, -1), 2).astype(dtype), f"{bounds}, {ignore}")

    rows = np.array([[-INF, -INF], [INF, INF], [NAN, 1], [1, NAN], [NAN, NAN], [2, 3]], dtype)
    axis = "axis = 1 : i32"
    for op, formula, mode in [
        ("max", np.maximum, axis),
        ("min", np.minimum, axis),
        ("max", np.fmax, f"{axis}, {ignore}"),
        ("min", np.fmin, f"{axis}, {ignore}"),
        ("sum", np.add, axis),
        ("product", np.multiply, axis),
    ]:
        batch.add(f"tosa.reduce_{op}", [rows], formula(rows[:, :1], rows[:, 1:]), mode)
    lowest = np.nextafter(np.array(-INF, dtype), np.array(0, dtype))
    rows = np.array([[-INF, lowest], [1, NAN], [3, 3], [1, 2]], dtype)
    batch.add("tosa.argmax", [rows], np.int32([1, 1, 0, 1]), axis)
    batch.add("tosa.argmax", [rows], np.int32([1, 0, 0, 1]), f"{axis}, {ignore}")

# An f16 sum adds in f16.
batch.add("tosa.reduce_sum", [np.ones(4096, np.float16)], np.float16([2048]), "axis = 0 : i32")

for dtype in (np.int8, np.int16, np.int32, np.int64):
    limits = np.iinfo(dtype)
    a = random.integers(limits.min, limits.max, (3, 5), dtype)
    b = random.integers(limits.min, limits.max, (1, 5), dtype)
    places = random.integers(1, limits.bits, (3, 5), dtype)
    for op in ("and", "or", "xor"):
        batch.add(f"tosa.bitwise_{op}", [a, b], getattr(np, f"bitwise_{op}")(a, b))
    batch.add("tosa.bitwise_not", [a], ~a)
    batch.add("tosa.maximum", [a, b], np.maximum(a, b))
    batch.add("tosa.greater", [a, b], a > b)
    batch.add("tosa.logical_left_shift", [a, places], a << places)
    unsigned = f"uint{limits.bits}"
    shifted = a.view(unsigned) >> places.view(unsigned)
    batch.add("tosa.logical_right_shift", [a, places], shifted.view(dtype))
    batch.add("tosa.arithmetic_right_shift", [a, places], a >> places, "round = false")
    rounded = (a >> places) + ((a >> (places - 1)) & 1)
    batch.add("tosa.arithmetic_right_shift", [a, places], rounded, "round = true")
    bounds = f"min_val = -5 : i{limits.bits}, max_val = {limits.max} : i{limits.bits}"
    batch.add("tosa.clamp", [a], np.maximum(a, -5), bounds)
    batch.add("tosa.reduce_min", [a], a.min(0, keepdims=True), "axis = 0 : i32")
    batch.add("tosa.negate", [a, Constant([0], dtype), Constant([0], dtype)], -a)

a, b = np.int32([7, -7, 1 << 20, 0]), np.int32([2, 2, -(1 << 20), 5])
batch.add("tosa.intdiv", [a, b], np.int32([3, -3, -1, 0]))
batch.add("tosa.clz", [a], np.int32([29, 0, 11, 32]))
product = (a.astype(np.int64) * b + (1 << 11)) >> 12
batch.add("tosa.mul", [a, b, Constant([12], np.int8)], product.astype(np.int32))
batch.add("tosa.mul", [np.int8([-128]), np.int8([-128]), NO_SHIFT], np.int32([16384]))
batch.add("tosa.mul", [np.int64([1 << 40]), np.int64([-3]), NO_SHIFT], np.int64([-3 << 40]))
batch.add("tosa.add", [np.array(1.5, np.float32), np.array(2, np.float32)], np.float32(3.5))

p, q = random.random((2, 40, 3)) < 0.5
for op in ("and", "or", "xor"):
    batch.add(f"tosa.logical_{op}", [p, q], getattr(np, f"logical_{op}")(p, q))
batch.add("tosa.logical_not", [p], ~p)
batch.add("tosa.reduce_all", [p], p.all(1, keepdims=True), "axis = 1 : i32")
batch.add("tosa.reduce_any", [p], p.any(1, keepdims=True), "axis = 1 : i32")

x = np.float32([*SPECIAL, 1e-12, 123456.7, -3.4e38, 1 + 2**-8, 1 + 3 * 2**-8])
for name in ("f16", "bf16", "f64", "f8E4M3FN", "f8E5M2", "i1"):
    narrow = x.astype(TYPES[name])
    batch.add("tosa.cast", [x], narrow)
    batch.add("tosa.cast", [narrow], narrow.astype(np.float32))
for name in ("f8E4M3FN", "f8E5M2"):
    weights = Constant([0.5, -448, 2**-9], TYPES[name])
    batch.add("tosa.cast", [weights], weights.array.astype(np.float16))
    batch.add("arith.extf", [weights], weights.array.astype(np.float32))
    batch.add("arith.truncf", [x], x.astype(TYPES[name]))
for name in ("f16", "bf16"):
    narrow = x.astype(TYPES[name])
    batch.add("arith.truncf", [x], narrow)
    batch.add("arith.truncf", [x.astype(np.float64)], narrow)
    batch.add("arith.mulf", [narrow, narrow], narrow * narrow)
    batch.add("math.sqrt", [narrow], np.sqrt(narrow))
    erf = UNARY["erf"](narrow.astype(np.float64)).astype(narrow.dtype)
    batch.add("math.erf", [narrow], erf, tolerance=EPSILON[NAMES[narrow.dtype]])
batch.add("tosa.cast", [np.float32([0.5, 1.5, -2.5, 300, -INF])], np.int8([0, 2, -2, 127, -128]))
batch.add("tosa.cast", [np.uint8([200])], np.int32([200]))
batch.add("tosa.cast", [np.uint32([4e9])], np.float32([4e9]))
batch.add("tosa.cast", [np.int32([-1, 256])], np.uint8([255, 0]))
batch.run()
