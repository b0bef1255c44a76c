"""Escaping, so that text from a trace stays text wherever it is shown.

For rich, wrap the result of `terminal` in `rich.text.Text`: a plain string would be read as markup.
"""

import json
import re
from typing import Any

from snowcheck.model.text import printable

# Lone surrogates cannot be encoded, XML bans the two non-characters, and some tools break lines at U+2028/9.
_UNWRITABLE = re.compile("[\ud800-\udfff\ufffe\uffff\u2028\u2029]")
_MARKDOWN_ACTIVE = re.compile(r"[\\`*_\[\]<>|~&$#!]|^[-+=]|(?<=\d)[.)](?= |$)")
# Forges link or expand these after parsing, so a backslash does not stop them. A code span does.
_FORGE_ACTIVE = re.compile(r"://|www\.|@\w|#\d|:[\w+-]+:", re.IGNORECASE)
# CI runners obey `::error::` and `##[group]` wherever a log line may come to start with them.
_LOG_COMMAND = re.compile(r"(?<!\w):(?=:[a-z])|##(?=(?:vso|teamcity)?\[)", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_XML_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;", "\n": "&#10;", "\t": "&#9;"}
)
_SCRIPT_ESCAPES = str.maketrans({"<": "\\u003c", ">": "\\u003e", "&": "\\u0026"})


def visible(text: str) -> str:
    """The text with every character that could drive a terminal or break a file spelled out."""
    return _UNWRITABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", printable(text))


def terminal(text: str) -> str:
    """The text on one line, so that it can neither drive a terminal nor command a CI runner."""
    return _LOG_COMMAND.sub(lambda found: found[0] + "\\", _one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"[\n\t]+", " ", visible(text))


def markdown(text: str) -> str:
    """Inline Markdown that shows the text on one line. Safe in a table cell, a heading or a list item."""
    words = _one_line(text).split()
    return " ".join(markdown_code(word) if _FORGE_ACTIVE.search(word) else _escaped(word) for word in words)


def _escaped(word: str) -> str:
    return _MARKDOWN_ACTIVE.sub(lambda found: "\\" + found[0], word)


def markdown_code(text: str) -> str:
    """A code span that shows the text on one line. Safe in a table cell."""
    # A bar ends a table cell even inside a code span, and its escape shows outside a table.
    return "\\|".join(_code_span(part) for part in " ".join(_one_line(text).split()).split("|"))


def _code_span(text: str) -> str:
    if not text:
        return ""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def xml(text: str) -> str:
    """The text for an XML or HTML element, or for a quoted attribute."""
    return visible(text).translate(_XML_ENTITIES)


def csv_cell(text: str) -> str:
    """The text with a leading apostrophe if a spreadsheet would run it as a formula."""
    shown = visible(text)
    runs = shown.startswith(("\t", "\n")) or shown.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{shown}" if runs and not _NUMBER.fullmatch(shown) else shown


def json_text(value: Any, indent: int | None = None) -> str:
    """JSON in printable ASCII, which survives any terminal and any encoding of the stream."""
    return json.dumps(value, indent=indent, allow_nan=False)


def script_json(value: Any) -> str:
    """JSON that cannot end the HTML script element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).translate(_SCRIPT_ESCAPES)
