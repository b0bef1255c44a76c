"""Measure snowcheck against its speed and memory targets, and print a Markdown table.

python benchmarks/speed.py                      every row, at full size
python benchmarks/speed.py --quick floor cache  two rows, at a tenth of the size
python benchmarks/speed.py --traces traces/     the first three rows, on your own JSON traces
"""

import argparse
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path

import psutil
from generate import make_run, write_runs
from measure import Measurement, measure

# One run is over so soon that the start of a process would hide how its time grows.
_WARM_AUDIT = """
import sys, time, snowcheck
snowcheck.audit(sys.argv[1], workers=1)
started = time.process_time()
result = snowcheck.audit(sys.argv[2], workers=1)
print(time.process_time() - started)
sys.exit(result.verdict.exit_code)
"""


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    result: str
    target: str
    met: bool


class Bench:
    def __init__(self, folder: Path, traces: Path | None, quick: bool, cpu: bool) -> None:
        self.folder, self._given, self._cpu = folder, traces, cpu
        self.scale = 0.1 if quick else 1.0
        self._names = count()

    @cached_property
    def traces(self) -> Path:
        return self._given or self.generate(round(1000 * self.scale))

    @cached_property
    def cold(self) -> tuple[Measurement, Path]:
        """One worker and an empty database."""
        database = self.new_path()
        return self.audit(self.traces, database, "--workers", 1), database

    @cached_property
    def cold_with_two(self) -> Measurement:
        return self.audit(self.traces, self.new_path(), "--workers", 2)

    def new_path(self) -> Path:
        return self.folder / f"item-{next(self._names)}"

    def generate(self, runs: int, layout: str = "native", first: int = 0, **shape: int) -> Path:
        made = (make_run(seed, **shape) for seed in range(first, first + runs))
        return write_runs(self.new_path(), made, layout)

    def audit(self, traces: Path, database: Path, *options: object) -> Measurement:
        return measure("-m", "snowcheck", "audit", traces, "--db", database, *options, folder=self.folder)

    def time(self, measured: Measurement) -> float:
        return measured.cpu_seconds if self._cpu else measured.seconds


def ratio(what: str, first: float, second: float, unit: str, bound: str, limit: float) -> Row:
    times = first / second
    met = times <= limit if bound == "at most" else times >= limit
    figures = " / ".join(f"{value:,.{2 if unit == 's' else 0}f} {unit}" for value in (first, second))
    return Row(what, figures, f"{times:.2f}×", f"{bound} {limit:g}×", met)


def floor(bench: Bench) -> Iterator[Row]:
    least = measure(Path(__file__).resolve().with_name("floor.py"), bench.traces, folder=bench.folder)
    what = "Audit, one worker, stored / the floor"
    yield ratio(what, bench.time(bench.cold[0]), bench.time(least), "s", "at most", 4)


def workers(bench: Bench) -> Iterator[Row]:
    one, two = bench.cold[0], bench.cold_with_two
    yield ratio("One worker / two", one.seconds, two.seconds, "s", "at least", 1.6)
    yield same_answer("Two workers", one, two)


def cache(bench: Bench) -> Iterator[Row]:
    cold, database = bench.cold
    again = bench.audit(bench.traces, database, "--workers", 1)
    yield ratio("First audit / again, one worker", bench.time(cold), bench.time(again), "s", "at least", 10)
    yield same_answer("Auditing again", cold, again)


def same_answer(what: str, first: Measurement, second: Measurement) -> Row:
    same = (first.output_hash, first.exit_code) == (second.output_hash, second.exit_code)
    return Row(f"{what}: output and exit code", "", "same" if same else "different", "same", same)


def many_runs(layout: str, name: str, bench: Bench) -> Iterator[Row]:
    few = round(2000 * bench.scale)
    results = []
    for runs in (few, 10 * few):
        traces, place = bench.generate(runs, layout), bench.new_path()
        results.append(bench.audit(traces, place / "findings.duckdb"))
        shutil.rmtree(traces)
        shutil.rmtree(place)
    small, large = results
    what = f"{10 * few:,} runs / {few:,}, {name}"
    yield ratio(f"{what}: time", bench.time(large), bench.time(small), "s", "at most", 11)
    peaks = large.largest_megabytes, small.largest_megabytes
    yield ratio(f"{what}: memory of the largest process", *peaks, "MB", "at most", 1.5)
    total = large.total_megabytes
    what = f"{10 * few:,} runs, {name}: memory of all processes"
    yield Row(what, "", f"{total:,.0f} MB", "under 1,500 MB", total < 1500)


def large_runs(shape: str, full_size: int, unit: str, bench: Bench) -> Iterator[Row]:
    size = max(40, round(full_size * bench.scale))
    warm_up = bench.generate(5, first=1000)
    large, small = (
        float(measure("-c", _WARM_AUDIT, warm_up, traces, folder=bench.folder).output_start)
        for traces in (bench.generate(3, **{shape: amount}) for amount in (size, size // 10))
    )
    yield ratio(f"{size:,} {unit} / {size // 10:,}, three runs", large, small, "s", "at most", 12)


def imports(bench: Bench) -> Iterator[Row]:
    database = bench.new_path()
    bench.audit(bench.generate(3), database)
    stored = ("--db", database)
    for command in (("--help",), ("query", "SELECT count(*) FROM runs", *stored), ("report", *stored)):
        traced = measure("-X", "importtime", "-m", "snowcheck", *command, folder=bench.folder)
        heavy = " and ".join(re.findall(r"\| +(spacy|torch)$", traced.errors, re.MULTILINE))
        took = bench.time(measure("-m", "snowcheck", *command, folder=bench.folder))
        what = f"`{command[0]}` imports spaCy or torch"
        yield Row(what, f"{took:.2f} s", heavy or "neither", "neither", not heavy)


ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "floor": floor,
    "workers": workers,
    "cache": cache,
    "evidence": partial(large_runs, "evidence_characters", 2_000_000, "characters of evidence"),
    "stages": partial(large_runs, "stages", 200, "stages"),
    "imports": imports,
    "runs": partial(many_runs, "native", "native"),
    "otlp": partial(many_runs, "otlp", "one OTLP file"),
    "spread": partial(many_runs, "spread", "OTLP spread over 8 files"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--traces", type=Path, help="a file or folder to use for floor, workers and cache")
    parser.add_argument("--quick", action="store_true", help="a tenth of the size; start-up skews the ratios")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, on a busy machine")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"unknown row {min(unknown)!r}")
    chosen = options.rows or list(ROWS)[: 3 if options.traces else None]
    print(
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}\n"
    )
    print("| What | Measured | Result | Target | Met |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.traces and options.traces.resolve(), options.quick, options.cpu)
        for row in (row for name in chosen for row in ROWS[name](bench)):
            cells = (row.what, row.measured, row.result, row.target, "yes" if row.met else "no")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
