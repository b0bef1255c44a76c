"""The findings and runs that travel inside the page: compressed, and the gravest first if not all fit."""

import base64
import heapq
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.json import encode

from snowcheck.model.findings import RunAudit
from snowcheck.model.summary import Ruling
from snowcheck.report.digest import Gravity, gravity
from snowcheck.report.html import run_data

# In bytes as held: the runs compressed, the rows not yet. They bound the file and the memory to write it.
ROWS_BUDGET = 30_000_000
ABRIDGED_RUNS_BUDGET = 8_000_000
WHOLE_RUNS_BUDGET = 3_000_000


class _Held(NamedTuple):
    rank: Gravity
    # Falls with each arrival, so that of two equally grave items the earlier one stays.
    seniority: int
    key: str
    data: bytes


class _Shelf:
    """Keeps the gravest items that fit its budget."""

    def __init__(self, budget: int) -> None:
        self.held: list[_Held] = []
        # One huge run must not push all the others out.
        self._largest = budget // 4
        self._room = budget
        self._arrivals = 0
        self._gravest_dropped: Gravity | None = None

    def wants(self, rank: Gravity) -> bool:
        return self._gravest_dropped is None or rank > self._gravest_dropped

    def put(self, rank: Gravity, key: str, data: bytes) -> None:
        if len(data) > self._largest:
            return
        self._arrivals += 1
        heapq.heappush(self.held, _Held(rank, -self._arrivals, key, data))
        self._room -= len(data)
        while self._room < 0:
            dropped = heapq.heappop(self.held)
            self._gravest_dropped = dropped.rank
            self._room += len(dropped.data)


class Embedded:
    def __init__(self, ruling: Ruling | None) -> None:
        self.findings_seen = 0
        self._ruling = ruling
        self._rows = _Shelf(ROWS_BUDGET)
        self._abridged = _Shelf(ABRIDGED_RUNS_BUDGET)
        self._whole = _Shelf(WHOLE_RUNS_BUDGET)

    def add(self, run: RunAudit) -> None:
        self.findings_seen += len(run.hallucinations)
        excuses = self._ruling.excused if self._ruling else {}
        ranks = [gravity(found, self._ruling) for found in run.hallucinations]
        for rank, found in zip(ranks, run.hallucinations, strict=True):
            if self._rows.wants(rank):
                self._rows.put(rank, "", encode(run_data.row(run, found, excuses)))
        for shelf in (self._abridged, self._whole):
            if ranks and shelf.wants(max(ranks)):
                detail = run_data.detail(run, excuses, abridged=shelf is self._abridged)
                shelf.put(max(ranks), run.content_hash, zlib.compress(encode(detail)))

    def findings_listed(self) -> int:
        return len(self._rows.held)

    def rows(self) -> str:
        """Every listed finding, gravest first, as JSON, compressed, in base64."""
        packer = zlib.compressobj()
        parts = [packer.compress(b"[")]
        for index, row in enumerate(sorted(self._rows.held, reverse=True)):
            parts.append(packer.compress(b"," * bool(index) + row.data))
        return base64.b64encode(b"".join([*parts, packer.compress(b"]"), packer.flush()])).decode()

    def runs(self) -> Iterator[tuple[str, str]]:
        """Each run packed apart, so that the browser unpacks only the one in view."""
        fullest = {run.key: run.data for run in (*self._abridged.held, *self._whole.held)}
        for key, data in fullest.items():
            yield key, base64.b64encode(data).decode()
