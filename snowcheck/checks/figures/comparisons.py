"""Comparisons with no figure, such as "over budget" or "the largest", that only an error makes true."""

import re
from collections.abc import Iterator, Sequence

from snowcheck.checks.figures.alignment import timing
from snowcheck.checks.figures.known import Known, roots_of
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.labels import STANCES
from snowcheck.claims.periods import period_in, without_periods
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.model.judgement import Judgement, Segment

_SIGNS = {"greater": 1, "greatest": 1, "lesser": -1, "least": -1}
_DIGIT = re.compile(r"\d")
_CLAUSE_BREAK = re.compile(r"[,;:] | (?:while|whereas|but|and|because) ")
_LONGEST_SENTENCE = 160
_PEERS = 4


def comparisons(
    segments: Sequence[Segment], tainted: Sequence[Known], pool: Pool, vocabulary: Vocabulary
) -> Iterator[Judgement]:
    wrong = [k for k in tainted if k.truth is not None and k.figure.label.name and k.figure.role != "operand"]
    for segment in segments if wrong else ():
        text = segment.text
        if (
            segment.form not in ("prose", "item")
            or len(text) > _LONGEST_SENTENCE
            or "$" in text
            or "%" in text
        ):
            continue
        lowered = text.lower()
        for kind, phrases in vocabulary.comparisons.items():
            if len(lowered) == len(text) and (found := phrases.search(lowered)):
                yield from _judge(segment, found[1].span(), kind, wrong, pool, vocabulary)


def _judge(
    segment: Segment,
    span: tuple[int, int],
    kind: str,
    wrong: Sequence[Known],
    pool: Pool,
    vocabulary: Vocabulary,
) -> Iterator[Judgement]:
    text, read = segment.text, vocabulary.lexicon.read
    before, after = _CLAUSE_BREAK.split(text[: span[0]])[-1], _CLAUSE_BREAK.split(text[span[1] :])[0]
    if _DIGIT.search(without_periods(after)) or read(before).cues & {*STANCES, "negation"}:
        return
    left, right = frozenset(read(before).terms), frozenset(read(after).terms)
    period, sign = period_in(text), _SIGNS[kind]
    for known in wrong:
        if timing(period, known.figure.label.period) < 0:
            continue
        peers = _peers(known, pool)
        if kind in ("greatest", "least"):
            pairs = _ranked(known, peers, left)
        else:
            pairs = _sides(known, peers, left, right)
        stated = [sign * (one.value - other.value) for one, other in pairs]
        true = [sign * ((one.true_value or 0) - (other.true_value or 0)) for one, other in pairs]
        if pairs and min(stated) > 0 >= min(true):
            start, end = segment.start + span[0], segment.start + span[1]
            roots = roots_of([figure for pair in pairs for figure in pair])
            yield Judgement(start, end, "statement", "contradicted", "conclusion", roots=roots)
            return


def _peers(known: Known, pool: Pool) -> list[Known]:
    """Figures of the same kind and period that stand near it, in its stage or else in the evidence."""
    label, found = known.figure.label, {}
    near = [other for other in pool.beside(known, _PEERS) if other.origin == known.origin]
    for other in (*(pool.beside(known.anchor, _PEERS) if known.anchor else ()), *near):
        theirs = other.figure.label
        alike = other.figure.amount.unit == known.figure.amount.unit and theirs.change == label.change
        if alike and theirs.name and theirs.name != label.name and timing(label.period, theirs.period) >= 0:
            found[other.anchor or other] = other
    found.pop(known.anchor or known, None)
    return [other for other in found.values() if other.true_value is not None]


def _names(words: frozenset[str], known: Known, other: Known) -> bool:
    """Whether the words have one that marks this figure out from the other."""
    return not words.isdisjoint(known.figure.label.name - other.figure.label.name)


def _sides(
    known: Known, peers: list[Known], left: frozenset[str], right: frozenset[str]
) -> list[tuple[Known, Known]]:
    for peer in peers:
        # In "The project is over budget", the only other figure in hand is what is compared.
        if _names(right, peer, known) and (_names(left, known, peer) or len(peers) == 1):
            return [(known, peer)]
        if _names(left, peer, known) and _names(right, known, peer):
            return [(peer, known)]
    return []


def _ranked(known: Known, peers: list[Known], left: frozenset[str]) -> list[tuple[Known, Known]]:
    everyone = [known, *peers]
    for subject in everyone:
        others = [other for other in everyone if other is not subject]
        if all(_names(left, subject, other) and not _names(left, other, subject) for other in others):
            return [(subject, other) for other in others]
    return []
