"""A real Dask scheduler and workers, all bound to loopback."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.runner.pipelines import run, runs

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}


class Cluster:
    def __init__(self, processes):
        self._processes = processes
        self._file = processes.folder / "scheduler.json"
        options = ["--port", 0, "--scheduler-file", self._file]
        self.scheduler = processes.start("-m", "dask", "scheduler", *LOOPBACK, *options, **QUIET)
        self.address = processes.until(self._address)

    def add_workers(self, count):
        from distributed import Client

        options = ["--nthreads", 1, "--no-nanny", "--local-directory", self._processes.folder]
        for _ in range(count):
            self._processes.start("-m", "dask", "worker", self.address, *LOOPBACK, *options, **QUIET)
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)

    def _address(self):
        try:
            return json.loads(self._file.read_text())["address"]
        except (OSError, ValueError):
            return None


@pytest.fixture
def cluster(processes):
    return Cluster(processes)


def test_a_cluster_finds_what_a_local_audit_does_even_if_a_worker_is_killed(
    cli, processes, cluster, write_jsonl, sql, tmp_path
):
    (tmp_path / "snowcheck.toml").write_text("redact = ['r003']")
    path = write_jsonl([*runs(40), *run("r020-hold")])
    local = cli("audit", path, "--format", "json", "--db", "local.duckdb")
    cluster.add_workers(2)
    process = processes.audit(path, "--scheduler", cluster.address)
    victim = processes.holder()
    os.kill(victim, signal.SIGKILL)
    processes.release()
    assert processes.finish(process)[:2] == (local.code, local.json)
    holders = [pid for run_id, pid in processes.begun() if "hold" in run_id]
    assert len(set(holders) - {process.pid}) == 2
    statement = "SELECT run_id, id, message FROM hallucinations ORDER BY ALL"
    assert sql(statement) == sql(statement, "local.duckdb") != []

    path = write_jsonl([*run("crash"), *run("fine")])
    code, result, _ = processes.finish(processes.audit(path, "--scheduler", cluster.address))
    assert (code, [audited["run_id"] for audited in result["runs"]]) == (3, ["fine"])


def test_a_worker_with_another_build_is_refused_and_a_lost_scheduler_is_reported(
    cli, processes, cluster, write_jsonl, monkeypatch
):
    from snowcheck.runner import provenance

    cluster.add_workers(1)
    path = write_jsonl([*runs(20), *run("z-hold")])
    monkeypatch.setattr(provenance, "_code_version", lambda: "another release")
    result = cli("audit", path, "--scheduler", cluster.address, "--no-store")
    assert result.code == 2
    assert "Install the same snowcheck" in result.err

    process = processes.audit(path, "--scheduler", cluster.address, environment=IMPATIENT)
    processes.holder()
    cluster.scheduler.kill()
    code, result, err = processes.finish(process)
    assert code == 2
    assert 0 < result["summary"]["runs"] < 21
    assert "lost the Dask scheduler" in err


def test_a_cluster_with_no_worker_is_not_waited_on_for_ever(processes, cluster, write_jsonl):
    process = processes.audit(write_jsonl(run()), "--scheduler", cluster.address, environment=IMPATIENT)
    code, _, err = processes.finish(process)
    assert code == 2
    assert "has had no worker for 2 s" in err


def test_a_scheduler_that_is_not_there(processes, write_jsonl):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        process = processes.audit(write_jsonl(run()), "--scheduler", address, environment=IMPATIENT)
        code, result, _ = processes.finish(process)
    assert (code, result["problems"][0]["file"]) == (2, address)
    assert "cannot reach the Dask scheduler" in result["problems"][0]["message"]


def test_without_dask_the_extra_is_named(cli, write_jsonl, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli("audit", write_jsonl(run()), "--scheduler", "tcp://127.0.0.1:1", "--no-store")
    assert result.code == 2
    assert "`cluster` extra" in result.err
