"""Rows that time precast-run.

A whole run is set beside stock MLIR's lowering and mlir-runner, and each further sample beside
IREE, on the same cores.
"""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from . import BenchError
from .measure import Setup, Word, best_in_turns, run, wall_time
from .networks import BERT, TO_F16, exported
from .table import Figure, at_most, faster

RESNET = "timm/resnet18.a1_in1k"
IREE_FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
    "--iree-llvmcpu-stack-allocation-limit=131072",  # BERT's first norm passes the default.
)
# The largest error of one answer against the other, over the largest magnitude.
TOLERANCES = {"f32": 1e-4, "f16": 1e-2}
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
    model = exported(setup, RESNET)
    driven = _with_driver(setup, model)
    x, y = setup.scratch / "x.npy", setup.scratch / "y.npy"
    np.save(x, np.full((1, 3, 224, 224), 0.5, np.float32))  # What DRIVER feeds it.
    command = (setup.precast_run, model, "--input", x, "--output", y)
    ours = min(wall_time(*command) for _ in range(setup.fewer_repeats))
    logit, seconds = _run_in_stock_mlir(setup, driven)
    if not np.isclose(np.load(y).flat[0], logit, rtol=1e-3):
        raise BenchError(f"precast-run gives {np.load(y).flat[0]}, and mlir-runner {logit}")
    stock = Figure("mlir-opt and mlir-runner", seconds)
    yield faster(3, "precast-run, compiling included", "ResNet-18", ours, stock)


@dataclass(frozen=True)
class Network:
    name: str
    source: str
    size: str
    draw: Callable[[np.random.Generator], list[np.ndarray]]
    further_samples: int  # Enough to take longer than compiling does.


def _image(random: np.random.Generator) -> list[np.ndarray]:
    return [random.standard_normal((1, 3, 224, 224), np.float32).clip(-2, 2)]


def _tokens_and_mask(random: np.random.Generator) -> list[np.ndarray]:
    return [random.integers(1000, 30000, (1, 128)), np.ones((1, 128), np.int64)]


def _iree_tool(name: str) -> str:
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    path = shutil.which(name, path=folders)
    if not path:
        raise BenchError(f"{name} is missing; install iree-base-compiler and iree-base-runtime")
    return path


def _compile_in_iree(setup: Setup, model: Path, inputs: list[Path]) -> list[Word]:
    """The arguments with which IREE's tools run it, with a worker on each core."""
    module = setup.scratch / "model.vmfb"
    run(_iree_tool("iree-compile"), *IREE_FLAGS, model, "-o", module)
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))))
    device = ["--device=local-task", f"--task_topology_cpu_ids={cores}"]
    return [*device, f"--module={module}", "--function=main", *(f"--input=@{x}" for x in inputs)]


def _iree_time(arguments: list[Word], samples: int) -> float:
    """The mean of so many samples, after a warm-up."""
    timing = [f"--benchmark_min_time={samples}x", "--benchmark_min_warmup_time=0.3"]
    done = run(_iree_tool("iree-benchmark-module"), *arguments, *timing, "--benchmark_format=json")
    (result,) = json.loads(done.stdout)["benchmarks"]
    return float(result["real_time"]) / {"ms": 1e3, "us": 1e6, "ns": 1e9}[result["time_unit"]]


def _precast_time(setup: Setup, model: Path, inputs: list[Path], samples: int) -> float:
    """Of the whole process, which reads each sample's files and watches every value."""
    sample = [*(f"--input={x}" for x in inputs), f"--output={os.devnull}"]
    return wall_time(setup.precast_run, model, *sample * samples)


def _check_answers(
    setup: Setup, model: Path, inputs: list[Path], iree: list[Word], tolerance: float
) -> None:
    ours, theirs = setup.scratch / "ours.npy", setup.scratch / "theirs.npy"
    run(setup.precast_run, model, *(f"--input={x}" for x in inputs), "--output", ours)
    run(_iree_tool("iree-run-module"), *iree, f"--output=@{theirs}")
    error = np.abs(np.load(ours) - np.load(theirs)).max() / np.abs(np.load(theirs)).max()
    if not error <= tolerance:
        raise BenchError(f"precast-run and IREE differ by {error:.2g} on {model.name}")


def _further_samples(network: Network, setup: Setup) -> Iterator[str]:
    arrays = network.draw(np.random.default_rng(0))
    inputs = [setup.scratch / f"x{i}.npy" for i in range(len(arrays))]
    for path, array in zip(inputs, arrays, strict=True):
        np.save(path, array)
    further = network.further_samples
    for precision, passes in (("f32", []), ("f16", [TO_F16])):
        model = setup.scratch / f"{precision}.mlirbc"
        run(setup.precast_opt, exported(setup, network.source), *passes, "-o", model)
        iree = _compile_in_iree(setup, model, inputs)
        _check_answers(setup, model, inputs, iree, TOLERANCES[precision])
        timers = [
            partial(_precast_time, setup, model, inputs, 1),
            partial(_precast_time, setup, model, inputs, 1 + further),
            partial(_iree_time, iree, further),
        ]
        one, many, theirs = best_in_turns(timers, setup.repeats)
        work = f"precast-run, each further sample of {network.name} in {precision}"
        yield at_most(1.5, work, network.size, (many - one) / further, Figure("IREE", theirs))


ROWS: dict[str, Callable[[Setup], Iterator[str]]] = {
    "run": _run,
    "run-resnet18": partial(_further_samples, Network("ResNet-18", RESNET, "1 image", _image, 100)),
    "run-bert": partial(
        _further_samples, Network("BERT-base", BERT, "128 tokens", _tokens_and_mask, 20)
    ),
}
