"""Rows that time precast-run.

A whole run is set beside stock MLIR's lowering and mlir-runner.
"""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from . import BenchError
from .measure import Setup, run, wall_time
from .networks import exported
from .table import Figure, faster

STOCK_PIPELINE = (
    "builtin.module(func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale=true},tosa-to-tensor),"
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map},convert-linalg-to-loops,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-math-to-llvm,"
    "convert-math-to-libm,convert-arith-to-llvm,finalize-memref-to-llvm,convert-func-to-llvm,"
    "convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)"
)
# mlir-runner passes no tensors, so a function feeds the network.
DRIVER = """func.func @first_logit() -> f32 {
  %x = arith.constant dense<0.5> : tensor<1x3x224x224xf32>
  %y = call @main(%x) : (tensor<1x3x224x224xf32>) -> tensor<1x1000xf32>
  %0 = arith.constant 0 : index
  %first = tensor.extract %y[%0, %0] : tensor<1x1000xf32>
  return %first : f32
}
"""


def _run_in_stock_mlir(setup: Setup, driven: Path) -> tuple[float, float]:
    """The first logit, and the seconds to lower and run."""
    lowered = setup.scratch / "b.mlirbc"
    pipeline = f"--pass-pipeline={STOCK_PIPELINE}"
    lowering = wall_time(setup.mlir_opt, driven, pipeline, "--emit-bytecode", "-o", lowered)
    utilities = f"--shared-libs={setup.llvm.parent}/lib/libmlir_c_runner_utils.so"
    start = time.perf_counter()
    logit = float(run(setup.llvm / "mlir-runner", lowered, "-e=first_logit", utilities).stdout)
    return logit, lowering + time.perf_counter() - start


def _with_driver(setup: Setup, model: Path) -> Path:
    text, driven = setup.scratch / "a.mlir", setup.scratch / "a.mlirbc"
    source = run(setup.mlir_opt, model).stdout
    text.write_text(re.sub("(?=func.func @main)", DRIVER, source, count=1))
    run(setup.mlir_opt, text, "--emit-bytecode", "-o", driven)
    return driven


def _run(setup: Setup) -> Iterator[str]:
    model = exported(setup, "timm/resnet18.a1_in1k")
    driven = _with_driver(setup, model)
    x, y = setup.scratch / "x.npy", setup.scratch / "y.npy"
    np.save(x, np.full((1, 3, 224, 224), 0.5, np.float32))  # What DRIVER feeds it.
    command = (setup.build / "bin/precast-run", model, "--input", x, "--output", y)
    ours = min(wall_time(*command) for _ in range(setup.fewer_repeats))
    logit, seconds = _run_in_stock_mlir(setup, driven)
    if not np.isclose(np.load(y).flat[0], logit, rtol=1e-3):
        raise BenchError(f"precast-run gives {np.load(y).flat[0]}, and mlir-runner {logit}")
    stock = Figure("mlir-opt and mlir-runner", seconds)
    yield faster(3, "precast-run, compiling included", "ResNet-18", ours, stock)


ROWS: dict[str, Callable[[Setup], Iterator[str]]] = {
    "run": _run,
}
