"""Which upstream errors a stage rejects in words, or gives the true value of."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from snowcheck.checks.figures.alignment import GOOD_FIT, Match, fit, mention, timing
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.outcomes import Outcomes
from snowcheck.checks.figures.sheet import Entry
from snowcheck.checks.figures.values import tolerance
from snowcheck.claims.figure import Label
from snowcheck.claims.periods import period_in
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.model.judgement import Judgement, Place, Segment


def mark_corrected(entries: Sequence[Entry], outcomes: Outcomes, vocabulary: Vocabulary) -> None:
    """An error that stands beside its true value, as in "Changed 96 to 84", is only being quoted."""
    for entry in entries:
        wrong = entry.known
        if not (wrong and wrong.roots and wrong.truth is not None) or wrong.fault or len(entry.sentence) < 2:
            continue
        if entry.figure.role != "stated" or wrong.computed_in == wrong.origin:
            continue
        for other in entry.sentence:
            if _gives_true_value(other, wrong) and vocabulary.correction.search(entry.figure.quote.lower()):
                entry.figure = replace(entry.figure, rejected=True)
                if wrong.anchor:
                    other.known = outcomes.restated(other.figure, Match(wrong.anchor, 1, 0, 0, 0))


def _gives_true_value(entry: Entry, wrong: Known) -> bool:
    known, figure = entry.known, entry.figure
    if known is None or known.roots or figure.role != "stated" or wrong.truth is None:
        return False
    same_time = timing(figure.label.period, (wrong.anchor or wrong).figure.label.period) >= 0
    return same_time and abs(wrong.truth - known.value) <= tolerance(figure.amount)


def put_right(sound: Known, handed_over: Sequence[Known]) -> tuple[Place, ...]:
    """The errors behind each figure that this sound one gives the true value of."""
    label, margin = sound.figure.label, tolerance(sound.figure.amount)
    found: list[Place] = []
    for wrong in handed_over:
        if abs(wrong.value - sound.value) <= margin:
            continue
        same_fact = wrong.anchor is not None and wrong.anchor is sound.anchor
        same_value = wrong.truth is not None and abs(abs(wrong.truth) - sound.value) <= margin
        if same_fact or (same_value and fit(label, wrong.figure.label) >= GOOD_FIT):
            found += wrong.roots
    return tuple(dict.fromkeys(found))


def rejections(
    segments: Sequence[Segment], output: str, handed_over: Sequence[Known], vocabulary: Vocabulary
) -> Iterator[Judgement]:
    """Sentences such as "The 2024 revenue does not match the source", which name an error by its label."""
    if not handed_over or not vocabulary.rejection.search(output.lower()):
        return
    for segment in segments:
        if vocabulary.rejection.search(segment.text.lower()):
            terms = frozenset(vocabulary.lexicon.read(segment.text).terms)
            label = Label(terms, terms, period_in(segment.text))
            named = [
                wrong
                for wrong in handed_over
                if mention(label, wrong.figure.label) > GOOD_FIT
                and timing(label.period, wrong.figure.label.period) >= 0
            ]
            if roots := tuple(dict.fromkeys(root for wrong in named for root in wrong.roots)):
                yield Judgement(
                    segment.start, segment.end, "statement", "supported", corrects=roots, remark=True
                )
