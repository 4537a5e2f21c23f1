# RUN: rm -rf %t && %python %s %t
"""A failed comparison blames the value where the fault began."""

from pathlib import Path

import numpy as np
from run_tool import run, run_tests, save, write_chain


def test_first_non_finite():
    """The infinite mask does no harm, since the exponential takes it to zero."""
    steps = [("add", '"mask"', "[0.0, 0.0, 0.0, -6.0e4]"), ("sub", '"more"', "[0., 0., 0., 6.0e4]")]
    steps += [("exp", '"weights"'), ("exp", '"blow"'), ("log", '"shrink"')]
    write_chain("wide.mlir", steps)
    write_chain("half.mlir", steps, "f16")
    save(calm=np.float32([1, 1, 1, 1]), wild=np.float32([1, 3, 1, 1]))
    output = run("half.mlir --compare wide.mlir --input calm.npy --input wild.npy", 1)
    assert "inf: 1 (reference: 0)" in output and "the worst sample is number 2" in output
    assert "non-finite is 'tosa.exp' at blow, with 0 NaN and 1 inf" in output, output


def test_masks():
    """A mask of -inf is to blame when it hides a whole row, and not for a fault beside it."""
    source = """
      func.func @main(%x: tensor<2xT>, %m: tensor<2xf32>) -> tensor<2xT> {
        %mask = tosa.cast %m : (tensor<2xf32>) -> tensor<2xT> loc("mask")
        %scores = tosa.exp %x : (tensor<2xT>) -> tensor<2xT> loc("scores")
        %0 = tosa.add %scores, %mask : (tensor<2xT>, tensor<2xT>) -> tensor<2xT> loc("softmax")
        %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<2xT>) -> tensor<1xT> loc("softmax")
        %2 = tosa.sub %0, %1 : (tensor<2xT>, tensor<1xT>) -> tensor<2xT> loc("softmax")
        %3 = tosa.exp %2 : (tensor<2xT>) -> tensor<2xT> loc("softmax")
        return %3 : tensor<2xT>
      }"""
    for dtype in ("f16", "f32"):
        Path(f"{dtype}.mlir").write_text(source.replace("T", dtype))
    for x, mask, culprit in [([12, 0], [0, -3e38], "scores"), ([1, 0], [-3e38, -3e38], "mask")]:
        save(x=np.float32(x), mask=np.float32(mask))
        output = run("f16.mlir --compare f32.mlir --input x.npy --input mask.npy", 1)
        assert f"at {culprit}, with 0 NaN" in output, output


def test_clamped_mask_is_no_drift():
    for dtype, lowest, shift in [("f32", "-3.0e38", 1.0), ("f16", "-65504.0", 2.0)]:
        steps = [("add", '"mask"', f"[0.0, 0.0, 0.0, {lowest}]"), ("add", '"shift"', shift)]
        write_chain(f"{dtype}.mlir", [*steps, ("exp", '"weights"')], dtype)
    output = run("f16.mlir --compare f32.mlir", 1)
    assert "the first value to drift is 'tosa.exp' at weights" in output, output


def test_first_drift():
    """The model has its channels last, and takes one harmless step that the reference does not."""
    shape = (1, 8, 12, 10)
    steps = [("tanh", '"first"'), ("add", '"second"', 0.5), ("sin", '"third"'), ("abs", '"last"')]
    write_chain("reference.mlir", steps, shape=shape)
    steps = [
        ("transpose", '"first"', (0, 2, 3, 1)),
        ("tanh", '"first"'),
        ("add", '"second"', 5.5),
        ("sub", 'fused["first", "second"]', 5.0),
        ("cos", 'fused["second", "third"]'),
        ("abs", '"last"'),
        ("transpose", '"last"', (0, 3, 1, 2)),
    ]
    for located, place in [(True, "third"), (False, "model.mlir:8:6")]:
        write_chain("model.mlir", steps, shape=shape, located=located)
        output = run("model.mlir --compare reference.mlir", 1)
        assert f"the first value to drift is 'tosa.cos' at {place}," in output, output


run_tests(globals())
