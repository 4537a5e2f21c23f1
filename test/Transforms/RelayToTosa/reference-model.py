# RUN: rm -rf %t && mkdir %t && %python %s %t
"""A lowered root has IEEE's special values in Arm's reference model too."""

import sys
from pathlib import Path

import arm_tools
import numpy as np
from tosa_tools import tosa_serializer

ROOT = """func.func @main(%x: !t) -> !t {
  %y = "relay.sqrt"(%x) : (!t) -> !t
  return %y : !t
}"""

for element, dtype in ("f32", np.float32), ("f16", np.float16):
    x = dtype([4, -1, np.inf, -np.inf, 0, np.nan])
    source = f"!t = tensor<{x.size}x{element}>\n{ROOT}"
    lowered, model = Path(sys.argv[1], "root.mlir"), Path(sys.argv[1], "root.tosa")
    arm_tools.run("precast-opt", "--precast-relay-to-tosa", "-o", lowered, stdin=source)
    arm_tools.run("precast-translate", "--export-tosa", lowered, "-o", model)
    reader = tosa_serializer.TosaSerializer()
    assert reader.loadTosaFlatbuffer(str(model))
    block = reader.regions[0].basicBlocks[0]
    (y,) = arm_tools.run_reference(model, {block.inputs[0]: x}, block.outputs)
    np.testing.assert_array_equal(y, dtype([2, np.nan, np.inf, np.nan, 0, np.nan]), strict=True)
