"""Checks the dates of events. A year that only labels a figure is no claim."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct

from snowcheck.checks.deadlines import lengths_in, reached_from
from snowcheck.checks.exact import Repeats, absent, exact_fault, form_of
from snowcheck.claims.amounts import amount_reader
from snowcheck.claims.periods import Date, date_of, may_name_a_day, period_marks, without_periods
from snowcheck.claims.vocabulary import vocabulary
from snowcheck.claims.words import key_words
from snowcheck.config.settings import Settings
from snowcheck.model.findings import Quote
from snowcheck.model.judgement import Form, Judgement, Place, Segment, StageView
from snowcheck.model.text import one_line
from snowcheck.model.trace import Evidence

_PERIOD_LABEL = re.compile(
    r"\b(?:as of|as at|end(?:ed|ing)(?: on)?|end of|at|date:|dated|period|today(?: is)?)[\s*:(,]*\Z", re.I
)
_SPAN_OF_TIME = re.compile(r"\b(?:from|to|between|and|through|since|for|versus|vs\.?)[\s*]*\Z", re.I)
_EVENT_LEAD = re.compile(r"(?:(?:ed|[^s]n|t|d|k)(?: \w+){0,3} (?:in|since)|\A[Ii]n) \Z")
_SENTENCE_END = re.compile(r"[.!?](?=\s+[A-Z])|\n|\}|(?<=[\"\d]), ?(?=\"\w+\":)")
_DIGIT = re.compile("[0-9]")
# A Unix time, in seconds or milliseconds, under a key that sounds like one.
_EPOCH = re.compile(
    r'"(?:\w*(?:created|updated|time|date|stamp|_at|At)\w*|dt|ts)":\s*([12]\d{9})(?:\d{3})?\b'
)
_REACH = 200
_SAME_EVENT = 0.75
_NO_YEAR = "the evidence does not date it"


class Dated(Struct, frozen=True):
    """A date in the evidence, with its sentence."""

    date: Date
    text: str
    sentence: str
    source: str


class DateChecker:
    def __init__(self, settings: Settings) -> None:
        self._packs = settings.packs
        self._vocabulary = vocabulary(settings.packs)
        self._repeats = Repeats()
        # Dates that are not in the evidence: the stage that first gave each, and the errors behind it.
        self._worked_out: dict[Date, tuple[str, tuple[Place, ...]]] = {}
        self._dates: dict[Evidence, list[Dated]] = {}

    def check(self, view: StageView) -> Iterator[Judgement]:
        for segment in view.segments:
            if segment.form in ("code", "formula", "heading") or not _may_date_an_event(segment.text):
                continue
            for mark in period_marks(segment.text):
                if self._is_a_claim(segment, mark):
                    yield self._judge(view, segment, mark)

    def _is_a_claim(self, segment: Segment, mark: re.Match[str]) -> bool:
        lead = segment.text[max(0, mark.start() - 60) : mark.start()]
        if date_of(mark[0]).day:
            labelling = _SPAN_OF_TIME.search(lead) and amount_reader(self._vocabulary).read(segment.text)[0]
            return not (_PERIOD_LABEL.search(lead) or labelling)
        if not re.fullmatch(r"(?:[A-Z][a-z]+,? )?\d{4}", mark[0]) or not _EVENT_LEAD.search(lead):
            return False
        cues = self._vocabulary.lexicon.read(without_periods(segment.text)).cues
        return not cues and not amount_reader(self._vocabulary).read(segment.text)[0]

    def _judge(self, view: StageView, segment: Segment, mark: re.Match[str]) -> Judgement:
        date, start, end = date_of(mark[0]), segment.start + mark.start(), segment.start + mark.end()
        known = [dated for item in view.evidence for dated in self._dates_in(item)]
        words = self._words(
            f"{segment.text} {key_words(segment.context[-1]) if segment.form == 'json' else ''}"
        )
        same = [dated for dated in known if _agree(date, dated.date)]
        held = max((self._overlap(words, dated) for dated in same[:50]), default=-1.0)
        if held < _SAME_EVENT / 2:
            if repeat := self._repeats.of(
                self._as_first_said(date), view, segment, mark.span(), self._vocabulary
            ):
                return repeat
            rivals = [
                (self._overlap(words, dated), dated) for dated in known if _comparable(date, dated.date)
            ]
            fit, other = max(rivals, key=lambda rival: rival[0], default=(0.0, None))
            if (
                other
                and fit >= _SAME_EVENT
                and held <= 0
                and not (same and date.day)
                and (
                    other.sentence.lstrip(" {").startswith('"')
                    or not self._derived(view, date, known, start, end)
                )
                and len(words) > 1 - (not same)
            ):
                message = f"{mark[0]} contradicts the evidence, which gives {other.text}."
                quote = Quote(other.source, one_line(other.sentence, 300))
                fault = exact_fault("contradicted-date", message, str(date), self._packs, quote, fit)
                wrong = Judgement(
                    start, end, "date", "contradicted", form_of(segment), fault=fault, expected=other.text
                )
                return self._note(date, view, wrong)
        if same:
            return Judgement(
                start, end, "date", "supported", corrects=self._repeats.corrected_by(same[0].text, view)
            )
        if derived := self._derived(view, date, known, start, end):
            return derived
        if _is_partly_there(date, known):
            return Judgement(start, end, "date", "unchecked", reason=_NO_YEAR)
        return self._note(date, view, absent(view, segment, mark.span(), "date", str(date), self._packs))

    def _note(self, date: Date, view: StageView, judgement: Judgement) -> Judgement:
        if judgement.fault:
            self._worked_out[date] = (view.stage.id, ((view.stage.id, judgement.start, judgement.end),))
        return self._repeats.note(date, view, judgement)

    def _as_first_said(self, date: Date) -> Date:
        """A repeat may leave the year out."""
        return next((said for said in self._worked_out if not date.year and _agree(date, said)), date)

    def _derived(
        self, view: StageView, date: Date, known: list[Dated], start: int, end: int
    ) -> Judgement | None:
        """The date as a deadline, counted from one in the evidence or from one that the run has in hand."""
        stage, lengths = view.stage.id, lengths_in(view.evidence)
        in_hand = {
            said: roots
            for said, (by, roots) in self._worked_out.items()
            if by == stage or by in view.ancestors
        }
        base = reached_from(date, [*(dated.date for dated in known), *in_hand], lengths)
        if base is None:
            return None
        date, roots = self._as_first_said(date), in_hand.get(base, ())
        self._worked_out.setdefault(date, (stage, roots))
        form: Form = "computed" if self._worked_out[date][0] == stage else "prose"
        return Judgement(start, end, "date", "contradicted" if roots else "supported", form, roots=roots)

    def _words(self, text: str) -> frozenset[str]:
        return frozenset(self._vocabulary.lexicon.read(without_periods(text)).terms)

    def _overlap(self, words: frozenset[str], dated: Dated) -> float:
        theirs = self._vocabulary.lexicon.read(key_words(dated.sentence)).terms
        return len(words.intersection(theirs)) / len(words) if words else 0.0

    def _dates_in(self, item: Evidence) -> list[Dated]:
        if item not in self._dates:
            text = item.text
            self._dates[item] = [
                Dated(
                    date_of(mark[0]), " ".join(mark[0].split()), sentence_around(text, *mark.span()), item.id
                )
                for mark in period_marks(text)
            ] + [_from_epoch(stamp, item) for stamp in _EPOCH.finditer(text)]
        return self._dates[item]


def _from_epoch(stamp: re.Match[str], item: Evidence) -> Dated:
    day = datetime.fromtimestamp(int(stamp[1]), UTC).date()
    return Dated(Date(day.year, day.month, day.day), day.isoformat(), stamp[0], item.id)


def _may_date_an_event(text: str) -> bool:
    """Beside money or a percentage, a date with no day only labels it."""
    if not _DIGIT.search(text):
        return False
    return may_name_a_day(text) or not ("$" in text or "%" in text)


def sentence_around(text: str, start: int, end: int) -> str:
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start + 1])[-1][:-1]
    return before + text[start:end] + _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]


def _is_partly_there(claim: Date, known: list[Dated]) -> bool:
    """A year or a month may be worked out from "last year", and a day be parted from its year in a table."""
    year = any(dated.date.year == claim.year for dated in known)
    if claim.day:
        return year and any((dated.date.month, dated.date.day) == (claim.month, claim.day) for dated in known)
    return year or any(dated.date.month == claim.month > 0 for dated in known)


def _agree(claim: Date, known: Date) -> bool:
    """Whether the known date has every part that the claim has. A year may be left to the context."""
    if claim.year and known.year and claim.year != known.year:
        return False
    if not claim.month:
        return claim.year == known.year
    swapped = (claim.ambiguous or known.ambiguous) and (claim.month, claim.day) == (known.day, known.month)
    return swapped or (claim.month == known.month and claim.day in (0, known.day))


def _comparable(claim: Date, known: Date) -> bool:
    return not _agree(claim, known) and bool(
        known.day if claim.day else known.month if claim.month else known.year
    )
