import json
import os
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from snowcheck.lineage import auditor

DATABASE = ".snowcheck/findings.duckdb"
FAULTS = str(Path(__file__).with_name("faults"))


@pytest.fixture
def audited(monkeypatch):
    """The ids of the runs that this process really audits. One named `crash` crashes."""
    ids, real = [], auditor.audit_run

    def spy(run, settings):
        if run.run_id == "crash":
            raise ZeroDivisionError("planted")
        ids.append(run.run_id)
        return real(run, settings)

    monkeypatch.setattr(auditor, "audit_run", spy)
    return ids


@pytest.fixture
def sql(tmp_path):
    def query(statement, database=DATABASE):
        with duckdb.connect(tmp_path / database, read_only=True) as connection:
            return connection.execute(statement).fetchall()

    return query


class Processes:
    """Starts real Python processes, with the faults of faults/sitecustomize.py, and ends them."""

    def __init__(self, folder):
        self.folder = folder
        self._started = []
        self._environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, (FAULTS, os.environ.get("PYTHONPATH")))),
            "FAULTS_FOLDER": str(folder),
        }

    def start(self, *arguments, environment=None, **options):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=self._environment | (environment or {}),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )
        self._started.append(process)
        return process

    def audit(self, *arguments, **options):
        return self.start("-m", "snowcheck", "audit", "--format", "json", *arguments, **options)

    def finish(self, process):
        out, err = process.communicate(timeout=180)
        return process.returncode, json.loads(out) if out else None, err

    def begun(self):
        """(run id, process id) for each run that any process has begun to audit."""
        log = self.folder / "begun.log"
        lines = log.read_text().splitlines() if log.exists() else []
        return [(run_id, int(pid)) for run_id, pid in map(str.split, lines)]

    def holder(self):
        """The id of the process that is held in the middle of its work, once there is one."""
        return self.until(lambda: next((pid for run_id, pid in self.begun() if "hold" in run_id), None))

    def release(self):
        (self.folder / "release").touch()

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.005)
        return value

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    started.close()
