"""The table of handoffs, for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from snowcheck.analysis.rates import ENOUGH_CASES
from snowcheck.model.summary import Boundary
from snowcheck.report import safe, wording
from snowcheck.report.console import shown

_HEADINGS = ("Runs", "Escaped", "Rate", "95% CI", "Corrected", "Dropped")


def leakiest(boundaries: Sequence[Boundary], limit: int) -> list[Boundary]:
    """At most `limit` of them, in their own order, leaving out those that let least through."""
    ranked = sorted(range(len(boundaries)), key=lambda at: (-boundaries[at].escaped, -boundaries[at].arrived))
    return [boundaries[at] for at in sorted(ranked[:limit])]


def footnotes(boundaries: Sequence[Boundary]) -> Iterator[str]:
    if any(0 < boundary.arrived < ENOUGH_CASES for boundary in boundaries):
        yield f"* Fewer than {ENOUGH_CASES} errors arrived: too few to rely on the rate."
    if unobserved := sum(boundary.unobserved for boundary in boundaries):
        yield f"Not in the rates: {wording.count(unobserved, 'crossing')} into an unrecorded output."
    if bypassed := sum(boundary.bypassed for boundary in boundaries):
        yield f"Not in the rates: {wording.count(bypassed, 'error')} that bypassed the stages between."
    if arrived := sum(boundary.warnings_arrived for boundary in boundaries):
        escaped = sum(boundary.warnings_escaped for boundary in boundaries)
        yield f"Not in the rates: warnings, with {escaped:,}/{arrived:,} escaped."


def text_table(boundaries: Sequence[Boundary]) -> Group:
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="bold")
    table.add_column("Handoff", overflow="fold")
    for heading in _HEADINGS:
        table.add_column(heading, justify="right", no_wrap=True)
    named = len({boundary.pipeline for boundary in boundaries}) > 1
    for pipeline, members in groupby(boundaries, key=lambda boundary: boundary.pipeline):
        if named:
            table.add_row(shown(pipeline, "cyan"))
        for boundary in members:
            name = Padding.indent(shown(f"{boundary.from_stage} → {boundary.to_stage}"), 2 * named)
            table.add_row(name, *_cells(boundary, " "), style="" if boundary.arrived else "dim")
    return Group(table, *(Text(note, "dim") for note in footnotes(boundaries)))


def markdown_table(boundaries: Sequence[Boundary]) -> str:
    lines = [f"| Pipeline | Handoff | {' | '.join(_HEADINGS)} |", "|---|---|" + "--:|" * len(_HEADINGS)]
    for boundary in boundaries:
        names = (boundary.pipeline, f"{boundary.from_stage} → {boundary.to_stage}")
        lines.append(f"| {' | '.join(map(safe.markdown, (*names, *_cells(boundary, ''))))} |")
    return "\n\n".join(["\n".join(lines), *map(safe.markdown, footnotes(boundaries))])


def _cells(boundary: Boundary, unstarred: str) -> tuple[str, ...]:
    star = "*" if boundary.arrived < ENOUGH_CASES else unstarred
    return (
        f"{boundary.runs:,}",
        f"{boundary.escaped:,}/{boundary.arrived:,}",
        "-" + unstarred if boundary.escape_rate is None else wording.percent(boundary.escape_rate) + star,
        wording.interval(boundary.ci_low, boundary.ci_high) or "-",
        f"{boundary.corrected:,}",
        f"{boundary.dropped:,}",
    )
