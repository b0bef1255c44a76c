import pytest
from hypothesis import given
from hypothesis import strategies as st

from snowcheck.report.trail import excerpt, true_value_in
from snowcheck.report.wording import percent


@pytest.mark.parametrize(
    ("quote", "expected", "lit"),
    [
        ("Revenue was $840 million.", "$840 million", "Revenue was [$840 million]."),
        ("Revenue | 2025 | 1,312", "$1,312 million", "Revenue | 2025 | [1,312]"),
        ("Of 1,545 parcels, 45 were late.", "45", "Of 1,545 parcels, [45] were late."),
        ("It matures on May 3, 2026.", "May 3, 2026", "It matures on [May 3, 2026]."),
        ("Up 14.5%.", "14", None),
        ("45 in May and 45 in June.", "45", None),
        ("Due 2026-05-03, in 3 parts.", "May 3, 2026", None),
        ("Revenue was flat.", None, None),
    ],
)
def test_the_true_value_is_lit_only_where_it_is_certain(quote, expected, lit):
    span = true_value_in(quote, expected)
    assert (span and f"{quote[: span[0]]}[{quote[span[0] : span[1]]}]{quote[span[1] :]}") == lit


@given(st.text("ab \n", max_size=300), st.text("ab \n", max_size=300), st.integers(3, 120))
def test_an_excerpt_keeps_its_span_and_stays_on_one_line_within_its_width(before, after, width):
    part = excerpt(f"{before}48%{after}", len(before), len(before) + 3, width)
    line = part.before + part.text + part.after
    assert part.text == "48%"
    assert len(line) <= width
    assert "\n" not in line


@pytest.mark.parametrize(("share", "shown"), [(0, "0%"), (0.001, "<1%"), (0.999, ">99%"), (1, "100%")])
def test_a_share_is_never_rounded_to_all_or_nothing(share, shown):
    assert percent(share) == shown
