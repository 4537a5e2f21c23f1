# RUN: rm -rf %t && %python %s %t
"""With no reference, the first accident is named, and an infinity that has a purpose is not."""

from pathlib import Path

import numpy as np
from run_tool import run, run_tests, save, write_chain

SOFTMAX = """
  !row = tensor<2xf16>
  func.func @main(%x: !row, %m: tensor<2xf32>) -> !row {
    %mask = tosa.cast %m : (tensor<2xf32>) -> !row loc("mask")
    %scores = tosa.exp %x : (!row) -> !row loc("scores")
    %0 = tosa.add %scores, %mask : (!row, !row) -> !row loc("masked")
    %1 = tosa.reduce_max %0 {axis = 0 : i32} : (!row) -> tensor<1xf16> loc("largest")
    %2 = tosa.sub %0, %1 : (!row, tensor<1xf16>) -> !row loc("shifted")
    %3 = tosa.exp %2 : (!row) -> !row loc("weights")
    return %3 : !row
  }"""


def test_overflow_in_a_later_sample():
    write_chain("half.mlir", [("exp", '"fine"'), ("exp", '"blow"'), ("log", '"after"')], "f16")
    save(calm=np.float16([1, 1, 1, 1]), wild=np.float16([1, 3, 1, 1]))
    assert run("half.mlir --input calm.npy --output y.npy") == ""
    output = run("half.mlir --input calm.npy --input wild.npy")
    assert "non-finite is 'tosa.exp' at blow, with 0 NaN and 1 inf" in output, output
    assert "in sample 2" in output and "results are finite" not in output, output


def test_argument_that_does_not_fit():
    write_chain("half.mlir", [("abs", '"a"')], "f16")
    save(x=np.float16([1, np.inf, 1, 1]))
    assert "non-finite is argument 0 at x" in run("half.mlir --input x.npy")


def test_no_advice_to_widen_f32():
    write_chain("log.mlir", [("log", '"log"')])
    save(x=np.float32([1, -1, 1, 1]))
    output = run("log.mlir --input x.npy")
    assert "'tosa.log' at log, with 1 NaN" in output and "to=f32" not in output, output


def test_masks():
    """A mask is to blame when it hides a whole row, and not for a fault beside it."""
    Path("softmax.mlir").write_text(SOFTMAX)
    for x, mask, culprit in [
        ([1, 0], [0, -3e38], None),
        ([12, 0], [0, -3e38], "scores"),
        ([1, 0], [-3e38, -3e38], "mask"),
    ]:
        save(x=np.float16(x), mask=np.float32(mask))
        output = run("softmax.mlir --input x.npy --input mask.npy --output y.npy")
        assert f"at {culprit}, with" in output if culprit else output == "", output


def test_constant_mask_in_a_result():
    write_chain("masked.mlir", [("add", '"mask"', "[0.0, 0.0, 0.0, 0xFC00]")], "f16")
    assert run("masked.mlir --output y.npy") == ""
    assert np.load("y.npy")[3] == -np.inf


def test_start_of_a_minimum():
    Path("least.mlir").write_text("""
      func.func @main(%x: tensor<4xf16>) -> tensor<f16> {
        %inf = arith.constant 0x7C00 : f16
        %0 = tensor.empty() : tensor<f16>
        %start = linalg.fill ins(%inf : f16) outs(%0 : tensor<f16>) -> tensor<f16>
        %1 = linalg.reduce { arith.minimumf } ins(%x : tensor<4xf16>) outs(%start : tensor<f16>)
          dimensions = [0]
        return %1 : tensor<f16>
      }""")
    assert run("least.mlir --output y.npy") == ""


def test_relay_op_is_named():
    Path("relay.mlir").write_text("""
      !row = tensor<2xf16>
      func.func @main(%x: !row) -> !row {
        %0 = "relay.multiply"(%x, %x) : (!row, !row) -> !row loc("square")
        return %0 : !row
      }""")
    save(x=np.float16([1, 300]))
    assert "non-finite is 'relay.multiply' at square" in run("relay.mlir --input x.npy")


run_tests(globals())
