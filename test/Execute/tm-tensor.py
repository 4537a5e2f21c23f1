# RUN: rm -rf %t && %python %s %t
"""The tm_tensor ops that torch-mlir leaves among its linalg, against NumPy."""

from pathlib import Path

import numpy as np
from run_tool import refuses, run, run_tests

X = np.random.default_rng(0).integers(-3, 4, (3, 5)).astype("float32")


def body(operation, result="f32"):
    return f"""({{ ^bb0(%a: f32, %b: f32): %c = arith.{operation} %a, %b : f32
      "tm_tensor.yield"(%c) : ({result}) -> () }})"""


def write(text):
    Path("m.mlir").write_text(f"""!t = tensor<3x5xf32>
      func.func @main(%x: !t) -> !t {{\n{text}\nreturn %y : !t\n}}""")
    np.save("x", X)


def result(text):
    write(text)
    run("m.mlir --input x.npy --output y.npy")
    return np.load("y.npy")


def test_sort():
    y = result(
        f'%y = "tm_tensor.sort"(%x) {body("cmpf oge,", "i1")} {{dimension = 1}} : (!t) -> !t'
    )
    np.testing.assert_array_equal(y, -np.sort(-X, 1))


def test_scan():
    y = result(f"""%e = tensor.empty() : tensor<5xf32>
      %y, %last = "tm_tensor.scan"(%x, %x, %e) {body("subf")} {{dimension = 0, inclusive = true}}
        : (!t, !t, tensor<5xf32>) -> (!t, tensor<5xf32>)""")
    np.testing.assert_array_equal(y, np.subtract.accumulate(X, 0))


def scatter(rows):
    return f"""%i = arith.constant dense<{[[row] for row in rows]}> : tensor<3x1xi64>
      %y = "tm_tensor.scatter"(%x, %i, %x) {body("subf")} {{dimension_map = array<i64: 0>}}
        : (!t, tensor<3x1xi64>, !t) -> !t"""


def test_scatter():
    expected = X.copy()
    for update, row in zip(X, [2, 0, 2], strict=True):
        expected[row] = update - expected[row]
    np.testing.assert_array_equal(result(scatter([2, 0, 2])), expected)
    write(scatter([2, 0, 3]))
    refuses("m.mlir", "an index is out of range")


def test_the_way_on():
    write('%y = "tm_tensor.attention"(%x, %x, %x, %x) : (!t, !t, !t, !t) -> !t')
    refuses("m.mlir", 'attn_implementation="eager"')
    write("%y = tm_tensor.sort dimension(1) outs(%x : !t)")
    refuses("m.mlir", "print_generic_op_form=True")


run_tests(globals())
