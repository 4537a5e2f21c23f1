"""Takes the cases of Arm's test generator through import and export.

`generate` has Arm's generator write the cases, and `choose` picks a few for each operator and type.
`check` sends one through precast-translate and back: the copy must hold the same operators, and
give the same bytes in Arm's reference model.
"""

import collections
import json
import random
import re
from pathlib import Path

import arm_tools

TYPES = {"BOOL", "INT4", "INT8", "INT16", "INT32", "INT48", "SHAPE"}
TYPES |= {"FP32", "FP16", "BF16", "FP8E4M3", "FP8E5M2"}
# The generator has no cases for these; test/Translate/arm-serializer.py covers them.
NOT_GENERATED = {"CUSTOM", "VARIABLE", "VARIABLE_READ", "VARIABLE_WRITE"}

# The generator leaves out float sums with fewer than 1000 results, so these get larger shapes.
SUMS = {"MATMUL", "FFT2D", "RFFT2D", "REDUCE_SUM"}
WINDOWS = {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D", "AVG_POOL2D"}
WINDOWS |= {"MAX_POOL2D", "RESIZE"}


def generate(folder, operators=arm_tools.OPERATORS, thorough=False):
    """Returns the folders of Arm's cases: all of them, or about one for each operator and type."""
    windows = "--tensor-dim-range 9,14 --conv-kernel 2,3 2,1,2 --max-pooling-kernel 3"
    windows += " --max-conv-padding 1 --max-conv-stride 2 --max-conv-dilation 2"
    windows += " --max-pooling-padding 1 --max-pooling-stride 2 --max-resize-output-dim 64"
    few = "--no-special-tests --test-selection-criteria default --maximum-tests 1"
    groups = [
        (SUMS, "--target-shape 4,32,32 --tensor-dim-range 9,14"),
        (WINDOWS, windows),
        (
            {*operators} - SUMS - WINDOWS,
            "--tensor-dim-range 2,7" + " --target-rank 3" * (not thorough),
        ),
    ]
    for group, options in groups:
        if chosen := sorted(group & {*operators}):
            arm_tools.generate(folder, chosen, *options.split(), *([] if thorough else few.split()))
    return sorted(path.parent for path in Path(folder).glob("*/*/test.tosa"))


def blocks_of(graph):
    return [block for region in graph["regions"] for block in region["blocks"]]


def is_version_1_0(graph):
    """The generator makes some cases with 1.1's types and attributes whatever it is asked for."""
    blocks = blocks_of(graph)
    tensors = [tensor for block in blocks for tensor in block["tensors"]]
    casts = [op for block in blocks for op in block["operators"] if op["op"] == "CAST"]
    return all(t["type"] in TYPES and t["scale_type"] == "UNKNOWN" for t in tensors) and not any(
        op["attribute"]["input_unsigned"] for op in casts
    )


def kind_of(case):
    """The operator, and the types in the case's name: ("CONV2D", "f16", "f16", "f32")."""
    operator = json.loads((case / "desc.json").read_text())["test_details"]["operator"]
    types = re.findall(r"(?:_|x|out|acc)(b|b?f\d+(?:e\dm\d)?|i\d+)(?=_|x|$)", case.name)
    return operator, *types


def choose(cases, most):
    """Yields up to `most` cases of each kind, with their files as JSON and the kind."""
    kinds = collections.defaultdict(list)
    for case in cases:
        kinds[kind_of(case)].append(case)
    for kind, members in kinds.items():
        for case in random.Random(0).sample(members, min(most, len(members))):
            graph = arm_tools.to_json(case / "test.tosa")
            if is_version_1_0(graph):
                yield case, graph, kind


def describe(graph):
    """Each operator with its attribute and tensors: also what no output shows, as local_bound."""
    operators = []
    for block in blocks_of(graph):
        types = {t["name"]: (t["type"], t["shape"]) for t in block["tensors"]}
        types |= {s["name"]: ("SHAPE", s["rank"]) for s in block["shapes"]}
        # MLIR's text has no place for the names of a loop condition's arguments.
        places = {name: i for i, name in enumerate(block["inputs"]) if block["name"] != "main"}
        for op in block["operators"]:
            fields = {k: v for k, v in op["attribute"].items() if not k.endswith("_graph")}
            if fields.get("nan_mode") == "UNKNOWN":
                fields["nan_mode"] = "PROPAGATE"
            tensors = [
                (places.get(name, name), types[name]) for name in op["inputs"] + op["outputs"]
            ]
            operators.append(json.dumps([op["op"], op["attribute_type"], fields, tensors]))
    return sorted(operators)


def check(case, graph):
    """`graph` is the case's file as JSON."""
    model = case / "test.tosa"
    copy = arm_tools.round_trip(model)
    assert describe(arm_tools.to_json(copy)) == describe(graph), case
    description = json.loads((case / "desc.json").read_text())
    wanted = arm_tools.run_description(model, description)
    found = arm_tools.run_description(copy, description)
    assert wanted and [p.read_bytes() for p in found] == [p.read_bytes() for p in wanted], case


def check_each(chosen, check):
    """Checks what `choose` gave and prints the outcome. Gives the operators and how many failed."""
    kinds, failures = [], 0
    for case, graph, kind in chosen:
        kinds.append(kind)
        try:
            check(case, graph)
        except AssertionError as failure:
            failures += 1
            print(f"{case.name} failed: {failure}", flush=True)
    operators = {kind[0] for kind in kinds}
    print(
        f"{len(kinds)} cases of {len(operators)} operators in {len(set(kinds))} combinations of "
        f"types: {failures} failed"
    )
    return operators, failures
