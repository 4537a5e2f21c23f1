# RUN: rm -rf %t && %python %s %t
"""Options, sample files and the progress line, as a user meets them."""

import re
from pathlib import Path

import numpy as np
from run_tool import refuses, run, run_tests, save, write_chain
from terminal import CLEAR_LINE, shown_on_terminal


def test_options():
    assert "--record-ranges" in run("--help")
    assert re.fullmatch(r"precast-run \d+\.\d+\.\d+\n", run("--version"))
    write_chain("abs.mlir", [("abs", '"a"')])
    refuses("", "no model is given")
    refuses("abs.mlir --frobnicate", "unknown option '--frobnicate'")
    refuses("abs.mlir --input", "--input needs a value")
    refuses("abs.mlir --seed -1", "--seed takes a whole number")
    refuses("abs.mlir --compare abs.mlir --tolerance nan", "--tolerance takes a number")
    refuses("abs.mlir --max-kl 1", "--max-kl goes with --compare")
    refuses("abs.mlir --compare abs.mlir --max-channel-error -1", "takes a number from 0 up")
    refuses("abs.mlir --compare abs.mlir --axis last", "--axis takes a whole number")
    refuses("abs.mlir --record-ranges", "needs -o")
    refuses("abs.mlir -o y.npy", "written with --output")
    refuses("absent.mlir", "absent.mlir")
    refuses("abs.mlir --function f", "there is no function 'f'; the module has: main")
    refuses("abs.mlir --output ./abs.mlir", "will not be overwritten")


def test_samples():
    Path("sum é.mlir").write_text("""
      func.func private @other() { return }
      func.func @sum(%a: tensor<?x2xf32> loc("image"), %b: tensor<?x2xf32>) -> tensor<?x2xf32> {
        %0 = tosa.add %a, %b : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
        return %0 : tensor<?x2xf32>
      }""")
    one, three = np.float32([[1, 2]]), np.arange(6.0).reshape(3, 2)
    save(one=one, three=three, flat=np.float32([1, 2, 3]))
    inputs = ["sum é.mlir", *(f"--input={name}.npy" for name in ("one", "one", "three", "one"))]
    assert "three.npy: note:" in run([*inputs, "--output", "a.npy", "--output", "b.npy"])
    assert (np.load("a.npy") == 2 * one).all() and (np.load("b.npy") == three + one).all()
    assert "sample 2, result 0: tensor<3x2xf32>\n[[1, 3],\n [3, 5],\n [5, 7]]" in run(inputs)
    refuses([*inputs, "--output=a.npy"], "1 --output given, but 2 needed")
    refuses(inputs[:4], "no --input for argument 1 of @sum, which is tensor<?x2xf32>")
    refuses(
        [inputs[0], "--input=flat.npy", "--input=one.npy"],
        "flat.npy has the shape [3], but argument 0 ('image') of @sum has the shape [?, 2]",
    )


def test_progress():
    write_chain("abs.mlir", [("abs", '"a"')])
    assert run("abs.mlir --output y.npy") == ""
    shown = shown_on_terminal("precast-run", "abs.mlir", "--output", "y.npy")
    assert b"running the model, sample 1 of 1: op 0 of 1" in shown and shown.endswith(CLEAR_LINE)


run_tests(globals())
