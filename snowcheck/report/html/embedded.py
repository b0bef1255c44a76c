"""The findings and runs that travel inside the page: compressed, and the gravest first if not all fit."""

import base64
import heapq
import json
import zlib
from collections.abc import Iterator
from typing import Generic, TypeVar

from snowcheck.model.findings import RunAudit
from snowcheck.model.summary import Ruling
from snowcheck.report.digest import Gravity, gravity
from snowcheck.report.html import run_data

# In compressed bytes. They bound the file's size, and the memory that writing it takes.
WHOLE_RUNS_BUDGET = 3_000_000
ABRIDGED_RUNS_BUDGET = 12_000_000
_ROW_COMPRESSION = 8

_Item = TypeVar("_Item")
_Rows = list[tuple[Gravity, bytes]]


class _Shelf(Generic[_Item]):
    """Keeps the gravest items that fit its budget, and of equally grave ones the earliest."""

    def __init__(self, budget: int) -> None:
        self._largest = budget // 4
        self._room = budget
        self._heap: list[tuple[Gravity, int, int, str, _Item]] = []
        self._offers = 0
        self._gravest_dropped: Gravity | None = None

    def wants(self, rank: Gravity) -> bool:
        return self._gravest_dropped is None or rank > self._gravest_dropped

    def put(self, rank: Gravity, key: str, item: _Item, size: int) -> None:
        if size > self._largest:
            return
        self._offers += 1
        heapq.heappush(self._heap, (rank, -self._offers, size, key, item))
        self._room -= size
        while self._room < 0:
            self._gravest_dropped, _, freed, _, _ = heapq.heappop(self._heap)
            self._room += freed

    def items(self) -> dict[str, _Item]:
        """In the order that they came."""
        return {key: item for _, _, _, key, item in sorted(self._heap, key=lambda held: -held[1])}


class Embedded:
    def __init__(self, ruling: Ruling | None) -> None:
        self.findings_seen = 0
        self._ruling = ruling
        self._whole = _Shelf[bytes](WHOLE_RUNS_BUDGET)
        self._abridged = _Shelf[tuple[bytes, _Rows]](ABRIDGED_RUNS_BUDGET)

    def add(self, run: RunAudit) -> None:
        self.findings_seen += len(run.hallucinations)
        ranks = [gravity(found, self._ruling) for found in run.hallucinations]
        if not ranks or not self._abridged.wants(rank := max(ranks)):
            return
        excuses = self._ruling.excused if self._ruling else {}
        encoded = [_json(run_data.row(run, found, excuses)) for found in run.hallucinations]
        packed = zlib.compress(_json(run_data.detail(run, excuses, abridged=True)))
        size = len(packed) + sum(map(len, encoded)) // _ROW_COMPRESSION
        self._abridged.put(rank, run.content_hash, (packed, list(zip(ranks, encoded, strict=True))), size)
        if self._whole.wants(rank):
            packed = zlib.compress(_json(run_data.detail(run, excuses, abridged=False)))
            self._whole.put(rank, run.content_hash, packed, len(packed))

    def findings_listed(self) -> int:
        return sum(len(rows) for _, rows in self._abridged.items().values())

    def rows(self) -> str:
        """Every listed finding, gravest first, as JSON, compressed, in base64."""
        rows = [row for _, rows in self._abridged.items().values() for row in rows]
        rows.sort(key=lambda row: row[0], reverse=True)
        packer = zlib.compressobj()
        parts = [packer.compress(b"[")]
        parts += [packer.compress(b"," * bool(index) + row) for index, (_, row) in enumerate(rows)]
        return base64.b64encode(b"".join([*parts, packer.compress(b"]"), packer.flush()])).decode()

    def runs(self) -> Iterator[tuple[str, str]]:
        """Each run packed apart, so that the browser unpacks only the one in view."""
        whole = self._whole.items()
        for key, (abridged, _) in self._abridged.items().items():
            yield key, base64.b64encode(whole.get(key, abridged)).decode()


def _json(value: run_data.Json) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
