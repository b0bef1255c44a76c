"""The audit of a set of traces: read, work, keep and add up."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from snowcheck.analysis.tally import Tally
from snowcheck.config.settings import Settings
from snowcheck.ingest.reader import read_runs
from snowcheck.model.errors import Note, Problem
from snowcheck.model.summary import Audit
from snowcheck.model.trace import Run, content_hash
from snowcheck.runner.dispatch import dispatch
from snowcheck.runner.provenance import audit_info
from snowcheck.runner.shard import Shard
from snowcheck.runner.spool import Spool
from snowcheck.runner.work import Job


class Request(Struct, frozen=True):
    """What to audit, and how."""

    paths: tuple[Path, ...]
    settings: Settings
    evidence: tuple[Path, ...] = ()
    # None stores nothing, and so caches nothing.
    database: Path | None = None
    tags: tuple[str, ...] = ()
    # None leaves it to the size of the input.
    workers: int | None = None
    scheduler: str | None = None
    shard: Shard = Shard()


class Outcome(Struct, frozen=True):
    audit: Audit
    # How many of the audit's problems are faults in snowcheck.
    crashes: int = 0
    in_other_shards: int = 0


@contextmanager
def run_audit(request: Request) -> Iterator[Outcome]:
    """The outcome's runs are read from disk, and only until the block ends."""
    settings = request.settings
    info = audit_info(settings, request.tags)
    intake = _Intake(request.shard)
    crashes: list[Problem] = []
    with closing(Spool()) as spool:
        runs = intake.runs(read_runs(request.paths, settings, request.evidence))
        job = Job(settings, storing=False)
        with closing(dispatch(runs, job, request.workers, request.scheduler)) as results:
            for worked in results:
                crashes.extend(worked.crashes)
                for audit in worked.audits:
                    spool.add(audit)
        spool.seal()
        tally = Tally()
        for audit in spool:
            tally.add(audit)
        problems = sorted([*intake.problems, *crashes], key=lambda p: (p.file, p.line or 0, p.message))
        notes = tuple(sorted(intake.notes))
        whole = Audit(tally.summary(), spool, tuple(tally.boundaries()), tuple(problems), notes, info)
        yield Outcome(whole, len(crashes), intake.in_other_shards)


class _Intake:
    """Sorts what the reader gives, and lets each run of this shard through once."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._seen: set[str] = set()
        self.problems: list[Problem] = []
        self.notes: list[Note] = []
        self.in_other_shards = 0

    def runs(self, items: Iterable[Run | Problem | Note]) -> Iterator[Run]:
        for item in items:
            if isinstance(item, Problem):
                self.problems.append(item)
            elif isinstance(item, Note):
                self.notes.append(item)
            elif not self._shard.holds(item.run_id):
                self.in_other_shards += 1
            elif (hashed := content_hash(item)) not in self._seen:
                self._seen.add(hashed)
                yield item
