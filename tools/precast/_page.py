"""The report of passes that ran without samples, and the frame in which a notebook shows a page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from ._job import Entry, Journal


def framed(page: str) -> str:
    """The frame keeps the page's styles out of the notebook's."""
    looks = 'sandbox title=Precast style="width:100%;height:36em;border:0;resize:vertical"'
    return f'<div><iframe {looks} srcdoc="{escape(page)}"></iframe></div>'


def _cell(value: int | str) -> str:
    if isinstance(value, int):
        return f"<td>{value:,}"
    return f'<td class="text place">{escape(value)}'


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[int | str]]) -> str:
    if not rows:
        return ""
    head = "".join(
        f"<th>{each}" if isinstance(cell, int) else f"<th class=text>{each}"
        for each, cell in zip(heads, rows[0], strict=True)
    )
    body = "".join(f"<tr>{''.join(map(_cell, row))}\n" for row in rows)
    return f"<h2>{title}</h2>\n<div class=scroll><table><tr>{head}\n{body}</table></div>\n"


def _decision_table(title: str, decisions: Iterable[Entry]) -> str:
    """A row for each step and gist, with the most frequent first."""
    groups = defaultdict(list)
    for decision in decisions:
        groups[decision["step"].removeprefix("precast-"), decision["gist"]].append(decision)
    rows = [
        (len(group), step, group[0]["message"], group[0].get("place", ""))
        for (step, _), group in groups.items()
    ]
    rows.sort(key=lambda row: -row[0])
    return _table(title, ("Ops", "Step", "The first of these decisions", "At"), rows)


def report_on_passes(journal: Journal) -> str:
    """From the journal of precast-opt."""
    before, after = journal.of("bytes")
    old, new = sum(before.values()), sum(after.values())
    share = f", {new / old:.1%}" if old else ""
    sizes = [(dtype, before.get(dtype, 0), after.get(dtype, 0)) for dtype in {**before, **after}]
    decisions = journal.of("decision")
    return (
        f"{journal.of('page')[0]['head']}<title>Precast</title>\n"
        f"<h1>{old:,} to {new:,} bytes{share}</h1>\n"
        "<p>No sample was run. <code>precast.compare</code> measures the error.\n"
        + _table("Bytes of constants", ("Type", "Before", "After"), sizes)
        + _decision_table("Changed", (each for each in decisions if each["changed"]))
        + _decision_table("Left as they were", (each for each in decisions if not each["changed"]))
    )
