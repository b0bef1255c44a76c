"""Finds the arithmetic behind a figure when no formula is written.

A free search would explain almost anything. So candidates are ranked by how well the claim's words name
their operands and operation, and only as many are tried as the figure's precision can tell from chance.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from snowcheck.checks.figures import candidates
from snowcheck.checks.figures.alignment import mention, timing
from snowcheck.checks.figures.candidates import Candidate, Costed, Term
from snowcheck.checks.figures.display import as_in_evidence
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.units import converted
from snowcheck.checks.figures.values import THOUSANDS, THOUSANDTHS, distance, slip, tolerance, within_bound
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.expressions import Program, evaluate, spelled_out
from snowcheck.claims.figure import Figure
from snowcheck.claims.vocabulary import Vocabulary

# One candidate hits a figure by chance about (width of its rounding / its size) / 3 of the time.
_TRIES_FOR_EACH_STEP = 0.25
_FEWEST_TRIES = 4
_TRIES_FOR_LONGER_FORMULAS = 60
_MOST_OPERANDS = 40
# Up to this cost, the words name the arithmetic plainly enough to call another result wrong.
_PLAINLY_MEANT = 0.5
_UNNAMED = 0.9
_FARTHEST_MISS = 0.8


class Derivation(Struct, frozen=True):
    worked: Worked
    standing: Literal["follows", "reversed", "slip", "wrong"]
    cost: float


def derive(pool: Pool, claim: Figure, beside: Sequence[Known], vocabulary: Vocabulary) -> Derivation | None:
    """`beside` holds the figures already judged in the claim's own sentence."""
    amount = claim.amount
    operands = _operands(pool, claim, beside)
    if conversion := _conversion(claim, operands):
        return conversion
    pairs = candidates.series(claim, operands)
    short = [
        *candidates.defined(claim, vocabulary, partial(_named, pool, claim)),
        *candidates.over_time(claim, pairs),
        *candidates.across(claim, operands),
        *candidates.totals(claim, operands),
    ]
    short.sort(key=lambda candidate: candidate[0])
    tries = _tries(amount.size, tolerance(amount))
    tried = list(_values(claim, short[:tries]))
    if found := _first_within(claim, tried, tolerance(amount)):
        return _derivation(claim, found, "reversed" if _is_reversed(claim, found[0]) else "follows")
    plain = [entry for entry in tried[:_FEWEST_TRIES] if entry[0][0] <= _PLAINLY_MEANT]
    if found := next((entry for entry in plain if within_bound(amount, entry[1])), None):
        return _derivation(claim, found, "follows")
    if found := _first_within(claim, tried[: _tries(amount.size, 4 * slip(amount))], slip(amount)):
        if found[0][0] <= _PLAINLY_MEANT or amount.digits > 2:
            return _derivation(claim, found, "slip")
    if tries - len(short) >= _TRIES_FOR_LONGER_FORMULAS or tries > 4 * _TRIES_FOR_LONGER_FORMULAS:
        longer = sorted(candidates.longer(claim, operands, pairs), key=lambda candidate: candidate[0])
        if found := _first_within(claim, _values(claim, longer[: tries // 2]), tolerance(amount)):
            return _derivation(claim, found, "follows")
    meant = [
        entry for entry in plain if amount.is_percentage or distance(entry[1], amount.size) < _FARTHEST_MISS
    ]
    return _derivation(claim, meant[0], "wrong") if meant else None


def _tries(size: float, margin: float) -> int:
    return max(_FEWEST_TRIES, int(_TRIES_FOR_EACH_STEP * min(size / (2 * margin), 1e5)))


def _operands(pool: Pool, claim: Figure, beside: Sequence[Known]) -> list[Costed]:
    label = claim.label
    costs = {known: 1 - mention(label, known.figure.label) for known in pool.named(label.around)}
    for known in sorted(costs, key=costs.__getitem__)[:3]:
        for near in pool.beside(known, 2):
            costs.setdefault(near, _UNNAMED)
    for known in pool.latest(8):
        costs[known] = min(costs.get(known, 1), 0.4 if claim.role == "operand" else _UNNAMED)
    costs.update(dict.fromkeys(beside, 0.05))
    distinct: dict[object, Costed] = {}
    for known in sorted(costs, key=lambda known: (costs[known], not known.roots, known.kind != "claim")):
        figure = known.figure
        if (
            known.value
            and known.kind != "echo"
            and not (known.kind == "claim" and figure.role == "operand" and known.anchor and not known.roots)
        ):
            key = (known.value, figure.amount.is_percentage, figure.label.period.years, figure.label.name)
            distinct.setdefault(key, (costs[known], known))
    return list(distinct.values())[:_MOST_OPERANDS]


def _named(pool: Pool, claim: Figure, name: frozenset[str]) -> list[Costed]:
    """The few figures that best answer to an operand's name, in the claim's period."""
    found = {}
    for known in pool.named(name):
        label = known.figure.label
        if name <= label.name and not (
            label.change or known.figure.amount.is_percentage or known.figure.role == "operand"
        ):
            cost = 0.15 * min(len(label.name - name - claim.label.around), 3)
            cost += 0.5 * (timing(claim.label.period, label.period) < 0) - 0.01 * (known.kind == "claim")
            if known.value not in found or cost < found[known.value][0]:
                found[known.value] = (cost, known)
    return sorted(found.values(), key=lambda operand: operand[0])[:4]


Entry = tuple[Candidate, float, float]


def _values(claim: Figure, ranked: Sequence[Candidate]) -> Iterator[Entry]:
    """Each candidate with the size that it gives on the claim's scale, and the factor that took it there."""
    amount = claim.amount
    size, percentage = amount.size, amount.is_percentage
    for candidate in ranked:
        _, program, terms = candidate
        value = evaluate(program, _numbers(program, terms))
        if not value:
            if value == size == 0:
                yield candidate, 0.0, 1.0
            continue
        knowns = [term for term in terms if isinstance(term, Known)]
        factor = (
            100.0 if percentage and (program[-1] in "/-" and "/" in program and not _is_mean(terms)) else 1.0
        )
        if abs(value) * factor * 30 < size or abs(value) * factor > 30 * size:
            uncertain = {known.scaled for known in knowns if not known.percentage}
            if len(uncertain) > 1 or (
                not percentage
                and (
                    False in uncertain
                    or amount.scale is None
                    and (claim.bare or any(k.figure.caption_scale for k in knowns))
                )
            ):
                factor *= min(
                    (1, *THOUSANDS, *THOUSANDTHS), key=lambda f: distance(size, abs(value) * factor * f)
                )
        yield candidate, abs(value) * factor, factor if value > 0 else -factor


def _is_mean(terms: tuple[Term, ...]) -> bool:
    return isinstance(terms[-1], float) and terms[-1] > 1


def _numbers(program: Program, terms: tuple[Term, ...], true: bool = False) -> list[float]:
    # An outflow is shown in brackets in one place and without them in another, so signs count
    # only where a series crosses zero.
    signed = (
        program in (candidates.DIFFERENCE, candidates.CHANGE, candidates.SUM)
        and len({term.figure.label.name for term in terms if isinstance(term, Known)}) == 1
    )
    return [
        term
        if isinstance(term, float)
        else ((term.true_value or 0) if true else term.value) * (term.sign if signed else 1)
        for term in terms
    ]


def _first_within(claim: Figure, tried: "Iterator[Entry] | Sequence[Entry]", margin: float) -> Entry | None:
    size = claim.amount.size
    return next((entry for entry in tried if abs(entry[1] - size) <= margin), None)


def _is_reversed(claim: Figure, candidate: Candidate) -> bool:
    cost, program, (new, old, *_) = candidate
    if program not in (candidates.DIFFERENCE, candidates.CHANGE) or cost > _PLAINLY_MEANT:
        return False
    if not (isinstance(new, Known) and isinstance(old, Known) and claim.label.change):
        return False
    direction = claim.label.direction
    plain = claim.amount.number > 0 and new.sign == old.sign == 1 and candidates.is_ordered(new, old)
    return plain and direction * (new.value - old.value) < 0


def _derivation(
    claim: Figure, entry: Entry, standing: Literal["follows", "reversed", "slip", "wrong"]
) -> Derivation:
    (cost, program, terms), size, factor = entry
    operands = tuple(dict.fromkeys(term for term in terms if isinstance(term, Known)))
    truth = None
    if all(known.true_value is not None for known in operands):
        truth = evaluate(program, _numbers(program, terms, true=True))
    texts = [f"{term:g}" if isinstance(term, float) else as_in_evidence(term) for term in terms]
    worked = Worked(
        operands, size, None if truth is None else truth * factor, spelled_out(program, texts)[-1]
    )
    return Derivation(worked, standing, cost)


def _conversion(claim: Figure, operands: Sequence[Costed]) -> Derivation | None:
    amount = claim.amount
    wrong = None
    for cost, known in operands[:8]:
        unit = known.figure.amount.unit
        value = converted(known.sign * known.value, unit, amount.unit)
        if value is None:
            continue
        truth = (
            None if known.true_value is None else converted(known.sign * known.true_value, unit, amount.unit)
        )
        worked = Worked((known,), abs(value), truth and abs(truth), f"converting {as_in_evidence(known)}")
        # The figure that it was converted from is itself rounded.
        if abs(abs(value) - amount.size) <= max(2 * tolerance(amount), 0.005 * amount.size):
            return Derivation(worked, "follows", cost)
        if cost <= 0.1:
            wrong = wrong or Derivation(worked, "wrong", cost)
    return wrong
