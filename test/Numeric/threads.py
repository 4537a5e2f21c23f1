# RUN: %python %s
"""Each job on a large weight writes the same bytes with and without threads."""

import subprocess

from big_layer import big_layer


def run(source, *flags):
    return subprocess.check_output(["precast-opt", "--emit-bytecode", *flags], input=source)


model = run(big_layer(1021, 769).encode())
for flag in (
    "--precast-optimize",
    "--precast-optimize=precision=f16",
    "--precast-convert-precision=from=f32 to=bf16",
    "--precast-compress-weights=to=f8E4M3FN",
):
    result = run(model, flag)
    assert result != model, flag
    assert result == run(model, flag, "--mlir-disable-threading"), flag
