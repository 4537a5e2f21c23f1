# RUN: rm -rf %t && %python %s %t %S/Inputs
"""Each direction by itself: files from Arm's serializer in, and ours out to Arm's tools."""

import re
import sys
from pathlib import Path

import arm_tools
import ml_dtypes
import numpy as np
from arm_tools import run
from tosa_tools import tosa_serializer as ts

folder, inputs = map(Path, sys.argv[1:])
folder.mkdir(parents=True)
random = np.random.default_rng(0)


def attribute(name, *fields):
    result = ts.TosaSerializerAttribute()
    getattr(result, f"{name}Attribute")(*fields)
    return result


def save(serializer, name):
    model = folder / f"{name}.tosa"
    model.write_bytes(serializer.serialize())
    return model


def export(source):
    model = folder / f"{source.stem}-exported.tosa"
    run("precast-translate", "--export-tosa", source, "-o", model)
    return model


def entry(model):
    return arm_tools.to_json(model)["regions"][0]["blocks"][0]


def packing():
    """The same values, spelled in MLIR and given to Arm's serializer, are the same constants."""
    reals = [1.5, -0.0, -3.0, 0.125, 448.0]
    cases = [
        ("i1", ts.DType.BOOL, np.bool_, [1, 0, 0, 1, 1, 0, 1, 0, 1]),
        ("i4", ts.DType.INT4, np.int8, [-7, 7, -1, 0, 3]),
        ("i4", ts.DType.INT4, np.int8, [-3] * 8193),
        ("i8", ts.DType.INT8, np.int8, [-128, 127, 1]),
        ("i16", ts.DType.INT16, np.int16, [-32768, 32767, 1]),
        ("i32", ts.DType.INT32, np.int32, [-(2**31), 2**31 - 1, 1]),
        ("i48", ts.DType.INT48, np.int64, [-(2**47), 2**47 - 1, -2]),
        ("f32", ts.DType.FP32, np.float32, reals),
        ("f16", ts.DType.FP16, np.float16, reals),
        ("bf16", ts.DType.BF16, ml_dtypes.bfloat16, reals),
        ("f8E4M3FN", ts.DType.FP8E4M3, ml_dtypes.float8_e4m3fn, reals),
        ("f8E5M2", ts.DType.FP8E5M2, ml_dtypes.float8_e5m2, reals),
    ]
    serializer = ts.TosaSerializer()
    types, lines = [], []
    for i, (name, dtype, numpy_type, values) in enumerate(cases):
        constant = serializer.addConst([len(values)], dtype, np.array(values, numpy_type), f"c{i}")
        serializer.addOutputTensor(constant)
        types.append(f"tensor<{len(values)}x{name}>")
        lines.append(
            f'%{i} = "tosa.const"() {{values = dense<{values}> : {types[i]}}} : () -> {types[i]}'
        )
    source = folder / "packing.mlir"
    results = ", ".join(f"%{i}" for i in range(len(cases)))
    body = "\n".join([*lines, f"return {results} : {', '.join(types)}"])
    source.write_text(f"func.func @main() -> ({', '.join(types)}) {{\n{body}\n}}")
    model = save(serializer, "packing")

    imported = re.findall("dense<.*?>", run("precast-translate", "--import-tosa", model))
    assert imported == re.findall("dense<.*?>", run("mlir-opt", source))
    for ours, theirs in zip(entry(export(source))["tensors"], entry(model)["tensors"], strict=True):
        assert ours["type"] == theirs["type"], ours
        assert ours["data"] == theirs["data"] + [0] * (-len(theirs["data"]) % 8), ours


def large_constants():
    """They become resources, also when stored by offset; a low cap makes the serializer do so."""
    weights = {
        ts.DType.FP32: random.normal(size=20001).astype(np.float32),
        ts.DType.BOOL: random.integers(0, 2, 20001).astype(np.bool_),
        ts.DType.INT4: random.integers(-7, 8, 20001).astype(np.int8),
        ts.DType.INT48: random.integers(-(2**47), 2**47, 20001),
    }
    names = [f"layer/{i}.weight" for i in range(len(weights))]
    for cap in 2**31 - 1, 8192:
        serializer = ts.TosaSerializer(fb_size_cap=cap)
        for name, (dtype, values) in zip(names, weights.items(), strict=True):
            serializer.addOutputTensor(serializer.addConst(values.shape, dtype, values, name))
        model = save(serializer, "large")
        assert all((t["offset"] > 1) == (cap == 8192) for t in entry(model)["tensors"])
        found = arm_tools.run_reference(arm_tools.round_trip(model), {}, names)
        assert model.with_suffix(".mlir").read_text().count("dense_resource<") == len(weights)
        for ours, theirs in zip(found, weights.values(), strict=True):
            assert np.array_equal(ours, theirs), cap


def custom_operator():
    serializer = ts.TosaSerializer()
    block = serializer.currRegion.currBasicBlock
    for name in "x", "y":
        block.addTensor(name, [2], ts.DType.FP16)
    block.addInput("x")
    block.addOutput("y")
    fields = attribute("Custom", "gelu", "org.example", [1, 0, 255])
    text = '{"node": "aten_gelu", "line": 3}'
    block.addOperator(ts.Op.CUSTOM, ["x"], ["y"], fields, ts.TosaOpLocation(text))
    model = save(serializer, "custom")
    assert entry(arm_tools.round_trip(model))["operators"] == entry(model)["operators"]
    assert entry(model)["operators"][0]["location"]["text"] == text


def variable_operators():
    """The reference model lacks the three operators by these numbers, so it runs just our copy."""
    serializer = ts.TosaSerializer()
    block = serializer.currRegion.currBasicBlock
    block.addTensor(
        "v", [2], ts.DType.FP32, np.float32([1, 2]), variable=True, variable_name="state"
    )
    for name in "x", "old", "new", "y":
        block.addTensor(name, [2], ts.DType.FP32)
    block.addInput("x")
    block.addOutput("y")
    block.addOperator(ts.Op.VARIABLE, [], ["v"], attribute("Variable"))
    block.addOperator(ts.Op.VARIABLE_READ, ["v"], ["old"], attribute("VariableRead"))
    block.addOperator(ts.Op.ADD, ["old", "x"], ["new"], attribute("Add"))
    block.addOperator(ts.Op.VARIABLE_WRITE, ["new"], ["v"], attribute("VariableWrite"))
    block.addOperator(ts.Op.VARIABLE_READ, ["v"], ["y"], attribute("VariableRead"))
    copy = arm_tools.round_trip(save(serializer, "variables"))
    (y,) = arm_tools.run_reference(copy, {"x": np.float32([10, 20])}, ["y"])
    assert y.tolist() == [11, 22]
    variables = [(t["name"], t["variable_name"]) for t in entry(copy)["tensors"] if t["variable"]]
    assert variables == [("v", "state")]


def exports():
    a = np.float32([3, 4])
    model = export(inputs / "captures.mlir")
    version = arm_tools.to_json(model)["version"]
    assert version == {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}
    found = arm_tools.run_reference(model, {"n": np.int32(3), "a": a}, ["sum", "again", "echo"])
    assert np.array_equal(found, [-a * a - 2, -a * a - 2, a])

    found = arm_tools.run_reference(export(inputs / "variables.mlir"), {"x": a}, ["sum"])
    assert np.array_equal(found, [a + np.float32([1, 2])])

    pixels = np.uint8([0, 128, 255]).view(np.int8)
    found = arm_tools.run_reference(export(inputs / "unsigned.mlir"), {"x": pixels}, ["y"])
    assert np.array_equal(found, [[-128, 0, 127]])


def arrays():
    """Arm's tools read the arrays that we write, and we read theirs."""
    for name, dtype, numpy_type in [
        ("bf16", ts.DType.BF16, ml_dtypes.bfloat16),
        ("f8E4M3FN", ts.DType.FP8E4M3, ml_dtypes.float8_e4m3fn),
        ("f8E5M2", ts.DType.FP8E5M2, ml_dtypes.float8_e5m2),
        ("i4", ts.DType.INT4, np.int8),
        ("i48", ts.DType.INT48, np.int64),
    ]:
        serializer = ts.TosaSerializer()
        block = serializer.currRegion.currBasicBlock
        for tensor in "x", "y":
            block.addTensor(tensor, [3], dtype)
        block.addInput("x")
        block.addOutput("y")
        block.addOperator(ts.Op.IDENTITY, ["x"], ["y"], attribute("Identity"))
        values = np.array([-7, 0, 3])
        np.save(folder / "wide.npy", values)
        run("test-npy-copy", folder=folder, stdin=f"{name} wide.npy ours.npy")
        description = {"ifm_name": ["x"], "ifm_file": ["ours.npy"], "ofm_name": ["y"]}
        (theirs,) = arm_tools.run_description(save(serializer, name), description)
        assert run("test-npy-copy", folder=folder, stdin=f"{name} {theirs.name} back.npy") == "\n"
        assert np.load(folder / "back.npy").tobytes() == values.astype(numpy_type).tobytes(), name


packing()
large_constants()
custom_operator()
variable_operators()
exports()
arrays()
