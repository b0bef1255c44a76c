"""The unit of work, which is the same in this process, in a local worker and on a cluster."""

import os
import traceback
from typing import Any

from msgspec import Struct

from snowcheck.config.settings import Settings
from snowcheck.model.errors import Problem, SnowcheckError
from snowcheck.model.findings import RunAudit
from snowcheck.model.trace import Location, Run


class Job(Struct, frozen=True):
    """What every batch of one audit is worked with."""

    settings: Settings
    # Whether to build the rows for the store as well.
    storing: bool


class Worked(Struct, frozen=True):
    """The results for a batch of runs, already redacted."""

    audits: tuple[RunAudit, ...] = ()
    crashes: tuple[Problem, ...] = ()
    # The Arrow batch of `audits`, if the job is storing.
    rows: Any = None


class WorkerLost(Exception):
    """The process that had a batch died before it answered."""


def work(runs: list[Run], job: Job) -> Worked:
    """Audit the runs. A crash on one is reported against it, and costs the others nothing."""
    # Imported here, so that an audit served from the cache, or by workers, never loads spaCy.
    from snowcheck.analysis.redact import redact
    from snowcheck.lineage import auditor

    audits, crashes = [], []
    for run in runs:
        try:
            audits.append(redact(auditor.audit_run(run, job.settings), job.settings.redact))
        except SnowcheckError:
            raise
        except Exception as error:
            if os.environ.get("SNOWCHECK_DEBUG"):
                traceback.print_exc()
            crashes.append(crash(run, repr(error)))
    if not (job.storing and audits):
        return Worked(tuple(audits), tuple(crashes))
    from snowcheck.store.batch import to_arrow

    return Worked(tuple(audits), tuple(crashes), to_arrow(audits))


def crash(run: Run, cause: str) -> Problem:
    where = next((stage.location for stage in run.stages if stage.location), Location(run.run_id))
    return Problem(
        where.file,
        where.line,
        f"snowcheck failed on run {run.run_id}, which is not audited: {cause}. "
        "This is a fault in snowcheck. Set SNOWCHECK_DEBUG=1 for the traceback.",
    )
