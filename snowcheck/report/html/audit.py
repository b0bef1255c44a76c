"""One audit as an HTML page."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date
from typing import TextIO

from snowcheck.model.findings import RunAudit
from snowcheck.model.summary import Audit, Ruling
from snowcheck.report import coverage
from snowcheck.report.digest import digest_of
from snowcheck.report.html.overview import Breakdown, Overview, Slice
from snowcheck.report.html.page import write_page


def write(audit: Audit, ruling: Ruling, stream: TextIO) -> None:
    info = audit.info
    scope = [f"Audit of {info.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"]
    scope += [f"commit {info.git_commit[:12]}"] if info.git_commit else []
    scope += [f"tag {tag}" for tag in info.tags]
    overview = Overview(
        scope=", ".join(scope),
        summary=audit.summary,
        boundaries=audit.boundaries,
        trend=_by_day(audit.runs),
        cautions=tuple(coverage.blind_spots(audit.summary, digest_of(audit, ruling, 0, 0))),
        ruling=ruling,
        problems=audit.problems,
        notes=audit.notes,
    )
    write_page(overview, audit.runs, stream)


def _by_day(runs: Iterable[RunAudit]) -> Breakdown | None:
    """Of the runs that record when they ran."""
    days: defaultdict[date, Counter[str]] = defaultdict(Counter)
    for run in runs:
        times = [stage.time for stage in run.stages if stage.time]
        if times:
            errors = [found for found in run.hallucinations if found.severity == "error"]
            day = days[min((time.astimezone(UTC) if time.tzinfo else time).date() for time in times)]
            day.update(runs=1, errors=len(errors), shipped=sum(found.shipped for found in errors))
            day.update(crossing.outcome for found in errors for crossing in found.crossings)
    slices = (
        Slice(
            label=day.isoformat(),
            runs=counts["runs"],
            errors=counts["errors"],
            shipped=counts["shipped"],
            arrived=counts["escaped"] + counts["corrected"] + counts["dropped"],
            escaped=counts["escaped"],
        )
        for day, counts in sorted(days.items())
    )
    return Breakdown("day", tuple(slices)) if len(days) > 1 else None
