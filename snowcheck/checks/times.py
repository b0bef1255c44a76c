"""Checks times of day. One that is merely absent may be in another time zone, so it is never an error."""

from collections.abc import Iterator

from snowcheck.checks.dates import sentence_around
from snowcheck.checks.exact import Repeats, exact_fault, form_of
from snowcheck.claims.clock import ClockTime, clock_times
from snowcheck.claims.json_fields import looks_like_json
from snowcheck.claims.vocabulary import vocabulary
from snowcheck.config.settings import Settings
from snowcheck.model.findings import Quote
from snowcheck.model.judgement import Judgement, Segment, StageView
from snowcheck.model.text import one_line
from snowcheck.model.trace import Evidence

_ABSENT = "the evidence does not give this time, which may be in another time zone"
_ZONES = frozenset({"utc", "gmt", "cet", "cest", "bst", "est", "edt", "pst", "pdt", "et", "pt", "local"})


class TimeChecker:
    def __init__(self, settings: Settings) -> None:
        self._packs = settings.packs
        self._vocabulary = vocabulary(settings.packs)
        self._repeats = Repeats()
        self._times: dict[Evidence, list[ClockTime]] = {}

    def check(self, view: StageView) -> Iterator[Judgement]:
        for segment in view.segments if clock_times(view.stage.output or "") else ():
            if segment.form not in ("code", "formula", "heading"):
                for time in clock_times(segment.text):
                    yield from self._judge(view, segment, time)

    def _judge(self, view: StageView, segment: Segment, time: ClockTime) -> Iterator[Judgement]:
        start, end = segment.start + time.start, segment.start + time.end
        known = [(item, other) for item in view.evidence for other in self._times_in(item)]
        if same := [item.text[other.start : other.end] for item, other in known if time.agrees(other)]:
            yield Judgement(
                start, end, "date", "supported", corrects=self._repeats.corrected_by(same[0], view)
            )
        elif repeat := self._repeats.of(
            time.minutes, view, segment, (time.start, time.end), self._vocabulary
        ):
            yield repeat
        elif rival := self._rival(segment, known):
            item, other = rival
            true_text = item.text[other.start : other.end]
            message = (
                f"{segment.text[time.start : time.end]} contradicts the evidence, which gives {true_text}."
            )
            quote = Quote(item.id, one_line(sentence_around(item.text, other.start, other.end), 300))
            fault = exact_fault("contradicted-date", message, str(time.minutes), self._packs, quote, 1)
            wrong = Judgement(
                start, end, "date", "contradicted", form_of(segment), None, fault, expected=true_text
            )
            yield self._repeats.note(time.minutes, view, wrong)
        else:
            yield Judgement(start, end, "date", "unchecked", reason=_ABSENT)

    def _rival(
        self, segment: Segment, known: list[tuple[Evidence, ClockTime]]
    ) -> tuple[Evidence, ClockTime] | None:
        """The one time whose sentence has all of the claim's words, in the same time zone."""
        read = self._vocabulary.lexicon.read
        words = frozenset(read(segment.text).terms) - {"am", "pm"}
        rivals = []
        for item, other in known if words else ():
            theirs = frozenset(read(sentence_around(item.text, other.start, other.end)).terms)
            if words <= theirs and _ZONES & theirs <= words:
                rivals.append((item, other))
        # In JSON, a record's times run together with no sentences to tell them apart.
        return rivals[0] if len(rivals) == 1 and not looks_like_json(rivals[0][0].text) else None

    def _times_in(self, item: Evidence) -> list[ClockTime]:
        if item not in self._times:
            self._times[item] = clock_times(item.text)
        return self._times[item]
