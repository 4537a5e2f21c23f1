# RUN: rm -rf %t && mkdir %t && %python %s %t %stock-opt
"""Flax's own StableHLO meets the targets, and gives JAX's answer in XLA and in IREE."""

import sys
from pathlib import Path

from deploy.flax_models import decoder, recurrent, resnet
from deploy.targets import check

folder, stock_opt = Path(sys.argv[1]), sys.argv[2:]
# XLA runs each in both types. IREE takes seconds to compile each, so it gets one type at most: it
# runs a ResNet in recipes.py, and cannot pool a symbolic batch, with or without Precast.
cases = [
    (resnet(folder / "resnet.mlir", (8, 16), classes=10, size=16), []),
    (resnet(folder / "any-batch.mlir", (8,), classes=10, size=8, batches=(1, 3)), []),
    (decoder(folder / "decoder.mlir", length=8, tokens=128, width=64, heads=2, layers=1), ["f16"]),
    (recurrent(folder / "recurrent.mlir", width=32, steps=5), ["bf16"]),
]
misses = [miss for export, in_iree in cases for miss in check(stock_opt, export, folder, in_iree)]
assert not misses, misses
