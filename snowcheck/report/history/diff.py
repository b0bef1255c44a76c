"""What `snowcheck diff` says."""

from collections.abc import Iterator, Sequence

from snowcheck.analysis.comparison import Comparison, Mistakes, Side
from snowcheck.analysis.rates import Change
from snowcheck.report.history import cells
from snowcheck.report.history.document import Block, Heading, Line, Table, Tone
from snowcheck.report.wording import count

_MOST_MISTAKES = 5
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "better": ("Better.", "green"),
    "worse": ("Worse.", "red"),
    "mixed": ("Better by one measure, and worse by another.", "yellow"),
    "no_clear_change": ("No clear change: the differences could be chance.", "bold"),
    "too_little_data": ("Too little data to tell.", "yellow"),
}
_MARKS: dict[str, tuple[str, Tone]] = {
    "better": ("better", "green"),
    "worse": ("WORSE", "red"),
    "no_clear_change": ("unclear", ""),
    "too_little_data": ("few", ""),
}


def blocks(comparison: Comparison) -> Iterator[Block]:
    sides, measures = (comparison.before, comparison.after), comparison.measures
    yield Heading(f"From {_name(sides[0])} to {_name(sides[1])}: {comparison.scope.describe()}")
    yield Line(*_VERDICTS[comparison.verdict])
    for side in sides:
        found = f"{count(side.runs, 'run')}, {count(side.errors, 'error')} ({side.shipped:,} shipped)"
        yield Line(f"{_name(side).replace(side.kind, side.kind.title(), 1)}: {found}.")
        if side.runs_left_out:
            left_out = count(side.runs_left_out, "more run")
            yield Line(f"Left out: {left_out}, of a pipeline or checks not compared here.", "yellow")
    if shared := comparison.shared_runs:
        yield Line(f"Audited under both, so counted on both sides: {count(shared, 'run')}.", "yellow")
    if measures.coverage.verdict == "worse":
        yield Line("Coverage fell, so errors may be going unseen.", "yellow")
    overall = {
        "Runs with an error": measures.runs_with_errors,
        "Runs shipping one": measures.runs_shipping,
        "Faithfulness": measures.faithfulness,
        "Coverage": measures.coverage,
    }
    yield from _table("Overall", list(overall.items()))
    pipelines = list(dict.fromkeys(stage.pipeline for stage in comparison.stages))
    for pipeline in pipelines:
        where = f" in {pipeline}" * (len(pipelines) > 1)
        handoffs = [b for b in comparison.boundaries if b.pipeline == pipeline]
        yield from _table(
            f"Escape rate{where}", [(f"{b.from_stage} → {b.to_stage}", b.escape_rate) for b in handoffs]
        )
        stages = [(s.stage, s.faithfulness) for s in comparison.stages if s.pipeline == pipeline]
        yield from _table(f"Faithfulness{where}", stages)
    yield Line("Changes are in percentage points. * and few: too little data.", "dim")
    yield from _mistakes(
        f"Mistakes only under {_name(sides[1])}", comparison.new_mistakes, len(pipelines) > 1
    )
    yield from _mistakes(
        f"Mistakes only under {_name(sides[0])}", comparison.gone_mistakes, len(pipelines) > 1
    )


def _name(side: Side) -> str:
    return f"{side.kind} {side.name[:12] if side.kind == 'commit' else side.name}"


def _table(title: str, changes: Sequence[tuple[str, Change]]) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = []
    tones: list[Tone] = []
    for name, change in changes:
        if change.before.total or change.after.total:
            before, after = cells.rate_cells(change.before, True), cells.rate_cells(change.after, True)
            difference, spread = cells.points(change)
            mark, tone = _MARKS[change.verdict]
            rows.append((name, before[1], after[1], difference, mark))
            rows.append(("· counts", before[0] + " ", after[0] + " ", "", ""))
            rows.append(("· 95% CI", before[2] + " ", after[2] + " ", spread, ""))
            tones += [tone, "dim", "dim"]
    if rows:
        yield Heading(title)
        yield Table(("", "Before ", "After ", "Change", ""), rows, tones=tones)


def _mistakes(title: str, found: Mistakes, name_pipeline: bool) -> Iterator[Block]:
    if found.count:
        yield Heading(f"{title}: {found.count:,}")
        yield from cells.mistakes(found.commonest[:_MOST_MISTAKES], name_pipeline)
