# RUN: %python %s %t
"""Every pass on 100 random graphs of each dialect. test/large/random-graphs.py runs more."""

import sys
from collections import Counter
from itertools import chain

from differential import check_graphs, choose_steps, dialect_of

SEEDS = range(400)
# The passes that must find work in StableHLO, and in linalg, as they do in the others together.
SHARED_STEPS = ("fold-constants", "fold-batch-norm", "convert-precision", "mixed-precision")

faults, counts = [], Counter()
batches = chain(
    check_graphs(SEEDS, 50, 1, sys.argv[1], ["tosa", "relay", "linalg"]),
    # other-tools.py runs these, in XLA.
    check_graphs(SEEDS, 50, 0, sys.argv[1], ["stablehlo"]),
)
for batch in batches:
    faults += batch.faults
    counts += batch.counts
    if (dialect := dialect_of(min(batch.graphs))) in ("stablehlo", "linalg"):
        assert batch.counts["results with NaN or inf"] >= 10, f"{dialect} has too few of them"
        for name in SHARED_STEPS:
            assert batch.counts[f"graphs changed by {name}"] >= 5, f"{name} leaves {dialect} alone"
assert not faults, "\n".join(map(str, faults))
for step in choose_steps(0):
    assert counts[f"graphs changed by {step.name}"] >= 3, f"too few graphs give {step.name} work"
