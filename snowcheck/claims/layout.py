"""Splits Markdown, LaTeX, JSON and plain text into segments: the units that claims are read from."""

import re
from collections.abc import Iterator
from itertools import count

from snowcheck.claims.json_fields import json_fields, looks_like_json
from snowcheck.claims.sentences import sentence_spans
from snowcheck.model.judgement import Segment, SegmentForm

_BLOCK = re.compile(
    r"^[ \t]*```(?P<language>[\w+-]*)[^\n]*\n(?P<fenced>(?s:.*?))(?:^[ \t]*```[^\n]*$|\Z)"
    r"|^[ \t]*(?P<display>\\\[(?s:.{1,3000}?)\\\]|\$\$(?s:.{1,3000}?)\$\$)"
    r"|(?P<line>[^\n]+)",
    re.MULTILINE,
)
_MARKER = re.compile(
    r"(?:>\s*)*(?:(?P<heading>#{1,6})\s+)?(?P<bullet>[-*+•–▪◦]\s+(?:\[[ xX]\]\s+)?)?"
    r"(?P<number>(?:\*\*)?(?:(?:Step\s)?\(?\d{1,2}[.)]|Step\s\d{1,2}:|[a-z]\))(?:\*\*)?\s+"
    r"|(?(heading)\d{1,2}(?:\.\d{1,2})+\s+|(?!)))?"
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,120}\1:?")
_FIELD_LINE = re.compile(r"[^:.]{1,70}:[*\s]*\S+(?: \S+){0,5}")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_TEXT_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext", "latex", "math", "yaml", "yml"})
_LONGEST_FIELD = 80
# Depths in the outline: Markdown headings take 1 to 6, and list items start below a lead-in.
_BOLD, _LEAD_IN, _ITEM = 7, 8, 10


def segments(text: str) -> tuple[Segment, ...]:
    """A segment's text is its slice of `text`, except that escapes in a JSON string are blanked."""
    return tuple(_segments(text, 0, (), count(), nested=False))


def _segments(
    text: str, offset: int, context: tuple[str, ...], blocks: Iterator[int], nested: bool
) -> Iterator[Segment]:
    if not nested and looks_like_json(text) and not _has_prose_after(text):
        yield from _json(text, offset, context, blocks)
        return
    outline = _Outline(context)
    for found in _BLOCK.finditer(text):
        if (line := found["line"]) is not None:
            if not nested and looks_like_json(line):
                yield from _json(line, offset + found.start(), outline.context(), blocks)
            else:
                yield from _line(line, offset + found.start(), outline, next(blocks))
        elif (formula := found["display"]) is not None:
            start = offset + found.start("display")
            yield Segment(start, start + len(formula), formula, "formula", outline.context(), next(blocks))
        else:
            body, start = found["fenced"], offset + found.start("fenced")
            if looks_like_json(body) or found["language"].lower() in _TEXT_FENCES:
                yield from _segments(body, start, outline.context(), blocks, nested)
            elif body.strip():
                yield Segment(start, start + len(body), body, "code", outline.context(), next(blocks))


def _has_prose_after(text: str) -> bool:
    return re.search(r"^[^\W\d]\w* \w", text, re.MULTILINE) is not None


class _Outline:
    """The headings, lead-ins and list items that the current line stands under."""

    def __init__(self, base: tuple[str, ...]) -> None:
        self._base = base
        self._open: list[tuple[int, str]] = []
        self.in_list = False

    def context(self) -> tuple[str, ...]:
        return (*self._base, *[title for _, title in self._open[-4:]])

    def close(self, depth: int) -> None:
        while self._open and self._open[-1][0] >= depth:
            self._open.pop()

    def open(self, depth: int, title: str) -> None:
        self._open.append((depth, title[-200:]))


def _line(line: str, offset: int, outline: _Outline, block: int) -> Iterator[Segment]:
    indent = len(line) - len(line.lstrip())
    marker = _MARKER.match(line, indent)
    start = marker.end() if marker else indent
    body = line[start:].rstrip()
    if not body or (marker is None) or (body[0] != "|" and not any(char.isalnum() for char in body)):
        return
    listed = bool(marker["bullet"] or marker["number"]) and not marker["heading"]
    form, depth = _classify(body, marker["heading"], listed, indent)
    # A paragraph ends a list and its lead-in; other lines after a lead-in still stand under it.
    ends_lead_in = form == "prose" and (outline.in_list or len(body) > 200)
    outline.close(depth or (_LEAD_IN if ends_lead_in else _ITEM + indent))
    outline.in_list = listed or (outline.in_list and indent > 0)
    context = outline.context()
    spans = sentence_spans(body) if form in ("prose", "item") else [(0, len(body))]
    last = body
    for begin, end in spans:
        last = body[begin:end]
        yield Segment(offset + start + begin, offset + start + end, last, form, context, block)
    if depth:
        outline.open(depth, last if depth == _LEAD_IN else body)


def _classify(body: str, heading: str | None, listed: bool, indent: int) -> tuple[SegmentForm, int]:
    """The line's form, and its depth in the outline, or 0 if nothing can stand under it."""
    if heading:
        return "heading", len(heading)
    if listed:
        return "item", _ITEM + indent
    if body[0] == "|" or body.count(" | ") >= 2:
        return "row", 0
    if _BOLD_LINE.fullmatch(body) and not re.search(r"[:=]\s*\W?\d|[%$€£]|\.\W+$", body):
        return "heading", _BOLD
    if body.rstrip("*").endswith(":"):
        return ("heading" if body.count(" ") < 4 else "prose"), _LEAD_IN
    if ("=" in body or "≈" in body) and not body.endswith("."):
        return "formula", 0
    is_field = _FIELD_LINE.fullmatch(body) and (not body.endswith(".") or body.count(" ") < 6)
    return ("item" if is_field else "prose"), 0


def _json(text: str, offset: int, context: tuple[str, ...], blocks: Iterator[int]) -> Iterator[Segment]:
    """A field's context ends with its key, and its block is shared by its record."""
    numbers: dict[int, int] = {}
    for field in json_fields(text):
        value = text[field.start : field.end]
        readable = _ESCAPE.sub(_blank_escape, value) if "\\" in value else value
        above = (*context, *[name for name in field.names if name != value], *field.path, field.key)
        if field.quoted and (len(value) > _LONGEST_FIELD or value.count(" ") > 4):
            yield from _segments(readable, offset + field.start, above, blocks, nested=True)
        elif value:
            if field.record not in numbers:
                numbers[field.record] = next(blocks)
            yield Segment(
                offset + field.start, offset + field.end, readable, "json", above, numbers[field.record]
            )


def _blank_escape(escape: re.Match[str]) -> str:
    """The escaped character, padded to the escape's length so that offsets hold."""
    code = escape[0][1:]
    if len(code) > 1:
        point = int(code[1:], 16)
        return (" " if 0xD800 <= point <= 0xDFFF else chr(point)).rjust(6)
    return " " + {"n": "\n", "t": " ", "r": " "}.get(code, code)
