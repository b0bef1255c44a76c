"""A total under the lines of the output that it adds up."""

from collections.abc import Sequence

from snowcheck.checks.figures.display import tidy
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.values import step, tolerance
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.figure import Figure

_FEWEST_PARTS = 2


def total_of(claim: Figure, above: Sequence[Known]) -> tuple[Worked, bool] | None:
    """The sum of the last few lines that gives the claim, or else of all of them, and whether it does."""
    if "sum" not in claim.label.cues or len(above) < _FEWEST_PARTS:
        return None
    for count in range(_FEWEST_PARTS, len(above) + 1):
        worked = _added(above[-count:])
        # Parts that were rounded for display need not add up to the last digit.
        rounding = sum(step(part.figure.amount) / 2 for part in worked.operands if part.figure.amount.scale)
        if abs(worked.exact - claim.amount.size) <= tolerance(claim.amount) + rounding:
            return worked, True
    return _added(above), False


def _added(parts: Sequence[Known]) -> Worked:
    true = [part.sign * part.true_value for part in parts if part.true_value is not None]
    working = " + ".join(tidy(part.figure.amount.text) for part in parts)
    exact = abs(sum(part.sign * part.value for part in parts))
    return Worked(tuple(parts), exact, abs(sum(true)) if len(true) == len(parts) else None, working)
