# RUN: rm -rf %t && %python %s %t
"""The ops of MLIR's own dialects that its usual passes do not lower well, against NumPy."""

from pathlib import Path

import numpy as np
from run_tool import run, run_tests

X = np.float32([[0, -0.0, 3, -4], [1, np.nan, 0.5, 2], [-np.inf, 90, 91, -1]])


def results(body, before="", samples=1):
    Path("m.mlir").write_text(f"""!t = tensor<3x4xf32>\n{before}
      func.func @main(%x: !t) -> !t {{\n{body}\nreturn %y : !t\n}}""")
    np.save("x", X)
    run("m.mlir" + "".join(f" --input x.npy --output y{i}.npy" for i in range(samples)))
    return [np.load(f"y{i}.npy") for i in range(samples)]


def test_softmax():
    (y,) = results("%y = linalg.softmax dimension(1) ins(%x : !t) outs(%x : !t) -> !t")
    powers = np.exp(X - X.max(1, keepdims=True))
    np.testing.assert_allclose(y, powers / powers.sum(1, keepdims=True), rtol=1e-6, atol=1e-30)


def test_clamp():
    (y,) = results("""%low = arith.constant dense<-2.0> : !t
      %high = arith.constant dense<1.5> : !t
      %y = math.clampf %x to [%low, %high] : !t""")
    np.testing.assert_array_equal(y, np.clip(X, -2, 1.5))


def test_a_maximum_tells_the_zeros_apart():
    for name, negative in [("maximumf", False), ("minimumf", True)]:
        (y,) = results(f"%n = arith.negf %x : !t\n%y = arith.{name} %x, %n : !t")
        np.testing.assert_array_equal(y, -abs(X) if negative else abs(X))
        assert (np.signbit(y[0]) == negative).all()


def test_a_global_keeps_its_value_between_samples():
    first, second = results(
        """%old = ml_program.global_load @total : !t
        %y = arith.addf %old, %x : !t
        ml_program.global_store @total = %y : !t""",
        "ml_program.global private mutable @total(dense<1.0> : !t) : !t",
        samples=2,
    )
    np.testing.assert_array_equal(first, 1 + X)
    np.testing.assert_array_equal(second, 1 + X + X)


run_tests(globals())
