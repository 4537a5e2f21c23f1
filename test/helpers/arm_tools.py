"""Arm's tosa-tools as the judge of .tosa files: its test generator, schema and reference model.

Each function runs a program, most of them from the installed package, on files beside the model.
flatc turns a file into JSON and back, so a test can read or make one without any of Precast's code.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import tosa_tools.generator
from tosa_tools import tosa_serializer

PACKAGE = Path(tosa_tools.generator.__file__).parent.parent
PROGRAMS = PACKAGE / "bin"

# TOSA 1.0's operators are numbers 1 to 75.
OPERATORS = [tosa_serializer.Op(number).name for number in range(1, 76)]


def run(*command, folder=None, stdin=""):
    result = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        input=stdin,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == 0, f"{command}\n{result.stdout[-2000:]}{result.stderr[-2000:]}"
    return result.stdout


def generate(folder, operators, *options):
    """Makes Arm's own test cases, each in a folder with a test.tosa."""
    library = PACKAGE / "tosa_reference_model" / "libtosa_reference_generate_lib.so"
    run(
        *(Path(sys.executable).with_name("tosa_verif_build_tests"), "-o", folder),
        *("--tosa-version", "1.0.2", "--generate-lib-path", library),
        *("--filter", f"^({'|'.join(operators).lower()})$", *options),
    )


def to_json(model):
    """The file as FlatBuffers' own compiler reads it, with every default spelled out."""
    options = ["--json", "--strict-json", "--defaults-json", "--no-warnings"]
    run(PROGRAMS / "flatc", *options, "-o", model.parent, PROGRAMS / "tosa.fbs", "--", model)
    return json.loads(model.with_suffix(".json").read_text())


def from_json(graph, model):
    source = model.with_suffix(".json")
    source.write_text(json.dumps(graph))
    options = ["--binary", "--no-warnings", "-o", model.parent]
    run(PROGRAMS / "flatc", *options, PROGRAMS / "tosa.fbs", source)
    return model


def run_description(model, description):
    """Runs the reference model on files beside `model`, and returns the paths of the outputs."""
    outputs = [f"{model.stem}-out{i}.npy" for i in range(len(description["ofm_name"]))]
    for output in outputs:
        (model.parent / output).unlink(missing_ok=True)
    path = model.with_suffix(".desc")
    path.write_text(json.dumps({**description, "tosa_file": model.name, "ofm_file": outputs}))
    run(PROGRAMS / "tosa_reference_model", "--test_desc", path, "--tosa_level", "NONE")
    return [model.parent / output for output in outputs]


def run_reference(model, inputs, output_names):
    """Takes arrays by name, and returns arrays."""
    files = [f"{model.stem}-in{i}.npy" for i in range(len(inputs))]
    for file, array in zip(files, inputs.values(), strict=True):
        np.save(model.parent / file, array)
    description = {"ifm_name": list(inputs), "ifm_file": files, "ofm_name": output_names}
    return [np.load(path) for path in run_description(model, description)]


def round_trip(model):
    """Imports the file as MLIR text, exports that, and returns the new file."""
    text, copy = model.with_suffix(".mlir"), model.with_name(f"{model.stem}-copy.tosa")
    run("precast-translate", "--import-tosa", model, "-o", text)
    run("precast-translate", "--export-tosa", text, "-o", copy)
    return copy
