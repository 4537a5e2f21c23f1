"""Runs the tools, and reads their time and memory.

A pass's time is what --mlir-timing reports, so it leaves out reading and writing the file.
"""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import BenchError

Word = str | Path
MB = 10**6

# A top-level line of --mlir-timing ends with the wall time and the name.
_TIMING = re.compile(r"([\d.]+) \( *[\d.]+%\)  (\S.*)$", re.MULTILINE)
_NOT_PASSES = ("Parser", "Output", "Rest", "Total")
_ELIDE = ("--mlir-elide-elementsattrs-if-larger=8", "--mlir-elide-resource-strings-if-larger=0")
# A process inherits its parent's peak, so a small one stands between.
_PEAK = r"""
import re, resource, subprocess, sys, time
child, own = subprocess.Popen(sys.argv[1:]), 0
while child.poll() is None:
    found = re.search(r"RssAnon:\s*(\d+)", open(f"/proc/{child.pid}/status").read())
    own = max(own, int(found[1]) if found else 0)
    time.sleep(0.002)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, own * 1024)
sys.exit(child.returncode)
"""


@dataclass(frozen=True)
class Setup:
    build: Path
    llvm: Path  # The folder of mlir-opt.
    scratch: Path
    repeats: int
    quick: bool
    release: Path | None  # Its build folder, if the user gave one.

    @property
    def fewer_repeats(self) -> int:
        """For a measurement that takes seconds."""
        return (self.repeats + 1) // 2

    @property
    def precast_opt(self) -> Path:
        return self.build / "bin/precast-opt"

    @property
    def precast_run(self) -> Path:
        return self.build / "bin/precast-run"

    @property
    def mlir_opt(self) -> Path:
        return self.llvm / "mlir-opt"


def run(*command: Word) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        words = shlex.join(map(str, command))
        raise BenchError(f"{words} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return done


def wall_time(*command: Word) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def best_in_turns(timers: Sequence[Callable[[], float]], repeats: int) -> list[float]:
    """The least time of each. They take turns, so that a busy spell of the machine slows all."""
    turns = [[timer() for timer in timers] for _ in range(repeats)]
    return [min(times) for times in zip(*turns, strict=True)]


def pass_time(tool: Path, model: Path, flag: str, gone: str | None = None) -> float:
    """The passes' own time. The pattern `gone` must not match the result, or they did no work."""
    output = _ELIDE if gone else ("--emit-bytecode", "-o", os.devnull)
    done = run(tool, model, flag, "--mlir-timing", *output)
    if gone and re.search(gone, done.stdout):
        raise BenchError(f"{flag} left '{gone}' in its result:\n{done.stdout[:2000]}")
    times = [float(t) for t, name in _TIMING.findall(done.stderr) if name not in _NOT_PASSES]
    if not sum(times):
        raise BenchError(f"--mlir-timing shows no time for {flag}")
    return sum(times)


def memcpy_time(source: np.ndarray, repeats: int) -> float:
    """One thread copies the bytes into memory that is already touched."""
    target = source.copy()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        np.copyto(target, source)
        times.append(time.perf_counter() - start)
    return min(times)


class Peak(NamedTuple):
    """In MB."""

    resident: float  # With the pages of mapped files.
    anonymous: float  # Without them, sampled every 2 ms. The kernel cannot take these back.


def peak_memory(*command: Word) -> Peak:
    resident, anonymous = run(sys.executable, "-c", _PEAK, *command).stdout.split()
    return Peak(int(resident) / MB, int(anonymous) / MB)
