from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from snowcheck.analysis.rates import Z_95, change, rate, wilson

COUNTS = st.integers(1, 100_000).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))


@pytest.mark.parametrize(
    ("count", "total", "low", "high"),
    [(1, 1, 0.2065, 1), (0, 10, 0, 0.2775), (5, 10, 0.2366, 0.7634), (81, 263, 0.2553, 0.3662)],
)
def test_known_wilson_intervals(count, total, low, high):
    assert wilson(count, total) == approx((low, high), abs=5e-5)


@given(COUNTS)
def test_each_end_is_where_the_score_test_starts_to_reject(counts):
    count, total = counts
    low, high = wilson(count, total)
    assert 0 <= low <= count / total <= high <= 1
    assert (low == 0, high == 1) == (count == 0, count == total)
    for end in {low, high} - {0, 1}:
        assert abs(count / total - end) / (end * (1 - end) / total) ** 0.5 == approx(Z_95)


@pytest.mark.parametrize("total", [10, 40, 200])
def test_the_interval_holds_the_true_rate_about_95_times_in_100(total):
    intervals = [wilson(count, total) for count in range(total + 1)]
    truths = [percent / 100 for percent in range(1, 100)]
    held = sum(
        comb(total, count) * truth**count * (1 - truth) ** (total - count)
        for truth in truths
        for count, (low, high) in enumerate(intervals)
        if low <= truth <= high
    )
    assert held / len(truths) == approx(0.95, abs=0.006)


def test_no_cases_give_no_rate_and_few_are_called_few():
    assert (rate(0, 0).value, rate(0, 0).ci_low, rate(0, 0).too_little_data) == (None, None, True)
    assert [rate(1, total).too_little_data for total in (9, 10)] == [True, False]


def test_the_interval_of_a_difference_is_built_from_the_two_wilson_intervals():
    # 48/80 is 60% (49.05 to 70.04), and 56/70 is 80% (69.18 to 87.70).
    found = change(rate(48, 80), rate(56, 70), higher_is_better=True)
    assert (found.difference, found.ci_low, found.ci_high) == approx((0.2, 0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize(
    ("before", "after", "higher_is_better", "verdict"),
    [
        ((48, 80), (56, 70), True, "better"),
        ((48, 80), (56, 70), False, "worse"),
        ((56, 70), (48, 80), False, "better"),
        ((6, 10), (8, 10), True, "no_clear_change"),
        ((0, 500), (9, 9), True, "too_little_data"),
        ((0, 0), (50, 50), True, "too_little_data"),
    ],
)
def test_a_change_is_called_only_if_chance_is_ruled_out(before, after, higher_is_better, verdict):
    assert change(rate(*before), rate(*after), higher_is_better).verdict == verdict
