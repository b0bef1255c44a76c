import json
import random
import subprocess

import pytest

from snowcheck.runner import provenance
from tests.runner.pipelines import run, runs


def test_standard_input(cli):
    lines = "".join(json.dumps(record) + "\n" for record in run(revenue=960))
    result = cli("audit", "-", "--format", "json", "--no-store", stdin=lines)
    assert (result.code, result.json["summary"]["shipped"]) == (1, 1)


def test_file_order_and_copies_change_nothing(cli, write_jsonl):
    files = [write_jsonl(runs(3, prefix), f"{prefix}.jsonl") for prefix in "abc"]
    files.append(write_jsonl(runs(2, "a"), "copy.jsonl"))
    first = cli("audit", *files, "--format", "json", "--no-store")
    assert first.json["summary"]["runs"] == 9
    for seed in range(3):
        random.Random(seed).shuffle(files)
        assert cli("audit", *files, "--format", "json", "--no-store") == first


def test_an_early_copy_of_a_run_is_dropped_but_another_run_with_its_id_is_not(cli, write_jsonl):
    parts = run()[:1], run(), run(revenue=960)
    files = [write_jsonl(records, f"{number}.jsonl") for number, records in enumerate(parts)]
    result = cli("audit", *files, "--format", "json", "--no-store")
    assert [len(audited["stages"]) for audited in result.json["runs"]] == [2, 2]


def test_shards_part_the_runs_and_merge_into_the_whole(cli, write_jsonl, sql, audited):
    path = write_jsonl(runs(12))
    whole = cli("audit", path, "--format", "json").json["runs"]
    parts = [
        cli("audit", path, "--format", "json", "--shard", f"{n}/3", "--db", f"{n}.duckdb").json["runs"]
        for n in (1, 2, 3)
    ]
    assert all(parts)
    assert sorted((run for part in parts for run in part), key=lambda run: run["run_id"]) == whole
    assert cli("db", "merge", "1.duckdb", "2.duckdb", "3.duckdb", "--db", "all.duckdb").code == 0
    statement = "SELECT * FROM boundary_escapes"
    assert sql(statement, "all.duckdb") == sql(statement)
    audited.clear()
    assert cli("audit", path, "--format", "json", "--db", "all.duckdb").json["runs"] == whole
    assert audited == []


def test_a_shard_that_gets_no_run_passes_and_leaves_a_database(cli, write_jsonl, sql):
    path = write_jsonl(run())
    assert [cli("audit", path, "--shard", f"{n}/2", "--db", f"{n}.duckdb").code for n in (1, 2)] == [0, 0]
    assert sorted(sql("SELECT count(*) FROM runs", f"{n}.duckdb") for n in (1, 2)) == [[(0,)], [(1,)]]


@pytest.fixture
def outside_ci(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    for name in provenance._CI_COMMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def test_each_audit_records_its_tags_and_commit(cli, write_jsonl, sql, monkeypatch, outside_ci):
    path = write_jsonl(run())
    cli("audit", path, "--tag", "nightly", "--tag", "eu", "--tag", "nightly")
    monkeypatch.setenv("CI_COMMIT_SHA", "abc123")
    cli("audit", path)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    cli("audit", path)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert sql("SELECT tags, git_commit FROM audits ORDER BY time") == [
        (["eu", "nightly"], None),
        ([], "abc123"),
        ([], head),
    ]


def test_no_store_leaves_nothing_behind_and_loads_no_database_or_torch(processes, write_jsonl, tmp_path):
    records = run()
    records[1]["output"] = "Dr. Lee agreed. Revenue was $840 million in 2023."
    write_jsonl(records)
    (scratch := tmp_path / "scratch").mkdir()
    arguments = [
        "-X",
        "importtime",
        "-m",
        "snowcheck",
        "audit",
        "traces.jsonl",
        "--no-store",
        "--format=json",
    ]
    process = processes.start(*arguments, environment={"TMPDIR": str(scratch), "HOME": str(scratch)})
    code, _, err = processes.finish(process)
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert code == 0
    assert "snowcheck.runner.engine" in imported
    assert not imported & {"duckdb", "snowcheck.store", "torch._C"}
    assert {path.name for path in tmp_path.rglob("*")} == {"traces.jsonl", "scratch", "begun.log"}


def test_every_report_is_written_when_the_audit_fails(cli, write_jsonl, tmp_path):
    names = [f"out/report.{extension}" for extension in ("json", "html", "md", "sarif", "xml", "txt")]
    options = [part for name in names for part in ("--output", name)]
    result = cli("audit", write_jsonl(run(revenue=960)), "nowhere.jsonl", "--no-store", *options)
    assert result.code == 2
    assert sorted((tmp_path / "out").iterdir()) == sorted(tmp_path / name for name in names)
    assert json.loads((tmp_path / "out/report.json").read_text())["summary"]["errors"] == 1
    assert (tmp_path / "out/report.txt").read_text(encoding="utf-8") == result.out


def test_a_report_that_cannot_be_written_exits_2_and_costs_the_others_nothing(cli, write_jsonl, tmp_path):
    (tmp_path / "taken.md").mkdir()
    options = ["--output", "taken.md", "--output", "fine.json", "--format", "json"]
    result = cli("audit", write_jsonl(run()), "--no-store", *options)
    assert result.code == result.json["verdict"]["exit_code"] == 2
    assert "taken.md: cannot write the file" in result.err
    assert json.loads((tmp_path / "fine.json").read_text())["summary"]["runs"] == 1


@pytest.mark.parametrize("given", ["traces/a.json", "traces"])
def test_a_report_never_replaces_a_trace(cli, write_jsonl, given):
    path = write_jsonl(run(), "traces/a.json")
    before = path.read_text()
    result = cli("audit", given, "--no-store", "--output", path, "--format", "json")
    assert result.code == 2
    assert "Choose another path" in result.err
    assert path.read_text() == before


def test_reports_and_a_baseline_in_the_audited_folder_do_not_spoil_the_next_audit(cli, write_jsonl):
    write_jsonl(run(revenue=960))
    options = ["--baseline", "known.json", "--output", "report.json", "--output", "report.sarif.json"]
    assert cli("audit", ".", *options, "--update-baseline").code == 0
    assert cli("audit", ".", *options).code == 0


@pytest.mark.parametrize(("revenue", "code"), [(840, 0), (960, 1)])
def test_a_closed_pipe_changes_no_exit_code(processes, write_jsonl, revenue, code):
    process = processes.audit(write_jsonl(run(revenue=revenue)), "--no-store")
    process.stdout.close()
    assert process.wait(timeout=120) == code
    assert "BrokenPipe" not in process.stderr.read()


def test_a_source_for_every_run_is_not_copied_to_disk_for_each(processes, write_jsonl, tmp_path):
    (tmp_path / "filing.txt").write_text("Revenue was $840 million in 2023." + "\n" * 20_000)
    told = {"stage": "writer", "output": "Revenue was $960 million in 2023."}
    path = write_jsonl([{"run_id": f"r{number}", **told} for number in range(10)])
    options = ["--no-store", "--evidence", "filing.txt"]
    code, result, _ = processes.finish(processes.audit(path, *options, environment={"LARGEST_FILE": "50000"}))
    assert (code, result["summary"]["errors"]) == (1, 10)
