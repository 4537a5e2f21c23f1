"""Exports PyTorch models to MLIR 22. `precast.export` and precast-export are the ways in.

An export takes four steps: `models` loads a network, `graph` traces it, `tosa`, `linalg` or `relay`
turns the trace into MLIR, and `output` writes that. `convert` is the first three in one call.

This file, `__main__`, `cli` and `convert` can be imported without PyTorch. Only `models` and what
it imports need transformers and timm.
"""

from importlib.util import find_spec

from .._errors import Error

DIALECTS = ("tosa", "linalg", "relay")
MODULE_PACKAGES = ("torch", "torch_mlir")
CHECKPOINT_PACKAGES = (*MODULE_PACKAGES, "timm", "transformers")


def require(packages: tuple[str, ...]) -> None:
    missing = [name.replace("_", "-") for name in packages if find_spec(name) is None]
    if missing:
        raise Error(f"exporting needs {', '.join(missing)}: pip install 'precast-mlir[export]'")


def summary(error: BaseException) -> str:
    """The first line of a library's error, which says what went wrong."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
