"""Calls stock mlir-opt with the plugin, IREE and XLA."""

import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

IREE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
# Otherwise IREE may widen a weight as it compiles, if that adds less than a megabyte.
KEEP_COMPRESSED = "--iree-opt-const-expr-max-size-increase-threshold=0"
# The compiled kernels take less than this, and a weight that is widened again adds more.
SLACK_BYTES = 40_000


class StepError(Exception):
    """A tool failed, as opposed to a target that was missed."""


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        # An error may quote a whole weight.
        lines = [line[:300] for line in done.stderr.splitlines()]
        shown = lines if len(lines) <= 20 else [*lines[:10], "...", *lines[-10:]]
        raise StepError("\n".join([f"{' '.join(map(str, command))} failed:", *shown]))
    return done


@dataclasses.dataclass
class Summary:
    constant_bytes: int
    narrow_percent: float  # Of the multiply-adds.


def optimize(stock_opt, source, passes, result):
    """`stock_opt` is the command that starts mlir-opt with the plugin. Sums up the result."""
    pipeline = f"--pass-pipeline=builtin.module({','.join([*passes, 'precast-summary'])})"
    done = call(*stock_opt, "--allow-unregistered-dialect", pipeline, source, "-o", result)
    printed = done.stdout + done.stderr
    return Summary(
        int(re.search(r"^constant bytes: (\d+)", printed, re.M)[1]),
        float(re.search(r"^multiply-adds: \d+, ([\d.]+)% narrow", printed, re.M)[1]),
    )


def compile_in_iree(path, *flags):
    compiled = path.with_suffix(".vmfb")
    call(Path(sys.executable).with_name("iree-compile"), *IREE_FLAGS, *flags, path, "-o", compiled)
    return compiled


def check_stays_small(path, weight_bytes):
    """Holds a module to that size as it is, after stock --canonicalize, and compiled.

    Gives IREE's function.
    """
    canonical = path.with_suffix(".canonical")
    flags = ["--allow-unregistered-dialect", "--canonicalize", "--emit-bytecode"]
    call("mlir-opt", *flags, path, "-o", canonical)
    compiled = compile_in_iree(path, KEEP_COMPRESSED)
    for file in (path, canonical, compiled):
        assert file.stat().st_size < weight_bytes + SLACK_BYTES, (file, file.stat().st_size)
    return load_in_iree(compiled)


def load_in_iree(compiled):
    """The function main, on NumPy's arrays and one thread."""
    import iree.runtime

    module = iree.runtime.load_vm_flatbuffer(compiled.read_bytes(), driver="local-sync")
    return lambda *inputs: module.main(*inputs).to_host().copy()


def load_in_xla(exported, path):
    """The function that JAX exported, with the module at `path` in place of its own."""
    return dataclasses.replace(exported, mlir_module_serialized=path.read_bytes()).call


def least_cosine(function, samples):
    """Over each row of each sample's batch. A NaN in any row gives NaN."""
    cosines = []
    for *inputs, expected in samples:
        actual = np.asarray(function(*inputs))
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        a, b = (np.float64(array).reshape(len(array), -1) for array in (actual, expected))
        cosines += list((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))
    return float(np.min(cosines))
