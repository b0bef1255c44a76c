from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise

import pytest
from msgspec.structs import replace

from snowcheck.model.findings import Crossing
from snowcheck.report.html import trend
from snowcheck.report.html.flow import Flow
from snowcheck.report.html.flow_layout import WIDTH, diagram
from snowcheck.report.html.overview import Slice
from tests.report.records import audit_of, chain, corrected_run, faulty_run, render, run_of


def diagram_of(*runs):
    flow = Flow()
    for run in runs:
        flow.add(run)
    return diagram(flow)


def run_through(*stages):
    found = replace(
        faulty_run().hallucinations[0],
        origin=stages[0],
        states=dict.fromkeys(stages, "raw"),
        crossings=tuple(Crossing(a, b, "escaped", "raw", "raw") for a, b in pairwise(stages)),
    )
    return run_of("r", chain(dict.fromkeys(stages, "")), (), (found,))


def test_the_flow_counts_errors_and_leaves_warnings_out():
    drawn = diagram_of(faulty_run("a"), faulty_run("b"), corrected_run(), faulty_run(severity="warning"))
    assert [(column.name, column.caption) for column in drawn.columns] == [
        ("collector", "3 born here"),
        ("analyst", ""),
        ("writer", ""),
        ("reviewer", ""),
        ("Shipped", "2 of 3"),
    ]
    assert sorted(node.title for node in drawn.nodes) == [
        "1 error corrected in analyst",
        "2 errors derived in analyst",
        "2 errors invisible in reviewer",
        "2 errors narrative in writer",
        "2 errors shipped as invisible",
        "3 errors raw in collector",
    ]


def test_an_error_that_takes_both_sides_of_a_branch_counts_once_where_they_join():
    crossings = (
        Crossing("collector", "analyst", "escaped", "raw", "derived"),
        Crossing("collector", "writer", "escaped", "raw", "narrative"),
        Crossing("analyst", "reviewer", "escaped", "derived", "invisible"),
        Crossing("writer", "reviewer", "escaped", "narrative", "invisible"),
    )
    drawn = diagram_of(faulty_run(crossings=crossings))
    assert {node.errors for node in drawn.nodes} == {1}
    assert len(drawn.ribbons) == 5


def test_runs_that_disagree_about_the_order_are_both_drawn():
    drawn = diagram_of(run_through("a", "b"), run_through("b", "a"))
    assert [column.name for column in drawn.columns] == ["a", "b", "Shipped"]
    assert len(drawn.ribbons) == 4


def test_a_long_chain_stays_on_the_page_and_says_what_it_left_out():
    drawn = diagram_of(run_through(*(f"s{n}" for n in range(40))))
    assert drawn.stages_left_out == 31
    assert all(0 < node.x < WIDTH and 0 < node.y < drawn.height for node in drawn.nodes)


def test_a_trend_is_scaled_by_errors_a_run():
    chart = trend.chart([Slice("2026-03-01", 40, 14, 4, 30, 15), Slice("2026-03-02", 10, 1, 0, 0, 0)])
    first, second = chart.points
    assert (chart.top, first.errors, first.shipped, second.errors) == pytest.approx((0.4, 0.875, 0.25, 0.25))
    assert first.rate[:3] == pytest.approx((0.5, 0.3315, 0.6685), abs=1e-4)
    assert second.rate is None


def test_one_period_is_no_trend():
    assert trend.chart([Slice("2026-03-01", 40, 14, 4, 30, 15)]) is None


def test_an_audit_draws_its_trend_from_the_runs_own_days_in_utc():
    def at(run, time):
        return replace(run, stages=tuple(replace(stage, time=time) for stage in run.stages))

    late = datetime(2026, 3, 1, 23, tzinfo=timezone(timedelta(hours=-5)))
    runs = (
        at(faulty_run(), datetime(2026, 3, 1, tzinfo=UTC)),
        at(corrected_run(), late),
        faulty_run("undated"),
    )
    html = render("html", audit_of(*runs))
    assert "2026-03-01: 3 of 3 escaped, in 1 run" in html
    assert "2026-03-02: 0 of 1 escaped, in 1 run" in html
