"""Times one process, from its start to its exit, with its children."""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.01
_MEMORY_SECONDS = 0.5


class Failed(Exception):
    """The process did not do all of its work, so its time means nothing."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    # The peak of the largest process, and of all of them together.
    largest_megabytes: float
    total_megabytes: float
    exit_code: int
    output_hash: str
    last_line: str
    errors: str


def measure(*arguments: object, folder: Path, codes: tuple[int, ...] = (0,)) -> Measurement:
    """Run Python with these arguments. It must exit with one of these codes."""
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        total, sampled = 0, started
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(_SAMPLE_SECONDS)
            if time.perf_counter() - sampled > _MEMORY_SECONDS:
                total, sampled = max(total, _resident(process)), time.perf_counter()
        seconds = time.perf_counter() - started
        _, status, usage = ended
        largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        output.seek(max(0, output.seek(0, os.SEEK_END) - 1000))
        last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
        output.seek(0)
        errors.seek(0)
        measured = Measurement(
            seconds,
            usage.ru_utime + usage.ru_stime,
            largest / 1e6,
            max(total, largest) / 1e6,
            os.waitstatus_to_exitcode(status),
            hashlib.file_digest(output, "sha256").hexdigest(),
            last_line,
            errors.read().decode(errors="replace"),
        )
    if measured.exit_code not in codes or "Traceback" in measured.errors:
        raise Failed(f"{' '.join(command)} exited with {measured.exit_code}:\n{measured.errors[-2000:]}")
    return measured


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
    return 0
