"""Conclusions with no exact figure, such as "double-digit growth", that the true values do not support."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from snowcheck.checks.exact import exact_fault
from snowcheck.checks.figures.alignment import mention, timing
from snowcheck.checks.figures.known import Known, roots_of
from snowcheck.checks.figures.movements import Movement, in_evidence, skewed_by
from snowcheck.checks.figures.outcomes import quote_of
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.figure import Label
from snowcheck.claims.labels import MOVEMENTS, STANCES
from snowcheck.claims.periods import period_in, without_periods
from snowcheck.claims.vocabulary import VagueAmount, Vocabulary
from snowcheck.config.packs import Pack
from snowcheck.model.judgement import Judgement, Place, Segment, StageView

_CLAUSE = re.compile(r"(?:(?![,;] | (?:while|whereas|but|despite|although) ).)+")
_WORD = re.compile(r"\w+")
_FIGURE = re.compile(r"[$€£]\s?\d|\d\s?%|\d[.,]\d")
_NAMED = 0.5
# A longer sentence says more than that one thing moved, so the evidence's figures cannot refute it.
_LONGEST_PLAIN_SENTENCE = 70


class Conclusion(Struct, frozen=True):
    start: int
    end: int
    text: str
    label: Label
    amount: VagueAmount

    @property
    def direction(self) -> int:
        return {"rise": 1, "fall": -1, None: self.label.direction}[self.amount.direction]

    def holds(self, percentage: float) -> bool:
        return self.amount.low <= abs(percentage) <= self.amount.high and self.direction * percentage >= 0

    def is_about(self, movement: Movement) -> bool:
        vague, other = bool(self.amount.pattern), movement.label
        nameless_change = vague and movement.is_change and self.direction and not other.name
        return (
            (mention(self.label, other) >= (_NAMED if vague else 1) or bool(nameless_change))
            and timing(self.label.period, other.period) >= 0
            and (movement.is_change or not self.amount.direction)
        )


class ConclusionChecker:
    """One for each run."""

    def __init__(self, pool: Pool, vocabulary: Vocabulary, packs: tuple[Pack, ...]) -> None:
        self._pool, self._vocabulary, self._packs = pool, vocabulary, packs
        self._movements: dict[Known, list[Movement]] = {}
        # The conclusions that were wrong of themselves, by what they say.
        self._born: dict[str, list[Place]] = {}

    def check(self, view: StageView, tainted: Sequence[Known]) -> Iterator[Judgement]:
        for known in tainted:
            if known not in self._movements:
                self._movements[known] = list(skewed_by(known, self._pool))
        skewed = [movement for known in tainted for movement in self._movements[known]]
        turned = {m.label.name for m in skewed if m.is_change and m.stated * m.true <= 0 and m.label.name}
        for conclusion in _conclusions(view, turned, self._vocabulary):
            misled = [
                movement
                for movement in skewed
                if conclusion.is_about(movement)
                if conclusion.holds(movement.stated) and not conclusion.holds(movement.true)
            ]
            if misled:
                yield _wrong(conclusion, misled[0], roots_of([movement.basis for movement in misled]))
            elif not any(known.figure.label.name & conclusion.label.name for known in tainted):
                yield from self._against_evidence(conclusion, view)

    def _against_evidence(self, conclusion: Conclusion, view: StageView) -> Iterator[Judgement]:
        is_change = conclusion.direction or conclusion.amount.low == 0
        movements = in_evidence(conclusion.label, self._pool) if is_change else []
        if not movements or any(conclusion.holds(movement.true) for movement in movements):
            return
        actual = movements[-1]
        subject = f"{sorted(conclusion.label.name)} {conclusion.direction} {conclusion.label.period.order}"
        born = self._born.setdefault(subject, [])
        if roots := tuple(place for place in born if place[0] in view.ancestors or place[0] == view.stage.id):
            yield _wrong(conclusion, actual, roots)
            return
        born.append((view.stage.id, conclusion.start, conclusion.end))
        message = f'The evidence shows a change of {_expected(actual)}, which is not "{conclusion.text}".'
        fault = exact_fault(
            "contradicted-conclusion", message, subject, self._packs, quote_of(actual.basis), 1
        )
        start, end = conclusion.start, conclusion.end
        yield Judgement(
            start, end, "statement", "contradicted", "conclusion", None, fault, expected=_expected(actual)
        )


def _wrong(conclusion: Conclusion, actual: Movement, roots: tuple[Place, ...]) -> Judgement:
    start, end = conclusion.start, conclusion.end
    return Judgement(
        start, end, "statement", "contradicted", "conclusion", roots=roots, expected=_expected(actual)
    )


def _expected(movement: Movement) -> str:
    return f"{movement.true:+.1f}%" if movement.is_change else f"{movement.true:.1f}%"


def _conclusions(
    view: StageView, turned: set[frozenset[str]], vocabulary: Vocabulary
) -> Iterator[Conclusion]:
    """`turned` holds the names of what an error has made move the other way."""
    hinted = vocabulary.vague.may_match((view.stage.output or "").lower())
    for segment in view.segments:
        text = segment.text
        if segment.form in ("code", "formula") or len(lowered := text.lower()) != len(text):
            continue
        if hinted and (vague := vocabulary.vague.search(lowered)):
            amount, (start, end) = vocabulary.conclusions[vague[0]], vague[1].span()
            yield from _asserted(segment, f"{text[:start]} {text[end:]}", (start, end), amount, vocabulary)
        elif segment.form != "heading" and (turned or _is_plain(text)):
            words = vocabulary.lexicon.read(text)
            if words.cues & MOVEMENTS and (_is_plain(text) or any(map(set(words.terms).issuperset, turned))):
                yield from _directions(segment, vocabulary)


def _is_plain(sentence: str) -> bool:
    return len(sentence) <= _LONGEST_PLAIN_SENTENCE and sentence.endswith(".") and "%" not in sentence


def _directions(segment: Segment, vocabulary: Vocabulary) -> Iterator[Conclusion]:
    read = vocabulary.lexicon.read
    for clause in _CLAUSE.finditer(segment.text):
        # A figure in the clause is judged with its direction, except in "fell from 8 to 9".
        if _FIGURE.search(clause[0]) and not (
            _is_plain(segment.text) and re.search(" from .* to ", clause[0])
        ):
            continue
        for word in _WORD.finditer(segment.text, *clause.span()):
            if moved := read(word[0]).cues & {"rise", "fall"}:
                amount = VagueAmount("", 1e-9, 1e9, min(moved))
                yield from _asserted(segment, clause[0], word.span(), amount, vocabulary)
                break


def _asserted(
    segment: Segment, text: str, span: tuple[int, int], amount: VagueAmount, vocabulary: Vocabulary
) -> Iterator[Conclusion]:
    words = vocabulary.lexicon.read(without_periods(text))
    # "We expect double-digit growth to go on" leans on the past, but "costs should fall" does not.
    doubts = {*STANCES, "negation"} - ({"forecast"} if amount.pattern else set())
    if words.cues.isdisjoint(doubts) and not segment.text.endswith("?"):
        terms, (start, end) = frozenset(words.terms), span
        label = Label(terms, terms, period_in(segment.text), words.cues)
        yield Conclusion(segment.start + start, segment.start + end, segment.text[start:end], label, amount)
