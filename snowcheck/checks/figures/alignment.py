"""Which known figure a claim stands for: the one with its value, or a rival under its label."""

from msgspec import Struct

from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.units import converted
from snowcheck.checks.figures.values import (
    distance,
    nearest_factor,
    rebased,
    same_amounts,
    satisfies,
    units_agree,
)
from snowcheck.claims.figure import Figure, Label, Period

# Fits run from 0 to 1, and beyond that for the same place in the same words.
GOOD_FIT = 0.5
STRONG_FIT = 0.85
SAME_WORDS = 1.5
_AROUND = 0.6
_STANDING = {"source": 0.12, "prompt": 0.1, "echo": 0.0, "claim": 0.0}
_FARTHEST_RIVAL = 0.8
_LARGEST_COUNT = 10
_FARTHEST_MISCOPY = 0.3
_LAST_MONTH_OF_A_FISCAL_YEAR = 3


class Match(Struct, frozen=True):
    known: Known
    # The claim's size times this is on the known figure's scale.
    factor: float
    fit: float
    # 1 if the periods agree, -1 if they conflict, 0 if either is unstated.
    timing: int
    score: float


def fit(claim: Label, known: Label) -> float:
    if claim.frame == known.frame and claim.frame:
        return SAME_WORDS
    ours, theirs = claim.name, known.name
    if not (ours and theirs):
        return 0.0
    # The mean of `mention` in both directions, written out since it is the hottest path.
    shared = (1 - _AROUND) * len(ours & theirs)
    mentioned = (shared + _AROUND * len(theirs & claim.around)) / len(theirs)
    return (mentioned + (shared + _AROUND * len(ours & known.around)) / len(ours)) / 2


def mention(claim: Label, known: Label) -> float:
    """How much of the known figure's name is in the claim's words."""
    name = known.name
    if not name:
        return 0.0
    return ((1 - _AROUND) * len(name & claim.name) + _AROUND * len(name & claim.around)) / len(name)


def timing(claim: Period, known: Period) -> int:
    if claim.quarters and known.quarters and claim.quarters.isdisjoint(known.quarters):
        return -1
    if claim.months and known.months and claim.months.isdisjoint(known.months):
        return -1
    if not (claim.years and known.years):
        dated = claim.years or known.years
        return int(not dated and bool(claim.quarters & known.quarters or claim.months & known.months))
    if not claim.years.isdisjoint(known.years):
        return 1
    # A fiscal year that ends in January often goes by the year before.
    early = known.months and not claim.months and max(known.months) <= _LAST_MONTH_OF_A_FISCAL_YEAR
    return 0 if early and max(known.years) - 1 in claim.years else -1


def matches(pool: Pool, claim: Figure) -> list[Match]:
    """The known figures with the claim's value, best first."""
    found = [_match(pool, claim, known, factor) for known, factor in same_amounts(pool, claim)]
    if len(found) < 2:
        return found
    if errors := [pool.order[match.known] for match in found if match.known.roots]:
        # A prompt written after an error may be quoting it.
        found = [
            m for m in found if m.known.kind not in ("prompt", "echo") or pool.order[m.known] < min(errors)
        ]
    return sorted(found, key=lambda match: -match.score)


def _match(pool: Pool, claim: Figure, known: Known, factor: float) -> Match:
    label, other = claim.label, known.figure
    if claim.role == "operand":
        closeness, when = mention(label, other.label) / 2, 0
    else:
        closeness, when = fit(label, other.label), timing(label.period, other.label.period)
    score = (
        closeness
        + (0.2 if when > 0 else when)
        + 0.3 * (claim.amount.units == other.amount.units)
        + 0.1 * (claim.amount.unit == other.amount.unit)
        + 0.1 * (label.change == other.label.change)
        + 0.15 * (known.kind == "claim" and known.verdict != "unchecked")
        + 0.02 * (known.kind == "source")
        + 1e-7 * pool.order[known]
    )
    return Match(known, factor, closeness, when, score)


def rival(pool: Pool, claim: Figure) -> Match | None:
    """The known figure that best answers to the claim's label, whatever its value."""
    label = claim.label
    found = []
    for known in pool.framed(label.frame) or (pool.named(label.name) if claim.role != "operand" else ()):
        other = known.figure.label
        closeness = fit(label, other)
        if closeness < GOOD_FIT or not _can_contradict(claim, known, closeness, pool.stage):
            continue
        when = timing(label.period, other.period)
        if when >= 0:
            factor = nearest_factor(claim, known)
            gap = distance(claim.amount.size * factor, known.value)
            score = closeness + 0.3 * when + _STANDING[known.kind] - 0.15 * gap
            held = known.figure.amount
            sure = closeness >= STRONG_FIT and (held.unit == claim.amount.unit or known.figure.form != "json")
            if gap < _FARTHEST_RIVAL or sure or claim.amount.units == held.units:
                found.append(Match(known, factor, closeness, when, score))
    return max(found, key=lambda match: match.score, default=None)


def miscopied(pool: Pool, operand: Figure) -> Match | None:
    """What an unknown operand was likely meant to be: a figure that its line names, of about its size."""
    found = []
    for known in pool.named(operand.label.around):
        named = mention(operand.label, known.figure.label)
        if named >= _AROUND and known.verdict == "supported" and not known.figure.amount.is_percentage:
            factor = nearest_factor(operand, known)
            gap = distance(operand.amount.size * factor, known.value)
            if gap < _FARTHEST_MISCOPY and units_agree(operand, known):
                found.append(Match(known, factor, named, 0, named - gap))
    return max(found, key=lambda match: match.score, default=None)


def meeting_bound(pool: Pool, claim: Figure) -> Match | None:
    """A figure inside the claim's range, or not far past its bound, that its words could be about."""
    amount, label = claim.amount, claim.label
    reach = {"above": (amount.size, 2 * amount.size), "below": (amount.size / 2, amount.size)}
    if not (ends := amount.ends or reach.get(amount.bound)):
        return None
    for known in pool.between(*ends, label):
        other = known.figure.label
        related = not (label.name and other.name) or fit(label, other) >= GOOD_FIT
        alike = other.change == label.change and known.figure.amount.unit == amount.unit
        if related and alike and known.kind == "source" and satisfies(claim, known):
            return Match(known, 1, 0, 0, 0)
    return None


def _can_contradict(claim: Figure, known: Known, closeness: float, stage: str) -> bool:
    if closeness == SAME_WORDS and known.kind != "claim":
        return True
    if (
        known.kind == "echo"
        or known.figure.role == "operand"
        or known.verdict in ("unchecked", "unsupported")
    ):
        return False
    stated, other = claim.amount, known.figure.amount
    if known.kind == "claim" and (closeness < STRONG_FIT or known.origin == stage):
        return False
    if (
        stated.unit != other.unit
        and not (claim.bare or known.figure.bare)
        and not (stated.unit and other.unit)
    ):
        return False
    if known.figure.label.change != claim.label.change or rebased(claim, known):
        return False
    if other.bound in ("above", "below") and stated.bound != other.bound:
        return False
    if other.minor and other.text[0].isdigit() and other.size > _LARGEST_COUNT:
        # It is a fraction, or part of a name as a house number is.
        return False
    if stated.minor and known.figure.form == "json" and not known.figure.label.name <= claim.label.name:
        return False
    # Nothing says that a field with no unit is money, unless its name is the claim's.
    if stated.unit != other.unit and known.figure.form == "json" and closeness < STRONG_FIT - 0.1:
        return False
    if stated.is_percentage != other.is_percentage:
        return False
    wrong_unit = stated.number == other.number and converted(1, other.unit, stated.unit) is not None
    return units_agree(claim, known) or stated.kind == other.kind or wrong_unit
