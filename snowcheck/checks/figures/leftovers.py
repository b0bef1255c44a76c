"""A figure that no copy or arithmetic explains: contradicted, absent, or beyond checking."""

import re
from collections.abc import Sequence

from snowcheck.checks.figures.alignment import GOOD_FIT, STRONG_FIT, Match, matches, meeting_bound, timing
from snowcheck.checks.figures.displacement import displacing, is_sole
from snowcheck.checks.figures.durations import Calendar
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.operands import at_hand
from snowcheck.checks.figures.outcomes import (
    ASKED,
    MAY_FOLLOW,
    NOUGHT,
    TOO_COMMON,
    TOO_SMALL,
    Outcomes,
    is_a_guess,
)
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.search import Find, search
from snowcheck.checks.figures.units import is_physical
from snowcheck.checks.figures.unstated import Derivation
from snowcheck.checks.figures.values import distance
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.figure import Figure
from snowcheck.model.trace import Evidence

# Up to this cost, the words name the arithmetic so plainly that a miss is wrong whatever the sources.
_UNMISTAKABLE = 0.2
# How often a search may explain a figure by chance, and still be believed.
_POSSIBLE, _UNLIKELY, _RARE = 0.15, 0.05, 0.02
_ANOTHER_SIZE = 0.8


class Leftovers:
    """For the claims of one stage."""

    def __init__(self, pool: Pool, outcomes: Outcomes, evidence: Sequence[Evidence]) -> None:
        self._pool, self._outcomes = pool, outcomes
        self._evidence, self._calendar = evidence, Calendar(evidence)

    def judge(self, claim: Figure, other: Match | None, derivation: Derivation | None) -> Known:
        """`other` is the figure that best answers to its label, and `derivation` the likeliest arithmetic."""
        outcomes, minor = self._outcomes, claim.amount.minor
        found = matches(self._pool, claim)
        certain = outcomes.grounding == "sources" and not (minor or found)
        if other and self._is_contradicted(claim, other, found, certain):
            return outcomes.contradicted(claim, other)
        if minor:
            return outcomes.unchecked(claim, TOO_COMMON if found else TOO_SMALL)
        if found and shares_words(claim, found[0]):
            return outcomes.restated(claim, found[0])
        missed = derivation if derivation and derivation.standing == "wrong" else None
        if missed and found and not any(match.known in missed.worked.operands for match in found):
            missed = None
        if missed and outcomes.grounding != "none" and (certain or missed.cost <= _UNMISTAKABLE):
            return outcomes.miscalculated(claim, missed.worked, 1 - missed.cost)
        if found or _is_named_in(self._evidence, claim):
            return outcomes.unchecked(claim, TOO_COMMON)
        return self._loosely(claim) or outcomes.absent(claim)

    def excused(
        self,
        blamed: Known,
        other: Match | None,
        derivation: Derivation | None,
        beside: Sequence[Known],
        ahead: Sequence[Figure],
    ) -> Known | None:
        """The figure as a result of those at hand. The plainer the case against it, the surer it must be."""
        claim, outcomes = blamed.figure, self._outcomes
        # A rival of quite another size is more likely a namesake than the figure that was meant.
        near = blamed.truth is not None and distance(blamed.value, blamed.truth) < _ANOTHER_SIZE
        rival = other.known if near and other and other.fit >= STRONG_FIT else None
        if (
            blamed.fault is None
            or not claim.amount.size
            or (rival and _is_labelled_alike(claim, rival.figure))
        ):
            return None
        # A share may come before its whole.
        later = [outcomes.unchecked(figure, MAY_FOLLOW) for figure in ahead if claim.amount.is_percentage]
        found = search(claim, at_hand(self._pool, claim, beside, later), self._pool)
        meant = derivation if derivation and derivation.cost <= _UNMISTAKABLE else None
        if found is None or is_of_another_period(claim, found.worked):
            return None
        worked = found.worked
        if meant and _is_the_wrong_operation(worked, meant):
            return None
        # In a long document, some pair of figures will do for anything.
        quoted = not self._pool.is_short and any(operand.kind == "source" for operand in worked.operands)
        doubted = rival is not None or quoted or not _is_plausible(claim, found)
        tainted = any(operand.roots for operand in worked.operands)
        if found.chance <= (_RARE if doubted else _POSSIBLE if tainted else _UNLIKELY):
            return outcomes.computed(claim, worked.operands, worked.exact, worked.truth)
        # Few figures with many digits are right and yet this hard to explain.
        telling = claim.amount.digits > 2 and found.chance > _POSSIBLE * (2 if found.exact else 1)
        refuted = meant is not None and not set(beside).issuperset(worked.operands)
        return (
            None
            if doubted or refuted or telling or is_a_guess(claim)
            else outcomes.unchecked(claim, MAY_FOLLOW)
        )

    def _is_contradicted(self, claim: Figure, other: Match, found: list[Match], certain: bool) -> bool:
        """`certain` means that the claim is wrong in any case, so a looser rival may say what is right."""
        if other.fit < (GOOD_FIT + 0.1 if certain else STRONG_FIT - 0.1) or is_a_guess(claim):
            return False
        if "question" in claim.label.cues or (other.fit < STRONG_FIT and self._calendar.spans(claim)):
            return False
        if other.fit < STRONG_FIT and "sum" in claim.label.cues - other.known.figure.label.cues:
            return False
        if found:
            return displacing(self._pool, claim, found) is not None
        return certain or is_sole(self._pool, other.known)

    def _loosely(self, claim: Figure) -> Known | None:
        """What is left before a figure is called absent: a question, a duration, a bound."""
        if "question" in claim.label.cues:
            return self._outcomes.unchecked(claim, ASKED)
        if not claim.amount.size:
            return self._outcomes.unchecked(claim, NOUGHT)
        if self._calendar.spans(claim):
            return self._outcomes.computed(claim, (), claim.amount.size, None)
        met = meeting_bound(self._pool, claim)
        return self._outcomes.restated(claim, met) if met else None


def is_of_another_period(claim: Figure, worked: Worked) -> bool:
    """Whether a level was worked out wholly from another period's figures, as last year's total is."""
    period, guessed = claim.label.period, claim.label.change or "forecast" in claim.label.cues
    clashes = [timing(period, operand.figure.label.period) < 0 for operand in worked.operands]
    return claim.role == "stated" and not guessed and len(clashes) > 1 and all(clashes)


def _is_plausible(claim: Figure, found: Find) -> bool:
    """Whether anything but its value links the claim to the operands. Exact sums of money need no link."""
    operands = found.worked.operands
    neat = found.exact and found.chance <= _POSSIBLE and (claim.amount.is_money or len(operands) > 2)
    return neat or any(_is_related(claim, operand) for operand in operands)


def _is_related(claim: Figure, operand: Known) -> bool:
    """Whether the pipeline has worked with the operand, or they share a word, or both are data."""
    other = operand.figure
    structured = other.form in ("json", "row") and claim.form != "prose"
    convertible = is_physical(other.amount.unit) and is_physical(claim.amount.unit)
    return (
        operand.kind != "source"
        or structured
        or convertible
        or not claim.label.around.isdisjoint(other.label.around)
    )


def _is_labelled_alike(claim: Figure, other: Figure) -> bool:
    ours, theirs = claim.label, other.label
    return (ours.name, ours.per, "sum" in ours.cues) == (theirs.name, theirs.per, "sum" in theirs.cues)


def _is_the_wrong_operation(found: Worked, meant: Derivation) -> bool:
    """Whether the search only did something else with the operands that the words name."""
    named = {operand.value for operand in meant.worked.operands}
    return meant.cost <= 0 or named.issuperset(operand.value for operand in found.operands)


def shares_words(claim: Figure, match: Match) -> bool:
    """Or whether there are no words to share, or a physical unit says what both measure."""
    other, unit = match.known.figure, claim.amount.unit
    ours, theirs = claim.label.around, other.label.around
    if match.known.kind == "claim" or not (ours and theirs and ours.isdisjoint(theirs)):
        return True
    translated = "".join(ours).isascii() != "".join(theirs).isascii()
    return translated or (is_physical(unit) and unit == other.amount.unit)


def _is_named_in(evidence: Sequence[Evidence], claim: Figure) -> bool:
    """Whether the evidence has these plain digits where they were read as a name, as in "HTTP 503"."""
    digits, hyphen, _ = claim.amount.text.partition("-")
    if not digits.isdecimal() or claim.bare:
        return False
    # A "30-year" loan may be a key such as `30yr_fixed`.
    alone = re.compile(
        rf'(?<=[\s#"_]){digits}(?![\d%]|[.,:/-]\d|\s[mb]illion{"" if hyphen else "|[A-Za-z]"})'
    )
    return any(digits in item.text and alone.search(item.text) for item in evidence if not item.arguments)
