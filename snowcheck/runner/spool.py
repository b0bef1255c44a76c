"""Results kept on disk, so that memory stays flat however many runs there are."""

import tempfile
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import msgspec

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.findings import RunAudit

_DECODER = msgspec.msgpack.Decoder(RunAudit)


class _Entry(NamedTuple):
    run_id: str
    content_hash: str
    offset: int
    length: int


class Spool(Collection[RunAudit]):
    """Takes results in any order, and once sealed gives them by run id and content hash."""

    def __init__(self) -> None:
        # It has no name, so even a killed audit leaves no trace text behind.
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._entries: list[_Entry] = []

    def add(self, audit: RunAudit) -> None:
        data = memoryview(msgspec.msgpack.encode(audit))
        entry = _Entry(audit.run_id, audit.content_hash, self._file.seek(0, 2), len(data))
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise SnowcheckError(
                f"{tempfile.gettempdir()}: cannot keep the results: {error.strerror}. "
                "Free some space, or point TMPDIR at a larger disk."
            ) from error
        self._entries.append(entry)

    def seal(self) -> None:
        """Sort, and drop each run that is only the start of another: it was recorded before it ended."""
        by_id = groupby(sorted(self._entries), key=lambda entry: entry.run_id)
        self._entries = [entry for _, namesakes in by_id for entry in self._longest(list(namesakes))]

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[RunAudit]:
        return map(self._read, self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, item: object) -> bool:
        return any(item == audit for audit in self)

    def _read(self, entry: _Entry) -> RunAudit:
        self._file.seek(entry.offset)
        return _DECODER.decode(self._file.read(entry.length))

    def _longest(self, namesakes: list[_Entry]) -> list[_Entry]:
        if len(namesakes) == 1:
            return namesakes
        chains = [(audit.pipeline, audit.stage_hashes) for audit in map(self._read, namesakes)]
        outgrown = {(pipeline, hashed) for pipeline, hashes in chains for hashed in hashes[:-1]}
        return [
            entry
            for entry, (pipeline, hashes) in zip(namesakes, chains, strict=True)
            if not hashes or (pipeline, hashes[-1]) not in outgrown
        ]
