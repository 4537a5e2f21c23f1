"""Prepares trained networks for deployment.

    small = precast.optimize(module, precision="f16")
    assert precast.compare(small, module, samples)
    small.save("small.mlirbc")

The work is done by Precast's tools, each in a process of its own. So their MLIR never meets that
of JAX, torch-mlir or IREE, and Ctrl-C can stop them at any point.
"""

from ._api import compare, compress, export, optimize, tune
from ._errors import Error, PrecastWarning
from ._model import Model
from ._results import Comparison, Decision, Difference, Result, Tuning

__version__ = "0.1.0"
__all__ = [
    "Comparison",
    "Decision",
    "Difference",
    "Error",
    "Model",
    "PrecastWarning",
    "Result",
    "Tuning",
    "compare",
    "compress",
    "export",
    "optimize",
    "tune",
]
