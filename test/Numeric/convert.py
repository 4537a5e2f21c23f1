# RUN: %python %s test-convert
"""Conversions, their saturation and their counts, against NumPy, ml_dtypes and exact fractions."""

import math
import sys
from fractions import Fraction

import ml_dtypes
import numpy as np
from conversions import (
    FLOATS,
    INTEGERS,
    SMALL_FLOATS,
    TYPES,
    Converter,
    assert_same,
    check_to_float,
)

rng = np.random.default_rng(0)


def every_value(name):
    size = np.dtype(TYPES[name]).itemsize
    return np.arange(256**size).astype(f"u{size}").view(TYPES[name])


def random_bits(name, count):
    return np.frombuffer(rng.bytes(count * np.dtype(TYPES[name]).itemsize), TYPES[name])


def around_ties(name, dtype):
    """Each point halfway between two values of a small type, and its neighbours in a wide one."""
    values = np.unique(every_value(name).astype(np.float64))
    values = values[np.isfinite(values)]
    # The value that would follow the largest, for the tie at which overflow begins.
    past = 2 * values[-1] - values[-2]
    values = np.concatenate([[-past], values, [past]])
    ties = ((values[1:] + values[:-1]) / 2).astype(dtype)
    return np.stack([np.nextafter(ties, -np.inf), ties, np.nextafter(ties, np.inf)], 1)


def round_exactly(value, to):
    """One rounding to nearest even. ml_dtypes goes through f32, and so rounds twice."""
    info = ml_dtypes.finfo(TYPES[to])
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    step = Fraction(2) ** (max(exponent - 1, info.minexp) - info.nmant)
    magnitude = round(abs(Fraction(value)) / step) * step
    return math.copysign(math.inf if magnitude > float(info.max) else magnitude, value)


def check_exactly(convert, values, to):
    """For values that f32 does not hold."""
    rounded = np.array([round_exactly(value, to) for value in values.tolist()])
    check_to_float(convert, values, to, rounded.astype(TYPES[to]))


def check_to_integer(convert, values, to):
    """Out of range, a float is clipped in both modes, and an integer only when saturating."""
    info = np.iinfo(TYPES[to])
    is_float = values.dtype not in INTEGERS.values()
    if is_float:
        values = values[~np.isnan(values)]
        whole = np.rint(values.astype(np.float64))
    else:
        whole = values
    low, high = whole < info.min, whole >= info.max + 1
    clipped = whole.astype(TYPES[to])
    clipped[low], clipped[high] = info.min, info.max
    wrapped = clipped if is_float else values.astype(TYPES[to])
    for mode, expected in (("round", wrapped), ("saturate", clipped)):
        actual, counts = convert(values, to, mode)
        assert_same(values, actual, expected)
        assert counts == (low.sum() + high.sum(), 0), (values.dtype, to, counts)


def check_every_target(convert, values):
    for to in FLOATS:
        # f32 holds each of these values, and casts to every type.
        check_to_float(convert, values, to, values.astype(np.float32).astype(TYPES[to]))
    for to in INTEGERS:
        check_to_integer(convert, values, to)


with Converter(sys.argv[1:]) as convert, np.errstate(all="ignore"):
    for name in (*SMALL_FLOATS, "i8", "ui8", "i16", "ui16"):
        check_every_target(convert, every_value(name))
    check_every_target(convert, random_bits("f32", 50_001))

    for to in SMALL_FLOATS:
        singles = around_ties(to, np.float32).ravel()
        check_to_float(convert, singles, to, singles.astype(TYPES[to]))
        ties = around_ties(to, np.float64)
        # An odd stride, so that ties to the value above and below both occur.
        stride = len(ties) // 1500 | 1
        check_exactly(convert, np.concatenate([ties[::stride], ties[-1:]]).ravel(), to)
        check_exactly(convert, np.ldexp(rng.normal(size=2000), rng.integers(-160, 160, 2000)), to)

    doubles = np.ldexp(rng.normal(size=50_001), rng.integers(-160, 160, 50_001))
    doubles = np.concatenate([doubles, random_bits("f64", 5000), [np.inf, -np.inf, np.nan, -0.0]])
    check_to_float(convert, doubles, "f32", doubles.astype(np.float32))

    # Around each power of two, and the first tie above it in bf16 (8 digits) and in f32 (24).
    edges = [
        2**bit + tie + step
        for bit in range(63)
        for tie in (0, 2**bit >> 8, 2**bit >> 24)
        for step in (-1, 0, 1)
    ]
    longs = np.array([*edges, *(-edge for edge in edges), 2**63 - 1, -(2**63)], np.int64)
    for name in ("i32", "ui32", "i64", "ui64"):
        for to in INTEGERS:
            check_to_integer(convert, longs.astype(TYPES[name]), to)
        for to in ("bf16", "f32", "f64"):
            check_exactly(convert, longs.astype(TYPES[name]), to)
