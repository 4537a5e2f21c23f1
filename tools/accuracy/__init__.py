"""Checks optimised pretrained models against PyTorch. Run it with tools/check-accuracy.

For each model in `cases`, `reference` gives an export and PyTorch's output, `toolchain` optimises
and runs the export, and `checks` holds the result to its targets.

The launcher imports this file, `cases`, `cli` and `command` before PyTorch is installed, so they
keep to the standard library.
"""


class CheckError(Exception):
    """A step that could not be carried out, as opposed to a target that was missed."""
