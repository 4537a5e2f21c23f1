"""Compresses a model with Precast's tools, and runs the result in precast-run and in IREE."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from accuracy import CheckError
from accuracy.toolchain import call, strict_violation

from .measures import Result, measure
from .subject import Subject, arguments_for

_I32 = "--precast-convert-precision=from=i64 to=i32 convert-io=true"
_IREE_FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-const-expr-max-size-increase-threshold=0",
)


@dataclass
class Cost:
    seconds: float
    peak_bytes: int


class Workshop:
    """One model's files. Its tokens go in as i32, since TOSA 1.0 has no i64."""

    def __init__(self, subject: Subject, build: Path, scratch: Path) -> None:
        self._subject = subject
        self._bin = build / "bin"
        self._scratch = scratch
        self._model = scratch / "model.mlirbc"
        call(self._bin / "precast-opt", _I32, subject.export, "-o", self._model)

    def _save(self, samples: Iterable[np.ndarray]) -> list[Path]:
        arrays = [array for tokens in samples for array in arguments_for(tokens)]
        paths = [self._scratch / f"input{index}.npy" for index in range(len(arrays))]
        for path, array in zip(paths, arrays, strict=True):
            np.save(path, array.astype(np.int32))
        return paths

    def compress(self, to: str) -> Path:
        path = self._scratch / f"{to}.mlirbc"
        passes = (f"--precast-compress-weights=to={to}", "--precast-optimize")
        call(self._bin / "precast-opt", *passes, self._model, "-o", path)
        return path

    def tune(self, budget: str) -> tuple[Path, Cost]:
        path = self._scratch / "tuned.mlirbc"
        inputs = [f"--input={file}" for file in self._save(self._subject.tuning)]
        start = time.monotonic()
        tuner = subprocess.Popen(
            [self._bin / "precast-tune", self._model, *inputs, budget, "-o", path]
        )
        _, status, usage = os.wait4(tuner.pid, 0)
        if status:
            raise CheckError(f"precast-tune {budget} failed")
        return path, Cost(time.monotonic() - start, usage.ru_maxrss * 1024)

    def _run(self, model: Path, samples: np.ndarray) -> list[np.ndarray]:
        outputs = [self._scratch / f"output{index}.npy" for index in range(len(samples))]
        inputs = [f"--input={file}" for file in self._save(samples)]
        call(self._bin / "precast-run", model, *inputs, *(f"--output={file}" for file in outputs))
        return [np.load(file) for file in outputs]

    def judge(self, model: Path) -> Result:
        """On the unseen text. Its size is that of its constants, as the peers' are."""
        if violation := strict_violation(model):
            raise CheckError(f"strict validation says: {violation}")
        summary = call(
            self._bin / "precast-opt",
            "--precast-summary",
            model,
            "--emit-bytecode",
            "-o",
            os.devnull,
        )
        size = int(re.findall(r"^constant bytes: (\d+)", summary.stderr, re.M)[0])
        return measure(size, self._run(model, self._subject.unseen), self._subject.expected)

    def judge_in_iree(self, model: Path) -> Result:
        """The module's size, and how far its answer to one sample is from the runner's."""
        tools = Path(sys.executable).parent
        module, output = self._scratch / "module.vmfb", self._scratch / "iree.npy"
        sample = self._subject.unseen[:1]
        call(tools / "iree-compile", *_IREE_FLAGS, model, "-o", module)
        inputs = [f"--input=@{file}" for file in self._save(sample)]
        call(
            tools / "iree-run-module",
            f"--module={module}",
            "--function=main",
            *inputs,
            f"--output=@{output}",
        )
        return measure(module.stat().st_size, [np.load(output)], self._run(model, sample))
