"""Shares of counts, with what is known of their precision."""

from math import sqrt

from msgspec import Struct

# The normal quantile of a two-sided 95% interval. store/views.sql holds the same value.
Z_95 = 1.959963984540054
# A rate of fewer cases than this is called too little data: its interval spans up to half the scale.
ENOUGH_CASES = 10


class Rate(Struct, frozen=True):
    """`count` of `total`, with the 95% Wilson interval. The shares are None if the total is 0."""

    count: int
    total: int
    value: float | None
    ci_low: float | None
    ci_high: float | None
    too_little_data: bool


def wilson(count: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval of count / total. With no cases, nothing is ruled out."""
    if not total:
        return 0.0, 1.0
    centre = count + Z_95**2 / 2
    margin = Z_95 * sqrt(count * (total - count) / total + Z_95**2 / 4)
    scale = total + Z_95**2
    return (centre - margin) / scale if count else 0.0, (centre + margin) / scale if count < total else 1.0


def rate(count: int, total: int, enough: int = ENOUGH_CASES) -> Rate:
    if not total:
        return Rate(count, total, None, None, None, True)
    return Rate(count, total, count / total, *wilson(count, total), total < enough)


def difference(before: Rate, after: Rate) -> tuple[float, float, float] | None:
    """After minus before, and its 95% interval by Newcombe's method. None if either has no cases."""
    if not (before.total and after.total):
        return None
    old, new = before.count / before.total, after.count / after.total
    old_low, old_high = wilson(before.count, before.total)
    new_low, new_high = wilson(after.count, after.total)
    change = new - old
    below = sqrt((new - new_low) ** 2 + (old_high - old) ** 2)
    above = sqrt((new_high - new) ** 2 + (old - old_low) ** 2)
    return change, change - below, change + above
