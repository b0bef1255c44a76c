"""Traces a claim through calculator calls to the figures that went into them."""

from collections.abc import Sequence

from msgspec.structs import replace

from snowcheck.checks.figures.alignment import matches
from snowcheck.checks.figures.evidence import Calculation
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.outcomes import Outcomes
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.values import THOUSANDS, THOUSANDTHS, tolerance
from snowcheck.checks.figures.written import Working, is_constant
from snowcheck.claims.figure import Figure

_FROM_CODE = "it comes from code that a model wrote"
# What a tool such as `divide(a, b)` or `growth(old, new)` may have done with two arguments.
_USUAL = (
    ("nn+", (0, 1)),
    ("nn-", (0, 1)),
    ("nn*", (0, 1)),
    ("nn/", (0, 1)),
    ("nn/", (1, 0)),
    ("nn-n/", (0, 1, 1)),
    ("nn-n/", (1, 0, 0)),
)


def gave(call: Calculation, claim: Figure) -> bool:
    amount = claim.amount
    factors = (1, 100) if amount.is_percentage else (1, *THOUSANDS, *THOUSANDTHS)
    margin = tolerance(amount)
    return any(
        abs(result.size * factor - amount.size) <= margin for result in call.results for factor in factors
    )


def calculated(pool: Pool, claim: Figure, calls: Sequence[Calculation], outcomes: Outcomes) -> Known | None:
    """None if no call gave the claim, or if one of its arguments was made up."""
    for place in reversed(range(len(calls))):
        call = calls[place]
        if not gave(call, claim):
            continue
        operands = [_operand(pool, figure, calls[:place], outcomes) for figure in call.operands]
        traced = [known for known in operands if known]
        if all(known or is_constant(figure) for known, figure in zip(operands, call.operands, strict=True)):
            return outcomes.computed(claim, traced, claim.amount.size, _truth(call, claim, operands))
        if call.is_code:
            tainted = [known for known in traced if known.roots]
            return (
                outcomes.computed(claim, tainted, claim.amount.size, None)
                if tainted
                else outcomes.unchecked(claim, _FROM_CODE)
            )
        return None
    return None


def _operand(pool: Pool, figure: Figure, earlier: Sequence[Calculation], outcomes: Outcomes) -> Known | None:
    if is_constant(figure):
        return None
    if found := matches(pool, figure):
        return outcomes.restated(figure, found[0])
    # A rate is often passed as a multiplier: 1.08 for 8%.
    rate = replace(figure.amount, number=round(abs(figure.amount.number - 1), 9))
    if figure.amount.decimals and (found := matches(pool, replace(figure, amount=rate))):
        return replace(outcomes.restated(figure, found[0]), truth=None)
    return calculated(pool, figure, earlier[-3:], outcomes)


def _truth(call: Calculation, claim: Figure, operands: Sequence[Known | None]) -> float | None:
    whole = range(len(operands))
    for program, places in [(call.program, whole)] if call.program else _USUAL if len(operands) == 2 else ():
        working = Working(program, [call.operands[p] for p in places], [operands[p] for p in places])
        worked = working.closest(claim)
        if worked and abs(worked.exact - claim.amount.size) <= tolerance(claim.amount):
            return worked.truth
    return None
