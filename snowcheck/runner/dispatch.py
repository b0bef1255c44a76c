"""Hands runs to workers, with a bounded amount of work in flight."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import chain, islice
from typing import Protocol

from snowcheck.model.trace import Run
from snowcheck.runner.pool import LocalPool, usable_cores
from snowcheck.runner.work import Job, Worked, WorkerLost, crash, work

_BATCH_RUNS = 64
_BATCH_CHARACTERS = 100_000
_BATCHES_PER_WORKER = 3
# With fewer batches than this, starting processes costs more than it gains.
_BATCHES_WORTH_A_POOL = 12
# Beyond this the one reader and writer is the limit, and each worker only costs memory.
_MOST_DEFAULT_WORKERS = 8
# So many deaths in a row are the machine's doing, not that of any run.
_MOST_LOSSES_IN_A_ROW = 24


class Pool(Protocol):
    def size(self) -> int: ...
    def submit(self, runs: list[Run]) -> Future[Worked]: ...
    def result(self, future: Future[Worked]) -> Worked: ...
    def close(self) -> None: ...


def dispatch(
    runs: Iterable[Run], job: Job, workers: int | None, scheduler: str | None
) -> Generator[Worked, None, None]:
    """Results as they are finished. With `workers` None, the size of the input decides."""
    batches = _batches(runs)
    first = list(islice(batches, _BATCHES_WORTH_A_POOL if workers is None and not scheduler else 1))
    if not first:
        return
    if workers is None:
        workers = min(usable_cores(), _MOST_DEFAULT_WORKERS) if len(first) == _BATCHES_WORTH_A_POOL else 1
    batches = chain(first, batches)
    if scheduler:
        from snowcheck.runner.cluster import ClusterPool

        yield from _pooled(batches, ClusterPool(job, scheduler))
    elif workers > 1:
        yield from _pooled(batches, LocalPool(job, workers))
    else:
        yield from (work(batch, job) for batch in batches)


def _batches(runs: Iterable[Run]) -> Iterator[list[Run]]:
    batch: list[Run] = []
    characters = 0
    for run in runs:
        batch.append(run)
        for stage in run.stages:
            characters += len(stage.output or "") + sum(len(item.text) for item in stage.evidence)
        if len(batch) == _BATCH_RUNS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _pooled(batches: Iterator[list[Run]], pool: Pool) -> Iterator[Worked]:
    """The runs of a batch whose worker died are tried once more, each alone, to find the one to blame."""
    suspects: deque[Run] = deque()
    # Each batch in flight, and whether this is its second try.
    flying: dict[Future[Worked], tuple[list[Run], bool]] = {}
    losses = 0
    with closing(pool):
        while True:
            room = _BATCHES_PER_WORKER * pool.size() - len(flying)
            for _ in range(room):
                again = bool(suspects)
                if runs := [suspects.popleft()] if again else next(batches, None):
                    flying[pool.submit(runs)] = (runs, again)
            if not flying:
                return
            for future in wait(flying, timeout=1, return_when=FIRST_COMPLETED).done:
                runs, again = flying.pop(future)
                try:
                    worked = pool.result(future)
                except WorkerLost as lost:
                    losses += 1
                    if losses == _MOST_LOSSES_IN_A_ROW:
                        raise WorkerLost(f"{losses} batches in a row were lost; the last as {lost}") from lost
                    if again:
                        yield Worked(crashes=(crash(runs[0], str(lost)),))
                    else:
                        suspects.extend(runs)
                else:
                    losses = 0
                    yield worked
