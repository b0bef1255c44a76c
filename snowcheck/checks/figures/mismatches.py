"""A value that the evidence does hold, but with the other sign, or for another year or metric."""

from collections.abc import Sequence

from snowcheck.checks.figures.alignment import GOOD_FIT, STRONG_FIT, Match
from snowcheck.claims.figure import Figure
from snowcheck.claims.vocabulary import Vocabulary

_TELLING_DIGITS = 3
_TIMES = ("minute", "hour", "day", "week", "month", "year")


def has_wrong_sign(claim: Figure, found: Sequence[Match], vocabulary: Vocabulary) -> bool:
    best = found[0]
    if claim.role != "stated" or best.known.roots or not (sign := _sign(claim, vocabulary)):
        return False
    rivals = [match for match in found if match.fit >= GOOD_FIT] or found
    return all(_opposes(claim, sign, match, vocabulary) for match in rivals)


def _opposes(claim: Figure, sign: int, match: Match, vocabulary: Vocabulary) -> bool:
    known = match.known.anchor or match.known
    other = known.figure
    if known.kind == "claim" or sign * _sign(other, vocabulary, exact=True) >= 0:
        return False
    if (
        claim.label.change
        and not other.amount.is_percentage
        and (other.form == "row" or not other.label.change)
    ):
        # In a cash flow statement, a rise in what is owed to the firm is a negative number.
        return False
    unlabelled = claim.amount.digits >= _TELLING_DIGITS and other.amount.number < 0
    both_signed = not (claim.label.change or other.label.change) and claim.amount.unit == other.amount.unit
    return match.fit >= GOOD_FIT or unlabelled or both_signed or not (claim.label.name or other.label.name)


def _sign(figure: Figure, vocabulary: Vocabulary, exact: bool = False) -> int:
    """Above or below zero, or 0 if the text leaves that open. `exact` takes a field's number at its word."""
    label, number = figure.label, figure.amount.number
    if label.change and label.direction:
        return label.direction if number > 0 or label.direction < 0 else 0
    if not label.name.isdisjoint(vocabulary.negative):
        return -1 if number < 0 or label.name.isdisjoint(vocabulary.signed) else 0
    if not label.name.isdisjoint(vocabulary.signed) and not label.change:
        plain = label.around.isdisjoint(vocabulary.negative) and not label.direction
        return -1 if number < 0 else int(plain)
    if label.change and figure.amount.is_percentage:
        return -1 if number < 0 else int(exact and figure.form == "json")
    return int(figure.amount.unit in ("degC", "degF") and label.around.isdisjoint(vocabulary.negative)) * (
        1 if number > 0 else -1
    )


def has_wrong_bound(claim: Figure, found: Sequence[Match]) -> bool:
    """Whether "at most" has become "at least", or the reverse, in otherwise the same words."""
    other = found[0].known.figure
    flipped = {claim.amount.bound, other.amount.bound} == {"above", "below"}
    if len(found) > 1 or not flipped or claim.amount.ends or other.amount.ends:
        return False
    # "Over 12 months" may mean during them, and "not above" means at most.
    worded_otherwise = claim.amount.unit in _TIMES or "negation" in claim.label.cues | other.label.cues
    return (
        found[0].known.kind == "source" and claim.label.around == other.label.around and not worded_otherwise
    )


def belongs_elsewhere(claim: Figure, found: Sequence[Match], vocabulary: Vocabulary) -> bool:
    """Whether every source of the value plainly gives it for another year or another metric."""
    if claim.role != "stated" or claim.label.change or found[0].known.roots:
        return False
    return all(
        _of_another_year(claim, match) or _of_another_metric(claim, match, vocabulary) for match in found
    )


def _of_another_year(claim: Figure, match: Match) -> bool:
    """Only a sentence is trusted so far. A table's headings may have been misread."""
    other = (match.known.anchor or match.known).figure
    ours, theirs = claim.label.period, other.label.period
    single = len(ours.years) == len(theirs.years) == 1 and not (ours.months or theirs.months)
    in_its_words = all(
        str(year) in figure.quote for figure in (claim, other) for year in figure.label.period.years
    )
    stated = other.form == claim.form == "prose" and match.known.kind != "claim"
    return match.timing < 0 and match.fit >= STRONG_FIT and single and stated and in_its_words


def _of_another_metric(claim: Figure, match: Match, vocabulary: Vocabulary) -> bool:
    ours, theirs = claim.label, (match.known.anchor or match.known).figure.label
    if len(ours.name) != 1 or len(theirs.name) != 1 or match.fit or theirs.change:
        return False
    (one,), (other,) = ours.name, theirs.name
    metrics = vocabulary.metrics
    return one in metrics and other in metrics and one not in metrics[other] and other not in metrics[one]
