"""Puts a batch of hostile graphs through the tools, as one module, and checks their bounds.

No value may leave its bound, in the graph as it is or with any subset of ops narrow that the
analysis allows.
"""

import random
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from differential import Fault
from numpy_interpreter import CONTROL_FLOW

from .claims import breach, claims_by_name, parse_claims
from .linalg import Linalg
from .relay import Relay
from .stablehlo import StableHlo
from .tosa import Tosa
from .tracer import CASTS, CONSTANTS, LARGEST, READS, WRITES, Narrowing, Tracer, held

DIALECTS = (Tosa, Relay, StableHlo, Linalg, Tosa)
LAYER_WORDS = ("matmul", "conv", "dense", "dot_general")
STRUCTURE = CONTROL_FLOW | READS | WRITES | {"func.call", "cf.assert"}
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
        """Any four batches in a row have both types and both passes. Sixteen have every mix."""
        first, second, third, fourth = (bool(number >> bit & 1) for bit in range(4))
        return cls(
            type="bf16" if first else "f16",
            accumulates_narrow=first ^ second ^ third,
            converts_io=second ^ third ^ fourth,
            optimizes=second,
        )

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
    return any(word in op.name for word in LAYER_WORDS) and op.name not in CASTS


def outer_ops(block):
    """Those of control flow's regions too, but none from the body of a structured op."""
    for op in block.ops[:-1]:
        yield op
        if op.name in CONTROL_FLOW:
            for region in op.regions:
                yield from outer_ops(region)


def trace_of(graph, functions, variables, inputs, narrowing=None):
    """Gives the values and the last results."""
    tracer = Tracer(functions, variables, narrowing)
    for _ in range(CALLS_WITH_VARIABLES if graph.variables else 1):
        results = tracer.call(graph.name, inputs)
    return tracer.trace, results


class Batch:
    def __init__(self, seeds, settings):
        self.settings, self.faults, self.counts = settings, [], Counter()
        self.graphs = [make_graph(seed) for seed in seeds]
        self.wide = {
            graph.seed: trace_of(graph, graph.functions, graph.variables, graph.inputs)
            for graph in self.graphs
        }
        self.narrow_claims = {}  # by seed
        self.counts["graphs"] = len(self.graphs)

    def run(self, command, graphs):
        """Yields graphs with their output. Those that fail are halved until one is to blame."""
        text = "".join(graph.text for graph in graphs)
        run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
        if run.returncode == 0:
            yield graphs, run.stdout
        elif len(graphs) == 1:
            self.faults.append(Fault(graphs[0].seed, " ".join(command), "fails", run.stderr[:600]))
        else:
            yield from self.run(command, graphs[: len(graphs) // 2])
            yield from self.run(command, graphs[len(graphs) // 2 :])

    def claims(self, flags):
        """Yields each graph with a claim for each of its values."""
        command = ["test-print-bounds", "-", "--exact", *flags]
        for graphs, output in self.run(command, self.graphs):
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
            if op and is_layer(op) and "inf" not in claim.flags:
                kind = "bounded layers after a norm" if has_ball else "other bounded layers"
                self.counts[kind] += 1
                is_near = abs(array).max() > NEAR * claim.magnitude
                self.counts[f"{kind}, within 10% of the bound"] += int(is_near)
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
            self.narrow_claims[graph.seed] = claims
            moved = self.choose_moved(graph, claims)
            self.counts["ops narrowed at random"] += len(moved)
            narrowing = Narrowing(settings.type, settings.accumulates_narrow, moved)
            inputs = list(graph.inputs)
            for i, argument in enumerate(graph.arguments):
                fits = claims[argument.name].magnitude <= LARGEST[settings.type]
                if settings.converts_io and fits and argument.element == "f32":
                    inputs[i] = held(inputs[i], settings.type)
            trace, _ = trace_of(graph, graph.functions, graph.variables, inputs, narrowing)
            step = f"{' '.join(settings.flags)} with {' '.join(sorted(moved))} narrow"
            self.hold(graph, claims, trace, step)
