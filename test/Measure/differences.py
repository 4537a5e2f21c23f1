# RUN: rm -rf %t && %python %s %t
"""The measures of a comparison, against NumPy."""

import re
from pathlib import Path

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


def write_pair(model, reference):
    """Two models that give these results, and the arguments that compare them."""
    for name, result in [("model", model), ("reference", reference)]:
        tensor = f"tensor<{'x'.join(map(str, result.shape))}xf32>"
        Path(f"{name}.mlir").write_text(f"""
          func.func @main() -> {tensor} {{
            %0 = arith.constant dense<"0x{np.float32(result).tobytes().hex()}"> : {tensor}
            return %0 : {tensor}
          }}""")
    return "model.mlir --compare reference.mlir"


def number_after(label, output):
    return float(re.search(rf"{label}: ([^ )\n]+)", output)[1])


def divergences(model, reference, axis):
    log_q, log_p = (
        x - np.logaddexp.reduce(x, axis, keepdims=True)
        for x in (np.float32(model).astype(float), np.float32(reference).astype(float))
    )
    return (np.exp(log_p) * (log_p - log_q)).sum(axis)


def test_no_cosine_beside_a_nan():
    right = np.float32([1, 2, 3, 4])
    for wrong in (np.nan, np.inf):
        output = run(write_pair(np.float32([1, 2, wrong, 4]), right), 1)
        assert "cosine: nan\n" in output and "worst channel's error: inf" in output, output
        assert "top-1 agreement: 0 of 1" in output and "KL divergence: inf" in output, output
    both = np.float32([1, np.nan])
    output = run(write_pair(both, both))
    assert "cosine: nan\n" in output and "passes, but both models give NaN" in output, output
    masked = np.float32([1, -np.inf])
    assert "cosine: 1.00000000\n" in run(write_pair(masked, masked))


def test_no_cosine_after_a_sample_with_a_nan():
    write_chain("log.mlir", [("log", '"a"')])
    save(bad=np.float32([-1, 2, 3, 4]), good=np.float32([1, 2, 3, 4]))
    assert "cosine: nan" in run("log.mlir --compare log.mlir --input bad.npy --input good.npy")


def test_small_channel_beside_large_ones():
    for shape, axis in [((16, 3), 1), ((2, 3, 4, 5), 1), ((2, 4, 5, 3), 3)]:
        reference = np.random.default_rng(0).uniform(500, 1000, shape)
        np.moveaxis(reference, axis, 0)[2] /= 1000
        model = reference.copy()
        np.moveaxis(model, axis, 0)[2] *= 1.25
        command = write_pair(model, reference)
        output = run(command)
        assert f"worst channel's error: 0.25 (channel 2 of axis {axis})\n" in output, output
        assert "warning: result 0 passes, but" in output, output
    refuses(f"{command} --max-channel-error 0.2", "0.25 in channel 2 of axis 3, past the limit")
    assert "warning" not in run(f"{command} --max-channel-error 0.3")
    assert number_after("channel's error", run(f"{command} --axis 2")) < 0.001


def test_channel_of_one_value_fails_only_on_request():
    command = write_pair(np.float32([[1000, 2]]), np.float32([[1000, 1]]))
    output = run(f"{command} --max-kl 1")
    assert "error: 1 (channel 1 of axis 1, from few values)" in output and "warning" not in output
    refuses(f"{command} --max-channel-error 0.5", "in channel 1")


def test_limit_also_judges_a_sparse_channel_beside_a_dense_one():
    model = np.stack([np.arange(1000.0, 1016), np.zeros(16)], axis=1)
    reference = model.copy()
    reference[[3, 9], 1] = 0.5
    command = write_pair(model, reference)
    assert "error: 0 (channel 0 of axis 1)" in run(command)
    refuses(f"{command} --max-channel-error 0.01", "in channel 1")


def test_logits_with_a_large_common_part():
    random = np.random.default_rng(1)
    reference = random.normal(-300, 1, (2, 16, 50))
    model = reference + random.normal(0, 0.6, reference.shape)
    command = write_pair(model, reference)
    for axis, option in [(2, ""), (1, "--axis 1"), (1, "--axis -2")]:
        output = run(f"{command} {option}")
        same = model.argmax(axis) == reference.argmax(axis)
        rows = divergences(model, reference, axis)
        assert number_after("cosine", output) > 0.9999
        assert f"top-1 agreement: {same.sum()} of {same.size}\n" in output, output
        assert np.isclose(number_after("KL divergence", output), rows.mean(), 0.01, 0)
        assert np.isclose(number_after("worst row", output), rows.max(), 0.01, 0)
        assert f"warning: result 0 passes, but only {same.sum()} of" in output, output
    refuses(f"{command} --max-kl 0.02", "past the limit of 0.02")
    assert "warning" not in run(f"{command} --max-kl 1")


def test_probabilities_get_no_second_softmax():
    p, q = np.array([[0.7, 0.3, 1e-12]]), np.array([[0.4, 0.6, 0]])
    output = run(write_pair(q, p), 1)
    expected = (p[0, :2] * np.log(p[0, :2] / q[0, :2])).sum()
    assert np.isclose(number_after("KL divergence", output), expected, 0.01, 0), output


def test_limit_that_applies_to_nothing():
    image = np.ones((1, 2, 3, 3))
    command = write_pair(image, image)
    assert "top-1" not in run(command)
    refuses(f"{command} --max-kl 1", "no result counts as logits")
    refuses(f"{command} --axis 4", "no float result has such an axis")
    assert "top-1 agreement: 9 of 9" in run(f"{command} --max-kl 1 --axis 1")
    refuses(f"{write_pair(np.ones(1), np.ones(1))} --max-channel-error 1", "no float result has")


run_tests(globals())
