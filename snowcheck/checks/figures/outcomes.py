"""The ways in which a figure can turn out, each as a known figure with its fault if it has one."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from snowcheck.checks.confidence import confidence
from snowcheck.checks.figures.alignment import GOOD_FIT, Match
from snowcheck.checks.figures.display import as_in_evidence, tidy, title_of, true_text
from snowcheck.checks.figures.known import Known, as_written, roots_of
from snowcheck.checks.figures.values import distance, slip, step, tolerance, within_bound
from snowcheck.checks.figures.written import Worked
from snowcheck.claims.figure import Amount, Figure
from snowcheck.claims.labels import STANCES
from snowcheck.config.packs import Pack
from snowcheck.model.findings import Quote, Verdict
from snowcheck.model.judgement import Fault, Grounding
from snowcheck.model.text import one_line

ECHOED = "only a tool's echo of its own arguments holds it"
TOO_SMALL = "a small count, which the evidence neither gives nor contradicts"
TOO_COMMON = "the evidence has this value, but under no label that fits"
MAY_FOLLOW = "it can be worked out from the figures at hand, but that may be chance"
NOUGHT = "a zero, which the evidence may give in words"
ASKED = "it stands in a question"
_LONGEST_QUOTE = 300


class Outcomes:
    """For the claims of one stage."""

    def __init__(self, stage: str, grounding: Grounding, reason: str | None, packs: tuple[Pack, ...]) -> None:
        self._stage, self.grounding, self._reason, self._packs = stage, grounding, reason, packs

    def unchecked(self, claim: Figure, reason: str | None) -> Known:
        return Known(claim, *as_written(claim), origin=self._stage, verdict="unchecked", reason=reason)

    def restated(self, claim: Figure, match: Match) -> Known:
        """The claim copies, rescales or rounds a known figure, and so shares its standing."""
        known, amount = match.known, claim.amount
        if known.kind == "echo":
            return self.unchecked(claim, ECHOED)
        value, scaled, shift = _on_own_scale(claim, match)
        truth = None if known.truth is None else known.truth * shift
        copy = Known(
            claim,
            value,
            scaled,
            origin=self._stage,
            verdict=known.verdict,
            reason=known.reason,
            roots=known.roots,
            truth=truth,
            exact=(known.exact or known.value) * shift,
            computed_in=known.computed_in,
            anchor=known if known.kind != "claim" else known.anchor,
            assumed=known.assumed,
            unsigned_percentage=known.percentage and match.factor == 1,
        )
        rounded = amount.units != known.figure.amount.units
        if truth is not None and rounded and _holds_anyway(amount, truth / (shift * match.factor)):
            return replace(copy, verdict="supported", roots=(), truth=None)
        if known.assumed and known.origin != self._stage and _is_stated_as_fact(claim, match):
            message = f"{tidy(amount.text)} was only an assumption at {known.origin}, and is stated as fact."
            return self._faulty(replace(copy, assumed=False), "assumption-as-fact", message, match.fit)
        return copy

    def computed(self, claim: Figure, operands: Sequence[Known], exact: float, truth: float | None) -> Known:
        """The claim follows from its operands. Both values are on the scale of its own text."""
        roots = roots_of(tuple(operands))
        unchecked = next((k for k in operands if k.verdict == "unchecked" and k.reason != TOO_SMALL), None)
        verdicts = [known.verdict for known in operands if known.roots]
        verdict: Verdict = min(verdicts, default="unchecked" if unchecked else "supported")
        return Known(
            claim,
            claim.amount.size,
            claim.amount.scale is not None or claim.amount.is_percentage,
            origin=self._stage,
            verdict=verdict,
            reason=unchecked.reason if unchecked and not roots else None,
            roots=roots,
            truth=truth if roots else None,
            exact=exact,
            unsigned_percentage=bool(operands) and all(known.percentage for known in operands),
            computed_in=self._stage,
        )

    def miscalculated(self, claim: Figure, worked: Worked, fit: float) -> Known:
        amount, operands, exact, truth = claim.amount, worked.operands, worked.exact, worked.truth
        base = self.computed(claim, operands, amount.size, truth)
        right = true_text(replace(base, truth=exact))
        rule = "rounding-slip" if abs(exact - amount.size) <= slip(amount) else "wrong-arithmetic"
        known = replace(base, verdict="contradicted", truth=truth if base.roots else exact)
        message = f"{worked.working} gives {right}, not {tidy(amount.text)}."
        if base.roots and truth is not None:
            message += f" With the true operands it is {true_text(known)}."
        return self._faulty(known, rule, message, fit, next(filter(None, map(quote_of, operands)), None))

    def contradicted(self, claim: Figure, other: Match) -> Known:
        known, amount = other.known, claim.amount
        source = known if known.kind != "claim" else known.anchor
        value, scaled, shift = _on_own_scale(claim, other)
        truth = None if known.true_value is None else known.true_value * shift
        wrong = Known(
            claim, value, scaled, origin=self._stage, verdict="contradicted", truth=truth, anchor=source
        )
        theirs = known.figure.amount
        coarser = step(amount) * theirs.size > 5 * step(theirs) * amount.size
        slipped = coarser and abs(known.value / other.factor - amount.size) < step(amount)
        giver = "the evidence gives" if source else f"{known.origin} worked out"
        message = f"{giver} {as_in_evidence(source or known, amount)}, not {tidy(amount.text)}."
        rule = "rounding-slip" if slipped else "contradicted-figure"
        return self._faulty(wrong, rule, message, other.fit, quote_of(known))

    def reversed(self, claim: Figure, basis: Known, fit: float) -> Known:
        """The size is right, and the direction or the sign is not."""
        size = claim.amount.size
        wrong = Known(claim, *as_written(claim), origin=self._stage, verdict="contradicted", truth=-size)
        text = tidy(claim.amount.text)
        message = f"{text} has the opposite sign in the evidence."
        if claim.label.change and claim.label.direction:
            said, was = ("rise", "fall") if claim.label.direction > 0 else ("fall", "rise")
            message = f"{text} is given as a {said}, but the evidence shows a {was}."
        return self._faulty(wrong, "contradicted-figure", message, max(fit, GOOD_FIT), quote_of(basis))

    def flipped(self, claim: Figure, match: Match) -> Known:
        known = Known(claim, *as_written(claim), origin=self._stage, verdict="contradicted")
        limit = "an upper" if claim.amount.bound == "above" else "a lower"
        message = f"the evidence gives {tidy(claim.amount.text)} as {limit} limit."
        return self._faulty(known, "contradicted-figure", message, match.fit, quote_of(match.known))

    def mislabelled(self, claim: Figure, match: Match) -> Known:
        known = Known(claim, *as_written(claim), origin=self._stage, verdict="unsupported")
        what = "year" if match.fit else "metric"
        message = f"the sources give {tidy(claim.amount.text)} only for another {what}."
        return self._faulty(known, "unsupported-figure", message, 0, quote_of(match.known))

    def absent(self, claim: Figure) -> Known:
        """The evidence neither holds the claim nor yields it."""
        text, cues = tidy(claim.amount.text), claim.label.cues
        if self.grounding in ("partial", "none"):
            return self.unchecked(claim, self._reason)
        known = Known(claim, *as_written(claim), origin=self._stage, verdict="unsupported")
        if is_a_guess(claim) or ("forecast" in cues and claim.amount.digits < 3):
            message = f"{text} is an assumption or a rule of thumb, and is not in the evidence."
            return self._faulty(replace(known, assumed="assumption" in cues), "assumed-figure", message, 0)
        if self.grounding == "prompts":
            message = f"{text} is not in the prompts, and no sources were recorded to check it against."
            return self._faulty(known, "unverified-claim", message, 0)
        return self._faulty(known, "unsupported-figure", f"the sources neither hold nor yield {text}.", 0)

    def _faulty(self, known: Known, rule: str, message: str, fit: float, quote: Quote | None = None) -> Known:
        claim, amount = known.figure, known.figure.amount
        title = title_of(claim)
        message = f"{title}: {message}" if title else message[0].upper() + message[1:]
        signals = {
            rule: 1.0,
            "label_fit": min(fit, 1.0),
            "digits": min(amount.digits, 5) / 5,
            "gap": 0.0 if known.truth is None else math.sqrt(min(distance(known.value, known.truth), 1)),
            "percentage": float(amount.is_percentage),
            "change": float(claim.label.change),
            "hedged": float(bool(amount.bound)),
        }
        subject = f"{known.value:.6g} {amount.unit}"
        fault = Fault(rule, message, confidence("figures", signals, self._packs), subject, quote, signals)
        return replace(known, fault=fault)


def is_a_guess(claim: Figure) -> bool:
    """Whether it is declared an assumption, or sounds like a rule of thumb and is round enough for one."""
    cues = claim.label.cues
    return "assumption" in cues or (claim.amount.digits <= 3 and not cues.isdisjoint(("norm", "condition")))


def _holds_anyway(amount: Amount, truth: float) -> bool:
    """Whether a rounding of an error, or a bound on it, is also true of the true value."""
    if amount.bound in ("above", "below"):
        return within_bound(amount, truth) or abs(truth - amount.size) <= step(amount) / 2
    return abs(truth - amount.size) <= tolerance(amount)


def _is_stated_as_fact(claim: Figure, match: Match) -> bool:
    hedged = claim.amount.bound or not claim.label.cues.isdisjoint(STANCES)
    return claim.role == "stated" and match.fit >= GOOD_FIT and not hedged


def _on_own_scale(claim: Figure, match: Match) -> tuple[float, bool, float]:
    """The claim's value, whether its scale is certain, and the factor from the known figure's scale to it.

    A claim that leaves its scale out takes the known figure's. Otherwise it keeps its own.
    """
    amount = claim.amount
    factor = match.factor if match.factor > 100 and not amount.is_percentage else 1
    scaled = (
        amount.scale is not None or amount.is_percentage or (match.known.scaled and factor == match.factor)
    )
    return amount.size * factor, scaled, factor / match.factor


def quote_of(known: Known) -> Quote | None:
    """The evidence behind a figure. A model's word is never quoted as evidence."""
    source = known.anchor if known.kind == "claim" else known
    if source is None:
        return None
    text = source.figure.quote
    at = text.find(source.figure.amount.text)
    start = max(0, at - _LONGEST_QUOTE // 2) if len(text) > _LONGEST_QUOTE else 0
    return Quote(source.origin, "…" * bool(start) + one_line(text[start:], _LONGEST_QUOTE))
