#!/usr/bin/env python3
"""Takes 2.4 GB of constants from Arm's serializer through import and export to the reference model.

It needs about 8 GB of disk and 12 GB of memory. precast-translate must be on PATH.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import arm_tools
import numpy as np
from tosa_tools import tosa_serializer as ts

COUNT, SIDE = 12, 7072
NAMES = [f"sums{i}" for i in range(COUNT)]


def write_model(model):
    """Sums the rows of each constant. Returns NumPy's sums."""
    serializer = ts.TosaSerializer()
    sums = []
    for index, name in enumerate(NAMES):
        values = np.random.default_rng(index).integers(-1000, 1000, (SIDE, SIDE), np.int32)
        sums.append(values.sum(axis=1, keepdims=True))
        serializer.addConst(values.shape, ts.DType.INT32, values, f"weights{index}")
        serializer.addOutput([SIDE, 1], ts.DType.INT32, name)
        attribute = ts.TosaSerializerAttribute()
        attribute.ReduceSumAttribute(1)
        serializer.addOperator(ts.Op.REDUCE_SUM, [f"weights{index}"], [name], attribute)
    model.write_bytes(serializer.serialize())
    return sums


def translate(*arguments):
    start = time.monotonic()
    subprocess.run(["precast-translate", *arguments], check=True)
    print(f"{arguments[0]}: {time.monotonic() - start:.1f} s", flush=True)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, bytecode, copy = (Path(folder, name) for name in ("a.tosa", "a.mlirbc", "b.tosa"))
        sums = write_model(model)
        translate("--import-tosa", "--emit-bytecode", model, "-o", bytecode)
        translate("--export-tosa", bytecode, "-o", copy)
        assert min(model.stat().st_size, copy.stat().st_size) > 2**31
        assert np.array_equal(arm_tools.run_reference(copy, {}, NAMES), sums)
        print(f"{copy.stat().st_size} bytes: the reference model gives NumPy's sums")


if __name__ == "__main__":
    main()
