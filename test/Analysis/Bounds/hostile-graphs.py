# RUN: %python %s %t
"""The bounds and the proof on 400 hostile graphs. test/large/attack-proof.py runs more."""

import sys
from collections import Counter

import numpy as np
from attack.batch import Batch, Settings
from attack.proof import ProofBatch, attack

faults, counts = [], Counter()
for batch in attack(range(400), batch_size=50, runner_samples=1, folder=sys.argv[1]):
    faults += batch.faults
    counts += batch.counts
assert not faults, "\n".join(map(str, faults))

# An analysis that proves nothing would pass too, and so would inputs that stay far from a bound.
assert counts["layers, proved and narrow"] > counts["layers"] / 4
assert counts["bounded layers after a norm, within 10% of the bound"] >= 5
assert counts["other bounded layers, within 10% of the bound"] >= 50


class TooTight(Batch):
    """Takes a twentieth off each layer's bound. test/large/break-bounds.py breaks the C itself."""

    def hold(self, graph, claims, trace, step):
        for claim in claims.values():
            if "matmul" in claim.op:
                claim.low, claim.high = 0.95 * claim.low, 0.95 * claim.high
        super().hold(graph, claims, trace, step)


class Unproved(Settings):
    @property
    def pipeline(self):
        return super().pipeline.replace("proved", "assumed")


with np.errstate(all="ignore"):
    too_tight = TooTight(range(50), Settings.of(0))
    too_tight.check_bounds()
    unproved = ProofBatch(range(100), Unproved.of(0))
    unproved.check_proof()
assert any(fault.kind == "extent" for fault in too_tight.faults)
assert any(fault.kind == "not finite" for fault in unproved.faults)
