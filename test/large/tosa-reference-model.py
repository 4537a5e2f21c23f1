#!/usr/bin/env python3
"""Optimises a classifier, exports it, and checks its top class in Arm's reference model.

precast-opt and precast-translate must be on PATH.
"""

import argparse
import collections
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import arm_tools
import numpy as np
from tosa_tools import tosa_serializer as ts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="TOSA MLIR with one input and one output")
    parser.add_argument("input", help="a .npy file")
    parser.add_argument("logits", help="a .npy file with the framework's output")
    parser.add_argument("--precision", choices=["f32", "f16", "bf16"], default="f16")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        small, exported = Path(folder, "small.mlirbc"), Path(folder, "small.tosa")
        optimize = f"--precast-optimize=precision={arguments.precision}"
        arm_tools.run("precast-opt", optimize, "--emit-bytecode", arguments.model, "-o", small)
        arm_tools.run("precast-translate", "--export-tosa", small, "-o", exported)
        size = exported.stat().st_size
        reader = ts.TosaSerializer()
        assert reader.loadTosaFlatbuffer(str(exported))
        block = reader.regions[0].basicBlocks[0]
        inputs = {block.inputs[0]: np.load(arguments.input)}
        (found,) = arm_tools.run_reference(exported, inputs, block.outputs)

    products = collections.Counter(
        f"{op.op.name} in {block.getTensorByName(op.inputs[0]).dtype.name}"
        for op in block.operators
        if "CONV" in op.op.name or op.op == ts.Op.MATMUL
    )
    wanted = np.load(arguments.logits)
    print(f"{size} bytes; " + ", ".join(f"{count} {kind}" for kind, count in products.items()))
    print(f"top class {found.argmax(-1)}, expected {wanted.argmax(-1)}")
    difference, scale = np.abs(found - wanted).max(), np.abs(wanted).max()
    print(f"largest difference {difference:.3g} in logits up to {scale:.3g}")
    return 0 if np.array_equal(found.argmax(-1), wanted.argmax(-1)) else 1


if __name__ == "__main__":
    sys.exit(main())
