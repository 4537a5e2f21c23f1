#!/usr/bin/env python3
"""Folds StableHLO's own test cases, and holds each result against its recorded value.

The file has cases from stablehlo/testdata in openxla/stablehlo, in generic form with their
constants inlined. `// -----` stands between them, and a comment with its name before each. A case
hands its result and the recorded value to a check.* custom call. precast-opt must be on PATH.

A case counts as folded if that result is a constant, or a broadcast of one. None may fold to
another value, and nine in ten must fold.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import numpy as np
from generic_ir import DTYPES, PRINT_FLAGS, is_float, parse_functions
from numpy_interpreter import Interpreter

# The units in the last place that StableHLO's interpreter allows.
TOLERANCES = {"check.expect_eq": 0, "check.expect_close": 3}
VIEWS = {"stablehlo.constant", "stablehlo.broadcast_in_dim"}
LEAST_SHARE = 0.9
SEPARATOR = "// -----"


def rank_among_floats(array, element):
    """Neighbouring floats differ by one, and the two zeros are the same."""
    dtype = DTYPES[element]
    size = np.abs(array).astype(dtype).view(f"i{dtype.itemsize}").astype(object)
    return np.where(np.signbit(array), -size, size)


def units_apart(actual, expected, element):
    """The most for any element. NaN and each infinity match only themselves."""
    if actual.shape != expected.shape:
        return np.inf
    if not is_float(element):
        return 0 if (actual == expected).all() else np.inf
    finite = np.isfinite(actual) & np.isfinite(expected)
    if not np.array_equal(actual[~finite], expected[~finite], equal_nan=True):
        return np.inf
    ranks = [rank_among_floats(array[finite], element) for array in (actual, expected)]
    return np.abs(ranks[0] - ranks[1]).max(initial=0)


def read_case(text):
    """The check, its element type, its operands, and the ops that are left to compute them."""
    ops = parse_functions(text[text.index('  "func.func"') :])["main"].ops
    (check,) = (op for op in ops if op.get("call_target_name") in TOLERANCES)
    left = {op.name for op in ops[: ops.index(check)]} - VIEWS
    values, interpreter = {}, Interpreter({})
    for op in ops[: ops.index(check)]:
        if op.name in VIEWS and all(name in values for name in op.operands):
            (values[op.results[0]],) = interpreter.compute(op, [values[n] for n in op.operands], {})
    element = next(op for op in ops if check.operands[1] in op.results).types[0][1]
    return check["call_target_name"], element, [values.get(name) for name in check.operands], left


def judge(before, after):
    """Gives a verdict, and what else there is to say."""
    check, element, (given, expected), _ = read_case(before)
    _, _, (actual, _), left = read_case(after)
    if actual is None:
        return "do not fold", f"{', '.join(sorted(left))} left"
    units = units_apart(actual, expected, element)
    if units > TOLERANCES[check]:
        return "fold to another value", f"{units} units in the last place off, in {check}"
    return (
        "fold to their recorded values" if given is None else "are right, with nothing to fold",
        "",
    )


def cases_after(path, *passes):
    command = ["precast-opt", "--split-input-file", "--allow-unregistered-dialect", *PRINT_FLAGS]
    return subprocess.check_output([*command, *passes, path], text=True).split(SEPARATOR)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    path = parser.parse_args().file
    names = [re.search(r"// (\S+)|$", case)[1] for case in path.read_text().split(SEPARATOR)]
    cases = cases_after(path), cases_after(path, "--precast-fold-constants")
    counts = Counter({"do not fold": 0, "fold to another value": 0})
    for name, before, after in zip(names, *cases, strict=True):
        verdict, detail = judge(before, after)
        counts[verdict] += 1
        if detail:
            print(f"{name}: {detail}")
    for verdict, count in counts.most_common():
        print(f"{count:5} of {len(names)} cases {verdict}")
    return counts["fold to another value"] > 0 or counts["do not fold"] > len(names) * (
        1 - LEAST_SHARE
    )


if __name__ == "__main__":
    sys.exit(main())
