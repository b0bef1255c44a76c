"""Finds the arithmetic behind a figure when no formula is written.

A free search would explain almost anything. So candidates are ranked by how well the claim's words name
their operands and operation, and only as many are tried as the figure's precision can tell from chance.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Literal, NamedTuple

from msgspec import Struct

from snowcheck.checks.figures import candidates
from snowcheck.checks.figures.candidates import Candidate, Term
from snowcheck.checks.figures.conversions import conversion
from snowcheck.checks.figures.display import as_in_evidence
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.operands import likely_operands, namesakes
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.values import (
    THOUSANDS,
    THOUSANDTHS,
    distance,
    slip,
    step,
    tolerance,
    within_bound,
)
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.expressions import Program, evaluate, spelled_out
from snowcheck.claims.figure import Figure
from snowcheck.claims.vocabulary import Vocabulary

Standing = Literal["follows", "reversed", "slip", "wrong"]

# One candidate hits a figure by chance about (the width of its rounding / its size) / 3 of the time.
_TRIES_FOR_EACH_STEP = 0.25
_FEWEST_TRIES = 4
_NEGLIGIBLE = 0.005
_LONG_RESULT = 4
_MOST_TRIES = 3000
_TRIES_FOR_LONGER_FORMULAS = 200
# Up to this cost, the words name the arithmetic plainly enough to call another result wrong.
PLAINLY_MEANT = 0.5
_FARTHEST_MISS = 0.8
_ANOTHER_SCALE = 30


class Derivation(Struct, frozen=True):
    worked: Worked
    standing: Standing
    cost: float


class _Try(NamedTuple):
    cost: float
    program: Program
    terms: tuple[Term, ...]
    # What it gives on the claim's scale, and the factor that took it there.
    size: float
    factor: float


def derive(pool: Pool, claim: Figure, beside: Sequence[Known], vocabulary: Vocabulary) -> Derivation | None:
    amount = claim.amount
    operands = likely_operands(pool, claim, beside)
    if found_conversion := conversion(claim, operands):
        worked, follows, cost = found_conversion
        return Derivation(worked, "follows" if follows else "wrong", cost)
    pairs = candidates.series(claim, operands)
    short = [
        *candidates.defined(claim, vocabulary, partial(namesakes, pool, claim)),
        *candidates.over_time(claim, pairs),
        *candidates.across(claim, operands, candidates.NEAREST),
        *candidates.totals(claim, operands),
        *candidates.equal_parts(claim, operands, pool),
        *candidates.complements(claim, operands),
        *candidates.of_a_column(claim, operands, pool),
    ]
    margin = tolerance(amount)
    budget = _budget(amount.size, margin)
    tried = []
    for attempt in islice(_tries(claim, short), budget):
        if abs(attempt.size - amount.size) <= margin:
            return _derivation(attempt, "reversed" if _is_reversed(claim, attempt) else "follows")
        tried.append(attempt)
    if near := _near_miss(claim, tried):
        return near
    # Among round numbers, three operands would give another round number too often.
    if budget >= _TRIES_FOR_LONGER_FORMULAS and amount.digits > 2:
        longer = [
            *candidates.longer(claim, operands, pairs),
            *candidates.across(claim, operands, len(operands)),
        ]
        if found := _first_within(claim, islice(_tries(claim, longer), budget // 2), margin):
            return _derivation(found, "follows")
    for attempt in tried[:_FEWEST_TRIES]:
        if attempt.cost <= PLAINLY_MEANT and distance(attempt.size, amount.size) <= _FARTHEST_MISS:
            return _derivation(attempt, "wrong")
    return None


def _budget(size: float, margin: float) -> int:
    return max(_FEWEST_TRIES, int(min(_TRIES_FOR_EACH_STEP * size / (2 * margin), _MOST_TRIES)))


def _near_miss(claim: Figure, tried: Sequence[_Try]) -> Derivation | None:
    amount = claim.amount
    for attempt in tried[:_FEWEST_TRIES]:
        if attempt.cost <= PLAINLY_MEANT and within_bound(amount, attempt.size):
            return _derivation(attempt, "follows")
    found = _first_within(claim, tried[: _budget(amount.size, 4 * slip(amount))], slip(amount))
    if found and (found.cost <= PLAINLY_MEANT or amount.digits > 2):
        # With no working shown, a long result that is cut short rather than rounded is not worth a warning.
        cut_short = amount.digits >= _LONG_RESULT and 0 < found.size - amount.size < step(amount)
        return _derivation(found, "follows" if cut_short else "slip")
    return None


def _first_within(claim: Figure, tries: Iterable[_Try], margin: float) -> _Try | None:
    size = claim.amount.size
    return next((attempt for attempt in tries if abs(attempt.size - size) <= margin), None)


def _tries(claim: Figure, found: list[Candidate]) -> Iterator[_Try]:
    """The candidates worked out, cheapest first, each distinct result once."""
    size, percentage = claim.amount.size, claim.amount.is_percentage
    negligible = min(tolerance(claim.amount) / (size or 1), _NEGLIGIBLE)
    seen = set()
    for cost, program, terms in sorted(found, key=itemgetter(0)):
        numbers = _numbers(program, terms)
        value = evaluate(program, numbers)
        if value is None or value in seen or (size and not value):
            continue
        # Adding something too small to show would explain any figure by itself.
        if program in (candidates.SUM, candidates.DIFFERENCE) and min(map(abs, numbers)) < negligible * abs(
            value
        ):
            continue
        seen.add(value)
        is_mean = isinstance(terms[-1], float) and terms[-1] > 1 and program.count("/") == 1
        factor = 100.0 if percentage and "/" in program and not is_mean else 1.0
        result = abs(value) * factor
        if not result / _ANOTHER_SCALE <= size <= result * _ANOTHER_SCALE and _scale_is_open(claim, terms):
            factor *= min((1, *THOUSANDS, *THOUSANDTHS), key=lambda shift: distance(size, result * shift))
        yield _Try(cost, program, terms, abs(value) * factor, factor if value > 0 else -factor)


def _scale_is_open(claim: Figure, terms: tuple[Term, ...]) -> bool:
    """Whether a scale is missing from the claim or from an operand, so that the result's is unknown."""
    levels = [term for term in terms if isinstance(term, Known) and not term.percentage]
    certain = {known.scaled for known in levels}
    if claim.amount.is_percentage:
        return len(certain) > 1
    unscaled = claim.amount.scale is None and (claim.bare or any(k.figure.caption_scale for k in levels))
    return False in certain or unscaled


def _numbers(program: Program, terms: tuple[Term, ...], true: bool = False) -> list[float]:
    # An outflow is shown in brackets in one place and without them in another, so signs count
    # only within one series.
    first, second = terms[0], terms[min(1, len(terms) - 1)]
    signed = (
        program in (candidates.DIFFERENCE, candidates.CHANGE, candidates.SUM)
        and isinstance(first, Known)
        and isinstance(second, Known)
        and first.figure.label.name == second.figure.label.name
    )
    # A caption may stand over only one of a series' two tables.
    captions = [
        t.figure.caption_scale for t in terms if isinstance(t, Known) and t.kind != "claim" and t.scaled
    ]
    shared = (captions[0] if signed and captions else None) or 1
    return [
        term
        if isinstance(term, float)
        else ((term.true_value or 0) if true else term.value)
        * (term.sign if signed else 1)
        * (1 if term.scaled or term.percentage else shared)
        for term in terms
    ]


def _is_reversed(claim: Figure, attempt: _Try) -> bool:
    if attempt.program not in (candidates.DIFFERENCE, candidates.CHANGE) or attempt.cost > PLAINLY_MEANT:
        return False
    new, old, *_ = attempt.terms
    if not (isinstance(new, Known) and isinstance(old, Known) and claim.label.change):
        return False
    plain = claim.amount.number > 0 and new.sign == old.sign == 1 and candidates.is_ordered(new, old)
    now, before, *_ = _numbers(attempt.program, attempt.terms)
    return plain and claim.label.direction * (now - before) < 0


def _derivation(attempt: _Try, standing: Standing) -> Derivation:
    cost, program, terms, size, factor = attempt
    operands = tuple(dict.fromkeys(term for term in terms if isinstance(term, Known)))
    truth = None
    if all(known.true_value is not None for known in operands):
        truth = evaluate(program, _numbers(program, terms, true=True))
    texts = [f"{term:g}" if isinstance(term, float) else as_in_evidence(term) for term in terms]
    worked = Worked(
        operands, size, None if truth is None else truth * factor, spelled_out(program, texts)[-1]
    )
    return Derivation(worked, standing, cost)
