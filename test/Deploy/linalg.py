# RUN: rm -rf %t && mkdir %t && %python %s %t %stock-opt
"""torch-mlir's own linalg meets the targets, and gives PyTorch's answer in IREE.

helpers/deploy/torch_models.py made the files in Inputs.
"""

import sys
from pathlib import Path

from deploy.exports import load_export
from deploy.targets import check

folder, stock_opt = Path(sys.argv[1]), sys.argv[2:]
inputs = Path(__file__).with_name("Inputs")
# IREE takes seconds to compile each, so it gets one type. recipes.py runs the first in f16.
cases = [
    (load_export(inputs / "cnn.mlir", has_batch_norms=True), ["bf16"]),
    (load_export(inputs / "cnn-any-batch.mlir", has_batch_norms=True), ["f16"]),
    (load_export(inputs / "block.mlir", is_transformer=True), ["f16"]),
]
misses = [miss for export, in_iree in cases for miss in check(stock_opt, export, folder, in_iree)]
assert not misses, misses
