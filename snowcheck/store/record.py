"""A whole audited run as bytes, for the commands that show it and for reuse by a later audit.

Fields are stored by name, so a field with a default may be added to RunAudit. Any other change to it
needs a migration.
"""

import msgspec
import zstandard

from snowcheck.model.findings import RunAudit

_DECODER = msgspec.msgpack.Decoder(RunAudit)


def pack(run: RunAudit) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(run), 1)


def unpack(record: bytes) -> RunAudit:
    return _DECODER.decode(zstandard.decompress(record))
