# RUN: rm -rf %t && %python %s %t
"""Recorded ranges cover all samples."""

import re
import subprocess
from pathlib import Path

import numpy as np
from run_tool import run, run_tests, save, write_chain


def test_ranges():
    write_chain("model.mlir", [("add", '"shift"', 1.0), ("log", '"log"'), ("cast", '"c"', "i32")])
    samples = np.float32([[0, 1, 2, 3], [-1, 0, 7, 0]])
    save(a=samples[0], b=samples[1])
    run("model.mlir --input a.npy --input b.npy --record-ranges -o ranges.mlir")
    text = subprocess.check_output(
        ["mlir-opt", "ranges.mlir", "--mlir-print-debuginfo", "--mlir-print-local-scope"], text=True
    )
    assert text.count("precast.range") == 2
    ranges = re.findall(r'precast.range = array<f64: (\S+), (\S+)>.* loc\("(\w+)"\)', text)
    assert [*map(float, ranges[0][:2]), ranges[0][2]] == [0, 8, "shift"]
    assert ranges[1][0] == "0xFFF0000000000000" and np.isclose(float(ranges[1][1]), np.log(8))
    write_chain("log.mlir", [("log", '"log"')])
    output = run("log.mlir --record-ranges -o ranges.mlirbc")
    assert "random inputs" in output and "first value with a NaN" in output
    assert Path("ranges.mlirbc").read_bytes().startswith(b"ML\xefR")


run_tests(globals())
