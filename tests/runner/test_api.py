import subprocess
import sys

import msgspec
import pytest

import snowcheck
from tests.runner.pipelines import run, runs


def test_the_result_is_the_json_report_as_typed_records(cli, write_jsonl, capsys):
    path = write_jsonl(runs(3))
    result = snowcheck.audit(path)
    assert capsys.readouterr() == ("", "")
    assert isinstance(result.runs[0].hallucinations[0].crossings[0], snowcheck.Crossing)
    document = cli("audit", path, "--format", "json", "--no-store").json
    assert msgspec.json.decode(msgspec.json.encode(result)) == document
    assert snowcheck.audit([str(path)]) == result


def test_nothing_is_stored_unless_a_database_is_named(cli, write_jsonl, tmp_path, sql):
    path = write_jsonl(run())
    snowcheck.audit(path)
    assert list(tmp_path.iterdir()) == [path]
    snowcheck.audit(path, db="ours.duckdb", tags="nightly")
    assert sql("SELECT tags FROM audits", "ours.duckdb") == [(["nightly"],)]


def test_input_that_was_not_audited_is_no_pass(cli):
    result = snowcheck.audit("nowhere.jsonl")
    assert (result.summary.errors, result.verdict.exit_code) == (0, 2)
    assert result.problems[0].file == "nowhere.jsonl"
    assert snowcheck.audit([]).verdict.exit_code == 2


def test_the_settings_and_evidence_apply(cli, write_jsonl, tmp_path):
    path = write_jsonl([{"run_id": "r1", "stage": "writer", "output": "Revenue was $960 million in 2023."}])
    (tmp_path / "filing.txt").write_text("Revenue was $840 million in 2023.")
    (tmp_path / "ci.toml").write_text('[policy]\nbaseline = "known.json"')
    assert snowcheck.audit(path, evidence="filing.txt").verdict.exit_code == 1
    with pytest.raises(snowcheck.SnowcheckError, match="no such baseline"):
        snowcheck.audit(path, config="ci.toml")
    cli("audit", path, "--evidence", "filing.txt", "--config", "ci.toml", "--update-baseline", "--no-store")
    assert snowcheck.audit(path, evidence="filing.txt", config="ci.toml").verdict.exit_code == 0


def test_workers_must_be_at_least_one(cli):
    with pytest.raises(snowcheck.SnowcheckError, match="workers=0"):
        snowcheck.audit([], workers=0)


def test_a_script_with_no_main_guard_can_use_workers(write_jsonl, tmp_path):
    write_jsonl(runs(6))
    script = tmp_path / "script.py"
    script.write_text("import snowcheck\nprint(snowcheck.audit('traces.jsonl', workers=2).summary.errors)")
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True) == "2\n"


def test_importing_the_package_loads_nothing_heavy():
    code = "import snowcheck, sys; print({'spacy', 'torch', 'duckdb', 'pyarrow', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
