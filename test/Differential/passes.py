# RUN: %python %s %t
"""Every pass on 240 random graphs. test/large/random-graphs.py runs more, and prints any one."""

import sys
from collections import Counter

from differential import check_graphs, choose_steps

faults, counts = [], Counter()
for batch in check_graphs(range(240), batch_size=60, runner_samples=1, folder=sys.argv[1]):
    faults += batch.faults
    counts += batch.counts
assert not faults, "\n".join(map(str, faults))
for step in choose_steps(0):
    assert counts[f"graphs changed by {step.name}"] >= 3, f"too few graphs give {step.name} work"
