"""The history, in the shape that the HTML report takes."""

from snowcheck.analysis import history as stored
from snowcheck.report.history.escapes import cautions
from snowcheck.report.html.overview import Breakdown, Overview, Slice


def overview(history: stored.History) -> Overview:
    return Overview(
        scope=history.scope.describe(),
        summary=history.summary,
        boundaries=history.boundaries,
        trend=_breakdown(history.trend),
        breakdowns=tuple(map(_breakdown, history.breakdowns)),
        cautions=tuple(cautions(history)),
    )


def _breakdown(breakdown: stored.Breakdown) -> Breakdown:
    slices = (
        Slice(s.label or "(none)", s.runs, s.errors, s.shipped, s.escapes.total, s.escapes.count)
        for s in breakdown.slices
    )
    return Breakdown(breakdown.by, tuple(slices))
