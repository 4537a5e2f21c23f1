"""Runs the kinds of wrong answer that a file describes, each in TOSA, relay and linalg.

A kind is a function that builds a graph. `@fault` gives it the constants that tempt a pass into a
wrong answer. `@harmless` gives it ordinary ones, with which the pass must still do its work, since
doing nothing gives the right answer too. For the same reason, where the passes narrow floats, an
innocent layer stands in the same function as the fault, and must go narrow.

To see one case before and after, with build/bin on PATH and test/helpers on PYTHONPATH:

    python test/Faults/folds.py /tmp/folds --kind standardise --dialect relay --show
"""

import argparse
import re
import subprocess
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from generic_ir import DTYPES, parse_type

from .checks import computes_in, stores
from .graphs import GRAPHS

F16 = "precast-optimize{precision=f16}"
BF16 = "precast-optimize{precision=bf16}"
# At the start of a pipeline, has precast-run record the ranges of the case's own input first.
RECORDED = "recorded,"
SPLIT = "// -----\n"
TENSOR = re.compile(r"tensor<\w+>")
NARROW_FLOAT = re.compile(r"(?:precision|to)=(b?f16)")


def every_way_to(narrow):
    """The pipeline, its passes one by one, and the pipeline after recording."""
    whole = f"precast-optimize{{precision={narrow}}}"
    folds = "precast-fold-constants,precast-fold-batch-norm"
    return [whole, f"{folds},precast-mixed-precision{{to={narrow}}}", RECORDED + whole]


@dataclass(frozen=True)
class Within:
    """`relative` is to the largest value of the element's own channel, so that none can vanish."""

    relative: float = 0
    absolute: float = 0
    share_of_misses: float = 0

    def complaint(self, actual, expected):
        if actual.shape != expected.shape:
            return f"the shape is {actual.shape}, not {expected.shape}"
        other_axes = tuple(range(max(expected.ndim - 1, 1)))
        largest = np.abs(expected).max(other_axes, keepdims=True)
        wrong = ~(np.abs(actual - expected) <= self.relative * largest + self.absolute)
        if wrong.mean() <= self.share_of_misses:
            return None
        example = f"{actual[wrong][0]:.6g} for {expected[wrong][0]:.6g}"
        return f"{wrong.sum()} of {wrong.size} values are wrong, such as {example}"


EXACT, CLOSE = Within(), Within(relative=0.01)


@dataclass
class Description:
    kind: object
    label: str
    passes: str
    within: Within
    checks: tuple
    constants: dict


DESCRIPTIONS = []


def describe(label, passes, within, checks, constants):
    def register(kind):
        for pipeline in [passes] if isinstance(passes, str) else passes:
            DESCRIPTIONS.append(Description(kind, label, pipeline, within, checks, constants))
        return kind

    return register


def fault(passes, *checks, within=CLOSE, **constants):
    """`passes` is a pipeline or a list of them. `checks` look at the IR that comes out."""
    return describe("fault", passes, within, checks, constants)


def harmless(passes, check, *checks, within=CLOSE, **constants):
    return describe("harmless", passes, within, (check, *checks), constants)


class Case:
    """One description in one dialect."""

    def __init__(self, description, dialect, number, passes):
        kind = description.kind
        self.dialect, self.passes = dialect, passes or description.passes
        self.name = f"{kind.__name__}_{description.label}_{dialect}_{number}"
        self.checks = [] if passes else list(description.checks)
        graph = GRAPHS[dialect](self.name, zlib.crc32(kind.__name__.encode()))
        with np.errstate(all="ignore"):
            results = kind(graph, **description.constants)
        results = results if isinstance(results, list) else [results]
        self.tolerances = [description.within] * len(results)
        if description.label == "fault" and (narrow := NARROW_FLOAT.search(self.passes)):
            results.append(self.innocent_layer(graph, narrow[1]))
        graph.finish(results)
        self.inputs = graph.inputs
        self.expected = [result.array.astype(np.float64) for result in results]
        assert all(np.isfinite(array).all() for array in self.expected), self.name
        self.before, self.after = graph.text, None
        self.complaints = []

    def innocent_layer(self, graph, narrow):
        """No other layer has its shape, and its weights are enough to be compressed."""
        compresses = "compress" in self.passes
        self.checks.append(
            stores(narrow, 1050) if compresses else computes_in(narrow, shape="3x7x")
        )
        self.tolerances.append(Within(absolute=0.05))
        x = graph.argument(graph.uniform(-1, 1, 3, 7), promise=(-1, 1))
        return graph.dense(x, graph.normal(0.4, 150, 7))


class ToolError(Exception):
    pass


def run_tool(command, folder, text=None):
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(f"{command[0]} ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def together_or_alone(step, cases, *arguments):
    """Takes a step for all cases at once. If a tool fails, finds out for which of them."""
    try:
        step(cases, *arguments)
    except ToolError as error:
        if len(cases) == 1:
            cases[0].complaints.append(str(error))
            return
        for case in cases:
            together_or_alone(step, [case], *arguments)


def list_text(items):
    return ", ".join(items)


def signature_of(case, text):
    """The types of the arguments and of the results, which a pass may have changed."""
    arguments, results = re.search(rf"func @{case.name}\((.*)\) -> (.*)", text).groups()
    return TENSOR.findall(arguments), TENSOR.findall(results)


def save_inputs(case, types, folder):
    for i, (array, type_text) in enumerate(zip(case.inputs, types, strict=True)):
        np.save(folder / f"{case.name}.in{i}.npy", array.astype(DTYPES[parse_type(type_text)[1]]))
    return [f"--input={case.name}.in{i}.npy" for i in range(len(types))]


def with_ranges(case, folder):
    source, recorded = f"{case.name}.mlir", f"{case.name}.ranges.mlir"
    inputs = save_inputs(case, signature_of(case, case.before)[0], folder)
    run_tool(["precast-run", source, *inputs, "--record-ranges", "-o", recorded], folder)
    return (folder / recorded).read_text()


def rewrite(cases, passes, folder):
    """Each case is a module of its own, so none sways the choices for another."""
    records = passes.startswith(RECORDED)
    texts = [with_ranges(case, folder) if records else case.before for case in cases]
    pipeline = f"--pass-pipeline=builtin.module({passes.removeprefix(RECORDED)})"
    command = ["precast-opt", "--split-input-file", "--mlir-print-local-scope", pipeline]
    modules = run_tool(command, folder, SPLIT.join(texts)).split(SPLIT)
    for case, module in zip(cases, modules, strict=True):
        case.after = module
        (folder / f"{case.name}.after.mlir").write_text(module)


def execute(cases, folder):
    """One main function calls them all, so that they share their compiled kernels."""
    functions, calls, arguments, results, files = [], [], {}, {}, []
    for case in cases:
        functions += case.after.strip().splitlines()[1:-1]
        takes, gives = signature_of(case, case.after)
        operands = {f"%{case.name}.in{i}": type_text for i, type_text in enumerate(takes)}
        values = {f"%{case.name}.out{i}": type_text for i, type_text in enumerate(gives)}
        calls.append(
            f"{list_text(values)} = call @{case.name}({list_text(operands)}) "
            f": ({list_text(takes)}) -> ({list_text(gives)})"
        )
        arguments |= operands
        results |= values
        files += save_inputs(case, takes, folder)
    declared = list_text(f"{name}: {type_text}" for name, type_text in arguments.items())
    header = f"func.func @main({declared}) -> ({list_text(results.values())}) {{"
    footer = f"return {list_text(results)} : {list_text(results.values())}\n}}\n"
    (folder / "all.mlir").write_text("\n".join([*functions, header, *calls, footer]))
    files += [f"--output={name[1:]}.npy" for name in results]
    run_tool(["precast-run", "all.mlir", *files], folder)
    for case in cases:
        for i, expected in enumerate(case.expected):
            actual = np.load(folder / f"{case.name}.out{i}.npy").astype(np.float64)
            if complaint := case.tolerances[i].complaint(actual, expected):
                case.complaints.append(f"result {i}: {complaint}")


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    kinds = sorted({description.kind.__name__ for description in DESCRIPTIONS})
    parser.add_argument("folder", type=Path, help="for each case's IR, inputs and results")
    parser.add_argument("--kind", choices=kinds)
    parser.add_argument("--dialect", choices=GRAPHS)
    parser.add_argument(
        "--passes", help="in place of each case's own, whose checks are then left out"
    )
    parser.add_argument("--show", action="store_true", help="print the IR before and after")
    return parser.parse_args()


def report(case, shows_ir):
    print(f"{'WRONG' if case.complaints else 'right'} {case.name}: {case.passes}")
    for complaint in case.complaints:
        print(f"    {complaint}")
    if shows_ir:
        for title, text in ("before", case.before), ("after", case.after or ""):
            print(f"// {title}\n" + re.sub(r'("0x\w{16})\w+', r"\1...", text))


def main():
    options = parse_options()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    cases = [
        Case(description, dialect, number, options.passes)
        for number, description in enumerate(DESCRIPTIONS)
        for dialect in GRAPHS
        if options.kind in (None, description.kind.__name__) and options.dialect in (None, dialect)
    ]
    for case in cases:
        (folder / f"{case.name}.mlir").write_text(case.before)
    for passes in dict.fromkeys(case.passes for case in cases):
        together_or_alone(
            rewrite, [case for case in cases if case.passes == passes], passes, folder
        )
    if rewritten := [case for case in cases if case.after]:
        together_or_alone(execute, rewritten, folder)
    for case in rewritten:
        case.complaints += filter(None, (check(case) for check in case.checks))
    for case in cases:
        report(case, options.show)
    right = sum(not case.complaints for case in cases)
    print(f"{right} of {len(cases)} right")
    sys.exit(0 if 0 < right == len(cases) else 1)
