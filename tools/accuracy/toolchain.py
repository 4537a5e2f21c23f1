"""Drives stock mlir-opt with the plugin, and precast-run.

Sizes and narrow shares are read from precast-summary, which runs before and after the passes.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import CheckError
from .cli import MLIR_OPT, PLUGIN, RUNNER

_STRICT_VALIDATION = (
    "--tosa-attach-target=profiles=pro_fp,pro_int extensions=bf16",
    "--tosa-validate=strict-op-spec-alignment",
)
_LISTING = ("--mlir-print-op-generic", "--mlir-elide-resource-strings-if-larger=0")


@dataclass
class Optimized:
    path: Path
    bytes_before: int
    bytes_after: int
    narrow_share: float
    listing: str  # Generic syntax, without the weights.
    violation: str  # The first complaint of strict validation, if any.

    @property
    def size(self) -> float:
        return self.bytes_after / self.bytes_before


def call(*command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if check and result.returncode:
        lines = "\n".join(line[:300] for line in result.stderr.splitlines()[-10:])
        raise CheckError(f"{Path(command[0]).name} ended with status {result.returncode}:\n{lines}")
    return result


def strict_violation(path: Path) -> str:
    output = ("--emit-bytecode", "-o", path.with_name("valid"))
    result = call(MLIR_OPT, path, *_STRICT_VALIDATION, *output, check=False)
    if result.returncode == 0:
        return ""
    lines = result.stderr.splitlines()
    return lines[0][:200] if lines else "no message"


@dataclass
class Toolchain:
    build: Path
    scratch: Path

    def optimize(self, model: Path, passes: str) -> Optimized:
        """The result's file lasts until the next call."""
        path = self.scratch / "optimized.mlirbc"
        summaries = call(
            MLIR_OPT,
            f"--load-dialect-plugin={self.build.resolve() / PLUGIN}",
            f"--pass-pipeline=builtin.module(precast-summary,{passes},precast-summary)",
            model,
            "--emit-bytecode",
            "-o",
            path,
        ).stderr
        before, after = map(int, re.findall(r"^constant bytes: (\d+)", summaries, re.M))
        narrow_percent = float(re.findall(r"([\d.]+)% narrow", summaries)[-1])
        listing = call(MLIR_OPT, path, *_LISTING, "--mlir-elide-elementsattrs-if-larger=8").stdout
        return Optimized(
            path=path,
            bytes_before=before,
            bytes_after=after,
            narrow_share=narrow_percent / 100,
            listing=listing,
            violation=strict_violation(path),
        )

    def run(self, model: Path, inputs: list[np.ndarray]) -> np.ndarray:
        """Token ids go in as i32, to which the checks narrow a text model's inputs."""
        flags: list[str | Path] = []
        for index, array in enumerate(inputs):
            path = self.scratch / f"input{index}.npy"
            np.save(path, array.astype(np.int32) if array.dtype == np.int64 else array)
            flags += ["--input", path]
        output = self.scratch / "output.npy"
        call(self.build.resolve() / RUNNER, model, *flags, "--output", output)
        return np.load(output)
