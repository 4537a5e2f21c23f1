# RUN: %python %s
"""XLA and stock MLIR give the NumPy interpreter's values, before and after precast-optimize."""

from differential import Batch, Step, dialect_of

STEP = Step("optimize", "precision=f16", "f16")

for dialect in ("stablehlo", "linalg"):
    batch = Batch([seed for seed in range(48) if dialect_of(seed) == dialect])
    batch.check_with_peers()
    batch.outputs[STEP.name] = batch.transform(batch.source, list(batch.graphs), STEP, str(STEP))
    batch.check_with_peers(STEP)
    assert not batch.faults, "\n".join(map(str, batch.faults))
    assert batch.counts[f"runs of {dialect} outside Precast"] >= 16
