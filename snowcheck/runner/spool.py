"""Runs and results kept on disk, so that memory stays flat however many there are."""

import tempfile
from collections.abc import Collection, Iterator
from typing import NamedTuple

import msgspec

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.findings import RunAudit

_DECODER = msgspec.msgpack.Decoder(RunAudit)


class Slot(NamedTuple):
    offset: int
    length: int


class Spool:
    """A scratch file. It has no name, so even a killed audit leaves no trace text behind."""

    def __init__(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        except OSError as error:
            raise _no_room("TMPDIR", error) from error

    def add(self, data: bytes) -> Slot:
        slot = Slot(self._file.seek(0, 2), len(data))
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise _no_room(tempfile.gettempdir(), error) from error
        return slot

    def read(self, slot: Slot) -> bytes:
        self._file.seek(slot.offset)
        return self._file.read(slot.length)

    def close(self) -> None:
        self._file.close()


class Results(Collection[RunAudit]):
    """Takes results in any order, and gives them by run id and content hash."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._entries: list[tuple[str, str, Slot]] = []

    def add(self, audit: RunAudit) -> None:
        self._entries.append(
            (audit.run_id, audit.content_hash, self._spool.add(msgspec.msgpack.encode(audit)))
        )

    def __iter__(self) -> Iterator[RunAudit]:
        self._entries.sort()
        return (_DECODER.decode(self._spool.read(slot)) for _, _, slot in self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, item: object) -> bool:
        return any(item == audit for audit in self)


def _no_room(folder: str, error: OSError) -> SnowcheckError:
    return SnowcheckError(
        f"{folder}: cannot write a scratch file: {error.strerror}. "
        "Free some space, or point TMPDIR at a larger disk."
    )
