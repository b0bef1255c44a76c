"""Which upstream errors a stage rejects in words, or gives the true value of."""

from collections.abc import Iterator, Sequence

from snowcheck.checks.figures.alignment import GOOD_FIT, fit, mention, timing
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.values import tolerance
from snowcheck.claims.figure import Label
from snowcheck.claims.periods import period_in
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.model.judgement import Judgement, Place, Segment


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
