"""Binds a table's cells to their row, column and period, however ragged its headers."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from snowcheck.claims.amounts import amount_reader
from snowcheck.claims.figure import NO_PERIOD, Amount, Figure, Label
from snowcheck.claims.labels import MOVEMENTS, STANCES, Setting
from snowcheck.claims.markup import without_markup
from snowcheck.claims.periods import period_in, without_periods
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.claims.words import key_words

_ORNAMENT = re.compile(r"[\s$€£¥%()*]*|\([a-z]\)")
_BLANK = re.compile(r"[\s$]*(?::?[-—–]+:?|n/?[am]|N/?[AM]|nil)[\s%]*")
_FOOTNOTE = re.compile(r"\(\s?\w\s?\)")
_PER_SHARE = re.compile(r"\bper\b|\bEPS\b", re.IGNORECASE)
_A_TIME = re.compile(r"year|date|period|fy|due|founded|matur|ended|month|as of|,\s*$", re.IGNORECASE)
_MOST_HEADER_ROWS = 4


class Cell(Struct, frozen=True):
    text: str
    # Its place among all the row's cells, empty ones too.
    position: int
    amount: Amount | None = None
    # A dash, which holds a column's place.
    blank: bool = False


class Table:
    """Takes a table's rows in order, and remembers the headers and the section that they stand under."""

    def __init__(self, setting: Setting, vocabulary: Vocabulary) -> None:
        self._setting, self._vocabulary = setting, vocabulary
        self._reader = amount_reader(vocabulary)
        self._headers: list[tuple[list[Cell], int]] = []
        self._section = ""
        self._in_body = False
        # Whether the headers have been closed by a line of dashes.
        self._ruled = False
        self._scale = setting.scale

    def cell(self, text: str, position: int, offset: int = 0) -> Cell | None:
        """None for a cell that is empty, or holds only a currency sign or a bracket."""
        if _ORNAMENT.fullmatch(text):
            return None
        if _BLANK.fullmatch(text):
            return Cell(text.strip(), position, blank=True)
        amounts, _ = self._reader.read(text)
        if not amounts and self._counts_under(position) and (lone := self._reader.lone(text)):
            amounts = [lone]
        if len(amounts) == 1 or (len(amounts) == 2 and _FOOTNOTE.search(text, amounts[0].end)):
            amount = amounts[0]
            before, after = text[: amount.start], _FOOTNOTE.sub("", text[amount.end :])
            if not any(map(str.isalpha, before + after)):
                number = -abs(amount.number) if "(" in before else amount.number
                unit = "percent" if "%" in after else amount.unit
                start, end = amount.start + offset, amount.end + offset
                return Cell(
                    text.strip(),
                    position,
                    replace(amount, start=start, end=end, number=number, unit=unit, minor=False),
                )
        return Cell(text.strip(), position)

    def _counts_under(self, position: int) -> bool:
        """Whether a column's heading shows that four digits in it are no year."""
        cells = self._headers[-1][0] if self._headers and position else []
        return (
            any(cell.position == position and not _A_TIME.search(cell.text) for cell in cells)
            and len(cells) > 1
            and self._ruled
        )

    def heading(self, cell: Cell, width: int) -> str:
        """The words above a cell, where the header is as wide as its row."""
        above = (top for cells, top_width in self._headers if top_width == width for top in cells)
        return " ".join(top.text for top in above if top.position == cell.position and top is not cell)

    def rule(self) -> None:
        self._ruled = True

    def header(self, cells: list[Cell], width: int) -> None:
        for cell in cells:
            self._scale = (cell.position == 0 and self._reader.caption_scale(cell.text)) or self._scale
        if len(cells) == 1:
            self._scale = self._reader.caption_scale(cells[0].text) or self._scale
            if self._in_body or self._headers:
                self._section = cells[0].text
                return
        if self._in_body:
            self._headers, self._section, self._in_body = [], "", False
        self._headers = [*self._headers[1 - _MOST_HEADER_ROWS :], (cells, width)]

    def row(self, cells: list[Cell], width: int, row: int) -> Iterator[Figure]:
        self._in_body = True
        read = self._vocabulary.lexicon.read
        values = [cell for cell in cells if cell.amount or cell.blank]
        title = " ".join(cell.text for cell in cells if not (cell.amount or cell.blank))
        words, section = read(without_periods(title)), read(without_periods(self._section))
        stub = " ".join(
            top[0].text for top, _ in self._headers if top[0].position == 0 and len(top) != len(values)
        )
        outer = period_in(self._section).within(period_in(stub).within(self._setting.period))
        around = self._setting.around.union(words.terms, section.terms, read(stub).terms)
        row_scale = self._reader.caption_scale(title) or (None if _PER_SHARE.search(title) else self._scale)
        for cell, column in zip(values, self._columns(values, width), strict=True):
            if cell.amount is None:
                continue
            heading = read(key_words(without_periods(column)))
            name = frozenset((*(words.terms or section.terms), *heading.terms)) or self._setting.name
            cues = words.cues | heading.cues | (self._setting.cues & STANCES)
            period = period_in(column) or period_in(title) or (outer if len(outer.years) == 1 else NO_PERIOD)
            label = Label(name, around | name, period.within(outer), cues, not cues.isdisjoint(MOVEMENTS))
            quote = " | ".join(filter(None, (title or self._section, column, cell.text)))
            scale = self._reader.caption_scale(column) or row_scale
            yield Figure(cell.amount, label, "row", quote, caption_scale=scale, row=row)

    def _columns(self, values: Sequence[Cell], width: int) -> list[str]:
        """Each value's heading, from all the header rows."""
        stacked = [_spread(cells, top_width == width, values) for cells, top_width in self._headers]
        return [" ".join(filter(None, parts)) for parts in zip(*stacked, [""] * len(values), strict=True)]


def _spread(headings: Sequence[Cell], same_width: bool, values: Sequence[Cell]) -> list[str]:
    """One header row's words over a row's values."""
    placed = {cell.position: cell.text for cell in headings}
    if same_width and all(value.position in placed for value in values):
        return [placed[value.position] for value in values]
    texts, count = [cell.text for cell in headings], len(values)
    dated = [text for text in texts if period_in(text)]
    for candidates in (texts, texts[1:], dated):
        if len(candidates) == count:
            return candidates
    if len(dated) > 1 and (with_changes := _with_change_columns(dated, values)):
        return with_changes
    for candidates in [dated] if dated else [texts, texts[1:]]:
        if candidates and count % len(candidates) == 0:
            return [text for text in candidates for _ in range(count // len(candidates))]
    return [""] * count


def _with_change_columns(dated: list[str], values: Sequence[Cell]) -> list[str]:
    """Two years over three values, or two such groups over six, where the rest are the change."""
    periods = len({period_in(text).years for text in dated})
    groups = len(dated) // periods
    width = len(values) // groups
    if periods < 2 or len(dated) % periods or len(values) % groups or width <= periods:
        return []
    if not (_ends_in_a_change(values, periods) or (groups > 1 and width == periods + 1)):
        return []
    return [
        dated[group * periods + place] if place < periods else "change"
        for group in range(groups)
        for place in range(width)
    ]


def _ends_in_a_change(values: Sequence[Cell], periods: int) -> bool:
    first, second, extra = (values[index].amount for index in (0, 1, periods))
    if not (first and second and extra and second.number):
        return False
    difference = abs(first.number - second.number)
    shown = abs(extra.number)
    return abs(difference - shown) < 1.01 or abs(100 * difference / abs(second.number) - shown) < 1.01


def pipe_cells(table: Table, text: str) -> tuple[list[Cell], int]:
    """The cells of a row such as `| a | b |`, and how many there are with the empty ones."""
    clean = without_markup(text)
    offset = int(clean.startswith("|"))
    parts = clean[offset:].removesuffix("|").split("|")
    cells: list[Cell] = []
    for position, part in enumerate(parts):
        if cell := table.cell(part, position, offset):
            cells.append(cell)
        elif "%" in part and cells and (amount := cells[-1].amount):
            cells[-1] = replace(cells[-1], amount=replace(amount, unit="percent"))
        offset += len(part) + 1
    return cells, len(parts)
