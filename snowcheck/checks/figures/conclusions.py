"""Conclusions with no exact figure, such as "double-digit growth", that only an error supports."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from snowcheck.checks.figures.alignment import mention, timing
from snowcheck.checks.figures.candidates import is_ordered, newer_first
from snowcheck.checks.figures.known import Known, roots_of
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.figure import Label
from snowcheck.claims.labels import MOVEMENTS, STANCES
from snowcheck.claims.periods import period_in
from snowcheck.claims.vocabulary import VagueAmount, Vocabulary
from snowcheck.model.judgement import Judgement, Segment

_CLAUSE = re.compile(r"(?:(?![,;] | (?:while|whereas|but|despite|although) ).)+")
_WORD = re.compile(r"\w+")
_FIGURE = re.compile(r"[$€£]\s?\d|\d\s?%|\d[.,]\d")
_NAMED = 0.5


class Movement(Struct, frozen=True):
    """A percentage as the errors make it, and as it really is."""

    label: Label
    stated: float
    true: float
    is_change: bool
    basis: tuple[Known, ...]


def conclusions(
    segments: Sequence[Segment], tainted: Sequence[Known], pool: Pool, vocabulary: Vocabulary
) -> Iterator[Judgement]:
    movements = [movement for known in tainted for movement in _movements(known, pool)]
    if not movements:
        return
    turned = [m for m in movements if m.is_change and m.stated * m.true <= 0]
    subjects = {movement.label.name for movement in turned if movement.label.name}
    hinted = vocabulary.vague.may_match(" ".join([segment.text for segment in segments]).lower())
    for segment in segments if hinted or subjects else ():
        lowered = segment.text.lower()
        if segment.form in ("code", "formula") or len(lowered) != len(segment.text):
            continue
        if hinted and (vague := vocabulary.vague.search(lowered)):
            amount, span = vocabulary.conclusions[vague[0]], vague[1].span()
            yield from _judge(segment, segment.text, span, amount, movements, vocabulary)
        elif subjects and segment.form != "heading":
            words = vocabulary.lexicon.read(segment.text)
            if not words.cues.isdisjoint(MOVEMENTS) and any(map(set(words.terms).issuperset, subjects)):
                yield from _directions(segment, turned, vocabulary)


def _movements(known: Known, pool: Pool) -> Iterator[Movement]:
    label, amount = known.figure.label, known.figure.amount
    if known.truth is None or known.figure.role == "operand" or not known.value:
        return
    if amount.is_percentage:
        sign = known.sign if known.sign < 0 else label.direction or 1
        yield Movement(label, sign * known.value, sign * known.truth, label.change, (known,))
    if label.change or known.anchor is None:
        return
    name = known.anchor.figure.label.name
    others = [
        k for k in pool.named(name, claims=False) if k.figure.label.name == name and k is not known.anchor
    ]
    year = known.anchor.figure.label.period.order[0]
    for other in sorted(others, key=lambda k: abs(k.figure.label.period.order[0] - year))[:2]:
        new, old = newer_first(known.anchor, other)
        if is_ordered(new, old) and new.value and old.value and new.sign == old.sign == 1:
            wrong = known.anchor.value * known.value / (known.truth or 1)
            stated = wrong / old.value if new is known.anchor else new.value / wrong
            when = Label(label.name, label.around, new.figure.label.period)
            yield Movement(when, 100 * (stated - 1), 100 * (new.value / old.value - 1), True, (known,))


def _directions(segment: Segment, turned: Sequence[Movement], vocabulary: Vocabulary) -> Iterator[Judgement]:
    read = vocabulary.lexicon.read
    for clause in _CLAUSE.finditer(segment.text):
        if _FIGURE.search(clause[0]):
            continue
        for word in _WORD.finditer(segment.text, *clause.span()):
            if moved := read(word[0]).cues & {"rise", "fall"}:
                amount = VagueAmount("", 1e-9, 1e9, min(moved))
                yield from _judge(segment, clause[0], word.span(), amount, turned, vocabulary)
                break


def _judge(
    segment: Segment,
    text: str,
    span: tuple[int, int],
    amount: VagueAmount,
    movements: Sequence[Movement],
    vocabulary: Vocabulary,
) -> Iterator[Judgement]:
    words = vocabulary.lexicon.read(text)
    # "We expect double-digit growth to go on" leans on the past, but "costs should fall" does not.
    if not words.cues.isdisjoint({*STANCES, "negation"} - ({"forecast"} if amount.pattern else set())):
        return
    label = Label(frozenset(words.terms), frozenset(words.terms), period_in(segment.text), words.cues)
    direction = {"rise": 1, "fall": -1, None: label.direction}[amount.direction]

    def holds(value: float) -> bool:
        return amount.low <= abs(value) <= amount.high and direction * value >= 0

    needed = _NAMED if amount.pattern else 1
    about = [
        movement
        for movement in movements
        if (
            mention(label, movement.label) >= needed
            or (amount.pattern and movement.is_change and direction and not movement.label.name)
        )
        and timing(label.period, movement.label.period) >= 0
        and (movement.is_change or not amount.direction)
    ]
    misled = [movement for movement in about if holds(movement.stated) and not holds(movement.true)]
    if misled:
        roots = roots_of([known for movement in misled for known in movement.basis])
        start, end = segment.start + span[0], segment.start + span[1]
        expected = f"{misled[0].true:+.1f}%" if misled[0].is_change else f"{misled[0].true:.1f}%"
        yield Judgement(start, end, "statement", "contradicted", "conclusion", roots=roots, expected=expected)
