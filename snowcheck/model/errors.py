"""What goes wrong on the user's side, as opposed to a fault in snowcheck."""

from msgspec import Struct


class SnowcheckError(Exception):
    """Wrong usage, settings or input. The message names the file, the cause and the remedy."""


class Problem(Struct, frozen=True, order=True):
    """Input that could not be read. The rest is still audited, and the exit code is 2."""

    file: str
    line: int | None
    message: str


class Note(Struct, frozen=True, order=True):
    """Something worth knowing that fails nothing, such as a README skipped in a folder."""

    file: str
    message: str
