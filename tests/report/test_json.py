import json

import msgspec

from snowcheck.model.summary import Ruling
from snowcheck.report import json_v1
from tests.report.records import audit_of, faulty_run, qualified_run, render, unchecked_run


def test_the_document_meets_its_versioned_shape():
    out = render("json", audit_of(faulty_run(), qualified_run(), unchecked_run()))
    document = msgspec.json.decode(out, type=json_v1.Audit)
    assert msgspec.json.decode(msgspec.json.encode(document)) == json.loads(out)
    assert [run.checked for run in document.runs] == [True, True, False]
    assert (document.summary.lost_facts, document.summary.stopped_by_gates) == (1, 1)


def test_offsets_slice_the_output_in_code_points():
    [run] = json.loads(render("json", audit_of(faulty_run())))["runs"]
    outputs = {stage["id"]: stage["output"] for stage in run["stages"]}
    sliced = [outputs[at["stage"]][at["start"] : at["end"]] for at in run["hallucinations"][0]["occurrences"]]
    assert sliced == ["7,400", "7,400", "48%", "48%", "Approved"]


def test_a_stage_is_not_blamed_for_what_it_inherited():
    [run] = json.loads(render("json", audit_of(faulty_run())))["runs"]
    assert [stage["faithfulness"] for stage in run["stages"]] == [0.5, 1, 1, 1]


def test_each_finding_says_what_the_policy_made_of_it():
    runs = faulty_run("a"), faulty_run("b")
    failing, excused = (run.hallucinations[0].id for run in runs)
    ruling = Ruling(1, ("Failed.",), frozenset({failing}), {excused: "in the baseline"})
    findings = [
        run["hallucinations"][0] for run in json.loads(render("json", audit_of(*runs), ruling))["runs"]
    ]
    assert [(found["failing"], found["excused"]) for found in findings] == [
        (True, None),
        (False, "in the baseline"),
    ]


def test_an_audit_of_nothing_is_still_a_document():
    document = json.loads(render("json", audit_of(), Ruling(2, ("No run was found.",))))
    assert (document["runs"], document["verdict"]["exit_code"]) == ([], 2)
