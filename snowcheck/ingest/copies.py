"""Finds copies of model output inside other text, however they were quoted, escaped or cut.

The unit of copying is a whole sentence, line or JSON value, compared by its words. A source sentence
that a model repeated with one figure changed is therefore no copy, and stays evidence.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct

Unit = tuple[str, ...]

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+(?:[.,]\d+)*")
_UNIT_END = re.compile(r"\n|(?<=[.!?])\s|[。！？]|</?[A-Za-z_]{1,30}>")
_ESCAPE = re.compile(r"\\{1,8}(?:u([0-9a-fA-F]{4})|x([0-9a-f]{2})|([nrt\"']))")
_FENCE = re.compile(r"\A\s*```\w*\n|```\s*\Z")
_FIGURE = re.compile(r"(?!(?:19|20)\d\d\Z)\d[\d.,]*\d")
_REST_OF_LINE = re.compile(r"[^\n\"'<\[…]{0,600}")
_TELLING_WORDS = 3
_CUT_WORDS = 5


class Copy(Struct, frozen=True):
    """A stretch of text made of known units."""

    start: int
    end: int
    units: tuple[Unit, ...]


def unescaped(text: str) -> str:
    """The text without the escapes that JSON and Python's repr put in."""
    return _ESCAPE.sub(_character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    if escape[3]:
        return {"n": "\n", "r": "\n", "t": " "}.get(escape[3], escape[3])
    code = int(escape[1] or escape[2], 16)
    return " " if 0xD800 <= code <= 0xDFFF else chr(code)


@lru_cache(maxsize=128)
def units_of(output: str) -> tuple[Unit, ...]:
    pieces = _UNIT_END.split(unescaped(_json_lines(output)).lower())
    return tuple(unit for piece in pieces if (unit := tuple(_WORD.findall(piece))))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _json_lines(output: str) -> str:
    """A JSON output with each key and value on a line, since code often passes its fields on singly."""
    bare = _FENCE.sub("", output).strip()
    if not bare.startswith(("{", "[")):
        return output
    try:
        return "\n".join(_leaves(msgspec.json.Decoder(float_hook=str).decode(bare)))
    except (ValueError, RecursionError):
        return output


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [part for item in value.items() for part in item]
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)


def is_telling(unit: Unit) -> bool:
    """Whether a unit is too particular to turn up by chance."""
    return len(unit) >= _TELLING_WORDS or any(_FIGURE.match(word) for word in unit)


class Copies:
    """The units of some outputs. A search takes time in proportion to the text searched."""

    def __init__(self) -> None:
        self._units: set[Unit] = set()
        self._lengths: dict[Unit, set[int]] = {}
        self._openings: dict[Unit, Unit] = {}

    def add(self, output: str) -> None:
        for unit in units_of(output):
            self._units.add(unit)
            self._lengths.setdefault(unit[:2], set()).add(len(unit))
            if len(unit) > _CUT_WORDS:
                self._openings[unit[:_CUT_WORDS]] = unit

    def find(self, text: str) -> list[Copy]:
        """The copies in a text that has been `unescaped`."""
        if not self._units:
            return []
        found = list(_WORD.finditer(text))
        words = tuple(word[0].lower() for word in found)
        copies = []
        at = 0
        while at < len(words):
            start, run = at, []
            while at < len(words) and (match := self._whole(words, at) or self._cut(text, found, words, at)):
                run.append(match[0])
                at += match[1]
            if run and (at - start == len(words) or any(map(is_telling, run))):
                copies.append(Copy(found[start].start(), found[at - 1].end(), tuple(run)))
            at += not run
        return copies

    def _whole(self, words: Unit, at: int) -> tuple[Unit, int] | None:
        if lengths := self._lengths.get(words[at : at + 2]):
            for length in sorted(lengths, reverse=True):
                if (unit := words[at : at + length]) in self._units:
                    return unit, len(unit)
        return (unit, 1) if (unit := words[at : at + 1]) in self._units else None

    def _cut(self, text: str, found: list[re.Match[str]], words: Unit, at: int) -> tuple[Unit, int] | None:
        """A unit that breaks off where the line does, perhaps in the middle of a word."""
        unit = self._openings.get(words[at : at + _CUT_WORDS])
        if unit is None or (line := _REST_OF_LINE.match(text, found[at].start())) is None:
            return None
        count = len(_WORD.findall(line[0]))
        kept = words[at : at + count]
        if _CUT_WORDS <= count <= len(unit) and " ".join(unit).startswith(" ".join(kept)):
            return unit, count
        return None


def without(text: str, copies: Sequence[Copy]) -> str:
    """What is left of the text between the copies, less the pieces that hold no word."""
    edges = [0, *(edge for copy in copies for edge in (copy.start, copy.end)), len(text)]
    pieces = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n".join(piece.lstrip(".!?%*)").strip() for piece in pieces if _WORD.search(piece))


def share_copied(output: str, text: str) -> float:
    """How much of an output is in a text, from 0 to 1, by words."""
    if output.strip() == text.strip():
        return 1.0
    known = Copies()
    known.add(output)
    found = {unit for copy in known.find(unescaped(text)) for unit in copy.units}
    units = set(filter(is_telling, units_of(output))) or set(units_of(output))
    return sum(map(len, units & found)) / max(sum(map(len, units)), 1)
