"""Drives test-convert, and says what NumPy and ml_dtypes expect of it.

A `Converter` keeps one process running. A request is the line "FROM TO MODE COUNT" and the values'
bytes. The answer is a line that counts the overflowed and flushed values, and the result's bytes.
"""

import subprocess

import ml_dtypes
import numpy as np

SMALL_FLOATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
}
FLOATS = {**SMALL_FLOATS, "f32": np.float32, "f64": np.float64}
INTEGERS = {f"{u}i{bits}": np.dtype(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)}
TYPES = {**FLOATS, **INTEGERS}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}


class Converter:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        assert self.process.wait() == 0

    def __call__(self, values, to, mode):
        """The result, and the counts of values that overflowed and that became zero."""
        self.process.stdin.write(f"{NAMES[values.dtype]} {to} {mode} {values.size}\n".encode())
        self.process.stdin.write(values.view(np.uint8))
        self.process.stdin.flush()
        counts = tuple(map(int, self.process.stdout.readline().split()))
        data = self.process.stdout.read(values.size * np.dtype(TYPES[to]).itemsize)
        return np.frombuffer(data, TYPES[to]), counts


def bits_of(values):
    return values.view(f"u{values.itemsize}")


def assert_same(source, actual, expected):
    """Bit for bit, but for a NaN's payload, on which NumPy and ml_dtypes differ."""
    wrong = bits_of(actual) != bits_of(expected)
    if wrong.any() and NAMES[actual.dtype] in FLOATS:
        wrong &= ~(np.isnan(actual) & np.isnan(expected))
        wrong |= np.signbit(actual) != np.signbit(expected)
    assert not wrong.any(), (
        f"{source.dtype} to {actual.dtype}: {source[wrong][:4]} gave {actual[wrong][:4]}, "
        f"not {expected[wrong][:4]}"
    )


def check_to_float(convert, values, to, rounded):
    """Both modes and their counts, given the values rounded with overflow to infinity."""
    wide, result = values.astype(np.float64), rounded.astype(np.float64)
    overflowed = np.isfinite(wide) & ~np.isfinite(result)
    counts = (overflowed.sum(), ((wide != 0) & (result == 0)).sum())
    saturated = rounded.copy()
    saturated[overflowed] = np.copysign(float(ml_dtypes.finfo(TYPES[to]).max), wide[overflowed])
    for mode, expected in (("round", rounded), ("saturate", saturated)):
        actual, actual_counts = convert(values, to, mode)
        assert_same(values, actual, expected)
        assert actual_counts == counts, (values.dtype, to, mode, actual_counts, counts)
