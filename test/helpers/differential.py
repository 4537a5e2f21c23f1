"""Runs every rewriting pass on random graphs, and checks what comes out.

The output must verify, stay in its dialects, compute what the generator computed, and be left alone
by a second run. TOSA must be strictly valid, and StableHLO must verify in jaxlib. Graphs go
through precast-opt in batches, one function each. Their values come from the NumPy interpreter,
which `check_with_runner` holds against precast-run, and `check_with_peers` against other tools.
"""

import difflib
import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from generic_ir import DTYPES, PRINT_FLAGS, Module, elements_behind_results, parse_functions
from graph_builder import epsilon, is_short, largest_finite
from numpy_interpreter import Interpreter
from peers import run_in_stock_mlir, run_in_xla, suits_xla, verify_in_jaxlib
from random_linalg import LinalgGraph
from random_relay import RelayGraph
from random_stablehlo import StableHloGraph
from random_tosa import TosaGraph

# A seed's remainder picks one.
GENERATORS = {
    "tosa": TosaGraph,
    "relay": RelayGraph,
    "stablehlo": StableHloGraph,
    "linalg": LinalgGraph,
}
VALIDATE = (
    "tosa-attach-target{specification_version=1.1.draft level=none profiles=pro_fp,pro_int "
    "extensions=bf16,fp8e4m3,fp8e5m2,controlflow,int16,int64},"
    "tosa-validate{strict-op-spec-alignment}"
)
FLOAT_PAIRS = ["f32 f16", "f32 bf16", "f16 f32", "bf16 f32", "f32 f64", "f16 bf16", "f64 f32"]
INTEGER_PAIRS = ["i64 i32", "i32 i64", "i32 i16", "i8 i32", "i1 i8", "i1 ui8", "i1 i32", "ui8 i32"]
# A float result may be off by a unit in the last place of its largest element, in the coarsest type
# that it met, plus this many times what errors of that size in each op were seen to do to it.
# The interpreter rounds each sum once, but precast-run may round after every term.
NOISE_MARGIN = 1
RUNNER_NOISE_MARGIN = 3
UNSETTLED = "a second run changes it"
SMALLEST_UNIT = 1e-6
# These regroup sums, so only a division, which makes it an infinity, holds them to a zero's sign.
MAY_CHANGE_ZEROS = {"simplify-inference", "fold-batch-norm", "optimize"}
# The graphs' values are small. A promise that is true but far too wide gives precast-rescale work.
WIDE_PROMISE = "{precast.range = array<f64: -1.0e7, 1.0e7>}"


@dataclass
class Fault:
    seed: int
    step: str
    kind: str
    detail: str

    def __str__(self):
        return f"graph {self.seed}, {self.step}: {self.kind}\n{self.detail}"


@dataclass
class Step:
    """A pass with its options, and the narrow float type that it may round to."""

    name: str
    options: str = ""
    narrow: str = "f32"

    def __str__(self):
        return f"precast-{self.name}{{{self.options.strip()}}}"


def dialect_of(seed):
    return list(GENERATORS)[seed % len(GENERATORS)]


def make_graph(seed):
    return GENERATORS[dialect_of(seed)](seed).generate()


def distance(actual, expected):
    """For each element. NaN and each infinity are infinitely far from all but themselves."""
    actual, expected = np.asarray(actual, float), np.asarray(expected, float)
    is_same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    with np.errstate(invalid="ignore"):
        return np.where(
            is_same, 0, np.nan_to_num(abs(actual - expected), nan=np.inf, posinf=np.inf)
        )


def zeros_differ(actual, expected):
    return ((expected == 0) & (actual == 0) & (np.signbit(actual) != np.signbit(expected))).any()


def module_of(graphs):
    blobs = {key: data for graph in graphs.values() for data, key in graph.blobs.items()}
    return Module({seed: graph.text() for seed, graph in graphs.items()}, blobs)


def with_promises(graphs):
    """Only graphs with finite inputs get them."""

    def promise(header):
        return re.sub(r"(xf32|<f32)>", rf"\g<0> {WIDE_PROMISE}", header[0])

    module = module_of(graphs)
    for seed, graph in graphs.items():
        if all(np.isfinite(array).all() for array in inputs_of(graph)):
            module.graphs[seed] = re.sub(r"func.func @g\d+\([^)]*", promise, module.graphs[seed])
    return module


def choose_steps(seed):
    """Every pass, with options that differ from batch to batch."""
    pick = random.Random(seed).choice

    def storage():
        return f"storage={pick(['keep', 'keep', 'inline', 'resource'])}"

    def folding():
        return f"{storage()} {pick(['', '', '', 'max-growth=0'])}"

    def retyping(*targets):
        # A signature with a type that TOSA lacks cannot be strictly valid, whatever is inside.
        io = "false" if {"f64", "ui8"} & set(targets) else pick(["true", "false"])
        return f"{storage()} convert-io={io} accumulate={pick(['f32', 'narrow'])}"

    (wide, narrow), (source, target) = pick(FLOAT_PAIRS).split(), pick(INTEGER_PAIRS).split()
    half, precision = pick(["f16", "bf16"]), pick(["f32", "f16", "bf16"])
    stored = pick(["f16", "bf16", "f8E4M3FN", "f8E5M2"])
    return [
        Step("simplify-inference", storage()),
        Step("fold-constants", folding()),
        Step("fold-batch-norm", folding()),
        Step("fold-transposes", folding()),
        Step(
            "convert-precision",
            f"from={wide},{source} to={narrow},{target} {retyping(narrow, target)}",
            narrow,
        ),
        Step("mixed-precision", f"to={half} {retyping()}", half),
        Step("compress-weights", f"to={stored} {storage()}", stored),
        Step("relay-to-tosa", storage()),
        Step("optimize", f"precision={precision} {retyping()}", precision),
        Step("rescale", f"evidence={pick(['proved', 'assumed'])} {folding()}"),
    ]


class Batch:
    def __init__(self, seeds):
        self.graphs = {seed: make_graph(seed) for seed in seeds}
        self.faults, self.counts, self.evaluated = [], Counter(), set()
        self.outputs = {}
        self.source = self.transform(module_of(self.graphs), list(seeds), VALIDATE, "the generator")
        self.before = {seed: self.source.canonical(seed) for seed in self.source.graphs}
        for seed in self.before:
            self.check_form(seed, "the generator", self.before[seed])

    def transform(self, module, seeds, pipeline, step):
        """A batch that fails is halved until a graph is found to blame."""
        if not seeds:
            return Module({}, {})
        command = ["precast-opt", f"--pass-pipeline=builtin.module({pipeline})", *PRINT_FLAGS]
        command.append("--mlir-disable-threading")
        text = module.text(seeds)
        run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
        if run.returncode == 0:
            return Module.parse(run.stdout)
        blamed = self.blame(module, seeds, run.stderr)
        if blamed:
            kind = "is refused" if run.returncode == 1 else "crashes"
            self.faults += [Fault(seed, step, kind, why[:600]) for seed, why in blamed.items()]
            return self.transform(module, [s for s in seeds if s not in blamed], pipeline, step)
        middle = len(seeds) // 2
        halves = [
            self.transform(module, half, pipeline, step)
            for half in (seeds[:middle], seeds[middle:])
        ]
        return halves[0].joined(halves[1])

    @staticmethod
    def blame(module, seeds, errors):
        if len(seeds) == 1:
            return {seeds[0]: errors}
        ends = np.cumsum([module.graphs[seed].count("\n") for seed in seeds])
        found = re.findall(r"<stdin>:(\d+):\d+: (error: .*)", errors)
        return {seeds[ends.searchsorted(int(n))]: why for n, why in found if 0 < int(n) <= ends[-1]}

    def check(self, step):
        seeds = list(self.source.graphs)
        if step.name == "relay-to-tosa":
            seeds = [seed for seed in seeds if getattr(self.graphs[seed], "fits_tosa", False)]
        source, before = self.source, self.before
        if step.name == "rescale":
            source = self.transform(with_promises(self.graphs), seeds, "", "promises")
            before = {seed: source.canonical(seed) for seed in source.graphs}
        once = self.outputs[step.name] = self.transform(source, seeds, step, str(step))
        after = {seed: once.canonical(seed) for seed in once.graphs}
        changed = [seed for seed, text in after.items() if text != before[seed]]
        self.counts[f"graphs changed by {step.name}"] += len(changed)
        self.check_custom_form(step, once, [s for s in changed if dialect_of(s) == "linalg"])
        twice = self.transform(once, changed, f"{VALIDATE},{step}", f"the output of {step}")
        for seed in twice.graphs:
            if (again := twice.canonical(seed)) != after[seed]:
                lines = (
                    re.sub(r"%\d+|0x\w{16,}", "_", t).split("\n") for t in (after[seed], again)
                )
                difference = "\n".join(list(difflib.unified_diff(*lines, n=0, lineterm=""))[2:14])
                self.faults.append(Fault(seed, str(step), UNSETTLED, difference))
        for seed in changed:
            if after[seed] not in self.evaluated:
                self.evaluated.add(after[seed])
                self.check_form(seed, str(step), after[seed])
                self.check_values(seed, step, after[seed])

    def check_custom_form(self, step, module, seeds):
        """A named op's body is not printed in its custom form, and is made anew when it is read."""
        if not seeds:
            return
        custom = subprocess.check_output(["precast-opt"], input=module.text(seeds), text=True)
        generic = subprocess.check_output(["precast-opt", *PRINT_FLAGS], input=custom, text=True)
        reread = Module.parse(generic)
        for seed in seeds:
            if (text := reread.canonical(seed)) != module.canonical(seed):
                self.check_values(seed, step, text)

    def check_form(self, seed, step, text):
        dialects = set(re.findall(r'"(\w+)\.[\w.]+"\(', text))
        if foreign := dialects - getattr(self.graphs[seed], "DIALECTS", dialects):
            self.faults.append(Fault(seed, step, "has other dialects", ", ".join(foreign)))
        elif dialect_of(seed) == "stablehlo" and (error := verify_in_jaxlib(text)):
            self.faults.append(Fault(seed, step, "is refused by jaxlib", error[:600]))

    def check_values(self, seed, step, text):
        graph = self.graphs[seed]
        try:
            if step.name == "relay-to-tosa" and '"relay.' in text:
                raise ValueError("relay ops are left")
            functions = parse_functions(text)
            results = Interpreter(functions).call(graph.name, inputs_of(graph))
            self.compare(seed, results, step.narrow, functions)
            if step.name not in MAY_CHANGE_ZEROS:
                self.compare_zeros(seed, results)
            if step.name == "rescale":
                self.compare_bits(seed, results)
        except ValueError as error:
            self.faults.append(Fault(seed, str(step), "wrong values", str(error)))

    def compare_zeros(self, seed, results):
        graph = self.graphs[seed]
        for index, (actual, expected) in enumerate(zip(results, graph.results, strict=True)):
            if graph.has_special_values and expected.exact and zeros_differ(actual, expected.array):
                raise ValueError(f"result {index} has a zero of the other sign")

    def compare_bits(self, seed, results):
        graph = self.graphs[seed]
        before = Interpreter(parse_functions(self.before[seed])).call(graph.name, inputs_of(graph))
        for index, (actual, expected) in enumerate(zip(results, before, strict=True)):
            if distance(actual, expected).any() or zeros_differ(actual, expected):
                raise ValueError(f"result {index} has other bits")

    def compare(self, seed, results, narrow, functions, margin=NOISE_MARGIN):
        """Only a result that `functions` compute by way of `narrow` may show its rounding."""
        graph = self.graphs[seed]
        behind = elements_behind_results(functions, graph.name)
        for index, (actual, expected) in enumerate(zip(results, graph.results, strict=True)):
            if actual.shape != expected.shape:
                raise ValueError(f"result {index} has shape {actual.shape}, not {expected.shape}")
            errors = distance(actual, expected.array)
            rounding = epsilon(narrow) if narrow in behind[index] else 0
            unit = max(expected.epsilon, rounding, SMALLEST_UNIT) if expected.is_float else 0
            allowed = unit * largest_finite(expected.array)
            self.counts["results"] += 1
            self.counts["results with NaN or inf"] += not np.isfinite(expected.array).all()
            if unit and (errors > allowed).any():
                self.counts["results off by more than a unit"] += 1
                noise = self.noise(seed, index, unit)
                allowed += margin * largest_finite(noise)
                # As where an infinity is multiplied by a sum that nearly cancels.
                errors = np.where(np.isinf(noise), 0, errors)
            if (error := errors.max(initial=0)) > allowed:
                raise ValueError(f"result {index} is off by {error:.3g}; {allowed:.3g} is allowed")

    def noise(self, seed, index, unit):
        """How far each element of a result moves when each value is off by up to a unit."""
        graph, numbers = self.graphs[seed], np.random.default_rng(seed)

        def disturb(array):
            return array * (1 + unit * numbers.uniform(-1, 1, array.shape) * ~is_short(array))

        interpreter = Interpreter(parse_functions(self.before[seed]), disturb)
        runs = [interpreter.call(graph.name, inputs_of(graph))[index] for _ in range(8)]
        return distance(runs, graph.results[index].array).max(0)

    def check_with_peers(self, step=None):
        """Runs StableHLO in XLA and linalg in stock MLIR: as generated, or as `step` left it."""
        module = self.outputs[step.name] if step else self.source
        texts = {seed: module.canonical(seed) for seed in module.graphs}
        results = {
            seed: run_in_xla(self.graphs[seed], text)
            for seed, text in texts.items()
            if dialect_of(seed) == "stablehlo" and suits_xla(self.graphs[seed], text)
        }
        if seeds := [seed for seed in texts if dialect_of(seed) == "linalg"]:
            lists = run_in_stock_mlir([self.graphs[s] for s in seeds], [texts[s] for s in seeds])
            results |= zip(seeds, lists, strict=True)
        for seed, arrays in results.items():
            self.counts[f"runs of {dialect_of(seed)} outside Precast"] += 1
            try:
                narrow, functions = step.narrow if step else "f32", parse_functions(texts[seed])
                self.compare(seed, arrays, narrow, functions, RUNNER_NOISE_MARGIN)
            except ValueError as error:
                maker = str(step or "the generator")
                self.faults.append(Fault(seed, maker, "differs outside Precast", str(error)))

    def check_with_runner(self, seed, step, folder):
        """Compiles and runs what `step` made of one graph."""
        graph, module, folder = self.graphs[seed], self.outputs[step.name], Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "graph.mlir").write_text(module.text([seed]))
        functions = parse_functions(module.canonical(seed))
        command = ["precast-run", "graph.mlir"]
        for i, (array, (_, element)) in enumerate(
            zip(inputs_of(graph), functions[graph.name].types, strict=True)
        ):
            np.save(folder / f"in{i}.npy", array.astype(DTYPES[element]))
            command.append(f"--input=in{i}.npy")
        command += [f"--output=out{i}.npy" for i in range(len(graph.results))]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        self.counts["runs in precast-run"] += 1
        try:
            if run.returncode:
                raise ValueError(run.stderr[:600])
            results = [np.load(folder / f"out{i}.npy") for i in range(len(graph.results))]
            results = [a.view(DTYPES["bf16"]) if a.dtype.kind == "V" else a for a in results]
            self.compare(seed, results, step.narrow, functions, RUNNER_NOISE_MARGIN)
        except ValueError as error:
            self.faults.append(Fault(seed, str(step), "fails in precast-run", str(error)))


def inputs_of(graph):
    return [value.array for value in graph.arguments]


def check_batch(seeds, runner_samples, folder):
    """Graphs of one dialect, as a model is. The passes' options follow from the first seed."""
    batch, steps = Batch(seeds), choose_steps(seeds[0])
    for step in steps:
        batch.check(step)
    pick, is_relay = random.Random(seeds[0]).choice, dialect_of(seeds[0]) == "relay"
    for _ in range(runner_samples):
        step = pick([step for step in steps if (step.name == "relay-to-tosa") == is_relay])
        if made := list(batch.outputs[step.name].graphs):
            batch.check_with_runner(pick(made), step, folder)
    return batch


def check_graphs(seeds, batch_size, runner_samples, folder, dialects=GENERATORS):
    """Yields each batch when it is checked."""
    span = len(GENERATORS) * batch_size
    for start in range(0, len(seeds), span):
        for dialect in dialects:
            if own := [seed for seed in seeds[start : start + span] if dialect_of(seed) == dialect]:
                yield check_batch(own, runner_samples, folder)
