"""Tables in text taken from a PDF: a cell a line, or a row a line with only spaces between its cells."""

import re
from collections.abc import Iterator
from itertools import count

from snowcheck.claims.amounts import amount_reader
from snowcheck.claims.figure import Figure
from snowcheck.claims.labels import Setting
from snowcheck.claims.periods import period_marks
from snowcheck.claims.tables import Cell, Table
from snowcheck.claims.vocabulary import Vocabulary

_VALUE = r"[$€£]?\s*[(−-]?\s*[$€£]?\s*\d[\d,]*(?:\.\d+)?\s*%?\s*\)?\s*%?|[—–]+|-+(?!\S)|N/?[AM]\b"
_VALUES = re.compile(_VALUE)
_CELL_CHARACTERS = " \t\r0123456789,.$€£()%—–−-"
_YEAR = re.compile(r"(?:19|20)\d\d")
_FOOTNOTE = re.compile(r"(?:\s*\([a-z]\))+\s*$")
_VERSUS = re.compile(r"\s*(?:vs|versus|compared)\b")
_LONGEST_TITLE = 140
_FEWEST_WRAPPED = 60
_MOST_HEADING_LINES = 40
_MOST_SECTION_LINES = 6
_UNFINISHED = re.compile(r"(?:\b(?:of|to|and|for|from|in|by|the)|,)\Z", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"[A-Za-z]{11,60}")


def read_line_tables(text: str, vocabulary: Vocabulary, rows: "count[int]") -> tuple[list[Figure], str]:
    """The figures in the tables, and the rest of the text with its wrapped lines joined."""
    reader = _Reader(vocabulary, rows)
    rest = []
    for line in text.split("\n"):
        rest.append(reader.line(line.replace("\u00a0", " ").replace("\u200b", "")))
    reader.end_row()
    return reader.figures, "".join(_rejoined(rest))


class _Reader:
    def __init__(self, vocabulary: Vocabulary, rows: "count[int]") -> None:
        self._vocabulary, self._rows = vocabulary, rows
        self._table = Table(Setting(), vocabulary)
        self._scale: float | None = None
        # The lines of words since the last row, and the values after them.
        self._words: list[str] = []
        self._values: list[str] = []
        self._width = 0
        self.figures: list[Figure] = []

    def line(self, line: str) -> str:
        """Take one line, and give back what of it is not a table's cells."""
        title, values = _parted(line)
        if title:
            self.end_row()
            self._words = [*self._words[-_MOST_HEADING_LINES:], title]
        elif not values and self._values and line.strip() in ("%", ")%"):
            self._values[-1] += "%"
        self._values += values
        return "" if values else line

    def end_row(self) -> None:
        if not self._values:
            return
        title = self._take_title()
        self._read_headings(" ".join(self._words))
        table = self._table
        cells = [table.cell(text, position) for position, text in enumerate(self._values, 1)]
        values = list(filter(None, cells))
        # A total often has no title, so its cells run on from the row above it.
        runs_on = self._width > 1 and len(values) == 2 * self._width
        self._width = self._width if runs_on else len(values)
        for start in range(0, len(values), self._width or 1):
            row = [Cell("" if start else self._spaced(title), 0), *values[start : start + self._width]]
            self.figures += table.row(row, -1, next(self._rows))
        self._words, self._values = [], []

    def _take_title(self) -> str:
        """The row's own words, which may be wrapped. The last of a run of years is a heading."""
        words = self._words
        if not words or (len(words) > 1 and all(_YEAR.fullmatch(line) for line in words[-2:])):
            return ""
        title = words.pop()
        read = self._vocabulary.lexicon.read
        while words and len(title) < _LONGEST_TITLE and not period_marks(f"{words[-1]} {title}"):
            wordless = not (read(title).terms or read(title).cues)
            if not (title[0].islower() or wordless or _UNFINISHED.search(words[-1])):
                break
            title = f"{words.pop()} {title}"
        return title[-2 * _LONGEST_TITLE :]

    def _spaced(self, title: str) -> str:
        """Some PDFs lose the spaces in a row's title."""
        return (
            title
            if " " in title
            else _RUN_TOGETHER.sub(lambda word: self._vocabulary.lexicon.parted(word[0]), title)
        )

    def _read_headings(self, text: str) -> None:
        if not text:
            return
        self._scale = amount_reader(self._vocabulary).caption_scale(text) or self._scale
        columns = _column_periods(text)
        if len(columns) > 1 or len(self._words) > _MOST_SECTION_LINES:
            self._width = 0
            around = frozenset(self._vocabulary.lexicon.read(text[-300:]).terms)
            self._table = Table(Setting(around=around, scale=self._scale), self._vocabulary)
        elif not self.figures:
            self._table = Table(Setting(scale=self._scale), self._vocabulary)
        if len(columns) > 1:
            self._table.header([Cell(column, position) for position, column in enumerate(columns, 1)], 0)
        section = self._words[-1]
        if len(section) < _LONGEST_TITLE and not (len(columns) > 1 and period_marks(section)):
            self._table.header([Cell(self._spaced(section), 0)], 0)


def _parted(line: str) -> tuple[str, list[str]]:
    """A line's words, and the cells that end it."""
    line = _FOOTNOTE.sub("", line).strip() if "(" in line else line.strip()
    if "|" in line:
        return "", []
    if line in ("N/A", "NM", "N/M"):
        return "", ["—"]
    title = line.rstrip(_CELL_CHARACTERS)
    tail = line[len(title) :]
    if title and tail[:1] == ")":
        title, tail = title + ")", tail[1:]
    values = [value.strip() for value in _VALUES.findall(tail)]
    if not values:
        return title, []
    if any(_YEAR.fullmatch(value.rstrip(",)")) for value in values) or tail.endswith((",", ".")):
        return line, []
    if title and not _is_row(title, tail, values):
        return line, []
    return title, values


def _is_row(title: str, tail: str, values: list[str]) -> bool:
    """Whether a line that ends in figures is a table's row, and not a sentence or a list item."""
    if (
        len(title) > _LONGEST_TITLE
        or tail[0] not in " \t.$"
        or title[0] in "-*•#"
        or re.search("[:=]", title)
    ):
        return False
    if re.search(r"\d[,)]? | [-–] ", title + tail[:3]) and len(values) < 2:
        return False
    return (
        (len(values) > 1 and not re.search(r"\d, |\d ?[-–] ?\$?\d", tail))
        or bool(re.fullmatch(r"\s+\$?\s?\([\d,.]+\)", tail))
        or ".." in tail
    )


def _column_periods(text: str) -> list[str]:
    """The last run of periods that stand side by side, as a table's columns do."""
    runs: list[list[re.Match[str]]] = []
    for mark in period_marks(text):
        if not _YEAR.search(mark[0]) and "FY" not in mark[0]:
            continue
        gap = text[runs[-1][-1].end() : mark.start()] if runs else "."
        if len(gap) > 45 or re.search(r"^\s*[.,]|\b(?:and|to|vs|through)\b", gap):
            runs.append([])
        runs[-1].append(mark)
    columns = [[mark[0] for mark in run] for run in runs if len(run) > 1]
    # After "2024 2023", the years of "2024 vs. 2023" head a column of changes.
    if compared := next((run for run in runs if len(run) > 2 and _VERSUS.match(text, run[-1].end())), None):
        return [mark[0] for mark in compared[:-1]]
    return columns[-1] if columns else []


def _rejoined(lines: list[str]) -> Iterator[str]:
    """A long line that stops in the middle of a sentence goes on in the next."""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        line, following = line.rstrip(), following.lstrip()
        wrapped = (
            len(line) > _FEWEST_WRAPPED
            and line[-1] not in ".:!?|)"
            and re.match(r"[^\W\d]|\$?\d(?!\d?[.)] )", following)
            and ":" not in following[:40]
            and " = " not in line + following
        )
        yield line + (" " if wrapped else "\n")
