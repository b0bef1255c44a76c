"""When two figures are the same amount: precision, scale and unit."""

from collections.abc import Iterator

from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.figure import Amount, Figure

THOUSANDS = (1e3, 1e6, 1e9)
THOUSANDTHS = (1e-3, 1e-6, 1e-9)
_LOOSEST_ROUNDING = 0.075
_TIMES_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 52, "day": 365, "hour": 8760}
_DAYS_IN = {"week": 7, "month": 30}
_SLIP = 0.001
_DIGITS_OF_A_BOUND = 3
_FARTHEST_BEYOND_A_BOUND = 1.25


def step(amount: Amount) -> float:
    """One in the last displayed digit."""
    return 10.0**-amount.decimals * (amount.scale or 1)


def tolerance(amount: Amount) -> float:
    """How far a value may be from an amount that is a rounding of it."""
    half = step(amount) * 0.500001
    if amount.decimals or amount.number % 10 or not amount.number:
        return half
    digits, shown = amount.digits, len(str(amount.units))
    # The zeros of 1,200 are exact unless it is hedged; those of 183,479,000 are not.
    if amount.bound or (digits >= 3 and shown - digits >= 2) or (digits == 2 and shown >= 7):
        return max(half, min(half * 10.0 ** (shown - digits), _LOOSEST_ROUNDING * amount.size))
    return half


def slip(amount: Amount) -> float:
    """How far off is still a rounding slip: one in the last digit, or 0.1%."""
    return max(1.500001 * step(amount), _SLIP * amount.size, tolerance(amount))


def within_bound(amount: Amount, value: float) -> bool:
    """A figure with many digits is a quotation, even after "up to"."""
    if amount.ends:
        return amount.ends[0] <= value <= amount.ends[1]
    if amount.digits > _DIGITS_OF_A_BOUND:
        return False
    return (amount.bound == "above" and value >= amount.size) or (
        amount.bound == "below" and value <= amount.size
    )


def satisfies(claim: Figure, known: Known, factor: float = 1) -> bool:
    """Whether a known figure meets the claim's bound. A limit is not the same as a looser limit."""
    stated, other = claim.amount, known.figure.amount
    limits = (stated.ends and other.ends) or stated.bound == other.bound
    return not limits and within_bound(claim.amount, known.value / factor)


def units_agree(claim: Figure, known: Known) -> bool:
    stated, other = claim.amount, known.figure.amount
    if stated.unit == other.unit:
        return True
    if stated.is_percentage:
        if other.is_percentage:
            return stated.unit == "percent" or known.figure.label.change or known.computed_in is not None
        return not other.unit and other.scale is None and known.figure.bare
    if other.is_percentage:
        return not stated.unit and stated.scale is None and (claim.bare or stated.decimals > 0)
    return not (stated.unit and other.unit)


def rebased(claim: Figure, known: Known) -> float | None:
    """If the two are rates for different lengths of time, what takes the known one to the claim's."""
    ours, theirs = claim.label.per, known.figure.label.per
    if ours != theirs and ours in _TIMES_A_YEAR and theirs in _TIMES_A_YEAR:
        days = _DAYS_IN.get(ours) if theirs == "day" else None
        return days or _TIMES_A_YEAR[theirs] / _TIMES_A_YEAR[ours]
    return None


def scales_agree(claim: Figure, known: Known, factor: float) -> bool:
    """Whether the claim's size times `factor` is a fair reading of it, beside this figure."""
    stated, other = claim.amount, known.figure
    if factor in (100, 0.01):
        fraction, percentage = (claim, other) if factor == 100 else (other, claim)
        return percentage.amount.is_percentage and not fraction.amount.unit and fraction.amount.decimals > 0
    if stated.is_percentage or other.amount.is_percentage:
        # A column of percentages may stand, with no signs, under a caption that is meant for its neighbours.
        return factor == (1 if other.amount.unit or other.amount.scale else other.caption_scale or 1)
    if factor == 1:
        return True
    if factor < 1:
        return not known.scaled or (
            other.amount.scale is None and other.caption_scale is not None and not _tabled(known)
        )
    if stated.scale is not None:
        return False
    if other.amount.scale is None and other.caption_scale == factor:
        return True
    return known.value > abs(other.amount.number) and (claim.bare or claim.caption_scale == factor)


def _tabled(known: Known) -> bool:
    return known.figure.form in ("row", "json")


def _factors(claim: Figure) -> tuple[float, ...]:
    stated = claim.amount
    if stated.is_percentage:
        return (1, 0.01, 1e3, 1e6)
    if stated.scale is not None:
        return (1, *THOUSANDTHS)
    fraction = (100,) if stated.decimals and not stated.unit else ()
    return (1, *THOUSANDS, *fraction, *(THOUSANDTHS if stated.size >= 1e4 else ()))


def same_amounts(pool: Pool, claim: Figure) -> Iterator[tuple[Known, float]]:
    """Each known figure that the claim could be a copy or a rounding of, with the factor between them."""
    stated = claim.amount
    size, margin = stated.size, tolerance(stated)
    low, high = size - margin, size + margin
    if stated.bound == "above" and not stated.ends:
        low, high = (
            size - step(stated) / 2,
            max(high, min(size + 2 * margin, size * _FARTHEST_BEYOND_A_BOUND)),
        )
    elif stated.bound == "below" and not stated.ends:
        low, high = min(low, max(size - 2 * margin, size / _FARTHEST_BEYOND_A_BOUND)), size + step(stated) / 2
    for factor in _factors(claim) if size else (1,):
        for known in pool.between(low * factor, high * factor, claim.label):
            if units_agree(claim, known) and scales_agree(claim, known, factor) and not rebased(claim, known):
                yield known, factor


def nearest_factor(claim: Figure, known: Known) -> float:
    """Of the fair readings of the claim, the one that brings it closest to this figure."""
    size = claim.amount.size
    fair = [factor for factor in _factors(claim) if scales_agree(claim, known, factor)]
    return min(fair, key=lambda factor: distance(size * factor, known.value), default=1)


def distance(first: float, second: float) -> float:
    """From 0 for equal sizes, towards 1."""
    return abs(first - second) / (max(abs(first), abs(second)) or 1)
