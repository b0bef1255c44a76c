import json
from pathlib import Path

import jsonschema
import pytest

import snowcheck
from tests.gate.depot import GROWTH, LEDGER, RIGHT, WRONG, WRONG_GROWTH

SAMPLES = sorted(
    path for path in Path(__file__).parents[2].glob("sample_traces/*.jsonl") if "otlp" not in path.name
)


def findings(audit):
    kept = ("rule", "origin", "shipped", "expected", "occurrences", "crossings", "fingerprint")
    return {
        run["run_id"]: [{key: one[key] for key in kept} for one in run["hallucinations"]]
        for run in audit["runs"]
    }


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_the_gate_its_log_and_the_trace_give_the_same_findings(cli, audit_log, sample):
    answers = [
        json.loads(line)
        for line in cli("gate", "--log", "gate.jsonl", stdin=sample.read_bytes()).out.splitlines()
    ]
    audited = findings(cli("audit", sample, "--format", "json", "--no-store").json)
    assert findings(audit_log()) == audited
    live = {(one["run_id"], found["fingerprint"]) for one in answers for found in one["hallucinations"]}
    assert live == {(run, found["fingerprint"]) for run in audited for found in audited[run]} != set()


def test_an_audit_reports_what_the_gates_stopped(gate, cli, audit_log, tmp_path):
    gate.check("r", "reader", RIGHT, evidence=LEDGER)
    gate.check("r", "analyst", WRONG_GROWTH)
    gate.check("r", "analyst", GROWTH)
    gate.check("r", "writer", "Parcels rose 8% in March.", final=True)
    audit = audit_log()
    assert [(stage["id"], stage["gate"], stage["upstream"]) for stage in audit["runs"][0]["stages"]] == [
        ("reader", "pass", []),
        ("analyst", "retry", ["reader"]),
        ("analyst#2", "pass", ["reader"]),
        ("writer", "pass", ["analyst#2"]),
    ]
    assert [found["crossings"] for found in audit["runs"][0]["hallucinations"]] == [[]]
    result = cli("audit", "gate.jsonl", "--fail-on", "shipped")
    assert (result.code, "Live gates stopped 1 error" in result.out) == (0, True)
    schema = json.loads((Path(snowcheck.__file__).parent / "ingest/native.schema.json").read_text())
    for line in (tmp_path / "gate.jsonl").read_text().splitlines():
        jsonschema.validate(json.loads(line), schema)


@pytest.mark.parametrize(
    ("outputs", "shipped", "stopped"),
    [
        ({"reader": RIGHT, "analyst": WRONG_GROWTH}, 0, 1),
        ({"reader": WRONG, "analyst": WRONG_GROWTH}, 1, 0),
        ({"reader": WRONG, "analyst": "Parcels in February: 5,000"}, 0, 0),
    ],
    ids=["a held answer has not shipped", "unless the gate is ignored", "which then gets no credit"],
)
def test_shipping_follows_what_the_pipeline_did(gate, audit_log, outputs, shipped, stopped):
    for name, output in outputs.items():
        gate.check("r", name, output, evidence=LEDGER, final=name == "analyst")
    summary = audit_log()["summary"]
    assert (summary["errors"], summary["shipped"], summary["stopped_by_gates"]) == (1, shipped, stopped)


def test_runs_that_share_an_id_stay_apart(gate, audit_log):
    for output in (WRONG, RIGHT):
        gate.check("nightly", "reader", output, evidence=LEDGER)
        gate.finish("nightly")
    assert sorted(len(run["hallucinations"]) for run in audit_log()["runs"]) == [0, 1]


def test_a_line_cut_by_a_crash_does_not_swallow_the_next(gate, audit_log, tmp_path):
    (tmp_path / "gate.jsonl").write_text('{"run_id": "old", "stage": "rea')
    gate.check("r", "reader", WRONG, evidence=LEDGER)
    audit = audit_log()
    assert (len(audit["problems"]), audit["summary"]["errors"]) == (1, 1)


def test_a_log_that_cannot_be_written_escalates_and_loses_nothing(gate, audit_log, tmp_path):
    (log := tmp_path / "gate.jsonl").unlink()
    log.mkdir()
    failed = gate.check("r", "reader", RIGHT, evidence=LEDGER)
    assert (failed.action, "cannot write the gate's log" in failed.feedback) == ("escalate", True)
    log.rmdir()
    assert gate.check("r", "reader", RIGHT).action == "pass"
    assert [stage["gate"] for stage in audit_log()["runs"][0]["stages"]] == ["escalate", "pass"]


def test_redacted_text_stays_out_of_the_log(make_gate, audit_log, tmp_path):
    gate = make_gate("redact = ['[a-z]+@depot\\.example']")
    source = "The depot of ada@depot.example handled 5,400 parcels in March."
    said = "The depot handled 7,400 parcels in March, says ada@depot.example."
    gate.check("r", "reader", said, evidence=[source], input={"to": "ada@depot.example"})
    assert "ada@" not in (tmp_path / "gate.jsonl").read_text()
    assert audit_log()["summary"]["errors"] == 1
