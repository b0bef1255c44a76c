import os
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/langgraph/skeptic_loop.py"


def run_example(folder, *options):
    environment = os.environ | {"LANGSMITH_TRACING": "false"}
    command = [sys.executable, EXAMPLE, *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)


def test_the_skeptic_corrects_the_fallback_and_slo_shows_the_failover(cli, audit_log, tmp_path):
    done = run_example(tmp_path)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if "): " in line or line.startswith("Answer")] == [
        "researcher (primary-large): pass",
        "analyst (fallback-small): retry",
        "analyst#2 (fallback-small): pass",
        "writer (primary-large): pass",
        "Answer: Fernhill Cannery shipped 4,600 crates in 2025, up 15%.",
    ]
    summary = audit_log()["summary"]
    assert (summary["errors"], summary["stopped_by_gates"], summary["shipped"]) == (1, 1, 0)
    [failover] = cli("slo", "--format", "json").json["failovers"]
    assert (failover["primary"], failover["fallback"]) == ("primary-large", "fallback-small")
    assert failover["causes"] == {"rate_limit": 2}


def test_with_no_retries_the_run_goes_to_a_person(tmp_path):
    done = run_example(tmp_path, "--max-retries", "0")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "Held for a person: analyst")
