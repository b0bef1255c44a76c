"""Keeps a database of the current schema for test_versions.py: python -m tests.store.freeze"""

import gzip
import tempfile
from pathlib import Path

from snowcheck.store import schema
from tests.store.runs import day, random_runs, store

RELEASED = Path(__file__).parent / "released"


def freeze():
    runs = random_runs(12)
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "frozen.duckdb"
        store(*runs[:8], db=db, tags=["v1"], commit="a" * 40)
        store(*runs[4:], db=db, tags=["v2"], commit="b" * 40, time=day(1))
        RELEASED.mkdir(exist_ok=True)
        # A released file is never replaced.
        with (RELEASED / f"schema-{len(schema.migrations())}.duckdb.gz").open("xb") as file:
            file.write(gzip.compress(db.read_bytes(), mtime=0))


if __name__ == "__main__":
    freeze()
