"""Local worker processes.

Each has its own pipes, so a death costs one batch and names it, where multiprocessing's pools lose
every batch in flight. Nor do they import the caller's main module, so a script needs no guard.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from snowcheck.runner.work import Batch, Job, Worked, WorkerLost

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def usable_cores() -> int:
    """The cores this process may use, which in a container are fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        return max(1, min(cores, round(int(quota) / int(period))))
    return cores


class LocalPool:
    """Starts processes as they are needed, up to `size`, and replaces those that die."""

    def __init__(self, job: Job, size: int) -> None:
        self._size = size
        self._job = job
        self._threads = ThreadPoolExecutor(size)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def size(self) -> int:
        return self._size

    def submit(self, batch: Batch) -> Future[Worked]:
        return self._threads.submit(self._ask, batch)

    def result(self, future: Future[Worked]) -> Worked:
        return future.result()

    def close(self) -> None:
        with self._starting:
            self._closed = True
            for process in self._started:
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            _reap(process)

    def _ask(self, batch: Batch) -> Worked:
        try:
            process = self._idle.get_nowait()
        except Empty:
            process = self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((batch, self._job), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            answer: Worked | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            code = _reap(process)
            how = f"signal {-code}" if code < 0 else f"exit code {code}"
            raise WorkerLost(f"its worker process died ({how})") from error
        self._idle.put(process)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        # Each copy of the entailment model would otherwise start a thread for every core.
        threads = dict.fromkeys(_THREAD_VARIABLES, str(max(1, usable_cores() // self._size)))
        # The worker must run this very copy of snowcheck, however the caller came by it.
        bootstrap = (
            f"import sys; sys.path[:] = {[str(entry) for entry in sys.path]!r}; "
            "from snowcheck.runner.worker import serve; serve()"
        )
        with self._starting:
            if self._closed:
                raise WorkerLost("the audit was stopped")
            process = subprocess.Popen(
                [sys.executable, "-c", bootstrap],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**threads, **os.environ},
                # Ctrl-C is for the audit, which then ends its workers.
                start_new_session=True,
            )
            self._started.append(process)
        return process


def _reap(process: subprocess.Popen[bytes]) -> int:
    for pipe in (process.stdin, process.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    return process.wait()
