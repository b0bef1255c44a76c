"""True values, written the way the claim or the evidence writes its own."""

import re

from snowcheck.checks.figures.known import Known
from snowcheck.claims.figure import Amount, Figure
from snowcheck.claims.markup import without_markup
from snowcheck.model.text import one_line

_DIGITS = re.compile(r"[-−–]?((?:[$€£¥₹]\s*)?)[-−(]?(?:\d[\d,.{}]*\d|\.?\d)\)?")
_SCALE_WORDS = {1e3: " thousand", 1e6: " million", 1e9: " billion"}
_MOST_DECIMALS = 6
_LONGEST_TITLE = 7
_CLAUSE = re.compile(r"[;,] (?!\d{4})| (?:and|but|while|with|that) (?:an? |the )?")
_TRAILING = re.compile(
    r"(?:[\s:(~-]| (?:is|was|were|are|of|at|to|by|an?|about|approximately|around|came|stood|ha[ds]))+\Z"
)
_SUBJECT_END = re.compile(
    r"(?::| (?:is|was|were|are|of|at|came to))(?: (?:about|approximately|around))?[ (~-]*\Z"
)
_PRONOUN = re.compile(r" (?:it|that|this|they|you|we|there|which)\b", re.IGNORECASE)


def tidy(text: str) -> str:
    """An amount's text without the gaps that its markup left."""
    return " ".join(text.split()).replace(" %", "%").replace("$ ", "$").replace("{,}", ",")


def as_in_evidence(known: Known, claim: Amount | None = None) -> str:
    """With what its table leaves to a caption or a column: the scale, and the claim's currency sign."""
    figure = known.figure
    text = tidy(figure.amount.text).removeprefix("(").replace("(", "").replace(")", "")
    if figure.amount.is_percentage:
        return text + "%" * text[-1].isdigit()
    sign = (
        claim.text[0]
        if claim and claim.text[0] in "$€£¥₹" and text[0].isdigit() and not figure.amount.unit
        else ""
    )
    return sign + text + ("" if figure.amount.scale else _SCALE_WORDS.get(figure.caption_scale or 1, ""))


def title_of(claim: Figure) -> str:
    """The claim's own words for what it measures, if it has a few."""
    if claim.form in ("row", "json"):
        return one_line(
            claim.quote.rpartition(" | " if claim.form == "row" else ": ")[0].replace(" | ", ", "), 60
        )
    lead = without_markup(claim.quote)[max(0, claim.amount.start - 200) : claim.amount.start]
    clause = _CLAUSE.split(re.split("[=≈]", lead)[0])[-1]
    clause = " " + " ".join(clause.split())
    # Only a subject makes a title: "Revenue was", but not "North made up" or "That is".
    if not (re.search("[=≈]", lead) or _SUBJECT_END.search(clause)) or _PRONOUN.match(clause):
        return ""
    words = _TRAILING.sub("", clause).split()
    plain = 0 < len(words) <= _LONGEST_TITLE and not re.search(r"[$%(/\ue000]", "".join(words))
    return " ".join(words)[:1].upper() + " ".join(words)[1:] if plain and claim.role != "operand" else ""


def in_place_of(amount: Amount, number: float) -> str:
    """The amount's text with another number, to as many decimals as it takes to show it."""
    decimals = min(amount.decimals, _MOST_DECIMALS)
    while decimals < _MOST_DECIMALS and abs(round(number, decimals) - number) > 0.02 * abs(number):
        decimals += 1
    digits = f"{abs(number):{',' if ',' in amount.text or abs(number) >= 1e4 else ''}.{decimals}f}"
    sign = "-" if number < 0 else ""
    text, replaced = _DIGITS.subn(lambda found: sign + found[1] + digits, tidy(amount.text), count=1)
    return text if replaced else sign + digits


def true_text(known: Known) -> str | None:
    """What a claim that is or depends on an error should have said."""
    amount, anchor = known.figure.amount, known.anchor
    if known.truth is None:
        return None
    if anchor and known.fault:
        return as_in_evidence(anchor, amount)
    if known.truth < 0 < amount.number and known.figure.label.direction < 0:
        # What was given as a fall is a rise.
        return "+" + in_place_of(amount, -known.truth * amount.number / (known.value or 1))
    per_unit = known.value / amount.number if amount.number else amount.scale or 1
    return in_place_of(amount, known.truth / (per_unit or 1))
