"""Puts a batch of hostile graphs through the tools, as one module, and checks two properties.

No value leaves its bound, in the graph as it is and with any subset of ops narrow that the analysis
allows. And no value that is finite in f32 becomes infinite or NaN under `evidence=proved`.
"""

import random
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from differential import Fault
from generic_ir import DTYPES, PRINT_FLAGS, parse_block

from .claims import breach, claims_by_name, parse_claims
from .linalg import Linalg
from .relay import Relay
from .tosa import Tosa
from .tracer import CASTS, CONSTANTS, LARGEST, Narrowing, Tracer, held

DIALECTS = (Tosa, Relay, Tosa, Linalg, Tosa)
LAYER_WORDS = ("matmul", "conv", "dense")
CONTROL_FLOW = {"scf.for", "scf.if", "tosa.while_loop", "tosa.cond_if"}
STRUCTURE = CONTROL_FLOW | {"func.call", "tosa.variable_read", "tosa.variable_write"}
# Retyping makes these again, so they have no counterpart in the original.
REMADE = CONSTANTS | CASTS | {"tensor.empty", "linalg.fill"}
CALLS_WITH_VARIABLES = 6
NEAR = 0.9


@dataclass(frozen=True)
class Settings:
    type: str
    accumulates_narrow: bool
    converts_io: bool
    optimizes: bool

    @classmethod
    def of(cls, number):
        """Five batches in a row have both types, both passes and each option."""
        types = ("f16", "bf16", "f16")
        return cls(types[number % 3], number % 5 in (1, 2), number % 7 in (2, 4), number % 4 == 3)

    @property
    def flags(self):
        flags = [f"--narrow={self.type}"]
        flags += ["--accumulate-narrow"] * self.accumulates_narrow
        return flags + ["--convert-io"] * self.converts_io

    @property
    def pipeline(self):
        name = "optimize{precision" if self.optimizes else "mixed-precision{to"
        return (
            f"precast-{name}={self.type} evidence=proved storage=inline "
            f"accumulate={'narrow' if self.accumulates_narrow else 'f32'} "
            f"convert-io={str(self.converts_io).lower()}}}"
        )


def make_graph(seed):
    return DIALECTS[seed % len(DIALECTS)](seed).generate()


def is_layer(op):
    return any(word in op.name for word in LAYER_WORDS)


def outer_ops(block):
    """Those of control flow's regions too, but none from the body of a structured op."""
    for op in block.ops[:-1]:
        yield op
        if op.name in CONTROL_FLOW:
            for region in op.regions:
                yield from outer_ops(region)


def unmarked(graph):
    """A policy must find for itself which ops to keep wide."""
    return graph.text.replace("precast.keep, ", "").replace("precast.keep", "")


def trace_of(graph, functions, variables, inputs, narrowing=None):
    """Gives the values and the last results."""
    tracer = Tracer(functions, variables, narrowing)
    for _ in range(CALLS_WITH_VARIABLES if graph.variables else 1):
        results = tracer.call(graph.name, inputs)
    return tracer.trace, results


def parse_module(text):
    ops = parse_block(iter(text.split("\n")))[0].ops[0].regions[0].ops
    functions = {op["sym_name"]: op.regions[0] for op in ops if op.regions}
    return functions, {op["sym_name"]: op["initial_value"] for op in ops if not op.regions}


def computed(trace):
    """The arrays that a graph and its retyped form both have, and which op gave each."""
    return [(op, name, array) for op, name, array in trace if op and op.name not in REMADE]


def newly_not_finite(before, after):
    return bool((np.isfinite(before) & ~np.isfinite(after)).any())


def all_finite(trace):
    return all(np.isfinite(array).all() for _, _, array in trace)


class Batch:
    def __init__(self, seeds, settings):
        self.settings, self.faults, self.counts = settings, [], Counter()
        self.graphs = [make_graph(seed) for seed in seeds]
        self.wide = {
            graph.seed: trace_of(graph, graph.functions, graph.variables, graph.inputs)
            for graph in self.graphs
        }
        self.counts["graphs"] = len(self.graphs)

    def run(self, command, graphs, text_of):
        """Yields graphs with their output. Those that fail are halved until one is to blame."""
        text = "".join(map(text_of, graphs))
        run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
        if run.returncode == 0:
            yield graphs, run.stdout
        elif len(graphs) == 1:
            self.faults.append(Fault(graphs[0].seed, " ".join(command), "fails", run.stderr[:600]))
        else:
            yield from self.run(command, graphs[: len(graphs) // 2], text_of)
            yield from self.run(command, graphs[len(graphs) // 2 :], text_of)

    def claims(self, flags):
        """Yields each graph with a claim for each of its values."""
        command = ["test-print-bounds", "-", "--exact", *flags]
        for graphs, output in self.run(command, self.graphs, lambda graph: graph.text):
            printed = parse_claims(output)
            for graph in graphs:
                yield graph, claims_by_name(graph.functions, printed)

    def hold(self, graph, claims, trace, step):
        """Reports the first value that leaves its bound."""
        seen = defaultdict(list)
        for op, name, array in trace:
            if not op or op.name not in ("tensor.empty", "tosa.const_shape"):
                seen[name].append(array)
        for name, arrays in seen.items():
            claim = claims[name]
            if name in graph.undefined:
                continue
            if len(arrays) > 1 and claim.channels is None and not claim.sum_limit:
                arrays = [np.concatenate(arrays, None)]
            self.counts["values held against their bounds"] += 1
            for array in arrays:
                if found := breach(claim, array, name in graph.scalars):
                    kind, how = found
                    self.faults.append(Fault(graph.seed, step, kind, f"{name} {claim.op}: {how}"))
                    return

    def count_near_values(self, claims, trace):
        has_ball = False
        for op, name, array in trace:
            claim = claims[name]
            has_ball |= claim.ball is not None
            if op and is_layer(op) and not claim.flags.startswith((" nan", " -inf", " +inf")):
                kind = "bounded layers after a norm" if has_ball else "other bounded layers"
                self.counts[kind] += 1
                self.counts[f"{kind}, near the bound"] += abs(array).max() > NEAR * claim.magnitude
                has_ball = False

    def check_bounds(self):
        for graph, claims in self.claims([]):
            trace, _ = self.wide[graph.seed]
            self.hold(graph, claims, trace, "as it is")
            self.count_near_values(claims, trace)

    def choose_moved(self, graph, claims):
        """All the ops that may move, or a random part of them."""
        chance = random.Random(graph.seed).random
        share = 1 if chance() < 0.4 else 0.6
        moved = set()
        for body in graph.functions.values():
            for op in outer_ops(body):
                if op.name in REMADE or op.name in STRUCTURE or op.results[0] in graph.kept:
                    continue
                elements = {graph.elements[name] for name in (*op.operands, *op.results)}
                is_wide = "f32" in elements and elements.isdisjoint(("f16", "bf16"))
                claim = claims[op.results[0]]
                fits = claim.peak <= LARGEST[self.settings.type] and not claim.is_pinned
                if is_wide and fits and chance() < share:
                    moved.add(op.results[0])
        return frozenset(moved)

    def check_narrowed_bounds(self):
        settings = self.settings
        for graph, claims in self.claims(settings.flags):
            moved = self.choose_moved(graph, claims)
            self.counts["ops run narrow"] += len(moved)
            narrowing = Narrowing(settings.type, settings.accumulates_narrow, moved)
            inputs = list(graph.inputs)
            for i, argument in enumerate(graph.arguments):
                fits = claims[argument.name].magnitude <= LARGEST[settings.type]
                if settings.converts_io and fits and argument.element == "f32":
                    inputs[i] = held(inputs[i], settings.type)
            trace, _ = trace_of(graph, graph.functions, graph.variables, inputs, narrowing)
            step = f"{' '.join(settings.flags)} with {' '.join(sorted(moved))} narrow"
            self.hold(graph, claims, trace, step)

    def transformed(self, graphs):
        pipeline = f"--pass-pipeline=builtin.module({self.settings.pipeline})"
        flags = [*PRINT_FLAGS, "--mlir-print-local-scope", "--mlir-disable-threading"]
        return self.run(["precast-opt", pipeline, *flags], graphs, unmarked)

    def check_proof(self):
        for graphs, output in self.transformed(self.graphs):
            functions, variables = parse_module(output)
            for graph in graphs:
                narrow = trace_of(graph, functions, variables, graph.inputs)
                self.count_narrow_layers(functions[graph.name])
                if where := self.first_loss(self.wide[graph.seed], narrow):
                    self.faults.append(
                        Fault(graph.seed, self.settings.pipeline, "not finite", where)
                    )

    def count_narrow_layers(self, body):
        elements = dict(zip(body.arguments, body.types, strict=True))
        for op in body.ops:
            elements.update(zip(op.results, op.types, strict=True))
            if is_layer(op):
                self.counts["layers"] += 1
                self.counts["layers proved and narrow"] += elements[op.operands[0]][1] != "f32"

    def first_loss(self, wide, narrow):
        """Where a value that was finite no longer is, or None."""
        (wide_trace, wide_results), (trace, results) = wide, narrow
        if all_finite(trace):
            return None
        before, after = computed(wide_trace), computed(trace)
        kinds = [[(op.name, x.shape) for op, _, x in side] for side in (before, after)]
        if not self.settings.optimizes and kinds[0] == kinds[1]:
            for (op, name, expected), (_, _, actual) in zip(before, after, strict=True):
                if newly_not_finite(expected, actual):
                    return f"{name} {op.name}"
        for expected, actual in zip(wide_results, results, strict=True):
            if newly_not_finite(expected, actual):
                return "the result"
        # Folds leave no values to match. But if none was infinite, none may be.
        return "an inner value" if all_finite(wide_trace) else None

    def check_with_runner(self, graph, folder):
        """The compiled form of the narrow graph must be as finite as the tracer says."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for _, output in self.transformed([graph]):
            (folder / "graph.mlir").write_text(output)
            body = parse_module(output)[0][graph.name]
            command = ["precast-run", "graph.mlir", f"--function={graph.name}", "--output=out.npy"]
            for i, (array, (_, element)) in enumerate(zip(graph.inputs, body.types, strict=True)):
                np.save(folder / f"in{i}.npy", array.astype(DTYPES[element]))
                command.append(f"--input=in{i}.npy")
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
            self.counts["runs in precast-run"] += 1
            if run.returncode:
                self.faults.append(Fault(graph.seed, "precast-run", "fails", run.stderr[:600]))
                return
            actual = np.load(folder / "out.npy")
            actual = actual.view(DTYPES["bf16"]) if actual.dtype.kind == "V" else actual
            if newly_not_finite(self.wide[graph.seed][1][0], actual):
                self.faults.append(Fault(graph.seed, "precast-run", "not finite", "the result"))


def attack(seeds, batch_size, runner_samples=0, folder=None, bounds_only=False):
    """Yields each batch when it is checked. A seed's settings follow from its batch's number."""
    for number, members in groupby(seeds, lambda seed: seed // batch_size):
        with np.errstate(all="ignore"):
            batch = Batch(members, Settings.of(number))
            batch.check_bounds()
            batch.check_narrowed_bounds()
            if not bounds_only:
                batch.check_proof()
                stateless = [graph for graph in batch.graphs if not graph.variables]
                for graph in stateless[:runner_samples]:
                    batch.check_with_runner(graph, folder)
        yield batch
