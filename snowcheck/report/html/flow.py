"""Counts how the errors of one pipeline moved through its stages and states."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from snowcheck.model.findings import Hallucination, RunAudit


class Spot(NamedTuple):
    """A lane is a state, or how an error's way ended. The stage is None for what shipped."""

    stage: str | None
    lane: str


class Move(NamedTuple):
    source: Spot
    target: Spot
    bypassed: bool = False


@dataclass
class Flow:
    """Stages go by id, so that a loop is unrolled and the errors always move one way."""

    errors: int = 0
    born: Counter[str] = field(default_factory=Counter)
    spots: Counter[Spot] = field(default_factory=Counter)
    moves: Counter[Move] = field(default_factory=Counter)
    _positions: dict[str, int] = field(default_factory=dict)

    def add(self, run: RunAudit) -> None:
        errors = [found for found in run.hallucinations if found.severity == "error"]
        if errors:
            for position, stage in enumerate(run.stages):
                self._positions[stage.id] = min(position, self._positions.get(stage.id, position))
            final = next((stage.id for stage in run.stages if stage.final), "")
            for found in errors:
                self._add_error(found, final)

    def _add_error(self, found: Hallucination, final: str) -> None:
        self.errors += 1
        self.born[found.origin] += 1
        spots = [Spot(stage, state) for stage, state in found.states.items()]
        for crossing in found.crossings:
            spots.append(Spot(crossing.to_stage, crossing.to_state or crossing.outcome))
            source = Spot(crossing.from_stage, crossing.state)
            self.moves[Move(source, spots[-1], crossing.outcome == "bypassed")] += 1
        if found.shipped and (state := found.states.get(final)):
            spots.append(Spot(None, state))
            self.moves[Move(Spot(final, state), spots[-1])] += 1
        # Where branches join, one error reaches a spot by two moves.
        self.spots.update(dict.fromkeys(spots, 1))

    def stages_met(self) -> Counter[str]:
        met: Counter[str] = Counter()
        for (stage, _), errors in self.spots.items():
            if stage is not None:
                met[stage] += errors
        return met

    def in_order(self, stages: list[str]) -> list[str]:
        """Senders before receivers, except where the runs disagree about the order."""
        handoffs = {(move.source.stage, move.target.stage) for move in self.moves}
        waiting = sorted(stages, key=lambda stage: (self._positions[stage], stage))
        ordered = []
        while waiting:
            ready = (stage for stage in waiting if not any((other, stage) in handoffs for other in waiting))
            ordered.append(next(ready, waiting[0]))
            waiting.remove(ordered[-1])
        return ordered
