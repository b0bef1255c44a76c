"""Decides one figure: a copy, a result, a contradiction, or none of these."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from snowcheck.checks.figures.alignment import (
    GOOD_FIT,
    SAME_WORDS,
    STRONG_FIT,
    Match,
    matches,
    miscopied,
    rival,
)
from snowcheck.checks.figures.calculators import calculated
from snowcheck.checks.figures.displacement import displacing
from snowcheck.checks.figures.evidence import Calculation
from snowcheck.checks.figures.known import Known, roots_of
from snowcheck.checks.figures.leftovers import Leftovers, is_of_another_period, shares_words
from snowcheck.checks.figures.mismatches import belongs_elsewhere, has_wrong_bound, has_wrong_sign
from snowcheck.checks.figures.outcomes import Outcomes, is_a_guess
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.totals import total_of
from snowcheck.checks.figures.units import is_physical
from snowcheck.checks.figures.unstated import PLAINLY_MEANT, Derivation, derive
from snowcheck.checks.figures.values import distance, satisfies, slip, tolerance
from snowcheck.checks.figures.written import Worked, Working
from snowcheck.claims.figure import Figure
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.model.trace import Evidence

# With this many digits, a value is unlikely to be in the evidence by chance.
_TELLING_DIGITS = 3
_WHOLLY_UNNAMED = 1.8
_NEAREST_STEP = 0.3
_JUST_BEFORE = 4
# Up to this, a divisor is more likely the count of what is averaged.
_COUNTS = 4
_ALWAYS_CONSTANT = (100, 360, 365)


class Surroundings(Struct, frozen=True):
    """What stands around a claim in its own output."""

    # The figures already judged in its sentence, and in its column in the lines above it.
    beside: Sequence[Known]
    above: Sequence[Known]
    # The next few figures, which are not judged yet.
    ahead: Sequence[Figure]
    workings: Sequence[Working]


class Explainer:
    """For the claims of one stage."""

    def __init__(
        self,
        pool: Pool,
        outcomes: Outcomes,
        calls: Sequence[Calculation],
        vocabulary: Vocabulary,
        evidence: Sequence[Evidence],
    ) -> None:
        self._leftovers = Leftovers(pool, outcomes, evidence)
        self._pool, self._outcomes, self._calls = pool, outcomes, calls
        self._vocabulary = vocabulary

    def plainly(self, claim: Figure, unfinished: Working | None) -> Known | None:
        """What the claim is, if its value alone settles that. `unfinished` is a formula just before it."""
        if unfinished and (step := self._step_of(claim, [unfinished])):
            return step
        found = matches(self._pool, claim)
        if not found:
            return None
        best = found[0]
        if claim.amount.ends and best.fit and best.known.figure.amount.ends == claim.amount.ends:
            # Both ends of a range do not agree by chance.
            return self._outcomes.restated(claim, best)
        if other := displacing(self._pool, claim, found):
            return self._outcomes.contradicted(claim, other) if self._is_telling(claim, best) else None
        if has_wrong_sign(claim, found, self._vocabulary):
            return self._outcomes.reversed(claim, best.known, best.fit)
        if has_wrong_bound(claim, found):
            return self._outcomes.flipped(claim, best)
        if self._outcomes.grounding == "sources" and belongs_elsewhere(claim, found, self._vocabulary):
            return self._outcomes.mislabelled(claim, best)
        if not self._is_telling(claim, best):
            return None
        return _with_twins(self._outcomes.restated(claim, best), found)

    def carried_over(self, operand: Figure) -> Known | None:
        """An operand that looks like a constant is one, unless it is a wrong figure that is still in hand."""
        amount, pool = operand.amount, self._pool
        if amount.size <= _COUNTS or amount.size in _ALWAYS_CONSTANT:
            return None
        size = amount.size
        in_hand = pool.latest(_JUST_BEFORE) if amount.minor else pool.between(size, size, operand.label)
        for known in reversed(in_hand):
            if known.roots and known.figure.amount.number == amount.number:
                return self._outcomes.restated(operand, Match(known, 1, 0, 0, 0))
        return None

    @staticmethod
    def _is_telling(claim: Figure, best: Match) -> bool:
        amount, other = claim.amount, best.known.figure.amount
        copied = amount.units == other.units and (amount.unit == other.unit or best.known.figure.bare)
        if amount.digits + (copied and amount.units >= 1000) >= _TELLING_DIGITS or best.fit >= GOOD_FIT:
            return True
        if claim.role == "operand":
            return amount.units == other.units or best.known.kind == "claim"
        passed_on = best.known.computed_in and claim.label.change == best.known.figure.label.change
        return copied and bool(best.fit or passed_on) and not amount.minor

    def result(self, claim: Figure, working: Working) -> Known | None:
        """A figure after an equals sign. None if the formula has no value, as in a division by zero."""
        worked = working.closest(claim)
        if worked is None:
            return None
        outcomes, amount = self._outcomes, claim.amount
        follows = abs(worked.exact - amount.size) <= tolerance(amount)
        found = [match for match in matches(self._pool, claim) if match.timing >= 0]
        if follows and not any(known.roots for known in worked.operands):
            return self._computed(claim, worked)
        if held := next((m for m in found if m.known.kind == "source" and m.fit >= GOOD_FIT), None):
            return outcomes.restated(claim, held)
        if follows:
            return _credited(self._computed(claim, worked), found)
        if found and self._is_quoted(claim, found[0]):
            return outcomes.restated(claim, found[0])
        if self._pool.framed(claim.label.frame) and (other := rival(self._pool, claim)):
            return outcomes.contradicted(claim, other)
        corrected = working.closest(claim, as_corrected=True)
        if (
            corrected
            and corrected.truth is not None
            and abs(abs(corrected.truth) - amount.size) <= tolerance(amount)
        ):
            return outcomes.computed(claim, (), abs(corrected.truth), None)
        return self._outcomes.miscalculated(claim, worked, 1.0)

    def _is_quoted(self, result: Figure, best: Match) -> bool:
        """Whether a result that does not follow from its formula was taken from an earlier stage."""
        if best.known.roots:
            return self._is_telling(result, best)
        return best.fit >= GOOD_FIT and best.known.anchor is not None

    def fully(self, claim: Figure, around: Surroundings) -> Known:
        """What the claim is, once nothing simpler has explained it."""
        outcomes = self._outcomes
        other = rival(self._pool, claim)
        if other and satisfies(claim, other.known, other.factor):
            return outcomes.restated(claim, other)
        if other and _is_in_its_place(claim, other):
            return outcomes.contradicted(claim, other)
        if other and any(known.anchor is other.known and not known.roots for known in around.beside):
            # The sentence gives that figure too, so this one is something else.
            other = None
        workings = around.workings
        if known := self._step_of(claim, workings) or calculated(self._pool, claim, self._calls, outcomes):
            return known
        total, adds_up = total_of(claim, around.above) or (None, False)
        if total and adds_up:
            return self._computed(claim, total)
        derivation = (
            derive(self._pool, claim, around.beside, self._vocabulary) if _may_be_derived(claim) else None
        )
        if derivation and (known := self._derived(claim, derivation, other)):
            return known
        if claim.role == "operand":
            if known := self._wrong_step(claim, workings):
                return known
            other, derivation = miscopied(self._pool, claim), None
        if total and claim.form == "row" and not (other and other.fit >= STRONG_FIT):
            other, derivation = None, Derivation(total, "wrong", 0)
        blame = self._leftovers.judge(claim, other, None if is_a_guess(claim) else derivation)
        return self._leftovers.excused(blame, other, derivation, around.beside, around.ahead) or blame

    def _derived(self, claim: Figure, derivation: Derivation, other: Match | None) -> Known | None:
        if derivation.standing == "wrong" or _is_far_fetched(claim, derivation, other):
            return None
        if derivation.cost > PLAINLY_MEANT and (claim.amount.minor or self._is_copied(claim)):
            return None
        if is_of_another_period(claim, derivation.worked):
            return None
        if derivation.standing == "follows":
            return _credited(self._computed(claim, derivation.worked), matches(self._pool, claim))
        if derivation.standing == "reversed":
            return self._outcomes.reversed(claim, derivation.worked.operands[0], 1 - derivation.cost)
        if claim.amount.minor or (other and other.fit >= STRONG_FIT) or derivation.cost > 1.5:
            return None
        return self._outcomes.miscalculated(claim, derivation.worked, max(0, 1 - derivation.cost))

    def _is_copied(self, claim: Figure) -> bool:
        found = matches(self._pool, claim)
        if not found or (held := found[0].known.figure.amount).units != claim.amount.units:
            return False
        in_full = (
            held.scale is not None and held.scale == claim.amount.scale and held.unit == claim.amount.unit
        )
        return shares_words(claim, found[0]) or (in_full and not claim.label.change)

    def _step_of(self, claim: Figure, workings: Sequence[Working]) -> Known | None:
        """The claim as the value of a recent formula, or of a step in one."""
        amount = claim.amount
        if amount.minor and claim.role != "operand":
            return None
        margin = tolerance(amount)
        for working in reversed(workings):
            worked = working.closest(claim, whole=False)
            if worked and abs(worked.exact - amount.size) <= margin:
                return self._computed(claim, worked)
            worked = worked and working.closest(claim, whole=False, as_corrected=True)
            if worked and worked.truth is not None and abs(abs(worked.truth) - amount.size) <= margin:
                return self._outcomes.computed(claim, (), abs(worked.truth), None)
        return None

    def _wrong_step(self, claim: Figure, workings: Sequence[Working]) -> Known | None:
        """An operand that was meant to be a step of the formula before it."""
        size = claim.amount.size
        for working in reversed(workings):
            worked = working.closest(claim, whole=False)
            margin = _NEAREST_STEP * size if working is workings[-1] else slip(claim.amount)
            if worked and abs(worked.exact - size) <= margin:
                return self._outcomes.miscalculated(claim, worked, 1 - distance(size, worked.exact))
        return None

    def _computed(self, claim: Figure, worked: Worked) -> Known:
        return self._outcomes.computed(claim, worked.operands, worked.exact, worked.truth)


def _is_far_fetched(claim: Figure, derivation: Derivation, other: Match | None) -> bool:
    """Whether a wrong copy is likelier than this arithmetic. `other` is the figure under its label."""
    amount, label = claim.amount, claim.label
    if derivation.cost <= PLAINLY_MEANT:
        return False
    if derivation.cost >= _WHOLLY_UNNAMED and amount.digits < _TELLING_DIGITS:
        return True
    worded = not label.cues.isdisjoint(("sum", "mean", "difference", "share"))
    level = not (worded or label.change or amount.is_percentage or amount.unit == "times")
    if level and derivation.standing != "follows":
        return True
    if other is None or "negation" in label.cues or (label.per and not other.known.figure.label.per):
        return False
    contested = other.fit >= STRONG_FIT or (level and other.known.kind == "source")
    return contested and amount.digits + worded < (6 if level else 5)


def _may_be_derived(claim: Figure) -> bool:
    """Arithmetic would explain a round guess, or a small number with no words, only by chance."""
    amount, label = claim.amount, claim.label
    if amount.minor and not (label.name or label.cues or amount.unit):
        return False
    if is_physical(amount.unit) or "condition" in label.cues:
        return True
    return not is_a_guess(claim) or amount.digits >= _TELLING_DIGITS


def _is_in_its_place(claim: Figure, other: Match) -> bool:
    """Whether the evidence has the claim's very words, with this figure where the claim stands."""
    known = other.known
    return other.fit == SAME_WORDS and known.kind != "claim" and known.figure.amount.unit == claim.amount.unit


def _credited(result: Known, found: Sequence[Match]) -> Known:
    """A result that an earlier stage already gave is copied, even if its working is copied too."""
    earlier = next((m.known for m in found if m.known.computed_in and m.known.roots == result.roots), None)
    return replace(result, computed_in=earlier.computed_in) if earlier else result


def _with_twins(copy: Known, found: Sequence[Match]) -> Known:
    """Parallel stages can make the same mistake, and a copy of it then belongs to each."""
    best = found[0]
    if not copy.roots or len(found) < 2:
        return copy
    born_in = {stage for stage, _, _ in best.known.roots}
    twins = [
        match.known
        for match in found
        if match.known.fault
        and match.known.origin not in born_in
        and match.known.value == best.known.value
        and match.fit >= best.fit
        and match.timing >= best.timing
    ]
    return replace(copy, roots=roots_of([copy, *twins])) if twins else copy
