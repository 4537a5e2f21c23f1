"""Prepares trained networks for deployment."""

from ._errors import Error, PrecastWarning

__version__ = "0.1.0"
__all__ = ["Error", "PrecastWarning"]
