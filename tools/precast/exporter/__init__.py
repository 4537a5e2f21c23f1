"""Exports PyTorch models to MLIR 22. `precast.export` and precast-export are the ways in.

An export takes four steps: `models` loads a network, `graph` traces it, `tosa` or `relay` turns
the trace into MLIR, and `output` writes that.

This file and `cli` are imported before PyTorch is installed, so they keep to the standard library.
"""


def summary(error: BaseException) -> str:
    """The first line of a library's error, which says what went wrong."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
