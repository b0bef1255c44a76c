"""What dates and references share: a claim that is absent, and one that repeats an earlier error."""

from collections.abc import Hashable

from snowcheck.checks.confidence import confidence
from snowcheck.claims.reading import is_rejected
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.config.packs import Pack
from snowcheck.model.findings import ClaimKind, Quote
from snowcheck.model.judgement import Fault, Form, Judgement, Place, Segment, StageView


class Repeats:
    """The errors of one kind so far in a run, by what they say."""

    def __init__(self) -> None:
        self._born: dict[Hashable, list[tuple[Place, Judgement]]] = {}

    def note(self, key: Hashable, view: StageView, judgement: Judgement) -> Judgement:
        if judgement.fault:
            self._born.setdefault(key, []).append(
                ((view.stage.id, judgement.start, judgement.end), judgement)
            )
        return judgement

    def has(self, key: Hashable) -> bool:
        return key in self._born

    def of(
        self, key: Hashable, view: StageView, segment: Segment, span: tuple[int, int], vocabulary: Vocabulary
    ) -> Judgement | None:
        """The claim as a repeat or a rejection of an error that this stage could have seen."""
        start, end = segment.start + span[0], segment.start + span[1]
        seen = [(p, j) for p, j in self._born.get(key, ()) if p[0] in view.ancestors or p[0] == view.stage.id]
        roots = tuple(place for place, _ in seen)
        if is_rejected(segment.text.lower(), *span, vocabulary):
            return Judgement(start, end, "statement", "supported", corrects=roots, remark=True)
        if not seen:
            return None
        first = seen[0][1]
        return Judgement(
            start, end, first.kind, first.verdict, form_of(segment), roots=roots, expected=first.expected
        )

    def corrected_by(self, true_text: str, view: StageView) -> tuple[Place, ...]:
        """The upstream errors whose true value this is."""
        born = (entry for entries in self._born.values() for entry in entries)
        return tuple(
            place for place, wrong in born if wrong.expected == true_text and place[0] in view.ancestors
        )


def form_of(segment: Segment) -> Form:
    """A few words around a link or a date do not make running prose."""
    return (
        "prose" if segment.form == "prose" and len(segment.text.rpartition(": ")[2].split()) > 3 else "data"
    )


def absent(
    view: StageView,
    segment: Segment,
    span: tuple[int, int],
    kind: ClaimKind,
    subject: str,
    packs: tuple[Pack, ...],
) -> Judgement:
    start, end, text = segment.start + span[0], segment.start + span[1], segment.text[span[0] : span[1]]
    if view.grounding in ("partial", "none"):
        return Judgement(start, end, kind, "unchecked", reason=view.unchecked_reason)
    if view.grounding == "prompts":
        rule, message = (
            "unverified-claim",
            f"{text} is not in the prompts, and no sources were recorded to check it against.",
        )
    else:
        rule, message = (
            "unsupported-figure" if kind == "date" else "unsupported-reference",
            f"None of the sources has {text}.",
        )
    return Judgement(
        start, end, kind, "unsupported", form_of(segment), fault=exact_fault(rule, message, subject, packs)
    )


def exact_fault(
    rule: str,
    message: str,
    subject: str,
    packs: tuple[Pack, ...],
    quote: Quote | None = None,
    fit: float = 0.0,
) -> Fault:
    signals = {rule: 1.0, "label_fit": fit, "digits": 1.0}
    return Fault(rule, message, confidence("figures", signals, packs), subject, quote, signals)
