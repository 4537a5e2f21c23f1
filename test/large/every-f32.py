#!/usr/bin/env python3
"""Narrows all 2^32 f32 values to f16, bf16 and both fp8 types, against NumPy and ml_dtypes.

Then holds the scalar kernels to the vector ones on the same values. build/bin must be on PATH.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "helpers"))
from conversions import SMALL_FLOATS, Converter, assert_same, bits_of  # noqa: E402

CHUNK = 1 << 16


def expected_of(values, dtype):
    """Rounding is monotonic, so a run whose ends round alike is constant. NumPy would take minutes
    over the runs that overflow or vanish."""
    ends = values[[0, -1]]
    first, last = bits_of(ends.astype(dtype))
    if first == last and np.isfinite(ends).all():
        return np.full(values.size, first).view(dtype)
    return values.astype(dtype)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    offsets = np.arange(CHUNK, dtype=np.uint32)
    with Converter(["test-convert"]) as convert, np.errstate(all="ignore"):
        for to, dtype in SMALL_FLOATS.items():
            for start in range(0, 1 << 32, CHUNK):
                values = (offsets + np.uint32(start)).view(np.float32)
                actual, _ = convert(values, to, "round")
                assert_same(values, actual, expected_of(values, dtype))
            print(f"every f32 to {to} agrees", flush=True)
    subprocess.run(["test-kernels", "all"], check=True)


if __name__ == "__main__":
    main()
