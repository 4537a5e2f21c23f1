"""What the package's functions give back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ._model import Model
from ._page import framed


@dataclass(frozen=True, kw_only=True)
class Decision:
    """What one step did with one op, or the tuner with one layer."""

    step: str
    """The pass, such as "precast-mixed-precision", or "precast-tune"."""
    op: str | None = None
    """Such as "tosa.matmul". None for the tuner's."""
    place: str | None = None
    """The name in the op's location, or else its file, line and column."""
    changed: bool
    """False if the op was left as it is."""
    dtype: str | None = None
    """The type that it was given or kept in, if the decision is about one."""
    message: str
    """What was done and why, in words that may change between versions."""


@dataclass(frozen=True, eq=False, repr=False)
class Result(Model):
    """A model, and how it came from the one that was given."""

    bytes_before: int
    """Of the weights and other constants."""
    bytes_after: int
    decisions: tuple[Decision, ...]
    """In the order taken. An op that one step leaves, a later one may change."""
    report: str
    """A page of HTML, which a notebook shows."""

    def __repr__(self) -> str:
        sizes = f"{self.bytes_before:,} to {self.bytes_after:,} bytes"
        return f"<precast.{type(self).__name__}: {sizes}, {len(self.decisions)} decisions>"

    def _repr_html_(self) -> str:
        return framed(self.report)


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result):
    """A tuned model, with its errors on the samples that were kept aside."""

    plan: Mapping[str, Any]
    """Each layer's choice, as `optimize` takes it."""
    relative_error: float
    kl: float | None = None
    """None unless the search went by it, as it does for logits unless the budget is `max_error`."""


@dataclass(frozen=True, kw_only=True)
class Difference:
    """How far one result of a model is from the reference's, at worst over the samples."""

    absolute_error: float
    relative_error: float
    """The absolute error, over the largest magnitude in the reference's result."""
    cosine: float
    channel_error: float | None = None
    """The relative error of the worst channel, if the result has channels."""
    same_top: float | None = None
    """The share of rows that keep their top class, if the result counts as logits."""
    kl: float | None = None
    """Then also the mean KL divergence."""


@dataclass(frozen=True)
class Comparison:
    """True if it passed."""

    failure: str | None
    """What is past its limit, and the first op that went wrong. None if it passed."""
    differences: tuple[Difference, ...]
    """One for each result."""
    report: str = field(repr=False)
    """A page of HTML, which a notebook shows."""

    def __bool__(self) -> bool:
        return self.failure is None

    def _repr_html_(self) -> str:
        return framed(self.report)
