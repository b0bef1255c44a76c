"""Where gates would stop the most errors. These fields are the JSON of `snowcheck plan`.

A gate checks each output of the stages of one name, and so guards every handoff out of them.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import Literal

from msgspec import Struct

from snowcheck.analysis.catch_rates import CatchRate
from snowcheck.analysis.history import Scope
from snowcheck.analysis.markov import Chain, Fate, fit
from snowcheck.analysis.rates import ENOUGH_CASES, wilson
from snowcheck.analysis.replay import Carrier, Route, ship_chance
from snowcheck.model.findings import State

Strategy = Literal["none", "end", "every_handoff", "everywhere", "best", "single"]

# Placements times carriers: about two seconds of replay.
_MOST_WORK = 2_000_000


class Lineage(Struct, frozen=True):
    """What the store knows of one pipeline's errors."""

    pipeline: str
    runs: int
    unchecked_runs: int
    born: dict[State, int]
    moves: dict[tuple[State, Fate], int]
    # (arrived, escaped) at each error's first handoff, its second, and so on.
    steps: tuple[tuple[int, int], ...]
    # Stage names, in flow order.
    stages: tuple[str, ...]
    # How many shipped errors took each route.
    routes: dict[Route, int]


class Placement(Struct, frozen=True):
    strategy: Strategy
    # The stages to put a gate after, for `best` and `single`.
    stages: tuple[str, ...]
    # The number of errors expected to ship, and its share of all errors.
    shipped: float
    share: float
    ci_low: float
    ci_high: float


class PipelinePlan(Struct, frozen=True):
    pipeline: str
    runs: int
    unchecked_runs: int
    errors: int
    shipped: int
    too_little_data: bool
    chain: Chain
    # The chain's prediction for an error born in the first of `Plan.stage_count` stages.
    predicted_survival: float | None
    placements: tuple[Placement, ...]
    # False if there were too many placements to try them all.
    exhaustive: bool


class Plan(Struct, frozen=True):
    scope: Scope
    checks: tuple[str, ...]
    gates: int
    stage_count: int
    catch_rates: dict[State, CatchRate]
    pipelines: tuple[PipelinePlan, ...]


def plan_pipeline(
    lineage: Lineage, rates: Mapping[State, CatchRate], gates: int, stage_count: int
) -> PipelinePlan:
    errors = sum(lineage.born.values())
    chain = fit(lineage.born, lineage.moves, lineage.steps, stage_count - 1)
    replay = _Replay(lineage.routes, rates)
    carrying = {carrier.stage for route in lineage.routes for carrier in route}
    candidates = [stage for stage in lineage.stages if stage in carrying]
    size = min(gates, len(candidates))
    exhaustive = size <= 1 or comb(len(candidates), size) * sum(map(len, lineage.routes)) <= _MOST_WORK
    best = _best(replay, candidates, size, exhaustive)
    found: list[tuple[Strategy, tuple[str, ...], float]] = [
        ("none", (), replay.where(lambda _: False)),
        ("end", (), replay.where(lambda carrier: carrier.final)),
        ("every_handoff", (), replay.where(lambda carrier: not carrier.final)),
        ("everywhere", (), replay.where(lambda _: True)),
        ("best", best, replay.after(best)),
    ]
    found += [("single", (stage,), replay.after([stage])) for stage in candidates]
    return PipelinePlan(
        pipeline=lineage.pipeline,
        runs=lineage.runs,
        unchecked_runs=lineage.unchecked_runs,
        errors=errors,
        shipped=sum(lineage.routes.values()),
        too_little_data=sum(lineage.routes.values()) < ENOUGH_CASES,
        chain=chain,
        predicted_survival=chain.survival[stage_count - 2].predicted if chain.survival else None,
        placements=tuple(
            Placement(strategy, stages, shipped, shipped / errors, *wilson(shipped, errors))
            for strategy, stages, shipped in found
            if errors
        ),
        exhaustive=exhaustive,
    )


class _Replay:
    """The number of errors expected to ship."""

    def __init__(self, routes: Mapping[Route, int], rates: Mapping[State, CatchRate]) -> None:
        self._routes = list(routes.items())
        self._miss = {state: 1 - rate.value for state, rate in rates.items()}
        # Most placements differ only in gates that a route never meets.
        self._known: list[dict[tuple[float, ...], float]] = [{} for _ in routes]

    def after(self, stages: Sequence[str]) -> float:
        gated = set(stages)
        return self.where(lambda carrier: carrier.stage in gated)

    def where(self, gated: Callable[[Carrier], bool]) -> float:
        total = 0.0
        for (route, count), known in zip(self._routes, self._known, strict=True):
            misses = tuple([self._miss[carrier.state] if gated(carrier) else 1.0 for carrier in route])
            if misses not in known:
                known[misses] = ship_chance(route, misses)
            total += count * known[misses]
        # Rounded, so that placements which are equally good tie, and the earlier one wins.
        return round(total, 9)


def _best(replay: _Replay, candidates: list[str], size: int, exhaustive: bool) -> tuple[str, ...]:
    if exhaustive:
        chosen = list(min(combinations(candidates, size), key=replay.after))
    else:
        chosen = []
        for _ in range(size):
            chosen = _with_one_more(replay, candidates, chosen)
        # An early pick may have been made redundant by later ones.
        for stage in list(chosen):
            chosen = _with_one_more(replay, candidates, [other for other in chosen if other != stage])
    # A gate that stops nothing more is not worth its cost.
    for stage in reversed(list(chosen)):
        if replay.after(fewer := [other for other in chosen if other != stage]) <= replay.after(chosen):
            chosen = fewer
    return tuple(sorted(chosen, key=candidates.index))


def _with_one_more(replay: _Replay, candidates: list[str], chosen: list[str]) -> list[str]:
    return min(([*chosen, stage] for stage in candidates if stage not in chosen), key=replay.after)
