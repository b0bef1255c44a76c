"""The last try before a figure is blamed: plain arithmetic on the figures at hand, whatever their names.

This can succeed by chance, so it also measures how many figures like the claim it would have explained.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from msgspec import Struct

from snowcheck.checks.figures.candidates import CHANGE, DIFFERENCE, PRODUCT, QUOTIENT, SUM, Term
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.units import converted
from snowcheck.checks.figures.values import step, tolerance
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.expressions import Program, evaluate
from snowcheck.claims.figure import Amount, Figure

# A value, and the arithmetic that gave it.
_Result = tuple[float, Program, tuple[Term, ...]]

# The search widens in steps, so that a near pair is not judged by the odds of a far one.
_CIRCLES = (4, 8, 14, 26)
_MOST_IN_THREES = 11
_DIGITS_FOR_THREES = 3
_WINDOW = 0.3
_EXACT = 1e-9
_FEWEST_NEIGHBOURS = 6
_IN_A_YEAR, _DAYS_IN = (4, 12, 52, 365), (7, 24, 30, 365)
_LENGTHS = {
    "year": _IN_A_YEAR,
    "annu": _IN_A_YEAR,
    "month": (12, 30),
    "week": (7, 52),
    "day": _DAYS_IN,
    "daily": _DAYS_IN,
}
_PER_PERSON = re.compile(r"\b(?:each|per|both|two|twice|midpoint|half)\b")


class Find(Struct, frozen=True):
    worked: Worked
    # The share of other figures, as round as the claim and near its size, that would have been explained.
    chance: float
    # Whether it gives the claim with no rounding.
    exact: bool


def search(claim: Figure, at_hand: Sequence[Known], pool: Pool) -> Find | None:
    """`at_hand` is nearest first."""
    amount, results = claim.amount, list(_column_totals(claim, at_hand, pool))
    if found := _first_hit(amount, results):
        return found
    for circle in dict.fromkeys(min(size, len(at_hand)) for size in _CIRCLES):
        results = [*_singles(claim, at_hand[:circle]), *_pairs(claim, at_hand[:circle])]
        if found := _first_hit(amount, results):
            return found
    if amount.digits >= _DIGITS_FOR_THREES and not amount.is_percentage:
        return _first_hit(amount, [*results, *_threes(claim, at_hand[:_MOST_IN_THREES])])
    return None


def _first_hit(amount: Amount, results: Sequence[_Result]) -> Find | None:
    size, margin = amount.size, tolerance(amount)
    for value, program, terms in results:
        if abs(value - size) <= margin:
            # A result that needs no rounding is compared only with others that need none.
            exact = abs(value - size) <= _EXACT * size
            chance = _chance(amount, [each[0] for each in results], _EXACT * size if exact else margin)
            return Find(_worked(value, program, terms), chance, exact)
    return None


def _chance(amount: Amount, values: Sequence[float], margin: float) -> float:
    size, shown = amount.size, str(amount.units)
    spacing = step(amount) * 10.0 ** (len(shown) - len(shown.rstrip("0")))
    if 2 * _WINDOW * size / spacing < _FEWEST_NEIGHBOURS:
        spacing = max(spacing / 10, step(amount))
    near = (value for value in values if margin < abs(value - size) <= _WINDOW * size)
    explained = {
        place for value in near if abs(value - (place := round(value / spacing)) * spacing) <= margin
    }
    return min((len(explained) + 0.5) * spacing / (2 * _WINDOW * size), 1.0)


def _worked(value: float, program: Program, terms: tuple[Term, ...]) -> Worked:
    operands = tuple(dict.fromkeys(term for term in terms if isinstance(term, Known)))
    stated = evaluate(program, [term.value if isinstance(term, Known) else term for term in terms])
    true = [term.true_value if isinstance(term, Known) else term for term in terms]
    known = [number for number in true if number is not None]
    truth = evaluate(program, known) if len(known) == len(true) else None
    return Worked(operands, value, truth * value / stated if stated and truth is not None else None, "")


def _fits(claim: Figure, *operands: Known) -> bool:
    """Whether these could be added up to the claim."""
    units = {claim.amount.unit, *(known.figure.amount.unit for known in operands)} - {""}
    return len(units) < 2 and not any(known.percentage for known in operands)


def _column_totals(claim: Figure, at_hand: Sequence[Known], pool: Pool) -> Iterator[_Result]:
    cells = (known.anchor or known for known in at_hand[: _CIRCLES[-1]])
    for column in dict.fromkeys(tuple(pool.column(cell)) for cell in cells):
        if len(column) > 2 and not claim.amount.is_percentage and _fits(claim, *column):
            yield sum(cell.value for cell in column), "n" + "n+" * (len(column) - 1), column


def _factors(words: str) -> set[int]:
    """The constants that a length of time in these words brings with it."""
    return {factor for hint, factors in _LENGTHS.items() if hint in words for factor in factors}


def _singles(claim: Figure, at_hand: Sequence[Known]) -> Iterator[_Result]:
    amount, words = claim.amount, claim.quote.lower()
    worded = _factors(words) | ({2} if _PER_PERSON.search(words) else set())
    for known in at_hand:
        held, value = known.figure.amount, known.value
        factors = worded | _factors(known.figure.label.per or " ".join(known.figure.label.name))
        if (other := converted(value, held.unit, amount.unit)) is not None:
            yield abs(other), "n", (known,)
        if amount.is_percentage and not held.unit and value < 1:
            yield 100 * (1 - value), DIFFERENCE, (1.0, known)
        if amount.is_money and known.figure.form == "json" and not (held.unit or held.decimals):
            # Payment services count in cents.
            yield value / 100, "n", (known,)
        for factor in sorted(factors) if known.percentage == amount.is_percentage else ():
            yield value * factor, PRODUCT, (known, float(factor))
            yield value / factor, QUOTIENT, (known, float(factor))


def _pairs(claim: Figure, at_hand: Sequence[Known]) -> Iterator[_Result]:
    amount = claim.amount
    may_be_percentage = amount.unit == "percent" or (claim.bare and not amount.unit)
    for pair in combinations(at_hand, 2):
        small, large = pair if pair[0].value < pair[1].value else pair[::-1]
        if small.percentage != large.percentage:
            yield from _with_a_rate(claim, *((small, large) if small.percentage else (large, small)))
            continue
        low, high = small.value, large.value
        addable = (
            (amount.is_percentage or not amount.unit) if small.percentage else _fits(claim, small, large)
        )
        if addable and amount.is_percentage <= small.percentage and low > tolerance(amount):
            yield high + low, SUM, (large, small)
            yield high - low, DIFFERENCE, (large, small)
        units = {small.figure.amount.unit, large.figure.amount.unit} - {""}
        if may_be_percentage and len(units) < 2:
            yield 100 * low / high, QUOTIENT, (small, large)
            yield 100 * (high - low) / low, CHANGE, (large, small, small)
            yield 100 * (high - low) / high, CHANGE, (large, small, large)
        if not (amount.is_percentage or small.percentage):
            yield from _products_and_ratios(claim, small, large)


def _products_and_ratios(claim: Figure, small: Known, large: Known) -> Iterator[_Result]:
    money = small.figure.amount.is_money + large.figure.amount.is_money
    if money < 2:
        yield small.value * large.value, PRODUCT, (small, large)
    if claim.amount.is_money and small.figure.form == "json" and small.value <= 100:
        yield small.value * large.value / 100, PRODUCT, (small, large)
    for top, bottom in ((large, small), (small, large)):
        if not (claim.amount.is_money and bottom.figure.amount.is_money):
            yield top.value / bottom.value, QUOTIENT, (top, bottom)


def _with_a_rate(claim: Figure, rate: Known, base: Known) -> Iterator[_Result]:
    if not claim.amount.is_percentage and _fits(claim, base):
        part = base.value * rate.value / 100
        yield part, PRODUCT, (base, rate)
        yield base.value + part, "nnnn/+*", (base, 1.0, rate, 100.0)
        yield base.value - part, "nnnn/-*", (base, 1.0, rate, 100.0)


def _threes(claim: Figure, at_hand: Sequence[Known]) -> Iterator[_Result]:
    for terms in permutations([known for known in at_hand if not known.percentage], 3):
        first, second, third = (known.value for known in terms)
        if first < second:
            continue
        yield first * second / third, "nn*n/", terms
        yield (first - second) * third, "nn-n*", terms
        if _fits(claim, terms[2]):
            yield first * second + third, "nn*n+", terms
        if second > third:
            yield first * second * third, "nn*n*", terms
        if _fits(claim, *terms):
            yield first + second + third, "nn+n+", terms
            yield abs(first + second - third), "nn+n-", terms
