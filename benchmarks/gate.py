"""What gating a run stage by stage costs, beside one audit of it.

python benchmarks/gate.py                 generated runs
python benchmarks/gate.py --traces FILE   a native trace, one stage a line

Exits with 1 if the gate costs more than 1.5 audits.
"""

import argparse
import json
import multiprocessing
import platform
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from generate import make_run, write_runs

import snowcheck
from snowcheck.config.settings import load_settings
from snowcheck.ingest.reader import read_runs
from snowcheck.lineage.auditor import audit_run
from snowcheck.model.trace import Run

_MOST_AUDITS = 1.5


def audit_seconds(traces: Path) -> list[float]:
    """Only reading and checking, with no report or database, which would flatter the gate."""
    snowcheck.Gate()  # The same loading and warm-up as the other side has.
    settings = load_settings()
    started = time.process_time()
    for run in read_runs([traces], settings):
        if not isinstance(run, Run):
            raise SystemExit(f"{run.file}: {run.message}")
        audit_run(run, settings)
    return [time.process_time() - started]


def gate_seconds(traces: Path) -> list[float]:
    """For each stage: parsing its line, checking it, wording the feedback and writing the log."""
    seconds = []
    with tempfile.TemporaryDirectory() as folder, traces.open(encoding="utf-8") as lines:
        gate = snowcheck.Gate(log=Path(folder, "gate.jsonl"))
        for line in lines:
            started = time.process_time()
            decision = gate.check_record(json.loads(line))
            seconds.append(time.process_time() - started)
            if decision.reason in ("failure", "bad_input"):
                raise SystemExit(decision.feedback)
    return seconds


def in_a_new_process(work: Callable[[Path], list[float]], traces: Path) -> list[float]:
    """So that neither side finds in a cache what the other has read."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, traces).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--traces", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--stages", type=int, default=4)
    parser.add_argument("--repeats", type=int, default=3, help="the quickest of each side is reported")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = (make_run(seed, options.stages) for seed in range(options.runs))
        traces = options.traces or next(write_runs(Path(folder), runs).iterdir())
        rounds = [
            (in_a_new_process(audit_seconds, traces), in_a_new_process(gate_seconds, traces))
            for _ in range(options.repeats)
        ]
    [audit], stages = (min(side, key=sum) for side in zip(*rounds, strict=True))
    ratio, centiles = sum(stages) / audit, statistics.quantiles(stages, n=100, method="inclusive")
    print(f"{len(stages):,} stages; CPU time; Python {platform.python_version()} on {platform.machine()}")
    print(f"audit {audit:.2f} s, gate {sum(stages):.2f} s: {ratio:.2f} times (at most {_MOST_AUDITS})")
    print(f"a stage: median {centiles[49] * 1000:.1f} ms, 95th percentile {centiles[94] * 1000:.1f} ms")
    return int(ratio > _MOST_AUDITS)


if __name__ == "__main__":
    sys.exit(main())
