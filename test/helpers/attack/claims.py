"""Reads what test-print-bounds says of each value, and holds arrays against it."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy_stablehlo import REDUCTIONS

VALUE = re.compile(r"  %\S+ (\S+): \[(?:(\S+), (\S+))?\]([^,]*)(?:, peak (\S+) \S+ \d+(.*))?")
# Only for this file's own sums in f64.
SLACK = 1 + 1e-12


@dataclass(slots=True)
class Claim:
    op: str
    low: float
    high: float
    flags: str
    peak: float
    is_pinned: bool
    axis: int = None
    channels: np.ndarray = None  # (low, high) for each
    ball: np.ndarray = None  # (centre, reach, error) for each
    sum_axis: int = None
    sum_limit: float = None

    @property
    def magnitude(self):
        return max(-self.low, self.high, 0)


def numbers(text, columns):
    text = text.replace("[]", "inf -inf").translate(str.maketrans("[](),", "     "))
    return np.array(text.split(), float).reshape(-1, columns)


def parse_claims(text):
    """A list for each function, by its name."""
    functions = {}
    for line in text.splitlines():
        if line[0] == "@":
            claims = functions[line[1:]] = []
        elif line[2] == "%":
            op, low, high, flags, peak, finding = VALUE.match(line).groups()
            ends = float(low or "inf"), float(high or "-inf")
            claims.append(Claim(op, *ends, flags, float(peak or 0), "pinned" in (finding or "")))
        else:
            heading, _, rest = line.strip().partition(":")
            claim = claims[-1]
            if heading == "ball":
                claim.ball = numbers(rest, 3)
            elif heading.startswith("sum"):
                claim.sum_axis, claim.sum_limit = int(heading.split()[-1]), float(rest)
            else:
                claim.axis, claim.channels = int(heading.split()[-1]), numbers(rest, 2)
    return functions


def names_in(block):
    """In the order of test-print-bounds, but for the block's own arguments.

    It leaves out the body of a StableHLO reduction that Precast knows.
    """
    for op in block.ops:
        yield from op.results
        for region in op.regions:
            yield from region.arguments
        if op.name not in REDUCTIONS or op.get("is_unknown"):
            for region in op.regions:
                yield from names_in(region)


def claims_by_name(functions, printed):
    return {
        name: claim
        for function, body in functions.items()
        for name, claim in zip([*body.arguments, *names_in(body)], printed[function], strict=True)
    }


def special_breach(claim, array):
    for flag, found in (("nan", np.isnan), ("-inf", np.isneginf), ("+inf", np.isposinf)):
        if flag not in claim.flags and found(array).any():
            return "flags", f"it holds {flag}"
    return None


def channel_breach(claim, array, is_scalar):
    """What is not finite is NaN here, which passes every test."""
    # A body runs once for each step of a loop that reduces, and so shows one channel at a time.
    if is_scalar and array.shape[claim.axis] == 1:
        return None
    if claim.axis >= array.ndim or array.shape[claim.axis] != len(claim.channels):
        return "channels", f"{len(claim.channels)} along axis {claim.axis} of {array.shape}"
    rows = array.swapaxes(claim.axis, -1)
    outside = (rows < claim.channels[:, 0]) | (rows > claim.channels[:, 1])
    if outside.any():
        place = tuple(np.argwhere(outside)[0])
        return "channels", f"{rows[place]} is outside {claim.channels[place[-1]]}"
    if claim.ball is not None:
        centre, reach, error = claim.ball.T
        excess = abs(rows - centre) - error * SLACK
        length = math.sqrt((np.where(excess > 0, excess / reach, 0) ** 2).sum(-1).max())
        if length > SLACK:
            return "ball", f"a vector has length {length}"
    return None


def breach(claim, array, is_scalar):
    """The kind of claim that the array breaks and how, or None."""
    low, high = float(array.min()), float(array.max())
    if not math.isfinite(low + high):
        if found := special_breach(claim, array):
            return found
        array = np.where(np.isfinite(array), array, np.nan)
        low, high = float(np.fmin.reduce(array, None)), float(np.fmax.reduce(array, None))
    if low < claim.low or high > claim.high:
        return "extent", f"[{low}, {high}] is outside [{claim.low}, {claim.high}]"
    if claim.sum_limit:
        total = np.nansum(abs(array), claim.sum_axis, float).max()
        if total > claim.sum_limit * SLACK:
            return "sum", f"{total} is past {claim.sum_limit}"
    return None if claim.channels is None else channel_breach(claim, array, is_scalar)
