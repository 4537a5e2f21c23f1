"""Takes a generated 26 GB model to f16, and compares every weight with NumPy's conversion.

Run it as `tools/model-env test/large/larger-than-memory.py FOLDER [GIGABYTES]`, with precast-opt on
PATH. The folder needs room for one and a half times the model.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench.graphs import write
from bench.large_models import BLOCK_BYTES, transformer
from bench.measure import peak_memory

MOST_MEGABYTES = 512
# What can lie before the first weight, or between two.
LONGEST_GAP = 4 << 20


def check_weights(path, weights):
    """They stand in the file in the order of their use."""
    with path.open("rb") as file:
        for number, weight in enumerate(weights):
            expected = weight.astype(np.float16).tobytes()
            start = file.tell()
            file.seek(start + file.read(LONGEST_GAP).index(expected[:256]))
            assert file.read(len(expected)) == expected, f"weight {number} differs"


gigabytes = float(sys.argv[2]) if len(sys.argv) > 2 else 26
function = transformer(round(gigabytes * 1e9 / BLOCK_BYTES))
with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
    model, output = write(Path(folder, "model.mlirbc"), function), Path(folder, "small.mlirbc")
    for flag in "--precast-optimize=precision=f16", "--precast-compress-weights=to=f16":
        start = time.perf_counter()
        peak = peak_memory("precast-opt", model, flag, "-o", output).resident
        seconds = time.perf_counter() - start
        check_weights(output, function.arrays.values())
        print(
            f"{flag}: {model.stat().st_size / 1e9:.1f} GB to {output.stat().st_size / 1e9:.1f} GB "
            f"in {seconds:.0f} s and {peak:.0f} MB; all {len(function.arrays)} weights are right"
        )
        assert peak <= MOST_MEGABYTES
        output.unlink()
