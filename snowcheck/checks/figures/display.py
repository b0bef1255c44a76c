"""True values, written the way the claim or the evidence writes its own."""

import re

from snowcheck.checks.figures.known import Known
from snowcheck.claims.figure import Amount

_DIGITS = re.compile(r"[-−–]?((?:[$€£¥₹]\s*)?)[-−(]?(?:\d[\d,.{}]*\d|\.?\d)\)?")
_SCALE_WORDS = {1e3: " thousand", 1e6: " million", 1e9: " billion"}
_MOST_DECIMALS = 6


def tidy(text: str) -> str:
    """An amount's text without the gaps that its markup left."""
    return " ".join(text.split()).replace(" %", "%").replace("$ ", "$").replace("{,}", ",")


def as_in_evidence(known: Known) -> str:
    figure = known.figure
    text = tidy(figure.amount.text)
    if figure.amount.is_percentage:
        return text if "%" in text or not text[-1].isdigit() else text + "%"
    return text if figure.amount.scale else text + _SCALE_WORDS.get(figure.caption_scale or 1, "")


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
        return as_in_evidence(anchor)
    per_unit = known.value / amount.number if amount.number else amount.scale or 1
    return in_place_of(amount, known.truth / (per_unit or 1))
