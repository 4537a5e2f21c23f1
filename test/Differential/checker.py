# RUN: %python %s
"""The checker passes what is right, finds the mutants that matter, and blames the right graph.

A mutant matters if it moves a result by more than rounding could. Whether it does is decided apart
from the checker, by running the graph with and without the mutation. The others change a value that
nothing reads, or that a later op hides, as a ReLU hides a negative; or they add an epsilon with the
wrong sign; or they only reorder a sum.
"""

from collections import Counter

from differential import SMALLEST_UNIT, VALIDATE, Batch, Step, dialect_of, distance, inputs_of
from generic_ir import Module, parse_functions, parse_number
from graph_builder import epsilon, largest_finite
from mutants import mutants_of
from numpy_interpreter import Interpreter
from random_stablehlo import StableHloGraph

# The graphs in StableHLO and linalg are long, and have many mutants.
SEEDS = [seed for seed in range(60) if seed in (2, 7) or dialect_of(seed) in ("tosa", "relay")]
SPECIAL = 1002  # the seed of a graph that is written here
# A move of more than this many units in the last place of a result's largest element matters.
ROUNDING_UNITS = 4


def evaluate(graph, text):
    return Interpreter(parse_functions(text)).call(graph.name, inputs_of(graph))


def matters(graph, original, mutant, narrow):
    try:
        mutated = evaluate(graph, mutant)
    except ValueError:  # such as a loop that no longer ends
        return True
    for result, old, new in zip(graph.results, original, mutated, strict=True):
        unit = max(result.epsilon, epsilon(narrow), SMALLEST_UNIT) if result.is_float else 0
        if distance(new, old).max(initial=0) > ROUNDING_UNITS * unit * largest_finite(old):
            return True
    return False


def is_reported(batch, seed, step, text):
    batch.check_values(seed, step, text)
    faults, batch.faults = batch.faults, []
    return bool(faults)


def share_found(batch, texts, step, narrow):
    """`texts` hold graphs that round to `narrow`. The checker takes them for `step`'s output."""
    counts, missed = Counter(), []
    for seed, text in texts.items():
        assert not is_reported(batch, seed, step, text), f"graph {seed} is right"
        graph = batch.graphs[seed]
        original = evaluate(graph, text)
        for mutant, line in mutants_of(text):
            counts["mutants"] += 1
            if matters(graph, original, mutant, narrow):
                counts["that matter"] += 1
                if not is_reported(batch, seed, step, mutant):
                    missed.append(f"graph {seed}: {line[:100]}")
    print(f"{narrow}: {dict(counts)}, {len(missed)} missed", *missed, sep="\n  ")
    assert counts["that matter"] >= max(150, counts["mutants"] / 2), "the mutants are too weak"
    return 1 - len(missed) / counts["that matter"]


def converted(batch, narrow):
    step = Step("convert-precision", f"from=f32 to={narrow}", narrow)
    module = batch.transform(batch.source, SEEDS, step, str(step))
    return {seed: module.canonical(seed) for seed in SEEDS}, step


def function_giving(number):
    return (
        f'"func.func"() <{{sym_name = "g{SPECIAL}"}}> ({{\n'
        f'%0 = "stablehlo.constant"() {{value = dense<{number}> : tensor<f32>}}'
        " : () -> tensor<f32>\n"
        '"func.return"(%0) : (tensor<f32>) -> ()\n}) : () -> ()\n'
    )


batch = Batch(SEEDS)
assert not batch.faults, "\n".join(map(str, batch.faults))

# A pass that may use bf16 gets no allowance for a result that it left in f32.
assert share_found(batch, batch.before, Step("mixed-precision", narrow="bf16"), "f32") == 1
# A few graphs amplify their own 16-bit rounding to more than ROUNDING_UNITS, which hides a mutant.
assert share_found(batch, *converted(batch, "f16"), "f16") >= 0.99
assert share_found(batch, *converted(batch, "bf16"), "bf16") >= 0.98

# A NaN, an infinity and the sign of a zero are each held to.
for right, wrong in (("0x7FC00000", "1.0"), ("0x7F800000", "0xFF800000"), ("-0.0", "0.0")):
    graph = batch.graphs[SPECIAL] = StableHloGraph(SPECIAL)
    graph.has_special_values = True
    graph.results = [graph.literal(parse_number(right, "f32"), "f32", inline=True)]
    batch.before[SPECIAL] = function_giving(right)
    assert not is_reported(batch, SPECIAL, Step("fold-constants"), function_giving(right))
    assert is_reported(batch, SPECIAL, Step("fold-constants"), function_giving(wrong))

# MLIR verifies TOSA in f64, but the specification has no such type.
CULPRIT = 4
broken = Module(dict(batch.source.graphs), batch.source.blobs)
broken.graphs[CULPRIT] = (
    '"func.func"() <{function_type = (tensor<f64>) -> tensor<f64>, sym_name = "g"}> ({\n'
    '^bb0(%x: tensor<f64>):\n%y = "tosa.abs"(%x) : (tensor<f64>) -> tensor<f64>\n'
    '"func.return"(%y) : (tensor<f64>) -> ()\n}) : () -> ()\n'
)
survivors = batch.transform(broken, SEEDS, VALIDATE, "validation")
assert [fault.seed for fault in batch.faults] == [CULPRIT]
assert len(survivors.graphs) == len(SEEDS) - 1
