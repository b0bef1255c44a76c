"""The chance that an error which shipped would still have shipped, had gates stood in its way."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from snowcheck.model.findings import State

# Only a trail with over ten long branches open at once has more cases than this.
_MOST_CASES = 1024


class Carrier(Struct, frozen=True):
    """A stage whose output carries the error."""

    stage: str
    state: State
    final: bool
    # The carriers that got the error from this one, by their places in the route.
    onward: tuple[int, ...]


# An error's carriers in run order. The first is its origin.
Route = tuple[Carrier, ...]


def ship_chance(route: Route, misses: Sequence[float]) -> float:
    """`misses` has, for each carrier, the chance that the error gets past its gate: 1 where it has none.

    The error ships if any path to the final stage stays open. Paths share gates, so their chances cannot
    be multiplied. Instead, each set of stages that the error may be waiting at is followed.
    """
    shipped = 0.0
    cases = {frozenset([0]): 1.0}
    for place in _branch_by_branch(route):
        carrier, miss = route[place], misses[place]
        following: defaultdict[frozenset[int], float] = defaultdict(float)
        for waiting, chance in cases.items():
            if place not in waiting:
                following[waiting] += chance
            elif carrier.final:
                shipped += chance * miss
            else:
                following[(waiting - {place}).union(carrier.onward)] += chance * miss
                if miss < 1:
                    following[waiting - {place}] += chance * (1 - miss)
        cases = _bounded(following)
    return shipped


def _branch_by_branch(route: Route) -> list[int]:
    """A topological order that finishes one branch before it starts the next, which keeps the cases few."""
    senders = [0] * len(route)
    for carrier in route:
        for place in carrier.onward:
            senders[place] += 1
    order, ready = [], [place for place, count in enumerate(senders) if not count]
    while ready:
        order.append(ready.pop())
        for place in route[order[-1]].onward:
            senders[place] -= 1
            if not senders[place]:
                ready.append(place)
    return order


def _bounded(cases: dict[frozenset[int], float]) -> dict[frozenset[int], float]:
    """The least likely cases are joined into their worst one, so the result can only err upwards."""
    if len(cases) <= _MOST_CASES:
        return cases
    ranked = sorted(cases, key=cases.__getitem__, reverse=True)
    kept, rare = {case: cases[case] for case in ranked[:_MOST_CASES]}, ranked[_MOST_CASES:]
    worst = frozenset[int]().union(*rare)
    kept[worst] = kept.get(worst, 0.0) + sum(cases[case] for case in rare)
    return kept
