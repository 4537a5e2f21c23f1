# RUN: %python %s %t
# The sanitizers reserve more address space than any limit here leaves.
# UNSUPPORTED: sanitizers
"""Under `ulimit -v`, a weight that cannot be allocated gives an error and no output."""

import resource
import subprocess
import sys
from pathlib import Path

from big_layer import big_layer

MB = 1 << 20
model, output = Path(sys.argv[1] + ".in.mlirbc"), Path(sys.argv[1] + ".out.mlirbc")
source = big_layer(2048, 2048).encode()
subprocess.run(["precast-opt", "--emit-bytecode", "-o", model], input=source, check=True)


def run(limit, *flags):
    output.unlink(missing_ok=True)
    # Each thread takes address space, so that with threads the limit would depend on the machine.
    return subprocess.run(
        ["precast-opt", model, "--mlir-disable-threading", "--emit-bytecode", "-o", output, *flags],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)),
        capture_output=True,
        text=True,
        errors="replace",
    )


# The least limit, to 4 MB, under which the 64 MB model can be read and written.
low, high = 0, 1024 * MB
while high - low > 4 * MB:
    middle = (low + high) // 2
    if run(middle).returncode == 0:
        high = middle
    else:
        low = middle

for flag in (
    "--precast-optimize",
    "--precast-fold-batch-norm",
    "--precast-mixed-precision",
    "--precast-convert-precision=from=f32 to=f16",
    "--precast-compress-weights=to=f8E4M3FN",
):
    done = run(high + 4 * MB, flag)
    assert done.returncode == 1, (flag, done.returncode, done.stderr[:500])
    assert done.stderr.count("error: out of memory") == 1, (flag, done.stderr[:500])
    assert not output.exists(), flag
