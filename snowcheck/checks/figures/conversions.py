"""A figure that is one known figure in other terms: another unit, length of time, or a growth factor."""

from collections.abc import Callable, Sequence
from functools import partial

from snowcheck.checks.figures.display import as_in_evidence
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.operands import Costed
from snowcheck.checks.figures.units import converted
from snowcheck.checks.figures.values import distance, rebased, step, tolerance, units_agree
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.figure import Figure

_MOST_TRIED = 8
_FARTHEST_MISS = 0.8
_PLAINLY_NAMED = 0.1


def conversion(claim: Figure, operands: Sequence[Costed]) -> tuple[Worked, bool, float] | None:
    """The conversion, whether the claim follows from it, and its cost."""
    amount = claim.amount
    wrong = None
    for cost, known in operands[:_MOST_TRIED]:
        convert = _converter(claim, known)
        value = convert(known.sign * known.value) if convert else None
        if convert is None or value is None:
            continue
        truth = None if known.true_value is None else convert(known.sign * known.true_value)
        worked = Worked((known,), abs(value), truth and abs(truth), f"converting {as_in_evidence(known)}")
        # The figure that it was converted from is itself rounded.
        if abs(abs(value) - amount.size) <= max(2 * tolerance(amount), 0.01 * amount.size):
            return worked, True, cost
        near = distance(abs(value), amount.size) < _FARTHEST_MISS or amount.size == known.value
        if cost <= _PLAINLY_NAMED and near:
            wrong = wrong or (worked, False, cost)
    return wrong


def _converter(claim: Figure, known: Known) -> Callable[[float], float | None] | None:
    amount = claim.amount
    if (factor := rebased(claim, known)) and units_agree(claim, known):
        return lambda value: value * factor
    if claim.role == "operand" and known.percentage and amount.decimals and not amount.unit:
        # 1.2 stands for growth of 20%, and 0.85 for 15% off.
        sign = 1 if amount.size > 1 else -1
        if abs(1 + sign * known.value / 100 - amount.size) < min(step(amount), 0.001):
            return lambda value: 1 + sign * known.sign * value / 100
    return partial(converted, unit=known.figure.amount.unit, to_unit=amount.unit)
