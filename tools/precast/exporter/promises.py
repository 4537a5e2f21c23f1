"""Writes what is known of a function's inputs as its arguments' promises."""

from collections.abc import Sequence

from torch_mlir import ir

from .._errors import Error

Range = tuple[float, float]  # Low and high.
Ranges = Sequence[Range | None]  # One for each input, in order. Those left out promise nothing.

_RANGE_ATTRIBUTE = "precast.range"


def promise(function: ir.Operation, ranges: Ranges) -> None:
    """Sets `precast.range = array<f64: low, high>` on each argument that has a range."""
    count = len(function.regions[0].blocks[0].arguments)
    if not isinstance(ranges, tuple | list):
        raise Error(f"ranges is {ranges!r}, but must be a list with an entry for each input")
    if len(ranges) > count:
        raise Error(f"there are {len(ranges)} input ranges, but only {count} inputs")
    if all(ends is None for ends in ranges):
        return
    attributes: list[dict[str, ir.Attribute]] = [{} for _ in range(count)]
    for index, ends in enumerate(ranges):
        if ends is None:
            continue
        try:
            low, high = map(float, ends)
        except (TypeError, ValueError):
            cause = f"the range of input {index} is {ends!r}, but must be (low, high) or None"
            raise Error(cause) from None
        if not low <= high:
            raise Error(f"input {index} has the range {low} to {high}, which holds nothing")
        attributes[index][_RANGE_ATTRIBUTE] = ir.DenseF64ArrayAttr.get([low, high])
    function.attributes["arg_attrs"] = ir.ArrayAttr.get([ir.DictAttr.get(a) for a in attributes])
