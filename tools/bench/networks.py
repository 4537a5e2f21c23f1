"""Rows that time whole commands on trained networks.

A job to f16 is set beside mlir-opt's plain reading and writing, beside other toolkits, and beside
the release. A run is set beside stock MLIR's lowering and mlir-runner. The first use exports the
networks.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import release

from . import BenchError
from .measure import Setup, Word, pass_time, run, wall_time
from .table import Figure, at_most, faster

PEERS = (sys.executable, "-m", "bench.peers")
BERT = "google-bert/bert-base-uncased"
TO_F16 = "--precast-optimize=precision=f16"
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


def _exported(setup: Setup, source: str, suffix: str = "mlirbc") -> Path:
    """The network's TOSA or ONNX file, which is kept for later runs."""
    path = setup.build / "bench" / f"{source.partition('/')[2]}.{suffix}"
    if not path.exists():
        print(f"bench: exporting {source} to {path.parent}", file=sys.stderr)
        path.parent.mkdir(exist_ok=True)
        run(*PEERS, "export", source, path)
    return path


def _file_to_file(setup: Setup, *command: Word) -> float:
    output = setup.scratch / "output.mlirbc"
    seconds = wall_time(*command, "--emit-bytecode", "-o", output)
    output.unlink()
    return seconds


def _whole_job(name: str, source: str, setup: Setup) -> Iterator[str]:
    model = _exported(setup, source)
    job = (setup.precast_opt, model, TO_F16)
    ours = min(_file_to_file(setup, *job) for _ in range(setup.repeats))
    copy = min(_file_to_file(setup, setup.mlir_opt, model) for _ in range(setup.repeats))
    row = (f"{name} to f16, file to file", f"{model.stat().st_size / 1e6:.0f} MB", ours)
    yield at_most(2, *row, Figure("mlir-opt with no pass", copy))
    for peer, label, runs in (
        ("openvino", "OpenVINO", setup.fewer_repeats),
        ("onnxslim", "onnxslim and onnxconverter-common", 1),
    ):
        command = (*PEERS, peer, _exported(setup, source, "onnx"))
        outputs = [run(*command, setup.scratch / f"{peer}{i}").stdout for i in range(runs)]
        seconds = min(float(output.split()[-1]) for output in outputs)
        yield faster(1, *row, Figure(label, seconds))


def _beside_release(setup: Setup) -> Iterator[str]:
    """The two take turns, so that a busy spell of the machine slows both."""
    tools = (setup.precast_opt, release.release_build(setup.release) / release.OPT)
    model = _exported(setup, BERT)
    size = f"{model.stat().st_size / 1e6:.0f} MB"
    timers: dict[str, Callable[[Path], float]] = {
        "file to file": lambda tool: _file_to_file(setup, tool, model, TO_F16),
        "the pass alone": lambda tool: pass_time(tool, model, TO_F16),
    }
    for part, timer in timers.items():
        turns = [[timer(tool) for tool in tools] for _ in range(setup.repeats)]
        ours, theirs = (min(times) for times in zip(*turns, strict=True))
        before = Figure(f"the release {release.COMMIT}", theirs)
        yield at_most(1.3, f"precast-optimize on BERT-base, {part}", size, ours, before)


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
    model = _exported(setup, "timm/resnet18.a1_in1k")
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
    "resnet50": partial(_whole_job, "ResNet-50", "timm/resnet50.a1_in1k"),
    "bert": partial(_whole_job, "BERT-base", BERT),
    "release": _beside_release,
    "run": _run,
}
