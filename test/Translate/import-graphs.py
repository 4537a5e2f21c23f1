# RUN: rm -rf %t && %python %s %t
"""Unusual and damaged graphs, written as JSON and compiled by FlatBuffers' own flatc."""

import subprocess
import sys
from pathlib import Path

import arm_tools

folder = Path(sys.argv[1])
folder.mkdir(parents=True)
model = folder / "model.tosa"


def tensor(name, shape=(2,), dtype="FP32", **fields):
    return {"name": name, "shape": list(shape), "type": dtype, **fields}


def op(code, inputs, outputs, kind=None, **fields):
    kind = kind or code.title().replace("_", "")
    attribute = {"attribute_type": f"{kind}Attribute", "attribute": fields}
    return {"op": code, **attribute, "inputs": list(inputs), "outputs": list(outputs)}


def block(operators, tensors="xy", inputs="x", outputs="y", name="main"):
    """A string stands for a list of one-letter names."""
    tensors = [tensor(t) if isinstance(t, str) else t for t in tensors]
    names = {"inputs": list(inputs), "outputs": list(outputs)}
    return {"name": name, "operators": operators, "tensors": tensors, **names}


def graph(*blocks, version=(1, 0)):
    regions = [{"name": b["name"], "blocks": [b]} for b in blocks]
    return {"version": {"_major": version[0], "_minor": version[1]}, "regions": regions}


def branch(name, then, otherwise):
    choice = op("COND_IF", "cx", "y", then_graph=then, else_graph=otherwise)
    inputs = "cx" if name == "main" else "x"
    return block([choice], [*"xy", tensor("c", (), "BOOL")], inputs, name=name)


def nest(depth, both_sides=False):
    names = ["main", *(f"level{i}" for i in range(1, depth)), "leaf"]
    pairs = zip(names, names[1:], strict=False)
    return graph(*(branch(a, b, b if both_sides else "leaf") for a, b in pairs), LEAF)


def constant(**fields):
    return graph(block([op("CONST", "", "y")], [tensor("y", **fields)], inputs=""))


def accept(source, *expected):
    text = arm_tools.run("precast-translate", "--import-tosa", arm_tools.from_json(source, model))
    rest = text
    for part in expected:
        assert part in rest, (part, text)
        rest = rest.partition(part)[2]


def refuse(source, cause):
    if isinstance(source, bytes):
        model.write_bytes(source)
    else:
        arm_tools.from_json(source, model)
    command = ["precast-translate", "--import-tosa", model.name]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 1 and not result.stdout, (cause, result)
    assert result.stderr.startswith("error: model.tosa: ") and cause in result.stderr, result.stderr
    assert result.stderr.count("\n") == 1, result.stderr


ABS = op("ABS", "x", "y")
LEAF = block([ABS], name="leaf")


def unusual_graphs():
    accept(graph(block([ABS]), version=(1, 1)), "tosa.abs")
    accept(graph(block([op("EXP", "t", "y"), op("ABS", "x", "t")], "xyt")), "tosa.abs", "tosa.exp")
    accept(nest(64), "tosa.abs")
    accept(graph(block([op("MAXIMUM", "xx", "y")])), "tosa.maximum %arg0, %arg0 :")

    # Early drafts: a shape as a tensor, and branches as blocks of the main region.
    size = tensor("s", [1], "SHAPE", data=[2, *[0] * 7])
    reshape = [op("CONST_SHAPE", "", "s"), op("RESHAPE", "xs", "y")]
    accept(graph(block(reshape, [*"xy", size])), "dense<2> : tensor<1xindex>", "tosa.reshape")
    blocks = [LEAF, branch("main", "leaf", "leaf")]
    accept({**graph(), "regions": [{"name": "main", "blocks": blocks}]}, "tosa.cond_if", "tosa.abs")

    # A region uses an outer tensor that is listed after it.
    outer = branch("main", "inner", "inner")
    outer["operators"].append(op("EXP", "x", "t"))
    outer["tensors"].append(tensor("t"))
    inner = block([op("ABS", "t", "y")], name="inner")
    accept(graph(outer, inner), "%0 = tosa.exp", "tosa.cond_if", "tosa.abs %0")

    # Sorting must not move a read ahead of the write before it.
    accesses = [op("ABS", "t", "y"), op("IDENTITY", "x", "v", "VariableWrite")]
    accesses.append(op("IDENTITY", "v", "t", "VariableRead"))
    state = graph(block(accesses, [*"xyt", tensor("v", variable=True)]))
    accept(state, "tosa.variable @v", "tosa.variable_write @v", "tosa.variable_read @v", "tosa.abs")

    # Branches without results give text that MLIR can read again.
    silent = op("COND_IF", "c", "", then_graph="idle", else_graph="idle")
    idle = block([], "", "", "", name="idle")
    accept(graph(block([silent], [tensor("c", (), "BOOL")], "c", ""), idle), "tosa.cond_if")
    arm_tools.round_trip(model)

    accept(graph(block([{**ABS, "location": {"text": "loc(("}}])), 'fused<"loc((">')


def other_versions():
    refuse(
        graph(block([ABS]), version=(0, 80)),
        "TOSA 0.80 file, and only 1.0 is supported; to upgrade",
    )
    early = arm_tools.from_json({**graph(block([ABS])), "version": {}}, model).read_bytes()
    refuse(early.replace(b"TOSA", bytes(4)), "early TOSA 0.x file")
    refuse(graph(block([ABS]), version=(1, 2)), "TOSA 1.2 file")
    refuse(graph(block([ABS]), version=(2, 0)), "TOSA 2.0 file")
    refuse(graph(block([op("DIM", "x", "y")])), "operator 'y' has the number 79, which is not in")
    refuse(constant(dtype="INT64"), "tensor 'y' has the type number 17")
    refuse(constant(scale_type="FP8UE8M0"), "tensor 'y' is block-scaled")
    refuse(
        graph(block([op("CAST", "x", "y", input_unsigned=True)])), "field that is not in TOSA 1.0"
    )


def damaged_files():
    good = arm_tools.from_json(graph(block([ABS])), model).read_bytes()
    refuse(b"", "empty")
    refuse(b"//  TOSA\nmodule {}\n", "not a .tosa file")
    for length in 8, len(good) // 2, len(good) - 8:
        refuse(good[:length], "truncated")
    refuse(b"\xfc\xff\0\0" + good[4:], "truncated or damaged")
    refuse(b"\1\0\0\0" + good[4:], "reference at offset 0 is malformed")


def bad_names():
    refuse(graph(LEAF), "no region 'main'")
    refuse(graph(block([ABS]), block([ABS])), "two regions or blocks are named 'main'")
    refuse(graph(branch("main", "gone", "gone")), "no region 'gone'")
    refuse(graph(block([op("ABS", ["a\nb"], "y")])), "uses 'a?b', which is neither an input nor")
    refuse(graph(block([])), "uses 'y', which is neither")
    refuse(graph(block([ABS], "x")), "does not declare its tensor 'y'")
    refuse(graph(block([ABS], "xyy")), "two tensors of block 'main' are named 'y'")
    refuse(graph(block([ABS, ABS])), "'y' is given a value twice")
    refuse(graph(block([ABS], inputs="xx")), "'x' is given a value twice")
    twins = [tensor(n, [i + 1], variable=True, variable_name="v") for i, n in enumerate("ab")]
    refuse(graph(block([ABS], [*"xy", *twins])), "two different variables are named 'v'")


def bad_structure():
    cycle = [op("ABS", "t", "y"), op("ABS", "y", "t")]
    refuse(graph(block(cycle, "xyt")), "cycle: ABS 'y' depends on itself")
    refuse(graph(branch("main", "main", "main")), "cycle: 'main' contains itself")
    refuse(nest(65), "nests more than 64 deep")
    refuse(nest(60, both_sides=True), "shares its parts so often")


def bad_contents():
    refuse(constant(data=[0] * 7), "tensor 'y': f32 of shape [2] takes 8 bytes, but the data has 7")
    refuse(constant(shape=[2**30, 2**30]), "but the data has 0")
    refuse(constant(shape=[2**30] * 3), "size of tensor 'y' overflows")
    refuse(constant(shape=[2**31 - 1] * 2), "overflows")
    refuse(constant(shape=[-1]), "dynamic")
    refuse(constant(shape=[-2]), "dimension of -2")
    refuse(constant(shape=[1] * 17), "more than 16 dimensions")
    refuse(constant(offset=2**64 - 4, size=8), "truncated or damaged")
    refuse(graph(block([op("ABS", "x", "y", "Exp")])), "ABS 'y' has the attribute of another")
    refuse(graph(block([op("RESIZE", "x", "y")])), "the mode of RESIZE 'y' is missing")
    refuse(graph(block([op("CLAMP", "x", "y", min_val=[0])])), "CLAMP 'y': min_val: f32 of shape")
    size = tensor("s", [2], "SHAPE", data=[0] * 8 + [255] * 8)
    reshape = [op("CONST_SHAPE", "", "s"), op("RESHAPE", "xs", "y")]
    refuse(graph(block(reshape, ["x", tensor("y", [1, 2]), size])), "a new dimension is below 1")
    refuse(graph(block([op("ADD", "x", "y")])), "at 'y': 'tosa.add' op expected 2 operands")


unusual_graphs()
other_versions()
damaged_files()
bad_names()
bad_structure()
bad_contents()
