# RUN: %python %s
"""Roundings, exponentials, logarithms and remainders fold to NumPy's values, and are bounded."""

import re
import subprocess

import numpy as np

X = np.float32([-2.5, -1, -0.5, 0, 0.25, 1.5, 2.5, 7])
T = f"tensor<{X.size}xf32>"
FUNCTIONS = {
    "math.trunc %x": np.trunc,
    "math.round %x": lambda x: np.copysign(np.floor(np.abs(x) + 0.5), x),
    "math.roundeven %x": np.rint,
    "math.exp2 %x": np.exp2,
    "math.expm1 %x": np.expm1,
    "math.sinh %x": np.sinh,
    "math.cosh %x": np.cosh,
    "math.log2 %x": np.log2,
    "math.log10 %x": np.log10,
    "math.log1p %x": np.log1p,
    "arith.remf %x, %x2": lambda x: np.fmod(x, 2),
}


def run(command, argument, first_line, op):
    text = f"""func.func @f({argument}) -> {T} {{
        {first_line}
        %x2 = arith.constant dense<2.0> : {T}
        %y = {op} : {T}
        return %y : {T}
    }}"""
    return subprocess.check_output(command, input=text, text=True)


np.seterr(all="ignore")
for op, function in FUNCTIONS.items():
    constant = f'%x = arith.constant dense<"0x{X.tobytes().hex()}"> : {T}'
    fold = [
        "precast-opt",
        "--precast-fold-constants",
        "--mlir-print-elementsattrs-with-hex-if-larger=1",
    ]
    (digits,) = re.findall(r'dense<"0x(\w+)">', run(fold, "", constant, op))
    expected = function(np.float64(X)).astype(np.float32)
    np.testing.assert_array_equal(np.frombuffer(bytes.fromhex(digits), np.float32), expected, op)

    for low, high in (-2.5, 7.0), (-1.0, 0.25), (-0.5, 1.5):
        promise = f"%x: {T} {{precast.range = array<f64: {low}, {high}>}}"
        printed = run(["test-print-bounds", "-"], promise, "", op)
        found = re.search(rf"{op.split()[0]}: \[(\S+), (\S+)\](.*)", printed)
        values = function(np.float64([*X.clip(low, high), np.nextafter(np.float32(low), 9)]))
        finite = values[np.isfinite(values)]
        assert float(found[1]) <= finite.min() and finite.max() <= float(found[2]), found[0]
        assert " nan" in found[3] or not np.isnan(values).any(), found[0]
        assert " -inf" in found[3] or not np.isneginf(values).any(), found[0]
