# RUN: rm -rf %t && mkdir %t && %python %s %t
"""8- and 4-bit weights stay small in stock --canonicalize and in IREE, with the runner's answer."""

import numpy as np
from deploy.toolchain import KEEP_COMPRESSED, call, compile_in_iree, load_in_iree
from level_models import TIED_TABLES, product, tied_table
from retyping import FOLDER, run, transform

# The compiled kernels take less than this, and a weight that is widened again adds more.
SLACK_BYTES = 40_000
random = np.random.default_rng(0)
weight = random.standard_normal((512, 384), np.float32)

for dialect in TIED_TABLES:
    for name, bits, (text, inputs) in [
        ("product", 4, product(dialect, weight)),
        ("table", 8, tied_table(dialect, weight, [511, 0, 7])),
    ]:
        case = FOLDER / f"{dialect}-{name}"
        source, small, canonical = map(case.with_suffix, (".mlir", ".mlirbc", ".canonical"))
        source.write_text(text)
        passes = ["--precast-optimize", "--precast-compress-weights=to=i4", "--precast-optimize"]
        call("precast-opt", *passes, source, "-o", small)
        flags = ["--allow-unregistered-dialect", "--canonicalize", "--emit-bytecode"]
        call("mlir-opt", *flags, small, "-o", canonical)
        compiled = compile_in_iree(small, KEEP_COMPRESSED)
        weight_bytes = weight.size * (bits + 0.5) / 8
        for file in (small, canonical, compiled):
            assert file.stat().st_size < weight_bytes + SLACK_BYTES, (file, file.stat().st_size)
        expected = run(transform(text, *passes), inputs)[0]
        actual = load_in_iree(compiled)(*inputs)
        np.testing.assert_allclose(actual, expected, atol=2e-6 * np.abs(expected).max())
