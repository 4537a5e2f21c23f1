# RUN: rm -rf %t && %python %s %t
"""Recorded ranges cover all samples, at the ops and at the arguments."""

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


def marks(path, name):
    found = re.findall(rf"precast.{name} = array<f64: ([^,]+), ([^>]+)>", Path(path).read_text())
    return [(float(low), float(high)) for low, high in found]


def test_observations_stay_apart_from_promises_and_widen():
    write_chain("model.mlir", [("add", '"shift"', 1.0)], promise=(-8.0, 8.0))
    save(a=np.float32([0, 1, 2, 3]), b=np.float32([-2, 0, 1, 1]))
    assert run("model.mlir --input a.npy --record-ranges -o once.mlir") == ""
    assert marks("once.mlir", "observed") == [(0, 3)]
    assert marks("once.mlir", "range") == [(-8, 8), (1, 4)]
    run("once.mlir --input b.npy --record-ranges -o twice.mlir")
    run("model.mlir --input a.npy --input b.npy --record-ranges -o both.mlir")
    for path in ("twice.mlir", "both.mlir"):
        assert marks(path, "observed") == [(-2, 3)] and marks(path, "range") == [(-8, 8), (-1, 4)]


def test_ranges_of_unknown_samples_are_replaced():
    Path("stored.mlir").write_text("""
      func.func @main(%x: tensor<2xf32>, %i: tensor<2xi32> {my.mark}) -> tensor<2xf32> {
        %0 = tosa.abs %x {precast.range = array<f64: 0.0, 99.0>} : (tensor<2xf32>) -> tensor<2xf32>
        return %0 : tensor<2xf32>
      }""")
    save(x=np.float32([-1, 2]), i=np.int32([7, 5]))
    run("stored.mlir --input x.npy --input i.npy --record-ranges -o new.mlir")
    assert marks("new.mlir", "observed") == [(-1, 2), (5, 7)]
    assert marks("new.mlir", "range") == [(1, 2)] and "my.mark" in Path("new.mlir").read_text()


def test_broken_promise():
    write_chain("model.mlir", [("abs", '"a"')], promise=(0.0, 0.1))
    save(end=np.float32([0, 0.1, 0, 0]), past=np.float32([0, 2, 0, 0]))
    save(nan=np.float32([0, np.nan, 0, 0]))
    assert run("model.mlir --input end.npy --output y.npy") == ""
    output = run("model.mlir --input end.npy --input past.npy --record-ranges -o ranges.mlir")
    assert "warning: argument 0 ('x') of @main has values from 0 to 2, but" in output, output
    assert "promises 0 to 0.1" in output and "to break it is number 2" in output, output
    assert marks("ranges.mlir", "range")[0] == (0, 0.1)
    assert "has a NaN, but" in run("model.mlir --input nan.npy")


def test_observations_pass_through_other_tools():
    write_chain("model.mlir", [("abs", '"a"')])
    save(x=np.float32([-1, 0, 2, 3]))
    run("model.mlir --input x.npy --record-ranges -o ranges.mlir")
    for flag in [
        "--precast-convert-precision=from=f32 to=f16 convert-io=true",
        "--precast-optimize=precision=f16 convert-io=true",
    ]:
        subprocess.run(["precast-opt", "ranges.mlir", flag, "-o", "half.mlir"], check=True)
        assert marks("half.mlir", "observed") == [(-1, 3)]
        assert "tensor<4xf16>\n[1, 0, 2, 3]" in run("half.mlir --input x.npy")
    export = ["precast-translate", "--export-tosa", "ranges.mlir", "-o", "model.tosa"]
    subprocess.run(export, check=True)
    assert "[1, 0, 2, 3]" in run("model.tosa --input x.npy")


run_tests(globals())
