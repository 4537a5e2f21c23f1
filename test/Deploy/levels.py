# RUN: rm -rf %t && mkdir %t && %python %s %t
"""8- and 4-bit weights stay small in stock --canonicalize and in IREE, with the runner's answer."""

import numpy as np
from deploy.toolchain import call, check_stays_small
from level_models import TIED_TABLES, product, tied_table
from retyping import FOLDER, run, transform

random = np.random.default_rng(0)
weight = random.standard_normal((512, 384), np.float32)

for dialect in TIED_TABLES:
    for name, bits, (text, inputs) in [
        ("product", 4, product(dialect, weight)),
        ("table", 8, tied_table(dialect, weight, [511, 0, 7])),
    ]:
        case = FOLDER / f"{dialect}-{name}"
        source, small = map(case.with_suffix, (".mlir", ".mlirbc"))
        source.write_text(text)
        passes = ["--precast-optimize", "--precast-compress-weights=to=i4", "--precast-optimize"]
        call("precast-opt", *passes, source, "-o", small)
        in_iree = check_stays_small(small, weight.size * (bits + 0.5) / 8)
        expected = run(transform(text, *passes), inputs)[0]
        actual = in_iree(*inputs)
        np.testing.assert_allclose(actual, expected, atol=2e-6 * np.abs(expected).max())
