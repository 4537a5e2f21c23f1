#!/usr/bin/env python3
"""Builds a reader's libFuzzer target with clang, ASan and UBSan, and runs it.

The corpus and any failing input stay in the build folder.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import arm_cases
import arm_tools
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LONGEST_INPUT = {"npy": 512, "tosa": 8192}


def seed_npy(corpus):
    forms = itertools.product(
        ["?", "u1", "<i8", ">f4", "<f8", "V1", "V2"], [(), (0,), (2, 3)], "CF"
    )
    for index, (descr, shape, order) in enumerate(forms):
        with (corpus / f"seed-{index}").open("wb") as file:
            np.lib.format.write_array(file, np.zeros(shape, descr, order), (index % 3 + 1, 0))
            file.write(b"\0")


def seed_tosa(corpus):
    with tempfile.TemporaryDirectory() as folder:
        for case, _, _ in arm_cases.choose(arm_cases.generate(folder), 1):
            shutil.copy(case / "test.tosa", corpus / case.name)
    for source in (ROOT / "test" / "Translate" / "Inputs").glob("*.mlir"):
        arm_tools.run("precast-translate", "--export-tosa", source, "-o", corpus / source.stem)


def build(folder, target):
    subprocess.run(
        [
            *("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja"),
            *("-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"),
            "-DPRECAST_SANITIZERS=address,undefined,fuzzer-no-link",
        ],
        check=True,
    )
    subprocess.run(["cmake", "--build", folder, "--target", target], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=LONGEST_INPUT)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "fuzz")
    arguments = parser.parse_args()
    target = f"test-fuzz-{arguments.reader}"
    build(arguments.build, target)
    corpus = arguments.build / f"corpus-{arguments.reader}"
    corpus.mkdir(exist_ok=True)
    if not any(corpus.iterdir()):
        {"npy": seed_npy, "tosa": seed_tosa}[arguments.reader](corpus)
    # libMLIR is not instrumented, so its containers look poisoned to code that is.
    os.environ["ASAN_OPTIONS"] = "allow_user_poisoning=0"
    return subprocess.call(
        [
            *(arguments.build / "bin" / target, corpus, f"-artifact_prefix={arguments.build}/"),
            f"-max_total_time={arguments.seconds}",
            f"-max_len={LONGEST_INPUT[arguments.reader]}",
            *("-timeout=10", "-malloc_limit_mb=256", "-print_final_stats=1"),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
