# RUN: rm -rf %t && %python %s %t
"""The errors and the cosine of a comparison, against NumPy."""

import re

import numpy as np
from run_tool import refuses, run, run_tests, save, write_chain


def test_measures():
    x = np.float32([0.1, -2.7, 3.3, 1.9])
    save(x=x)
    write_chain("wide.mlir", [("abs", '"a"')])
    write_chain("half.mlir", [("abs", '"a"')], "f16")
    output = run("half.mlir --input x.npy --compare wide.mlir")
    found = {k: float(v) for k, v in re.findall(r"  ([a-z ]+): ([-+.e\d]+)\n", output)}
    wide, half = np.abs(x).astype(float), np.abs(x).astype(np.float16).astype(float)
    error = np.abs(wide - half).max()
    assert np.isclose(found["absolute error"], error, 0.01, 0)
    assert np.isclose(found["relative error"], error / wide.max(), 0.01, 0)
    assert abs(found["cosine"] - wide @ half / np.linalg.norm(wide) / np.linalg.norm(half)) < 1e-8
    assert "past the tolerance of 1e-05" in run(
        "half.mlir --input x.npy --compare wide.mlir --tolerance=1e-5", 1
    )
    write_chain("log.mlir", [("log", '"a"')])
    assert "NaN: 1 (reference: 1)" in run("log.mlir --input x.npy --compare log.mlir")
    write_chain("long.mlir", [("abs", '"a"')], shape=(5,))
    refuses("long.mlir --compare wide.mlir", "tensor<5xf32> in the model, but tensor<4xf32>")
    # These two are the same f64.
    write_chain("even.mlir", [("add", '"a"', 1 << 60)], "i64")
    write_chain("odd.mlir", [("add", '"a"', (1 << 60) + 1)], "i64")
    assert "absolute error: 1\n" in run("odd.mlir --compare even.mlir", 1)


run_tests(globals())
