#!/usr/bin/env python3
"""Times precast-run beside stock mlir-opt and mlir-runner on one model, compiling included.

The model's @main takes and returns one static f32 tensor. The three tools must be on PATH.
"""

import argparse
import re
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

PIPELINE = (
    "builtin.module(func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale=true},tosa-to-tensor),"
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map},convert-linalg-to-loops,"
    "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-math-to-llvm,"
    "convert-math-to-libm,convert-arith-to-llvm,finalize-memref-to-llvm,convert-func-to-llvm,"
    "convert-cf-to-llvm,convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts)"
)
FILL = 0.5


def run(*command, stdin=None):
    return subprocess.check_output(list(map(str, command)), input=stdin, text=True)


def timed(label, *commands):
    """Prints the time that the commands take, and returns the last one's output."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    outputs = [run(*command) for command in commands]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label}: {time.perf_counter() - start:.2f} s, {processor:.2f} s of CPU", flush=True)
    return outputs[-1]


def add_driver(model, path):
    """mlir-runner passes no tensors, so a function feeds the model. Returns the input's shape."""
    text = run("mlir-opt", model)
    entry = re.search(r"func.func @main\(%\w+: (tensor<\w+>).*-> \(?(tensor<\w+>)", text)
    argument, result = entry.groups()
    driver = f"""func.func @first_element() -> f32 {{
      %x = arith.constant dense<{FILL}> : {argument}
      %y = call @main(%x) : ({argument}) -> {result}
      %0 = arith.constant 0 : index
      %first = tensor.extract %y[{", ".join(["%0"] * result.count("x"))}] : {result}
      return %first : f32
    }}\n"""
    source = text[: entry.start()] + driver + text[entry.start() :]
    run("mlir-opt", "--emit-bytecode", "-o", path, stdin=source)
    return [int(size) for size in re.findall(r"(\d+)x", argument)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    model = parser.parse_args().model
    utilities = Path(run("llvm-config", "--libdir").strip(), "libmlir_c_runner_utils.so")
    with tempfile.TemporaryDirectory() as folder:
        driven, lowered, x, y = (Path(folder, name) for name in ("a", "b", "x.npy", "y.npy"))
        np.save(x, np.full(add_driver(model, driven), FILL, np.float32))
        timed("precast-run", ["precast-run", model, "--input", x, "--output", y])
        for level in ("-O0", "-O3"):
            first = timed(
                f"mlir-opt and mlir-runner {level}",
                ["mlir-opt", driven, f"-pass-pipeline={PIPELINE}", "-emit-bytecode", "-o", lowered],
                ["mlir-runner", lowered, level, "-e=first_element", f"-shared-libs={utilities}"],
            )
            np.testing.assert_allclose(np.load(y).flat[0], float(first), 1e-3)


if __name__ == "__main__":
    main()
