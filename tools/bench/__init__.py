"""Precast's benchmark. docs/performance.md describes it."""


class BenchError(Exception):
    """A measurement that could not be made."""
