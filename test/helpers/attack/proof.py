"""Checks what `evidence=proved` promises: no value that is finite in f32 becomes inf or NaN.

As docs/proofs.md says, the f32 graph of precast-optimize is the folded one, and the overflow of a
norm's own statistics is left out. Graphs that lose a value in either way are counted.
"""

import subprocess
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from differential import Fault
from generic_ir import DTYPES, PRINT_FLAGS, parse_block

from .batch import REMADE, Batch, Settings, is_layer, trace_of
from .stablehlo import StableHlo

FOLDING = "precast-optimize{storage=inline}"


def parse_module(text):
    """Gives the functions and the variables' initial values, by name."""
    ops = parse_block(iter(text.split("\n")))[0].ops[0].regions[0].ops
    functions = {op["sym_name"]: op.regions[0] for op in ops if op.regions}
    variables = (op for op in ops if not op.regions)
    return functions, {op["sym_name"]: op.get("value", op.get("initial_value")) for op in variables}


def paired(wide_trace, trace):
    """Each op of the first trace, with its arrays in both. None unless they ran the same ops."""
    before, after = (
        [(op, name, array) for op, name, array in side if op and op.name not in REMADE]
        for side in (wide_trace, trace)
    )
    kinds = [[(op.name, array.shape) for op, _, array in side] for side in (before, after)]
    if kinds[0] != kinds[1]:
        return None
    return [(*own, other[2]) for own, other in zip(before, after, strict=True)]


def newly_not_finite(before, after):
    return bool((np.isfinite(before) & ~np.isfinite(after)).any())


def all_finite(trace):
    return all(np.isfinite(array).all() for _, _, array in trace)


def first_loss(wide, narrow):
    """Where a value that was finite no longer is, or None."""
    (wide_trace, wide_results), (trace, results) = wide, narrow
    if all_finite(trace):
        return None
    for op, name, expected, actual in paired(wide_trace, trace) or ():
        if newly_not_finite(expected, actual):
            return f"{name} {op.name}"
    if any(map(newly_not_finite, wide_results, results)):
        return "the result"
    # The values in between may not match. But if none was infinite, none may be.
    return "an inner value" if all_finite(wide_trace) else None


class ProofBatch(Batch):
    def transformed(self, pipeline, graphs):
        flags = [*PRINT_FLAGS, "--mlir-print-local-scope", "--mlir-disable-threading"]
        command = ["precast-opt", f"--pass-pipeline=builtin.module({pipeline})", *flags]
        return self.run(command, graphs)

    def traces_after(self, pipeline):
        """Yields each graph with its new functions, and its trace."""
        for graphs, output in self.transformed(pipeline, self.graphs):
            functions, variables = parse_module(output)
            for graph in graphs:
                yield graph, functions, trace_of(graph, functions, variables, graph.inputs)

    def take_folded_for_wide(self):
        for graph, _, folded in self.traces_after(FOLDING):
            if any(map(newly_not_finite, self.wide[graph.seed][1], folded[1])):
                self.counts["left out: a fold in f32 lost a result"] += 1
            self.wide[graph.seed] = folded

    def check_proof(self):
        settings = self.settings
        if settings.optimizes:
            self.take_folded_for_wide()
        for graph, functions, narrow in self.traces_after(settings.pipeline):
            wide = self.wide[graph.seed]
            self.count_narrow_ops(functions[graph.name])
            where = first_loss(wide, narrow)
            if where and graph.has_huge_statistics:
                self.counts["left out: statistics overflowed f32"] += 1
            elif where:
                self.faults.append(Fault(graph.seed, settings.pipeline, "not finite", where))
            if not settings.optimizes:
                self.hold_narrowed(graph, paired(wide[0], narrow[0]))

    def hold_narrowed(self, graph, pairs):
        """What the pass made of a graph is one of the narrowings that its bounds allow for."""
        if pairs and graph.seed in self.narrow_claims:
            self.counts["graphs held against their bounds after the pass"] += 1
            trace = [(op, name, array) for op, name, _, array in pairs]
            self.hold(graph, self.narrow_claims[graph.seed], trace, self.settings.pipeline)

    def count_narrow_ops(self, body):
        elements = dict(zip(body.arguments, body.types, strict=True))
        for op in body.ops:
            elements.update(zip(op.results, op.types, strict=True))
            element = elements[op.operands[0]][1] if op.operands and op.results else None
            if op.name not in REMADE and element in ("f32", self.settings.type):
                kind = "layers" if is_layer(op) else "other ops"
                self.counts[kind] += 1
                self.counts[f"{kind}, proved and narrow"] += element != "f32"

    def check_with_runner(self, graph, folder):
        """The compiled form of the narrow graph must be as finite as the tracer says."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for _, output in self.transformed(self.settings.pipeline, [graph]):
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

    def suits_runner(self, graph):
        """Near f32's own limit, the order of a sum decides whether it overflows."""
        arrays = (array for _, _, array in self.wide[graph.seed][0])
        # Running StableHLO needs IREE, which the attack does without.
        if graph.variables or isinstance(graph, StableHlo):
            return False
        return all(abs(array * 1.0).max() < 1e30 for array in arrays)


def attack(seeds, batch_size, runner_samples=0, folder=None):
    """Yields each batch when it is checked. A seed's settings follow from its batch's number."""
    for number, members in groupby(seeds, lambda seed: seed // batch_size):
        with np.errstate(all="ignore"):
            batch = ProofBatch(members, Settings.of(number))
            batch.check_bounds()
            batch.check_narrowed_bounds()
            batch.check_proof()
            for graph in islice(filter(batch.suits_runner, batch.graphs), runner_samples):
                batch.check_with_runner(graph, folder)
        yield batch
