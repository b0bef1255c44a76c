"""Chooses the known figures that a claim's words could be computing with."""

from collections.abc import Sequence

from snowcheck.checks.figures.alignment import mention, timing
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.figure import Figure, Label

# An operand, with the cost of choosing it: 0 if the claim names it in full, and 1 if not at all.
Costed = tuple[float, Known]

_IN_THE_SENTENCE = 0.05
_JUST_BEFORE = 0.4
_UNNAMED = 0.9
_SMALL_COUNT = 0.4
_MOST_OPERANDS = 40
_SHORT_RUN = 70
_IN_A_LONG_RUN = 12
_MOST_NAMESAKES = 4


def likely_operands(pool: Pool, claim: Figure, beside: Sequence[Known]) -> list[Costed]:
    """Cheapest first. `beside` holds the figures already judged in the claim's own sentence."""
    label = claim.label
    costs = {known: _cost(label, known.figure.label) for known in pool.mentioning(label.around)}
    for known in sorted(costs, key=costs.__getitem__)[:3]:
        # In "The contract is worth 64. The deposit is 25% of it", only the neighbour is named.
        for near in pool.beside(known, 2):
            step = 0.3 if near.figure.form == "prose" and near.origin == known.origin else 1
            costs[near] = min(costs.get(near, _UNNAMED), costs[known] + step)
    for known in pool.latest(8):
        costs[known] = min(costs.get(known, 1), _JUST_BEFORE if claim.role == "operand" else _UNNAMED)
    costs.update(dict.fromkeys(beside, _IN_THE_SENTENCE))
    distinct: dict[object, Costed] = {}
    costed = [(cost + _SMALL_COUNT * known.figure.amount.minor, known) for known, cost in costs.items()]
    # What the pipeline has in hand, right or wrong, is what it will have computed with.
    for cost, known in sorted(costed, key=lambda pair: (pair[0], not pair[1].roots, pair[1].kind != "claim")):
        figure = known.figure
        restated_operand = figure.role == "operand" and known.anchor and not known.roots
        if known.value and known.kind != "echo" and not restated_operand:
            distinct.setdefault((known.value, figure.label.period.years, figure.label.name), (cost, known))
            if len(distinct) == _MOST_OPERANDS:
                break
    return list(distinct.values())


def at_hand(pool: Pool, claim: Figure, beside: Sequence[Known], later: Sequence[Known]) -> list[Known]:
    """One figure for each value, nearest first. All of a short run's figures are at hand."""
    everything = pool.latest(_SHORT_RUN + 1)[::-1]
    short = len(everything) <= _SHORT_RUN
    named = likely_operands(pool, claim, beside)
    nearest = [
        *beside[::-1],
        *(known for known in everything[:3] if known.kind == "claim"),
        *(known for cost, known in named[:4] if cost < _UNNAMED),
        *later,
        *(k for k in everything[:_IN_A_LONG_RUN] if k.kind == "claim" and not short),
        *(
            sorted(everything, key=lambda k: (k.figure.amount.unit != claim.amount.unit, k.kind != "prompt"))
            if short
            else ()
        ),
    ]
    distinct: dict[tuple[float, bool], Known] = {}
    for known in nearest:
        if known.value and known.kind != "echo":
            distinct.setdefault((known.value, known.percentage), known)
    return list(distinct.values())


def _cost(claim: Label, known: Label) -> float:
    """Mostly whether the claim has the figure's name, and partly whether the figure has the claim's."""
    named, naming = mention(claim, known), mention(known, claim)
    return 1 - max(0.85 * named + 0.15 * naming, 0.7 * naming)


def namesakes(pool: Pool, claim: Figure, name: frozenset[str]) -> list[Costed]:
    """The few figures that best answer to the name of a standard ratio's operand, in the claim's period."""
    found: dict[float, Costed] = {}
    for known in pool.named(name):
        figure, label = known.figure, known.figure.label
        if name <= label.name and not (label.change or known.percentage or figure.role == "operand"):
            cost = 0.15 * min(len(label.name - name - claim.label.around), 3)
            cost += 0.5 * (timing(claim.label.period, label.period) < 0) - 0.01 * (known.kind == "claim")
            if known.value not in found or cost < found[known.value][0]:
                found[known.value] = (cost, known)
    return sorted(found.values(), key=lambda operand: operand[0])[:_MOST_NAMESAKES]
