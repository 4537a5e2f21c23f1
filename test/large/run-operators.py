#!/usr/bin/env python3
"""Runs Arm's test cases for every operator and type, in precast-run and in Arm's reference model.

Integers must be equal, and floats close. precast-run must be on PATH.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import arm_cases
import arm_tools
import numpy as np
from op_batch import TYPES

# Each float type with its tolerance, relative to the largest value. Sums may differ in order.
FLOATS = {
    "FP32": ("f32", 1e-4),
    "FP16": ("f16", 2e-2),
    "BF16": ("bf16", 2e-2),
    "FP8E4M3": ("f8E4M3FN", 0.13),
    "FP8E5M2": ("f8E5M2", 0.26),
}


def as_reals(array, name):
    return (array if array.dtype == np.float32 else array.view(TYPES[name])).astype(np.float64)


def compare(found, wanted, tosa_type, slack):
    found, wanted = found.ravel(), wanted.ravel()
    if tosa_type not in FLOATS:
        np.testing.assert_allclose(found.astype(int), wanted.astype(found.dtype), 0, slack)
        return
    name, tolerance = FLOATS[tosa_type]
    found, wanted = as_reals(found, name), as_reals(wanted, name)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    np.testing.assert_allclose(found, wanted, 0, tolerance * scale)


def check(case, graph):
    model = case / "test.tosa"
    description = json.loads((case / "desc.json").read_text())
    wanted = arm_tools.run_description(model, description)
    block = next(block for block in arm_cases.blocks_of(graph) if block["name"] == "main")
    files = dict(zip(description["ifm_name"], description["ifm_file"], strict=True))
    arm_tools.run(
        "precast-run",
        model,
        *(f"--input={files[name]}" for name in block["inputs"]),
        *(f"--output=found-{name}.npy" for name in block["outputs"]),
        folder=case,
    )
    types = {tensor["name"]: tensor["type"] for tensor in block["tensors"]}
    # A rescale with INEXACT_ROUND may be off by one.
    slack = int("_rmI_" in case.name)
    for name, path in zip(description["ofm_name"], wanted, strict=True):
        compare(np.load(case / f"found-{name}.npy"), np.load(path), types.get(name, "SHAPE"), slack)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operators", nargs="*", default=arm_tools.OPERATORS, help="default: all")
    parser.add_argument("--most", type=int, default=3, help="cases for each operator and types")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the cases")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        operators = {name.upper() for name in arguments.operators}
        cases = arm_cases.generate(arguments.keep or folder, operators, thorough=True)
        _, failures = arm_cases.check_each(arm_cases.choose(cases, arguments.most), check)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
