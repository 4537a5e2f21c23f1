"""One measurement beside its reference, as a line of a Markdown table."""

from dataclasses import dataclass

HEADER = "| Work | Size | Precast | Beside | Ratio | Target | Met |\n|---|---|--:|---|--:|---|---|"


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    unit: str = "s"

    def amount(self) -> str:
        if self.unit != "s":
            return f"{self.value:.0f} {self.unit}"
        return f"{self.value:.2f} s" if self.value >= 1 else f"{self.value * 1000:.1f} ms"


def pass_name(flag: str) -> str:
    """For the flag --cse=options, "cse"."""
    return flag.removeprefix("--").partition("=")[0]


def _met(met: bool) -> str:
    return "yes" if met else "**no**"


def _line(work: str, size: str, ours: float, other: Figure, verdict: tuple[str, str, str]) -> str:
    """The verdict is the cells Ratio, Target and Met."""
    amount = Figure("", ours, other.unit).amount()
    cells = (work, size, amount, f"{other.label} {other.amount()}", *verdict)
    return f"| {' | '.join(cells)} |"


def at_most(limit: float, work: str, size: str, ours: float, other: Figure) -> str:
    """The target is to take at most `limit` times the other figure."""
    ratio = ours / other.value
    verdict = (f"{ratio:.2f} x", f"≤ {limit:g} x", _met(ratio <= limit))
    return _line(work, size, ours, other, verdict)


def faster(factor: float, work: str, size: str, ours: float, other: Figure) -> str:
    """The target is to be at least `factor` times as fast as the other."""
    ratio = other.value / ours
    verdict = (f"{ratio:.1f} x faster", f"≥ {factor:g} x", _met(ratio >= factor))
    return _line(work, size, ours, other, verdict)


def control(work: str, size: str, ours: float, other: Figure) -> str:
    """A line without a target."""
    return _line(work, size, ours, other, (f"{ours / other.value:.2f} x", "none", ""))
