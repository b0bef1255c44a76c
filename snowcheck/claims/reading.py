"""Reads the figures and formulas in an output's segments, or in a piece of evidence."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from snowcheck.claims.amounts import amount_reader
from snowcheck.claims.figure import Amount, Figure, Label, Role
from snowcheck.claims.formulas import Formula, formulas
from snowcheck.claims.json_fields import json_fields, looks_like_json
from snowcheck.claims.labels import MOVEMENTS, Setting, labels, setting_of
from snowcheck.claims.layout import segments
from snowcheck.claims.line_tables import read_line_tables
from snowcheck.claims.markup import without_markup
from snowcheck.claims.tables import Table, pipe_cells
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.claims.words import key_words
from snowcheck.model.judgement import Segment, SegmentForm

_LONGEST_SENTENCE = 2000
# Cents may be of any currency.
_HUNDREDTHS = {"basis_point": "point", "cent": ""}
_NOT_A_MEASURE = re.compile(
    r"(?:^| )(?:id|ids|index|page|rank|step|version|zip|phone|code|timestamp"
    r"|status|retries|attempt|iteration)$"
    r"|\btokens\b"
)
# `m` may be millions and `min` a minimum, so each is a unit only in a key with one of these words.
_AMBIGUOUS = {
    "m": "distance|length|height|width|depth|altitude|elevation|radius",
    "min": "duration|time|wait|delay|elapsed|planned",
}
_A_TIME = re.compile(r"^$|year|date|period|fy|founded|since|born|opened|built|released", re.IGNORECASE)
_SELF_RATING = re.compile(r"\W*(?:my |overall )?confidence(?: level| score)?\W*:.{0,12}\Z", re.I)
_OWN_ASSESSMENT = re.compile(r"confidence|priority|score$|relevance")


class Reading(Struct, frozen=True):
    """The figures of one segment. Their offsets count from `offset`."""

    offset: int
    figures: tuple[Figure, ...]
    formulas: tuple[Formula, ...] = ()


def read_output(parts: Sequence[Segment], vocabulary: Vocabulary) -> Iterator[Reading]:
    for segment, reading in _readings(parts, vocabulary):
        key = key_words(segment.context[-1]).lower() if segment.form == "json" else ""
        if not (
            _NOT_A_MEASURE.search(key) or _OWN_ASSESSMENT.search(key) or _SELF_RATING.match(segment.text)
        ):
            yield reading


def read_evidence(text: str, vocabulary: Vocabulary) -> list[Figure]:
    """Offsets are not kept: evidence is quoted, never marked."""
    rows = count(1)
    figures: list[Figure] = []
    for document in _documents(text):
        if not looks_like_json(document):
            tabled, document = read_line_tables(document, vocabulary, rows)
            figures += tabled
        for _, reading in _readings(segments(document), vocabulary, carry_captions=True):
            row = next(rows)
            figures += [replace(figure, row=row) for figure in reading.figures]
    return figures


def _documents(text: str) -> Iterator[str]:
    """The text, after any documents of many lines that it holds as JSON strings."""
    if looks_like_json(text) and "\\n" in text:
        kept, position = [], 0
        for field in json_fields(text):
            value = text[field.start : field.end]
            if value.count("\\n") > 3:
                yield value.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
                kept.append(text[position : field.start])
                position = field.end
        text = "".join([*kept, text[position:]])
    yield text


def _readings(
    parts: Sequence[Segment], vocabulary: Vocabulary, carry_captions: bool = False
) -> Iterator[tuple[Segment, Reading]]:
    reader = amount_reader(vocabulary)
    table: Table | None = None
    above: tuple[str, ...] = ()
    block, subject = -1, Label()
    for segment in parts:
        if segment.form == "row":
            table = table or Table(setting_of((*segment.context, *above), vocabulary), vocabulary)
            yield from ((segment, reading) for reading in _row(table, segment, vocabulary))
            continue
        above = (*(() if table else above[-2:]), segment.text[-200:]) if carry_captions else ()
        table = None
        if segment.form != "code" and reader.may_hold_figures(segment.text):
            for start in range(0, len(segment.text), _LONGEST_SENTENCE):
                text = segment.text[start : start + _LONGEST_SENTENCE]
                figures, found = _sentence(text, segment.form, segment.context, vocabulary)
                if figures:
                    if segment.block == block and not figures[0].label.name:
                        figures = tuple(_named_after(figure, subject) for figure in figures)
                    block, subject = segment.block, figures[0].label
                    yield segment, Reading(segment.start + start, figures, found)


def _named_after(figure: Figure, subject: Label) -> Figure:
    """In "Sales were 5 in 2023. In 2024 they were 6", the second sentence takes the first one's subject."""
    own = figure.label
    if own.name or figure.form == "json":
        return figure
    return replace(figure, label=replace(own, name=subject.name, around=own.around | subject.name))


def _row(table: Table, segment: Segment, vocabulary: Vocabulary) -> Iterator[Reading]:
    cells, width = pipe_cells(table, segment.text)
    worded = [cell for cell in cells if not (cell.amount or cell.blank)]
    if "---" in segment.text and not worded:
        table.rule()
    elif any(cell.amount for cell in cells):
        yield Reading(segment.start, tuple(table.row(cells, width, 0)))
    elif worded and not any(cell.blank for cell in cells):
        table.header(worded, width)
    # A cell of words may hold figures too, as in "up 5% on last year".
    position = 0
    for cell in worded:
        position = max(without_markup(segment.text).find(cell.text, position), 0)
        if amount_reader(vocabulary).may_hold_figures(cell.text):
            names = () if cell is worded[0] else (f"{worded[0].text} {table.heading(cell, width)}",)
            context = (*segment.context, *names)
            figures, found = _sentence(cell.text[:_LONGEST_SENTENCE], "item", context, vocabulary)
            yield Reading(segment.start + position, figures, found)


@lru_cache(maxsize=1024)
def _sentence(
    original: str, form: SegmentForm, context: tuple[str, ...], vocabulary: Vocabulary
) -> tuple[tuple[Figure, ...], tuple[Formula, ...]]:
    reader = amount_reader(vocabulary)
    text = without_markup(original)
    amounts, whens = reader.read(text)
    if form == "json" and whens and not _A_TIME.search(context[-1]) and (lone := reader.lone(text)):
        amounts = [lone]
    if not amounts:
        return (), ()
    setting = setting_of(context, vocabulary)
    if form == "json" and len(amounts) == 1 and len(amounts[0].text) == len(text):
        return (_field(amounts[0], context, setting, vocabulary),), ()
    found = formulas(text, amounts, whens)
    operands = {index for formula in found for index in formula.operands}
    results = {index for formula in found for index in formula.results}
    named = labels(text, amounts, whens, setting, vocabulary)
    scale = reader.caption_scale(text) or setting.scale
    lowered = text.lower()
    may_reject = len(lowered) == len(text) and vocabulary.rejects_a_quote.may_match(lowered)
    figures = []
    for index, (amount, label) in enumerate(zip(amounts, named, strict=True)):
        role: Role = "operand" if index in operands else "result" if index in results else "stated"
        rejected = may_reject and is_rejected(lowered, amount.start, amount.end, vocabulary)
        bracketed = text[amount.start - 1 : amount.start] + text[amount.end : amount.end + 1] == "()"
        figures.append(Figure(amount, label, form, original, role, scale, 0, rejected, bracketed))
    return tuple(_named_by_formula(figures, found)), tuple(found)


def _named_by_formula(figures: list[Figure], found: Sequence[Formula]) -> list[Figure]:
    """The words before a formula name its result, and say nothing of its operands."""
    subject = None
    for formula in found:
        first = formula.operands[0]
        if subject is None or figures[first].label.name != figures[first - 1].label.name:
            subject = figures[first].label
        for index in formula.results:
            if index < first:
                continue
            own = figures[index].label
            period, cues = own.period or subject.period, own.cues | subject.cues
            label = replace(own, name=subject.name, period=period, cues=cues, change=subject.change)
            figures[index] = replace(figures[index], label=label)
    return figures


def _field(amount: Amount, context: tuple[str, ...], setting: Setting, vocabulary: Vocabulary) -> Figure:
    """A JSON value, whose key may end in its unit and scale: `revenue_usd_m`, `temperature_f`."""
    key = context[-1]
    unit, scale = amount.unit, setting.scale
    words = key_words(key).lower().split()
    naming = words[:1]
    for word in words[1:]:
        spellings = (word, word.upper(), word[:2].upper() + word[2:], word[0] + word[1:].title())
        measure = next(filter(None, map((vocabulary.currencies | vocabulary.units).get, spellings)), None)
        multiple = vocabulary.scales.get(word.removesuffix("s") if word != "ms" else "")
        if multiple and (word not in "mt" or unit.isupper()):
            scale = multiple
        elif measure and word in words[-2:] and "per" not in naming:
            if measure in _HUNDREDTHS:
                amount, measure = replace(amount, scale=0.01), _HUNDREDTHS[measure]
            unit = unit or (measure if re.search(_AMBIGUOUS.get(word, ""), key, re.IGNORECASE) else "")
        else:
            naming.append(word)
    name = frozenset(vocabulary.lexicon.read(" ".join(naming)).terms) or setting.name
    change = not setting.cues.isdisjoint(MOVEMENTS)
    label = Label(
        name, setting.around, setting.period, setting.cues, change, " ".join(context) if key else ""
    )
    amount = replace(amount, unit=unit, minor=amount.minor and not key)
    return Figure(amount, label, "json", f"{key}: {amount.text}", caption_scale=scale)


def is_rejected(lowered: str, start: int, end: int, vocabulary: Vocabulary) -> bool:
    """Whether the words beside a span say that it is wrong."""
    return bool(
        vocabulary.rejected_after.match(lowered, end)
        or vocabulary.rejected_before.search(lowered[max(0, start - 80) : start])
    )
