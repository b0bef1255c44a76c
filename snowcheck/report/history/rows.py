"""The result of a query as a table, JSON or CSV."""

import csv
import shutil
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TextIO

from rich.cells import cell_len, set_cell_size

from snowcheck.report import safe
from snowcheck.report.console import console_for
from snowcheck.store.query import Result

# Columns are sized by this many rows, so that the rest can be streamed.
_SAMPLE = 1000
_NARROWEST_TEXT = 12


def write_json(result: Result, stream: TextIO) -> None:
    """An array with one object a line."""
    opening = "["
    for row in result.values():
        stream.write(f"{opening}\n  {safe.json_text(dict(zip(result.columns, row, strict=True)))}")
        opening = ","
    stream.write("[]\n" if opening == "[" else "\n]\n")


def write_csv(result: Result, stream: TextIO) -> None:
    rows = result.texts()
    # Reading a row first keeps the header out of the output of a query that fails.
    first = list(islice(rows, 1))
    writer = csv.writer(stream, lineterminator="\n")
    for part in ([result.columns], first, rows):
        writer.writerows([safe.csv_cell(cell or "") for cell in row] for row in part)


def write_table(result: Result, stream: TextIO) -> None:
    """On a terminal, long text is cut to fit. Figures never are, and nothing is in a pipe or a file."""
    rows = ([safe.terminal("NULL" if cell is None else cell) for cell in row] for row in result.texts())
    headings, sample = [safe.terminal(name) for name in result.columns], list(islice(rows, _SAMPLE))
    widths = [max(map(cell_len, column)) for column in zip(headings, *sample, strict=True)]
    if stream.isatty():
        widths = _fitted(widths, result.numeric, shutil.get_terminal_size().columns)
    # The console's file copes with a stream that cannot encode every character.
    write: Callable[[str], object] = console_for(stream).file.write
    for part in ([headings, ["-" * width for width in widths]], sample, rows):
        for row in part:
            cells = (_cell(*each, stream.isatty()) for each in zip(row, widths, result.numeric, strict=True))
            write("  ".join(cells).rstrip() + "\n")


def _fitted(widths: list[int], numeric: Sequence[bool], room: int) -> list[int]:
    def capped(cap: int) -> list[int]:
        return [width if figure else min(width, cap) for width, figure in zip(widths, numeric, strict=True)]

    caps = range(room, _NARROWEST_TEXT, -1)
    return capped(
        next((cap for cap in caps if sum(capped(cap)) + 2 * (len(widths) - 1) <= room), _NARROWEST_TEXT)
    )


def _cell(text: str, width: int, numeric: bool, cut: bool) -> str:
    padding = width - cell_len(text)
    if numeric:
        return " " * padding + text
    return set_cell_size(text, width - 1) + "…" if cut and padding < 0 else text + " " * padding
