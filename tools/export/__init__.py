"""Exports PyTorch models to MLIR 22. Run its users through tools/model-env.

An export takes four steps: `models` loads a network, `graph` traces it, `tosa` or `relay` turns
the trace into MLIR, and `output` writes that.

The launcher imports this file, `cli` and `files` before PyTorch is installed, so they keep to the
standard library.
"""

VERSION = "0.1.0"


class ExportError(Exception):
    """A fault in what the user asked for, with a message that is fit to show them."""


def summary(error: BaseException) -> str:
    """The first line of a library's error, which says what went wrong."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
