"""A local worker process: pickled batches come in on standard input, and results leave on standard output."""

import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from snowcheck.runner.process import tuned_for_speed
from snowcheck.runner.work import Batch, Job, work


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # A library that prints must not write into the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    batches: SimpleQueue[tuple[Batch, Job]] = SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, batches), daemon=True).start()
    batch, job = batches.get()
    with tuned_for_speed(job.settings):
        while True:
            try:
                answers.write(_answer(batch, job))
                answers.flush()
            except OSError:
                os._exit(0)
            batch, job = batches.get()


def _answer(batch: Batch, job: Job) -> bytes:
    try:
        return pickle.dumps(work(batch, job), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        return pickle.dumps(error)


def _listen(requests: BinaryIO, batches: SimpleQueue[tuple[Batch, Job]]) -> None:
    """Ends the process, even in the middle of a run, once the audit that started it is gone."""
    try:
        while True:
            batches.put(pickle.load(requests))
    finally:
        os._exit(0)
