# RUN: rm -rf %t && %python %s %t
"""Random inputs follow their seed, and have the distributions that the manual gives."""

import numpy as np
from run_tool import run, run_tests, write_chain


def test_random_inputs():
    write_chain("same.mlir", [("identity", '"a"')], shape=(100, 100))
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"same.mlir --seed {seed} --output {name}.npy")
    a, b, c = (np.load(f"{name}.npy") for name in "abc")
    assert (a == b).all() and (a != c).any()
    assert abs(a.mean()) < 0.05 and abs(a.std() - 1) < 0.05
    # A large result is printed with gaps: one in each of six rows, and one between the rows.
    assert run("same.mlir").count("...") == 7
    write_chain("indices.mlir", [("identity", '"a"')], "i64", (100,))
    run("indices.mlir --output a.npy")
    assert set(np.load("a.npy")) == {0, 1, 2, 3}


def test_random_inputs_keep_promises():
    write_chain("same.mlir", [("identity", '"a"')], shape=(1000,), promise=(0.0, 0.1))
    assert run("same.mlir --output a.npy") == ""
    a = np.load("a.npy")
    assert 0 <= a.min() < 0.01 and 0.09 < a.max() <= np.float32(0.1)
    write_chain("same.mlir", [("identity", '"a"')], "i32", (100,), promise=(9.5, 12.0))
    assert run("same.mlir --output a.npy") == ""
    assert set(np.load("a.npy")) == {10, 11, 12}


run_tests(globals())
