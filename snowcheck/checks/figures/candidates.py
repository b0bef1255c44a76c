"""The arithmetic that a claim's words could stand for, each with a cost for how far-fetched it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations, permutations, product

from snowcheck.checks.figures.alignment import timing
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.operands import Costed
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.expressions import Program, compile_shape
from snowcheck.claims.figure import Figure
from snowcheck.claims.vocabulary import Vocabulary

# A constant stands among the operands as a plain number.
Term = Known | float
Candidate = tuple[float, Program, tuple[Term, ...]]
Lookup = Callable[[frozenset[str]], Sequence[Costed]]

DIFFERENCE, SUM, QUOTIENT, PRODUCT = "nn-", "nn+", "nn/", "nn*"
CHANGE = "nn-n/"
# How many operands are paired in the first search.
NEAREST = 12
_MOST_IN_THREES = 9
_MOST_SERIES = 8
_HALF_A_YEAR = 6
_LONGEST_COLUMN = 60
_REMAINDER = ("difference", "negation")


def series(claim: Figure, operands: Sequence[Costed]) -> list[tuple[float, Known, Known]]:
    """Pairs that are one thing at two times, as (cost, newer, older)."""
    by_name: dict[object, list[Costed]] = {}
    for cost, known in operands:
        label = known.figure.label
        by_name.setdefault((label.name, known.figure.amount.is_percentage), []).append((cost, known))
    period, found = claim.label.period, []
    for group in by_name.values():
        for (first_cost, first), (second_cost, second) in combinations(group[:_MOST_SERIES], 2):
            new, old = newer_first(first, second)
            new_period, old_period = new.figure.label.period, old.figure.label.period
            apart = new_period.order[0] - old_period.order[0]
            cost = first_cost + second_cost + 0.6 * (timing(period, new_period) < 0)
            cost += 0.4 * (timing(period, old_period) < 0 if len(period.years) > 1 else apart > 1)
            cost += 0.3 * (new_period == old_period and bool(new_period)) + 0.2 * (not _together(new, old))
            found.append((cost, new, old))
    return sorted(found, key=lambda pair: pair[0])


def newer_first(first: Known, second: Known) -> tuple[Known, Known]:
    one, other = first.figure.label, second.figure.label
    if one.period and other.period and one.period.order != other.period.order:
        return (first, second) if one.period.order > other.period.order else (second, first)
    return (second, first) if "earlier" in one.cues else (first, second)


def is_ordered(new: Known, old: Known) -> bool:
    """Whether the text says which came first."""
    one, other = new.figure.label, old.figure.label
    if one.period.years and other.period.years:
        return one.period.order > other.period.order
    if one.period and other.period and not (one.period.years or other.period.years):
        # Further apart, the two may lie either side of a new year.
        return 0 < one.period.order[1] - other.period.order[1] <= _HALF_A_YEAR
    return "earlier" in other.cues and "earlier" not in one.cues and _together(new, old)


def _together(first: Known, second: Known) -> bool:
    return first.origin == second.origin and first.figure.row == second.figure.row


def over_time(claim: Figure, pairs: Sequence[tuple[float, Known, Known]]) -> Iterator[Candidate]:
    amount, cues = claim.amount, claim.label.cues
    moved = 0.0 if claim.label.change or "difference" in cues else 0.6
    for cost, new, old in pairs:
        rates = new.figure.amount.is_percentage
        if rates and not (amount.unit or amount.scale or moved):
            yield cost, DIFFERENCE, (new, old)
        if amount.is_percentage == rates:
            yield cost + moved, DIFFERENCE, (new, old)
            yield cost + (0.1 if "sum" in cues and moved else 0.9), SUM, (new, old)
            yield cost + (0 if "mean" in cues else 1), "nn+n/", (new, old, 2.0)
        if amount.unit == "percent":
            yield cost + moved + 0.2 * rates + 0.2 * ("compound" in cues), CHANGE, (new, old, old)
            if not (is_ordered(new, old) and claim.label.direction):
                yield cost + moved + 0.7, CHANGE, (old, new, new)
            years = new.figure.label.period.order[0] - old.figure.label.period.order[0]
            if 1 < years < 100:
                yield (
                    cost + (0 if "compound" in cues else 0.8),
                    "nn/nn/^n-",
                    (new, old, 1.0, float(years), 1.0),
                )
        # Three times as many is growth of 200%, and not of 300%.
        if (amount.unit in ("times", "") or (amount.unit == "percent" and moved)) and not amount.scale:
            yield cost + (0.1 if amount.unit == "times" else 0.9), QUOTIENT, (new, old)


def across(claim: Figure, operands: Sequence[Costed], most: int) -> Iterator[Candidate]:
    """Operations on two different things."""
    amount, cues = claim.amount, claim.label.cues
    moved = 0.6 if claim.label.change else 0.0
    for (first_cost, first), (second_cost, second) in combinations(in_period(claim, operands)[:most], 2):
        one, other = first.figure.amount, second.figure.amount
        clash = timing(first.figure.label.period, second.figure.label.period) < 0
        cost = first_cost + second_cost + 0.5 * clash
        small, large = (first, second) if first.value < second.value else (second, first)
        if one.is_percentage != other.is_percentage:
            yield from _with_a_rate(claim, cost, *((first, second) if one.is_percentage else (second, first)))
            continue
        if amount.is_percentage == one.is_percentage and _addable(claim, first) and _addable(claim, second):
            yield cost + moved + (0.1 if "sum" in cues else 0.5), SUM, (first, second)
            yield cost + (0.5 if cues.isdisjoint(_REMAINDER) else 0.1), DIFFERENCE, (large, small)
            if "mean" in cues:
                yield cost + 0.1, "nn+n/", (first, second, 2.0)
        if amount.unit == "percent" and (one.unit == other.unit or not (one.unit and other.unit)):
            cost += 0.6 * one.is_percentage - 0.2 * (first.figure.form == "row" and _together(first, second))
            yield cost + moved + (0.1 if "share" in cues else 0.3), QUOTIENT, (small, large)
            if not moved or first.figure.label.name != second.figure.label.name:
                yield cost + moved + 0.8, QUOTIENT, (large, small)
            # One thing at two times has a base, which `over_time` knows.
            if first.figure.label.name != second.figure.label.name or not is_ordered(
                *newer_first(first, second)
            ):
                yield cost + 1 - moved, CHANGE, (small, large, large)
                yield cost + 1 - moved, CHANGE, (large, small, small)
            yield cost + 1, "nnn+/", (small, small, large)
        elif not amount.is_percentage:
            yield from _ratios_and_products(claim, cost + moved, small, large)


def _ratios_and_products(claim: Figure, cost: float, small: Known, large: Known) -> Iterator[Candidate]:
    amount, one, other = claim.amount, small.figure.amount, large.figure.amount
    worded = "share" in claim.label.cues or amount.unit == "times" or claim.label.per
    yield cost + (0.2 if worded else 0.6), QUOTIENT, (large, small)
    yield cost + (0.2 if worded else 0.6), QUOTIENT, (small, large)
    if not (one.is_money and other.is_money):
        yield cost + 0.6, PRODUCT, (small, large)
    elif amount.unit == one.unit != other.unit:
        # The smaller is an exchange rate.
        yield min(cost, 0.4), PRODUCT, (large, small)


def _with_a_rate(claim: Figure, cost: float, rate: Known, base: Known) -> Iterator[Candidate]:
    if claim.amount.is_percentage or not _addable(claim, base):
        return
    yield cost + 0.2, "nn*n/", (base, rate, 100.0)
    yield cost + 0.7, "nnnn/+*", (base, 1.0, rate, 100.0)
    yield cost + 0.7, "nnnn/-*", (base, 1.0, rate, 100.0)
    yield cost + 0.9, "nn/n*", (base, rate, 100.0)
    yield cost + 0.9, "nnnn/+/", (base, 1.0, rate, 100.0)


def _addable(claim: Figure, known: Known) -> bool:
    stated, other = claim.amount, known.figure.amount
    return stated.unit == other.unit or not (stated.unit and other.unit) or stated.is_percentage


def in_period(claim: Figure, operands: Sequence[Costed]) -> list[Costed]:
    period = claim.label.period
    costed = [(cost + 0.5 * (timing(period, k.figure.label.period) < 0), k) for cost, k in operands]
    return sorted(costed, key=lambda operand: operand[0])


def totals(claim: Figure, operands: Sequence[Costed]) -> Iterator[Candidate]:
    """Sums and means of a whole row, list or series."""
    cues = claim.label.cues
    groups: dict[object, list[Costed]] = {}
    for cost, known in operands:
        figure = known.figure
        if figure.amount.is_percentage == claim.amount.is_percentage:
            groups.setdefault(figure.label.name, []).append((cost, known))
            groups.setdefault((known.origin, figure.label.period, figure.amount.unit), []).append(
                (cost, known)
            )
    for group in groups.values():
        for members in (group, group[:3], group[:4]) if len(group) > 2 else ():
            cost = 2 * sum(cost for cost, _ in members) / len(members)
            terms = tuple(known for _, known in members)
            added = "n" + "n+" * (len(terms) - 1)
            yield cost + (0.2 if "sum" in cues else 0.8), added, terms
            yield cost + (0.1 if "mean" in cues else 1.2), added + "n/", (*terms, float(len(terms)))


def complements(claim: Figure, operands: Sequence[Costed]) -> Iterator[Candidate]:
    """The rest of a whole: 3% failed, so 97% did not."""
    for cost, known in (
        operands[:NEAREST] if claim.amount.unit == "percent" and not claim.label.change else ()
    ):
        if known.figure.amount.unit == "percent" and known.value < 100 and not known.figure.label.change:
            yield cost + 0.8, DIFFERENCE, (100.0, known)


def equal_parts(claim: Figure, operands: Sequence[Costed], pool: Pool) -> Iterator[Candidate]:
    """The total of two parts that are the same, which stand among the operands only once."""
    for cost, known in operands[:NEAREST] if "sum" in claim.label.cues else ():
        if known.kind == "source" and known.percentage == claim.amount.is_percentage:
            same = pool.between(known.value, known.value, claim.label)
            if any(other is not known and other.kind == "source" for other in same):
                yield cost + 0.2, SUM, (known, known)


def of_a_column(claim: Figure, operands: Sequence[Costed], pool: Pool) -> Iterator[Candidate]:
    """A named cell's share of its column, or the column's sum or mean, though no other row is named."""
    cues = claim.label.cues
    unworded = 0.55 if cues & {"share", "sum", "mean"} else 1.0
    for cost, known in in_period(claim, operands)[:4]:
        cell = known.anchor or known
        column = tuple(known if other is cell else other for other in pool.column(cell))
        if 1 < len(column) <= _LONGEST_COLUMN:
            added = "n" + "n+" * (len(column) - 1)
            if claim.amount.is_percentage and not known.percentage:
                yield cost + unworded, f"n{added}/", (known, *column)
            elif not known.percentage or "mean" in cues:
                mean = "mean" in cues
                yield cost + unworded, added + "n/" * mean, (*column, *[float(len(column))] * mean)


def longer(
    claim: Figure, operands: Sequence[Costed], pairs: Sequence[tuple[float, Known, Known]]
) -> Iterator[Candidate]:
    """Three and four operands. These are many, so only a precise figure can be told from chance."""
    amount = claim.amount
    quotient = amount.is_percentage or not (amount.is_money or amount.scale)
    plain = [(cost, k) for cost, k in in_period(claim, operands) if not k.figure.amount.is_percentage]
    for chosen in permutations(plain[:_MOST_IN_THREES], 3):
        (first_cost, first), (second_cost, second), (third_cost, third) = chosen
        if first.value < second.value:
            continue
        cost, terms = first_cost + second_cost + third_cost + 1, (first, second, third)
        if quotient:
            yield cost, "nn+n/", terms
            yield cost, "nn-n/", terms
        if not amount.is_percentage:
            yield cost, "nn+n-", terms
            if second.value >= third.value:
                yield cost - 0.3, "nn+n+", terms
    for (first_cost, new, old), (second_cost, other_new, other_old) in permutations(pairs[:_MOST_SERIES], 2):
        cost = (first_cost + second_cost) / 2 + 1
        if quotient:
            yield cost, "nn/nn/-", (new, other_new, old, other_old)
            yield cost, "nnn+n//", (new, other_new, other_old, 2.0)
            yield cost, "nn-nn-/", (new, old, other_new, other_old)
            yield cost, "nn+nn+/n-", (new, other_new, old, other_old, 1.0)
            yield cost, "nn-n/nn-n/-", (new, old, old, other_new, other_old, other_old)
        if not amount.is_percentage:
            yield cost, "nn+n-n-", (new, other_new, old, other_old)
            yield cost, "nn-nn--", (new, other_new, old, other_old)


@cache
def _definitions(
    vocabulary: Vocabulary,
) -> list[tuple[frozenset[str], Program, list[frozenset[str] | float]]]:
    def terms(name: str) -> frozenset[str]:
        return frozenset(vocabulary.lexicon.read(name).terms)

    found = []
    for name, formulas in vocabulary.ratios.items():
        for formula in formulas:
            operand = re.compile(r"\{([^}]+)\}|(\d+)")
            parts = [terms(words) if words else float(number) for words, number in operand.findall(formula)]
            if program := compile_shape(operand.sub("n", formula)):
                found.append((terms(name), program, parts))
    return found


def defined(claim: Figure, vocabulary: Vocabulary, lookup: Lookup) -> Iterator[Candidate]:
    """The standard ratios that the claim names, with their operands found by name."""
    for name, program, parts in _definitions(vocabulary):
        if name <= claim.label.around and not name.isdisjoint(claim.label.name):
            distinct = list(dict.fromkeys(part for part in parts if isinstance(part, frozenset)))
            for chosen in product(*(lookup(part) for part in distinct)):
                known = dict(zip(distinct, (operand for _, operand in chosen), strict=True))
                periods = [operand.figure.label.period for operand in known.values()]
                cost = sum(cost for cost, _ in chosen) + 0.6 * claim.label.change
                cost += 0.8 * any(timing(one, other) < 0 for one, other in combinations(periods, 2))
                yield cost, program, tuple(part if isinstance(part, float) else known[part] for part in parts)
