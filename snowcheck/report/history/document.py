"""A report as headings, sentences and tables, written once and shown as text or as Markdown."""

from collections.abc import Iterable, Sequence
from typing import Literal, TextIO

import msgspec
from msgspec import Struct
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from snowcheck.report import safe
from snowcheck.report.console import console_for, print_hanging, shown

Tone = Literal["", "bold", "dim", "red", "green", "yellow"]

_NARROWEST_NAME, _UNBROKEN_NAME = 8, 24


class Heading(Struct, frozen=True):
    text: str


class Line(Struct, frozen=True):
    text: str
    tone: Tone = ""


class Item(Struct, frozen=True):
    text: str


class Table(Struct, frozen=True):
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    # How many columns at the start hold names, which may wrap. The rest hold figures, which never do.
    names: int = 1
    # One for each row, or none.
    tones: Sequence[Tone] = ()
    # Where it is too wide, the columns from this one on go in a second table.
    split: int | None = None


Block = Heading | Line | Item | Table


def write_report(format: str, record: Struct, blocks: Iterable[Block], stream: TextIO) -> None:
    """JSON is the record itself; the other formats show the blocks that were made of it."""
    if format == "json":
        stream.write(safe.json_text({"schema_version": 1} | msgspec.to_builtins(record), indent=2) + "\n")
    elif format == "markdown":
        stream.write("".join(_markdown(list(blocks))).strip() + "\n")
    else:
        _print(console_for(stream), blocks)


def _print(console: Console, blocks: Iterable[Block]) -> None:
    for index, block in enumerate(blocks):
        if isinstance(block, Heading):
            if index:
                console.print()
            print_hanging(console, "", block.text, "bold underline")
        elif isinstance(block, Line):
            print_hanging(console, "", block.text, block.tone)
        elif isinstance(block, Item):
            print_hanging(console, "- ", block.text)
        else:
            for part in _parts(block, console.width):
                fits = _fits(part, console.width, _NARROWEST_NAME)
                (_print_table if fits else _print_records)(console, part)


def _parts(table: Table, width: int) -> list[Table]:
    if table.split is None or _fits(table, width, _UNBROKEN_NAME):
        return [table]
    names, split, lines = table.names, table.split, (table.headings, *table.rows)
    halves = [line[:split] for line in lines], [(*line[:names], *line[split:]) for line in lines]
    return [Table(headings, rows, names, table.tones) for headings, *rows in halves]


def _fits(table: Table, width: int, name_width: int) -> bool:
    widths = [max(map(cell_len, column)) for column in zip(table.headings, *table.rows, strict=True)]
    needed = sum(min(each, name_width) for each in widths[: table.names]) + sum(widths[table.names :])
    return needed + 2 * (len(widths) - 1) <= width


def _print_table(console: Console, table: Table) -> None:
    grid = RichTable(box=None, pad_edge=False, padding=(0, 1), header_style="bold")
    for index, heading in enumerate(table.headings):
        is_name = index < table.names
        grid.add_column(
            shown(heading), justify="left" if is_name else "right", no_wrap=not is_name, overflow="fold"
        )
    for index, row in enumerate(table.rows):
        grid.add_row(*map(shown, row), style=table.tones[index] if table.tones else "")
    for segments in console.render_lines(grid, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line)


def _print_records(console: Console, table: Table) -> None:
    """For a terminal too narrow for the table: a figure that is cut short would be a wrong one."""
    for index, row in enumerate(table.rows):
        cells = [f"{name} {cell}".strip() for name, cell in zip(table.headings, row, strict=True) if cell]
        print_hanging(console, "- ", "; ".join(cells), table.tones[index] if table.tones else "")


def _markdown(blocks: list[Block]) -> Iterable[str]:
    for index, block in enumerate(blocks):
        if isinstance(block, Heading):
            yield f"\n{'###' if index else '##'} {safe.markdown(block.text)}\n"
        elif isinstance(block, Line):
            text = safe.markdown(block.text)
            yield f"\n{text}\n" if block.tone in ("", "dim") else f"\n**{text}**\n"
        elif isinstance(block, Item):
            follows_item = isinstance(blocks[index - 1], Item)
            yield "\n" * (not follows_item) + f"- {safe.markdown(block.text)}\n"
        else:
            rule = "|---" * block.names + "|--:" * (len(block.headings) - block.names) + "|\n"
            head, *rows = (
                f"| {' | '.join(map(safe.markdown, row))} |\n" for row in (block.headings, *block.rows)
            )
            yield "\n" + head + rule + "".join(rows)
