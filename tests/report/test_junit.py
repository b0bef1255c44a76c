from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from snowcheck.model.errors import Problem
from snowcheck.model.summary import Ruling
from tests.report.records import audit_of, clean_run, faulty_run, render, unchecked_run


def suite_of(audit, ruling=None):
    return ElementTree.fromstring(render("junit", audit, ruling)).find("testsuite")


def results(suite):
    return {
        case.get("name"): next((child.tag for child in case if child.tag != "system-out"), "passed")
        for case in suite
    }


def test_each_run_is_a_test_and_the_totals_add_up():
    runs = (clean_run(), unchecked_run(), faulty_run(), faulty_run("mild", severity="warning"))
    suite = suite_of(audit_of(*runs, problems=[Problem("a.jsonl", 12, "not JSON")]))
    assert results(suite) == {
        "policy": "failure",
        "a.jsonl:12": "error",
        "april": "passed",
        "july": "skipped",
        "may": "failure",
        "mild": "passed",
    }
    assert [suite.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["6", "2", "1", "1"]


def test_a_failure_gives_the_file_the_evidence_and_the_trail():
    case = suite_of(audit_of(faulty_run())).find("testcase[@name='may']")
    assert (case.get("classname"), case.get("file")) == ("depot", "traces/depot.jsonl")
    assert case.find("failure").text.splitlines() == [
        "shipped error ee4d988c65de (contradicted-figure): "
        "Parcels in May is 5,400 in the evidence, not 7,400.",
        '  Evidence (scan-log): "The depot scanned 5,400 parcels in May."',
        '  collector (raw): "7,400", should be 5,400',
        '  analyst (derived): "48%", should be 8%',
        '  writer (narrative): "48%", should be 8%',
        '  reviewer (invisible): "Approved"',
        "  Escaped: collector → analyst → writer → reviewer",
    ]


@pytest.mark.parametrize("runs", [(), (unchecked_run(),)])
@pytest.mark.parametrize("ruling", [Ruling(0), Ruling(2, ("Nothing could be checked.",))])
def test_nothing_passes_when_nothing_was_checked(runs, ruling):
    assert set(results(suite_of(audit_of(*runs), ruling)).values()) <= {"skipped", "error"}


def test_a_cause_that_belongs_to_no_run_still_fails_a_test():
    suite = suite_of(audit_of(faulty_run()), Ruling(1, ("Too many errors escaped.",)))
    assert results(suite) == {"policy": "failure", "may": "passed"}
    assert suite.find("testcase/failure").get("message") == "Too many errors escaped."


def test_an_excused_finding_passes_and_says_why():
    run = faulty_run()
    suite = suite_of(audit_of(run), Ruling(0, excused={run.hallucinations[0].id: "in the baseline"}))
    assert "Excused: in the baseline" in suite.find("testcase[@name='may']/system-out").text


def test_runs_that_share_an_id_keep_separate_names():
    suite = suite_of(audit_of(replace(clean_run(), run_id="may"), faulty_run("may")))
    assert sorted(results(suite).values()) == ["failure", "failure", "passed"]
