"""Removes old runs, and gives their space back."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection
from msgspec import Struct

from snowcheck.store.absorb import remove_runs
from snowcheck.store.connection import (
    OnWait,
    copy_database,
    draft_beside,
    explained,
    reading,
    transaction,
    writing,
)
from snowcheck.store.scope import stored_time

_OLD = """
CREATE OR REPLACE TEMP TABLE old AS SELECT run_key FROM runs
WHERE time < $1::TIMESTAMP AND (len($2::VARCHAR[]) = 0 OR list_contains($2::VARCHAR[], pipeline))
"""


class Pruned(Struct, frozen=True):
    removed: int
    kept: int
    bytes_before: int
    bytes_after: int


def prune(
    path: Path, before: datetime, pipelines: Sequence[str], dry_run: bool, on_wait: OnWait = None
) -> Pruned:
    # Reading first also refuses a path with no database, where writing would make one.
    with reading(path, on_wait) as connection:
        size = path.stat().st_size
        if dry_run:
            return Pruned(*_choose(connection, before, pipelines), size, size)
    with ExitStack() as until_closed, writing(path, on_wait) as connection:
        with transaction(connection, path):
            removed, kept = _choose(connection, before, pipelines)
            remove_runs(connection, "old")
            connection.execute("DELETE FROM _store.sightings WHERE run_key IN (SELECT run_key FROM old)")
            connection.execute(
                "DELETE FROM _store.audits WHERE id NOT IN (SELECT audit_id FROM _store.sightings)"
            )
        with explained(path):
            _compact(connection, path.resolve(), until_closed)
    return Pruned(removed, kept, size, path.stat().st_size)


def _choose(connection: DuckDBPyConnection, before: datetime, pipelines: Sequence[str]) -> tuple[int, int]:
    [(old,)] = connection.execute(_OLD, [stored_time(before), list(pipelines)]).fetchall()
    [(stored,)] = connection.execute("SELECT count(*) FROM runs").fetchall()
    return old, stored - old


def _compact(connection: DuckDBPyConnection, path: Path, until_closed: ExitStack) -> None:
    """DuckDB leaves deleted text in the file, so a fresh copy takes the file's place."""
    connection.execute("CHECKPOINT")
    with draft_beside(path) as draft:
        copy_database(connection, draft)
        shutil.copymode(path, draft)
        # The old connection removes the log when it closes. Until then nobody may write to the new file.
        until_closed.enter_context(reading(draft))
        draft.replace(path)
