"""A first-order Markov chain of what handoffs do to errors: four states, then corrected or dropped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from snowcheck.analysis.rates import ENOUGH_CASES, Rate, rate, wilson
from snowcheck.model.findings import STATES, State

Fate = State | Literal["corrected", "dropped"]
FATES: tuple[Fate, ...] = (*STATES, "corrected", "dropped")


class Observed(Struct, frozen=True):
    """The Kaplan-Meier estimate, so that an error whose run simply ended does not count as gone."""

    # At this handoff alone.
    arrived: int
    escaped: int
    value: float
    ci_low: float
    ci_high: float
    too_little_data: bool


class Survival(Struct, frozen=True):
    """The share of errors that is still carried this many handoffs after birth."""

    handoffs: int
    predicted: float
    # None where no error got this far.
    observed: Observed | None


class Chain(Struct, frozen=True):
    # Errors by their state at birth.
    born: dict[State, int]
    matrix: dict[State, dict[Fate, Rate]]
    # States that errors reach but were never seen to leave. The prediction has them stay for ever.
    assumed_to_stay: tuple[State, ...]
    survival: tuple[Survival, ...]


def fit(
    born: Mapping[State, int],
    moves: Mapping[tuple[State, Fate], int],
    steps: Sequence[tuple[int, int]],
    handoffs: int,
) -> Chain:
    """`steps` has (arrived, escaped) at each error's first handoff, its second, and so on.

    Survival is predicted for `handoffs` steps, or as far as it was observed if that is further.
    """
    counts = Counter(moves)
    left = {state: sum(counts[state, fate] for fate in FATES) for state in STATES}
    matrix = {state: {fate: rate(counts[state, fate], left[state]) for fate in FATES} for state in STATES}
    reached = {state for state in STATES if born.get(state) or any(counts[old, state] for old in STATES)}
    staying = tuple(state for state in STATES if state in reached and not left[state])
    observed = _observed(steps)
    # With no crossing at all there is nothing to predict from.
    predicted = _predicted(born, matrix, max(handoffs, len(observed))) if counts.total() else []
    survival = (
        Survival(step + 1, share, observed[step] if step < len(observed) else None)
        for step, share in enumerate(predicted)
    )
    return Chain({state: born.get(state, 0) for state in STATES}, matrix, staying, tuple(survival))


def _predicted(born: Mapping[State, int], matrix: dict[State, dict[Fate, Rate]], steps: int) -> list[float]:
    def chance(old: State, new: State) -> float:
        value = matrix[old][new].value
        return float(old == new) if value is None else value

    shares = {state: born.get(state, 0) / sum(born.values()) for state in STATES}
    survival = []
    for _ in range(steps):
        shares = {new: sum(shares[old] * chance(old, new) for old in STATES) for new in STATES}
        survival.append(min(sum(shares.values()), 1.0))
    return survival


def _observed(steps: Sequence[tuple[int, int]]) -> list[Observed]:
    found, surviving = [], 1.0
    for arrived, escaped in steps:
        if not (arrived and surviving):
            break
        # Peto's effective size: how many births it takes for this many errors to get here.
        births = arrived / surviving
        surviving *= escaped / arrived
        low, high = wilson(surviving * births, births)
        found.append(Observed(arrived, escaped, surviving, low, high, arrived < ENOUGH_CASES))
    return found
