# RUN: %python %s %S
"""Every limit that is found in the cases beside this file holds in NumPy, and is nearly reached.

Each case returns its normalised value. The inputs have every size that their type can hold, and
also single peaks, equal elements and infinities.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from generic_ir import DTYPES, PRINT_FLAGS, parse_functions, rounded
from numpy_interpreter import Interpreter

GAMMA = np.array([1, -2, 0.5, 8])
PRINTED_ERROR = 0.005  # Limits are printed to three digits.
FINDING = re.compile(
    r"@(\w+)\n(?:[^@\n]*\n)*?[\w.]+: (length|sum) along \[(.*?)\] <= ([\d.]+)( times)?"
)
random = np.random.default_rng(0)


def hard_inputs(shape, element):
    limits = np.finfo(DTYPES[element])
    peaks = np.zeros(shape)
    peaks[0, 0] = 1
    for size in np.geomspace(float(limits.smallest_subnormal), float(limits.max), 40):
        noise = random.uniform(-1, 1, shape)
        yield from (size * noise, size * peaks, -size * peaks, np.full(shape, size))
        yield np.where(peaks, np.inf, size * noise)


def greatest_measure(functions, name, order, axes, factor):
    (sizes, element), *others = functions[name].types
    shape = [size or 5 for size in sizes]
    greatest = 0
    for x in hard_inputs(shape, element):
        rest = [random.normal(size=each) for each, _ in others]
        (y,) = Interpreter(functions).call(name, [rounded(x, element), *rest])
        assert not np.isinf(y).any(), f"{name} is infinite for {x}"
        powers = np.abs(np.nan_to_num(y) / factor) ** order
        greatest = max(greatest, powers.sum(axes).max() ** (1 / order))
    return greatest


for file, count in {"norms.mlir": 17, "softmax.mlir": 5, "relay.mlir": 4}.items():
    path = Path(sys.argv[1], file)
    _, _, body = subprocess.check_output(["precast-opt", path, *PRINT_FLAGS], text=True).partition(
        "\n"
    )
    functions = parse_functions(body)
    findings = FINDING.findall(subprocess.check_output(["test-find-norms", path], text=True))
    assert len(findings) == count, (file, len(findings))
    for name, kind, axis_text, limit_text, has_factor in findings:
        axes = tuple(map(int, re.findall(r"\d+", axis_text)))
        order = 2 if kind == "length" else 1
        greatest = greatest_measure(functions, name, order, axes, GAMMA if has_factor else 1)
        share = greatest / float(limit_text)
        # NumPy sums in f64, and so never loses what a sum in f16 may.
        least = 0.5 if name == "statistics_in_f16" else 0.98
        assert least <= share <= 1 + PRINTED_ERROR, (name, greatest, limit_text)
