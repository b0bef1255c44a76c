"""What `snowcheck slo` says."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import time, timedelta
from itertools import groupby

from snowcheck.analysis.history import moment
from snowcheck.analysis.service_levels import Failover, Period, ServiceLevel, ServiceReport, Status
from snowcheck.report.history import cells
from snowcheck.report.history.document import Block, Heading, Item, Line, Table, Tone
from snowcheck.report.history.escapes import gate_blocks, lost_fact_blocks
from snowcheck.report.wording import count

_CAUSES = {"rate_limit": "429", "outage": "outage", "not_found": "404", "other": "other"}
_STATUSES: dict[Status, tuple[str, Tone]] = {
    "ok": ("ok", ""),
    "breach": ("BREACH", "red"),
    "drop": ("DROP", "red"),
    "too_little_data": ("few", "dim"),
}
_FALLBACKS = {
    "better": "The fallback is more faithful",
    "worse": "The fallback is less faithful",
    "no_clear_change": "No clear difference in faithfulness",
    "too_little_data": "Too little data to compare their faithfulness",
}
_NO_MODEL = "(no model)"


def blocks(report: ServiceReport) -> Iterator[Block]:
    levels = _without_repeats(report.levels)
    yield Heading(f"Service levels: {report.scope.describe()}")
    yield from _verdict(report, levels)
    yield Line(f"Judged: {_period(report.period)}. Baseline: {_period(report.baseline)}.")
    yield from (Line(caution, "yellow") for caution in cells.unchecked_runs(report.unchecked_runs))
    if left_out := report.baseline_runs_left_out:
        yield Line(
            f"Not compared: {count(left_out, 'baseline run')} with other checks or pipelines.", "yellow"
        )
    versions = Counter(level.pipeline for level in levels if level.level == "pipeline")
    for (pipeline, checks), members in groupby(levels, key=lambda level: (level.pipeline, level.checks)):
        where = pipeline + f" (checks {checks})" * (versions[pipeline] > 1)
        yield from _faithfulness(where, list(members), report.min_claims)
        for failover in report.failovers:
            if (failover.pipeline, failover.checks) == (pipeline, checks):
                yield from _failover(failover, report.min_claims)
    if report.failed_calls:
        rows = [
            (f.pipeline, f.model or _NO_MODEL, *(f"{f.causes.get(cause, 0):,}" for cause in _CAUSES))
            for f in report.failed_calls
        ]
        yield Heading("Failed calls")
        yield Table(
            ("Pipeline", "Model", "Rate limit (429)", "Outage", "Not found (404)", "Other"), rows, names=2
        )
        if any("not_found" in failed.causes for failed in report.failed_calls):
            yield Line(
                "A 404 from a fallback often means that it is called in another API's protocol.", "dim"
            )
    for pipeline in versions:
        yield from gate_blocks(report.gates, pipeline, f" in {pipeline}")
        yield from lost_fact_blocks(report.lost_facts, pipeline, f" in {pipeline}")


def _without_repeats(levels: Sequence[ServiceLevel]) -> list[ServiceLevel]:
    """Each pipeline, then its stages, then its models, less the rows that only repeat another."""
    models_of_stage = Counter((s.pipeline, s.checks, s.stage) for s in levels if s.level == "stage_model")
    models = Counter((s.pipeline, s.checks) for s in levels if s.level == "model")
    statuses = {(s.level, s.pipeline, s.checks, s.stage): s.status for s in levels}

    def repeats(s: ServiceLevel) -> bool:
        if s.level == "stage_model":
            alone = models_of_stage[s.pipeline, s.checks, s.stage] == 1
            return alone and s.status == statuses["stage", s.pipeline, s.checks, s.stage]
        alone = s.level == "model" and s.model is None and models[s.pipeline, s.checks] == 1
        return alone and s.status == statuses["pipeline", s.pipeline, s.checks, None]

    return sorted(
        (s for s in levels if not repeats(s)), key=lambda s: (s.pipeline, s.checks, s.level == "model")
    )


def _verdict(report: ServiceReport, levels: Sequence[ServiceLevel]) -> Iterator[Block]:
    if report.exit_code == 2 and any(level.status == "ok" for level in report.levels):
        yield Line("NOT JUDGED: more runs went unchecked than `policy.max_unchecked` allows.", "yellow")
    elif report.exit_code == 2:
        yield Line(f"NOT JUDGED: too little data. Nothing has {report.min_claims} checked claims.", "yellow")
    elif report.exit_code == 0:
        few = sum(level.status == "too_little_data" for level in levels)
        but = f" Too little data to judge {few:,} of {count(len(levels), 'row')}." * bool(few)
        yield Line(f"OK: no objective is missed.{but}", "green")
    else:
        yield Line("BREACH", "red")
    for level in levels:
        name = ", ".join(filter(None, (level.pipeline, level.stage, level.model)))
        now, before = (cells.fine(rate.value or 0) for rate in (level.faithfulness, level.baseline))
        if level.status == "breach":
            yield Item(
                f"{name}: faithfulness is {now}, below its objective of {cells.fine(level.objective)}."
            )
        elif level.status == "drop":
            fall = f"{cells.fine(level.drop or 0)} of its value (limit {cells.fine(report.max_drop)})"
            yield Item(f"{name}: faithfulness fell from {before} to {now}, by {fall}.")


def _period(period: Period) -> str:
    # As --until takes it: a date stands for the whole day.
    until = period.until - timedelta(days=period.until.time() == time())
    return f"{count(period.runs, 'run')} from {moment(period.since)} to {moment(until)}"


def _faithfulness(where: str, levels: Sequence[ServiceLevel], enough: int) -> Iterator[Block]:
    rows = [
        (_name(s), *cells.rate_cells(s.faithfulness, True), cells.fine(s.objective), _STATUSES[s.status][0])
        for s in levels
    ]
    yield Heading(f"Faithfulness in {where}")
    headings = "", "Claims", "Rate ", "95% CI"
    yield Table((*headings, "Objective", "Status"), rows, tones=[_STATUSES[s.status][1] for s in levels])
    yield from cells.starred((s.faithfulness for s in levels), enough)
    if compared := [s for s in levels if s.baseline.total]:
        before = [
            (_name(s), *cells.rate_cells(s.baseline, True), "-" if s.drop is None else f"{-s.drop:+z.1%}")
            for s in compared
        ]
        yield Heading(f"Its baseline in {where}")
        yield Table(
            (*headings, "Change since"), before, tones=["red" if s.status == "drop" else "" for s in compared]
        )
        yield from cells.starred((s.baseline for s in compared), enough)
    else:
        yield Line("The baseline has no claims made with the same checks, so no fall can be seen.", "dim")


def _name(level: ServiceLevel) -> str:
    model = level.model or _NO_MODEL
    names = {
        "pipeline": "All",
        "stage": level.stage or "",
        "stage_model": f"· {model}",
        "model": f"All by {model}",
    }
    return names[level.level]


def _failover(failover: Failover, enough: int) -> Iterator[Block]:
    compared = failover.faithfulness
    causes = ", ".join(
        f"{_CAUSES.get(cause, cause)}: {number:,}" for cause, number in failover.causes.items()
    )
    yield Heading(f"Failover from {failover.primary} to {failover.fallback}")
    yield Line(f"{cells.in_words(failover.failovers, 'request')}. By cause, {causes}.")
    rows = [
        (f"Primary {failover.primary}", *cells.rate_cells(compared.before, True)),
        (f"Fallback {failover.fallback}", *cells.rate_cells(compared.after, True)),
    ]
    yield Table(("In the same stages", "Faithful claims", "Rate ", "95% CI"), rows)
    yield from cells.starred((compared.before, compared.after), enough)
    by = ": {} points, 95% CI {}".format(*cells.points(compared)) * (compared.verdict != "too_little_data")
    yield Line(f"{_FALLBACKS[compared.verdict]}{by}.", "red" if compared.verdict == "worse" else "")
