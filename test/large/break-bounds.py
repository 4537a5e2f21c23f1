#!/usr/bin/env python3
"""Breaks the bounds analysis on purpose, one line at a time, and requires the attack to notice.

It builds a copy of the checkout, which takes a few minutes.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

from attack.proof import attack

ROOT = Path(__file__).resolve().parents[2]
BATCH_SIZE = 50


class Mistake(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str


MISTAKES = [
    Mistake(
        "a norm's limit is 2% too low",
        "Norms/Norms.c",
        "found->limit = growth * (",
        "found->limit = 0.98 * growth * (",
    ),
    Mistake(
        "a norm may take its statistic along another axis",
        "Norms/Index.c",
        "own.variable == other.variable && own.stride == other.stride",
        "true",
    ),
    Mistake(
        "a norm may take another tensor's variance",
        "Norms/Sources.c",
        "return meetAtOneValue(tracer, a, b) || areTwins(",
        "return meetAtOneValue(tracer, a, b) || true || areTwins(",
    ),
    Mistake(
        "a layer counts 90% of a norm's reach",
        "Rules/Layers.c",
        "(sqrt(layer->taps * totals->square[i])",
        "(0.9 * sqrt(layer->taps * totals->square[i])",
    ),
    Mistake(
        "a convolution's padding is forgotten",
        "Rules/Layers.c",
        "layer->termsMayBeAbsent = !layer->contraction.seesAllTaps ||",
        "layer->termsMayBeAbsent = false &&",
    ),
    Mistake(
        "a softmax sums to one along any axis",
        "Rules/Layers.c",
        "operand->sumLimit > 0 && operand->sumAxis == axis",
        "operand->sumLimit > 0 && axis != NO_AXIS",
    ),
    Mistake(
        "rounding to the narrow type is forgotten",
        "Rules/Rounding.c",
        "precision->narrow.dtype ? roundOutward(&precision->narrow, own) : own",
        "own",
    ),
    Mistake(
        "an accumulator is always wide",
        "Rules/Sums.c",
        "return isApart && !rule->bounds->options.narrowing.accumulatesNarrow;",
        "return isApart;",
    ),
    Mistake(
        "what feeds a hazard counts as proved",
        "Safety.c",
        "size.proved <= limit && !size.hazard.ptr",
        "size.proved <= limit",
    ),
]


def copy_checkout(folder):
    listing = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True)
    for name in listing.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    configure = ["cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja"]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)


def first_fault(folder, count):
    """Builds the copy and attacks it."""
    build = ["cmake", "--build", folder / "build", "--target", "precast-opt", "test-print-bounds"]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    faults = (fault for batch in attack(range(count), BATCH_SIZE) for fault in batch.faults)
    return next(faults, None)


def fault_from(mistake, folder, count):
    path = folder / "lib" / "Analysis" / mistake.file
    source = path.read_text()
    if source.count(mistake.right) != 1:
        sys.exit(f"{mistake.file} does not hold '{mistake.right}' once; bring MISTAKES up to date")
    path.write_text(source.replace(mistake.right, mistake.wrong))
    fault = first_fault(folder, count)
    path.write_text(source)
    return fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000, help="the most graphs for one mistake")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "broken")
    options = parser.parse_args()
    folder = options.folder.resolve()
    shutil.rmtree(folder / "lib", ignore_errors=True)
    copy_checkout(folder)
    os.environ["PATH"] = f"{folder / 'build' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if fault := first_fault(folder, BATCH_SIZE):
        sys.exit(f"the analysis fails before it is broken: {fault}")
    missed = 0
    for mistake in MISTAKES:
        fault = fault_from(mistake, folder, options.count)
        missed += fault is None
        outcome = f"caught by graph {fault.seed} ({fault.kind})" if fault else "MISSED"
        print(f"{mistake.name}: {outcome}", flush=True)
    print(f"{len(MISTAKES) - missed} of {len(MISTAKES)} mistakes are caught")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
