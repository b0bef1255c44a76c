"""The scalar fields of JSON-like text, with their offsets.

The scan is lenient, since tools also return Python reprs and JSON that a length limit has cut.
"""

import re
from dataclasses import dataclass, field

from msgspec import Struct

_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[{}\[\]():,]|[^\s{}\[\]():,"']+""", re.DOTALL)
_OPENING = re.compile(r"""\s*(?:\[\s*){0,8}(?:\{\s*["']|\[\s*\(?(?:["']|-?[\d.]+\s*,(?!\d{3}\b)))""")
_LONGEST_NAME = 60
_MOST_NAMES = 6
_DEEPEST_PATH = 6


class Field(Struct, frozen=True):
    """One scalar. For a string, the offsets are those of the text between the quotes."""

    key: str
    start: int
    end: int
    quoted: bool
    # The keys above it, outermost first.
    path: tuple[str, ...]
    # The short texts and years of its record and the records around it: a name, a ticker, a date.
    names: tuple[str, ...]
    record: int


@dataclass
class _Container:
    number: int
    path: tuple[str, ...]
    parent: "_Container | None"
    key: str = ""
    is_list: bool = False
    names: list[str] = field(default_factory=list)


def looks_like_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def json_fields(text: str) -> list[Field]:
    tokens = list(_TOKEN.finditer(text))
    current = _Container(0, (), None)
    found: list[tuple[str, int, int, bool, _Container]] = []
    for index, token in enumerate(tokens):
        word = token[0]
        if word in ("{", "[", "("):
            current = _open(current, index + 1, word)
        elif word in ("}", "]", ")"):
            current = current.parent or current
        elif index + 1 < len(tokens) and tokens[index + 1][0] == ":":
            current.key = word.strip("\"'")
        elif word not in (":", ","):
            quoted = word[0] in "\"'"
            closed = quoted and len(word) > 1 and word[-1] == word[0]
            start, end = token.start() + quoted, token.end() - closed
            if _is_name(text[start:end], quoted, current):
                current.names.append(text[start:end])
            found.append((current.key, start, end, quoted, current))
    return [
        Field(key, start, end, quoted, owner.path, _names(owner), owner.number)
        for key, start, end, quoted, owner in found
    ]


def _open(parent: _Container, number: int, bracket: str) -> _Container:
    if bracket == "{":
        path = (*parent.path, parent.key)[-_DEEPEST_PATH:] if parent.key else parent.path
        return _Container(number, path, parent)
    return _Container(number, parent.path, parent, parent.key, is_list=bracket == "[")


def _is_name(value: str, quoted: bool, owner: _Container) -> bool:
    if owner.is_list or len(owner.names) >= _MOST_NAMES or len(value) > _LONGEST_NAME:
        return False
    if re.fullmatch(r"(?:19|20)\d\d(?:-\d\d.*)?", value):
        return quoted or bool(re.search("year|fy|period", owner.key, re.IGNORECASE))
    return quoted and value[:1].isalpha()


def _names(owner: _Container) -> tuple[str, ...]:
    names: list[str] = []
    container: _Container | None = owner
    for _ in range(_DEEPEST_PATH):
        if container is None:
            break
        names[:0] = container.names
        container = container.parent
    return tuple(names[-_MOST_NAMES:])
