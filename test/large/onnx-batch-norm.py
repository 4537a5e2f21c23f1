#!/usr/bin/env python3
"""Checks the batch norm cases of Debian's libonnx-testdata against their recorded outputs.

Needs PyPI's onnx, and precast-opt and precast-run on PATH.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import numpy as np
import onnx
from fold_suite import elements
from op_batch import tensor_type


def read_case(folder):
    """The node's five operands, its attributes, and the recorded output."""

    def load(name):
        return onnx.numpy_helper.to_array(onnx.load_tensor(folder / "test_data_set_0" / name))

    graph = onnx.load(folder / "model.onnx").graph
    values = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    inputs = [value.name for value in graph.input if value.name not in values]
    values |= {name: load(f"input_{i}.pb") for i, name in enumerate(inputs)}
    (node,) = graph.node
    attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
    return [values[name] for name in node.input], attributes, load("output_0.pb")


def module(dialect, operands, attributes, arguments):
    """The first `arguments` operands are the function's, and the others constants."""
    constant, norm = {
        "onnx": ("onnx.Constant", "onnx.BatchNormalizationInferenceMode"),
        "relay": ("relay.const", "relay.batch_norm"),
    }[dialect]
    types = [tensor_type(operand) for operand in operands]
    written = [
        f"{key} = {attributes[key]!r}" for key in ("epsilon", "training_mode") if key in attributes
    ]
    signature = ", ".join(f"%p{i}: {types[i]}" for i in range(arguments))
    lines = [f"func.func @main({signature}) -> {types[0]} {{"]
    for i in range(arguments, 5):
        value = f"{elements(operands[i])} : {types[i]}"
        lines.append(f'%p{i} = "{constant}"() {{value = {value}}} : () -> {types[i]}')
    lines.append(f'%y = "{norm}"(%p0, %p1, %p2, %p3, %p4) {{{", ".join(written)}}}')
    lines.append(f"  : ({', '.join(types)}) -> {types[0]}")
    return "\n".join([*lines, f"return %y : {types[0]}", "}"])


def optimize(text):
    command = ["precast-opt", "--precast-optimize"]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def run(text, inputs, scratch):
    (scratch / "model.mlir").write_text(text)
    for i, array in enumerate(inputs):
        np.save(scratch / f"{i}.npy", array)
    flags = [f"--input={i}.npy" for i in range(len(inputs))]
    subprocess.run(["precast-run", "model.mlir", *flags, "--output=y.npy"], cwd=scratch, check=True)
    return np.load(scratch / "y.npy")


def check_case(folder, scratch):
    operands, attributes, recorded = read_case(folder)
    if attributes.get("training_mode"):
        assert "BatchNormalization" in optimize(module("onnx", operands, attributes, 1))
        return "in training mode, and left alone"
    worst = 0
    # precast-run has no ONNX ops, so there the data is a constant too, and all must fold to one.
    for dialect, arguments in (("onnx", 0), ("relay", 1), ("relay", 5)):
        text = optimize(module(dialect, operands, attributes, arguments))
        assert "batch_norm" not in text
        found = run(text.replace("onnx.Constant", "relay.const"), operands[:arguments], scratch)
        worst = max(worst, np.abs(found - recorded).max() / np.abs(recorded).max())
    assert worst <= 1e-6, f"{folder.name}: relative error {worst}"
    return f"relative error {worst:.1e}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default="/usr/share/libonnx-testdata/data")
    data = parser.parse_args().data
    folders = sorted(path for path in data.glob("*/test_*") if "batchnorm" in path.name.lower())
    if not folders:
        sys.exit(f"error: no batch norm cases in {data}; install libonnx-testdata")
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            print(f"{folder.name}: {check_case(folder, Path(scratch))}")


if __name__ == "__main__":
    main()
