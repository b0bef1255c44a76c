"""Shares of counts, with what is known of their precision."""

from math import hypot, sqrt
from typing import Literal

from msgspec import Struct

# The normal quantile of a two-sided 95% interval. store/views.sql holds the same value.
Z_95 = 1.959963984540054
# A rate of fewer cases than this is called too little data: its interval can span over 50 points.
ENOUGH_CASES = 10


class Rate(Struct, frozen=True):
    """`count` of `total`, with the 95% Wilson interval. The shares are None if the total is 0."""

    count: int
    total: int
    value: float | None
    ci_low: float | None
    ci_high: float | None
    too_little_data: bool


class Change(Struct, frozen=True):
    """After minus before, with its 95% interval. The differences are None if a side has no cases."""

    before: Rate
    after: Rate
    difference: float | None
    ci_low: float | None
    ci_high: float | None
    # Better or worse only if the interval leaves out zero.
    verdict: Literal["better", "worse", "no_clear_change", "too_little_data"]


def wilson(count: float, total: float) -> tuple[float, float]:
    """The 95% Wilson score interval of count / total. With no cases, nothing is ruled out."""
    if not total:
        return 0.0, 1.0
    centre = count + Z_95**2 / 2
    margin = Z_95 * sqrt(count * max(total - count, 0) / total + Z_95**2 / 4)
    scale = total + Z_95**2
    return (centre - margin) / scale if count else 0.0, (centre + margin) / scale if count < total else 1.0


def rate(count: int, total: int, enough: int = ENOUGH_CASES) -> Rate:
    if not total:
        return Rate(count, total, None, None, None, True)
    return Rate(count, total, count / total, *wilson(count, total), total < enough)


def change(before: Rate, after: Rate, higher_is_better: bool) -> Change:
    """The interval is Newcombe's, which is built from the two Wilson intervals."""
    if before.value is None or after.value is None:
        return Change(before, after, None, None, None, "too_little_data")
    before_low, before_high = wilson(before.count, before.total)
    after_low, after_high = wilson(after.count, after.total)
    difference = after.value - before.value
    low = difference - hypot(after.value - after_low, before_high - before.value)
    high = difference + hypot(after_high - after.value, before.value - before_low)
    measured = before, after, difference, low, high
    if before.too_little_data or after.too_little_data:
        return Change(*measured, "too_little_data")
    if low <= 0 <= high:
        return Change(*measured, "no_clear_change")
    return Change(*measured, "better" if (difference > 0) == higher_is_better else "worse")
