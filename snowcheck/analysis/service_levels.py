"""Faithfulness against its objectives. These fields are the JSON of `snowcheck slo`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from snowcheck.analysis.history import FactLoss, GateRecord, Scope
from snowcheck.analysis.rates import Change, Rate, rate
from snowcheck.config.settings import best_match
from snowcheck.config.slo import SloSettings

Level = Literal["pipeline", "model", "stage", "stage_model"]
Status = Literal["ok", "breach", "drop", "too_little_data"]

# So that a value exactly at its limit is not pushed over it by binary fractions.
_SLACK = 1e-9


class Cell(Struct, frozen=True):
    """The checked claims of one stage name and model, in the period judged and in the baseline."""

    pipeline: str
    checks: str
    stage: str
    model: str | None
    faithful: int
    checked: int
    faithful_before: int
    checked_before: int
    # How many outputs it has in the period judged.
    outputs: int


class ServiceLevel(Struct, frozen=True):
    level: Level
    pipeline: str
    checks: str
    stage: str | None
    model: str | None
    # Over several models, the mean of their objectives, weighted by checked claims.
    objective: float
    faithfulness: Rate
    baseline: Rate
    # The fall from the baseline, as a share of it. None unless both periods have enough data.
    drop: float | None
    status: Status


class Failover(Struct, frozen=True):
    pipeline: str
    checks: str
    primary: str
    fallback: str
    # Of the stages that asked for the primary.
    failovers: Rate
    # Failovers by the cause of their failed calls. `unrecorded` if the trace shows none.
    causes: dict[str, int]
    # `before` is the primary, in the stages of the same names; `after` is the fallback, standing in.
    faithfulness: Change


class FailedCalls(Struct, frozen=True):
    pipeline: str
    model: str | None
    causes: dict[str, int]


class Period(Struct, frozen=True):
    since: datetime
    until: datetime
    runs: int


class ServiceReport(Struct, frozen=True):
    scope: Scope
    exit_code: int
    period: Period
    baseline: Period
    # Runs of the period judged in which nothing could be checked. No level says anything of them.
    unchecked_runs: int
    # Baseline runs whose checks no run of their pipeline in the period judged has.
    baseline_runs_left_out: int
    max_drop: float
    min_claims: int
    levels: tuple[ServiceLevel, ...]
    failovers: tuple[Failover, ...]
    failed_calls: tuple[FailedCalls, ...]
    gates: tuple[GateRecord, ...]
    lost_facts: tuple[FactLoss, ...]


def judge(cells: Iterable[Cell], settings: SloSettings) -> tuple[ServiceLevel, ...]:
    """Every level, in the order of the cells. Cells made with different checks are never joined."""
    groups: defaultdict[tuple[Level, str, str, str | None, str | None], list[Cell]] = defaultdict(list)
    for cell in cells:
        for level, stage, model in _levels(cell):
            groups[level, cell.pipeline, cell.checks, stage, model].append(cell)
    return tuple(
        _judged(key, members, settings)
        for key, members in groups.items()
        if any(cell.outputs for cell in members)
    )


def exit_code(levels: Sequence[ServiceLevel], too_many_unchecked: bool) -> int:
    """2 if nothing had enough data to be judged, or too many runs went unchecked: that is no pass."""
    statuses = {level.status for level in levels}
    if statuses & {"breach", "drop"}:
        return 1
    return 0 if "ok" in statuses and not too_many_unchecked else 2


def _levels(cell: Cell) -> Iterator[tuple[Level, str | None, str | None]]:
    yield "pipeline", None, None
    yield "stage", cell.stage, None
    yield "stage_model", cell.stage, cell.model
    yield "model", None, cell.model


def _judged(
    key: tuple[Level, str, str, str | None, str | None], cells: list[Cell], settings: SloSettings
) -> ServiceLevel:
    now = rate(sum(c.faithful for c in cells), sum(c.checked for c in cells), settings.min_claims)
    before = rate(
        sum(c.faithful_before for c in cells), sum(c.checked_before for c in cells), settings.min_claims
    )
    weights = [cell.checked if now.total else cell.outputs for cell in cells]
    weighted = (
        weight * _objective(cell.model, settings) for weight, cell in zip(weights, cells, strict=True)
    )
    objective = round(sum(weighted) / sum(weights), 9)
    drop = None
    if now.value is not None and before.value and not (now.too_little_data or before.too_little_data):
        drop = 1 - now.value / before.value
    return ServiceLevel(*key, objective, now, before, drop, _status(now, objective, drop, settings))


def _objective(model: str | None, settings: SloSettings) -> float:
    return settings.models.get(best_match(model, list(settings.models)) or "", settings.objective)


def _status(now: Rate, objective: float, drop: float | None, settings: SloSettings) -> Status:
    # Few claims are enough for a breach only if even the top of their interval misses the objective.
    judged_by = now.ci_high if now.too_little_data else now.value
    if judged_by is not None and judged_by < objective - _SLACK:
        return "breach"
    if drop is not None and drop >= settings.max_drop - _SLACK:
        return "drop"
    return "too_little_data" if now.too_little_data else "ok"
