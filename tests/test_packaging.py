"""The built wheel works away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def test_the_wheel_audits_and_answers_a_query_from_another_folder(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True).stdout

    rules = python("-c", "from snowcheck.config.packs import rules_folder; print(rules_folder())")
    assert Path(rules.decode().strip()).is_relative_to(tmp_path)
    options = ("--fail-on", "never", "--format", "json", "--output", "report.html")
    audit = json.loads(python("-m", "snowcheck", "audit", ROOT / "sample_traces", *options))
    stored = json.loads(
        python("-m", "snowcheck", "query", "SELECT count(*) AS n FROM runs", "--format", "json")
    )
    assert stored == [{"n": audit["summary"]["runs"]}]
