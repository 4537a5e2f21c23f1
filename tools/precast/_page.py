"""The report of passes that ran without samples, and the frame in which a notebook shows a page."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._results import Decision

_HEAD = """<!doctype html>
<html lang=en>
<meta charset=utf-8>
<title>Precast</title>
<style>
:root{color-scheme:light dark}
body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:1em auto;padding:0 1em}
h1{font-size:1.5em}h2{font-size:1.15em;margin:1.5em 0 .3em}
table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}
th,td{text-align:left;vertical-align:top;padding:.2em .6em;border-bottom:1px solid #8884}
td.number{text-align:right}td:last-child{overflow-wrap:anywhere}
</style>
"""


def framed(page: str) -> str:
    """The frame keeps the page's styles out of the notebook's."""
    looks = 'sandbox title=Precast style="width:100%;height:36em;border:0;resize:vertical"'
    return f'<div><iframe {looks} srcdoc="{escape(page)}"></iframe></div>'


def _cell(value: int | str) -> str:
    return f"<td class=number>{value:,}" if isinstance(value, int) else f"<td>{escape(value)}"


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[int | str]]) -> str:
    body = "".join(f"<tr>{''.join(map(_cell, row))}\n" for row in rows)
    head = "".join(f"<th>{each}" for each in heads)
    return f"<h2>{title}</h2>\n<table><tr>{head}\n{body}</table>\n" if body else ""


def _grouped(decisions: Iterable["Decision"]) -> list[tuple[int | str, ...]]:
    """A row for each step and message, but for the numbers in it; the most frequent first."""
    groups = defaultdict(list)
    for decision in decisions:
        words = tuple(
            word for word in decision.message.split() if not word.lstrip("([-")[:1].isdigit()
        )
        groups[decision.step, words].append(decision)
    return [
        (len(group), group[0].step.removeprefix("precast-"), group[0].message, group[0].place or "")
        for group in sorted(groups.values(), key=len, reverse=True)
    ]


def report_on_passes(
    before: Mapping[str, int], after: Mapping[str, int], decisions: Sequence["Decision"]
) -> str:
    """The mappings have the bytes of constants by type."""
    old, new = sum(before.values()), sum(after.values())
    share = f", {new / old:.1%}" if old else ""
    sizes = [(dtype, before.get(dtype, 0), after.get(dtype, 0)) for dtype in {**before, **after}]
    heads = ("Ops", "Step", "Decision", "First at")
    return (
        f"{_HEAD}<h1>{old:,} to {new:,} bytes{share}</h1>\n"
        "<p>No sample was run. <code>precast.compare</code> measures the error.\n"
        + _table("Bytes of constants", ("Type", "Before", "After"), sizes)
        + _table("Changed", heads, _grouped(each for each in decisions if each.changed))
        + _table(
            "Left as they were", heads, _grouped(each for each in decisions if not each.changed)
        )
    )
