# RUN: %python %s %t
"""Activations that overflow f16 for no reason that the graph shows are found by calibration."""

import numpy as np
from retyping import FOLDER, Tosa, call, run, transform

g = Tosa()
weight = np.eye(2)[None] * 1000
large = g.matmul(g.argument([[[500, 1]]]), g.constant(weight))
model = g.text(g.matmul(large, g.constant(weight / 1e6)))

assert not np.isfinite(run(transform(model, "--precast-mixed-precision"), g.inputs)[0]).all()

(FOLDER / "wide.mlir").write_text(model)
np.save(FOLDER / "sample.npy", g.inputs[0])
recorded = FOLDER / "recorded.mlir"
flags = ["--input", FOLDER / "sample.npy", "--record-ranges", "-o", recorded]
call(["precast-run", FOLDER / "wide.mlir", *flags])
mixed = transform(recorded.read_text(), "--precast-mixed-precision")
np.testing.assert_allclose(run(mixed, g.inputs)[0], g.inputs[0], 1e-3)
first, second = (line for line in mixed.splitlines() if "tosa.matmul" in line)
assert "f16" in first and "f16" not in second, mixed

rescaled = transform(recorded.read_text(), "--precast-optimize=precision=f16")
np.testing.assert_allclose(run(rescaled, g.inputs)[0], g.inputs[0], 1e-3)
assert all("f16" in line for line in rescaled.splitlines() if "tosa.matmul" in line), rescaled
