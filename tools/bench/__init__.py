"""Precast's benchmark. docs/performance.md describes it.

Each module that `__main__` lists has a table ROWS, from a name on the command line to a function
that measures and yields lines of Markdown. They make models with `graphs` and `large_models`, time
them with `measure`, and format them with `table`.
"""


class BenchError(Exception):
    """A measurement that could not be made."""
