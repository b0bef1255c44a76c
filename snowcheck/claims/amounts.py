"""Finds the amounts and periods in a text, and passes over digits that are neither."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from snowcheck.claims.figure import Amount, Period
from snowcheck.claims.periods import PERIOD, period_of
from snowcheck.claims.vocabulary import Vocabulary, any_of
from snowcheck.claims.words import words_in

_NOT_A_FIGURE = r"""
    https?://[^\s<>"|)]+ | www\.[^\s|)]+ | 10\.\d{4,9}/\S+
  | \d\d?:\d\d?(?::\d\d)?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?<!:1)
  | \d\d?(?:\s?(?:-|–|to)\s?\d\d?)?\s?[AaPp]\.?[Mm]\b
  | \(?\d{3}\)?[\s.-]\d{3}[.-]\d{4} | \d+(?:-\d+){2,} | 24/7 | \d+\.\d{1,2}(?:\.\d+)+ | 40[13]\s?\([a-z]\)
  | \[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\](?!\s*[-+*/×]) | \#\d+ | (?<=[A-Za-z]-)\d+(?:-\d+)+
  | \d{1,4}\ (?:U\.S\.|S\.\ ?Ct\.|F\.(?:\ Supp\.)?(?:\ ?\d(?:d|th))?)\ (?:at\ )?\d{1,5}(?:,\ \d{1,5}\b)?
  | (?<=\.py:|\.js:|\.ts:|\.go:)\d+ | (?<=§)\ ?[\d.]+
  | (?<=Xiv:)[\d.]+ | (?:1|[Oo]ne)\ in\ (?:\d{1,3}|three|four|five|six|ten)\b(?![,.]\d)
  | \d\ [1-7]/[2348](?=\ [a-z]) | \d\ ?[¼½¾⅓⅔]
  | \d+%\s(?:sure|confident|certain)\b
  | \d+-[KQF]\w* | (?:10|8)[KQ]\b
  | (?:(?<=out\ of\ )|(?<=\d/))(?:(?:5|10)(?:\.0)?|100|five|ten)(?![\d%]|[.,]\d|\s*[=≈*×]|\s[mb]illion)
  | (?:\d+|[A-Za-z][a-z]+)[\s-](?:decimal|significant\sfig|words?\b|sentences?\b|bullet
      |(?i:months?|weeks?)[\s-](?i:end|period))
"""
_DIGITS = r"""
    \d{1,3}(?:(?:,|\{,\})\d{3})+(?!\d)(?:\.\d+)? | \d\d?(?:,\d\d)+,\d{3}(?!\d)(?:\.\d+)?
  | \d{1,3}(?:\.\d{3})+,\d+ | \d{1,3}(?:\.\d{3}){2,} | \d{1,3}(?:[\u202f'’]\d{3})+(?:[.,]\d+)?
  | \d{1,3}(?:\ \d{3})+(?:,\d\d?(?!\d)|(?=\ ?€(?!\ ?\d))|(?<=\ 000)(?![.,]?\d))
  | (?<!\d,)\d+,\d\d?(?![\d]|[,.]\d)
  | \d+(?:\.\d+)?(?:[eE][-+]?\d\d?(?!\w))? | \.\d+
"""
_DIGIT = re.compile(r"\d")
_GROUPING = re.compile("[{}\u202f'’ ]")
_MULTIPLES = {"hundred": 100, "dozen": 12}
# A bare `m` is read as metres.
_SIXTIETHS = {
    ("hour", "minute"): "minute",
    ("hour", "meter"): "minute",
    ("minute", "second"): "second",
    ("meter", "second"): "second",
}
_MINUS = "-−–"
_LONGEST_NUMBER = 30
_LARGEST_MINOR = 10
_LARGEST_MINOR_IN_WORDS = 100
_COUNTED = re.compile(r"(?:\b(?:ha[ds]|have|were|are|total(?:s|l?ed)?)|=) \Z")
_RANGE = re.compile(r"\s?[-–—]\s?| to ")
_CAPTION = re.compile(
    r"(?:\bin|[($€£,]|\bUSD|\bEUR)\s*(?:[$€£]|US\$|USD)?\s*(thousand|million|billion)s?\b"
    r"|\b(thousand|million|billion)s\s+of\s+(?:U|dollars|euros)|^\W*(thousand|million|billion)s\b"
    r"|(?<![\w.,])(?:[$€£]|USD ?|EUR ?)(m|mm|bn|b|k)\b|[($]\s?['’]?(000)s?\b",
    re.IGNORECASE,
)
# Quick tests, of which any caption passes one. A pattern is quick if it starts with a rare character.
_LONE_SCALE = re.compile(r"illion(?<!\d\s.illion)")
_SHORT_CAPTION = re.compile(r"[$€£(DR]\s?(?:[mbkMBK][mnMN]?\b|['’]?000)")


class When(Struct, frozen=True):
    start: int
    end: int
    period: Period


class AmountReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        words = any_of(form for word in vocabulary.numbers for form in (word, word.title()))
        currency = any_of(vocabulary.currencies)
        signs = any_of(sign for sign in vocabulary.currencies if not sign.islower())
        long_scales = any_of(word for word in vocabulary.scales if len(word) > 2)
        short_scales = any_of(word for word in vocabulary.scales if len(word) <= 2)
        self._mark = re.compile(
            rf"""(?<![A-Za-z\d_])(?=[\d.(\[\#$€£¥₹A-Zefhnostw])(?:
                (?P<skip>{_NOT_A_FIGURE})
              | (?P<fraction>[1-7]/[2348](?=\ [a-z]{{2}}))
              | (?<![\d][.,])(?P<when>{PERIOD})
              | (?:(?P<currency>{signs})\s{{0,3}}(?P<inner>[-−(]\s?)?)?(?<!\d\.)(?P<digits>{_DIGITS})
              | (?P<words>(?:{words})(?:\ (?:thousand|hundred)(?:\ and)?\ (?:{words})|-(?:{words})
                  |(?<=ty)\ (?:{words})|\ hundred|\ dozen){{0,6}}(?:[-\ ]and[-\ ]a[-\ ]half)?)(?![A-Za-z])
            )""",
            re.VERBOSE,
        )
        self._suffix = re.compile(
            rf"(?P<close>\s?\)(?=\s?(?:%|[mb]illion)))?(?P<plus>\+(?!\s?[\d$(]))?"
            rf"(?:[\s-]{{0,12}}(?P<scale>(?i:{long_scales}))s?(?![A-Za-z])"
            rf"|\s?(?P<short>(?i:{short_scales}))(?![A-Za-z\d/&-]))?"
            rf"(?:(?:\s{{0,12}}|-)(?P<unit>{any_of(vocabulary.units)}|{currency})(?![A-Za-z\d]|(?<=x)\s*[\d$(]))?"
        )
        self._bounds = tuple(sorted(vocabulary.bounds, key=len, reverse=True))
        self._number_words = frozenset(vocabulary.numbers)

    def may_hold_figures(self, text: str) -> bool:
        return _DIGIT.search(text) is not None or not self._number_words.isdisjoint(words_in(text))

    def read(self, text: str) -> tuple[list[Amount], list[When]]:
        """`text` has had its markup blanked."""
        amounts: list[Amount] = []
        whens: list[When] = []
        for mark in self._mark.finditer(text):
            if mark["fraction"]:
                share = round(100 * int(mark[0][0]) / int(mark[0][2]))
                amounts.append(
                    Amount(mark.start(), mark.end(), mark[0], share, 0, None, "percent", minor=True)
                )
            elif mark["when"] and (measure := self._measure(text, mark)):
                amounts.append(measure)
            elif mark["when"]:
                whens.append(When(mark.start(), mark.end(), period_of(mark[0])))
            elif not mark["skip"] and (amount := self._amount(text, mark, amounts[-1] if amounts else None)):
                if amounts and (whole := _as_duration(text, amounts[-1], amount)):
                    amounts.pop()
                    amount = whole
                elif amounts:
                    amounts[-1], amount = _as_range(text, amounts[-1], amount)
                amounts.append(amount)
        return amounts, whens

    def lone(self, text: str) -> Amount | None:
        """A cell or field that is only four digits, where it is known to be no year."""
        digits = text.strip()
        start = text.index(digits)
        return (
            Amount(start, start + 4, digits, float(digits), 0) if re.fullmatch("[0-9]{4}", digits) else None
        )

    def caption_scale(self, text: str) -> float | None:
        """The scale that words such as "(in thousands)" give to the figures near them."""
        lowered = text.lower()
        hinted = "thousand" in lowered or _LONE_SCALE.search(lowered) or _SHORT_CAPTION.search(text)
        if hinted and (found := _CAPTION.search(text)):
            word = found[found.lastindex or 0].lower()
            return self._vocabulary.scales.get(word, 1e3)
        return None

    def _measure(self, text: str, mark: re.Match[str]) -> Amount | None:
        """Digits that look like a year, but have a unit or are counted: "1950 kg", "had 1850 beds"."""
        if len(mark[0]) != 4 or not mark[0].isdecimal():
            return None
        start, suffix = mark.start(), self._suffix.match(text, mark.end())
        unit = self._vocabulary.units.get(suffix["unit"] or "", "") if suffix else ""
        if suffix and unit not in ("", "year", "second", "percent", "point") and len(suffix["unit"]) > 1:
            return Amount(start, suffix.end(), text[start : suffix.end()], float(mark[0]), 0, None, unit)
        counted = _COUNTED.search(text[max(0, start - 12) : start]) and not 1990 <= int(mark[0]) <= 2040
        return Amount(start, mark.end(), mark[0], float(mark[0]), 0) if counted else None

    def _amount(self, text: str, mark: re.Match[str], previous: Amount | None) -> Amount | None:
        start, digits = mark.start(), mark["digits"]
        suffix = self._suffix.match(text, mark.end())
        if suffix is None or len(mark[0]) > _LONGEST_NUMBER or (previous and start < previous.end):
            return None
        scale, unit = self._scale_and_unit(mark, suffix)
        end = suffix.end() if scale or unit else mark.end()
        lead = text[max(0, start - 24) : start]
        plain = not (scale or unit)
        if self._is_name(lead, text[end : end + 1], plain) or (plain and mark[0].lower() == "one"):
            return None
        number, decimals = _parse(digits) if digits else self._spelled(mark["words"])
        if _is_negative(text, mark, end, previous):
            number = -number
            start -= lead[-1:] in tuple(_MINUS) or (lead[-1:] == "(" and bool(suffix["close"]))
        if unit in ("basis_point", "cent"):
            scale, unit = 0.01, "point" if unit == "basis_point" else "USD"
        countable = not (scale or decimals or unit.isupper() or unit in ("percent", "point"))
        minor = countable and (
            abs(number) <= (_LARGEST_MINOR if digits else _LARGEST_MINOR_IN_WORDS)
            or (plain and _in_a_name(lead, text[end : end + 3]))
        )
        bound = "above" if suffix["plus"] else self._bound(lead)
        return Amount(start, end, text[start:end], number, decimals, scale, unit, bound, minor)

    def _scale_and_unit(self, mark: re.Match[str], suffix: re.Match[str]) -> tuple[float | None, str]:
        words = self._vocabulary
        spelled, short = suffix["unit"] or "", suffix["short"]
        currency = words.currencies.get(mark["currency"] or spelled, "")
        if short and not currency:
            if short in words.units:
                return None, words.units[short]
            # "3M" and "5B" are more often names than amounts.
            if len(mark[0]) == 1 and short in ("M", "B", "T") and not spelled:
                return None, ""
        scale = words.scales.get((suffix["scale"] or short or "").lower())
        return scale, currency or words.units.get(spelled, "")

    def _is_name(self, lead: str, following: str, plain: bool) -> bool:
        if not plain:
            return False
        if following.isascii() and (following.isalpha() or following == "_"):
            return True
        if lead[-1:] == "-" and lead[-2:-1].isalpha():
            return True
        return lead[-1:] == " " and lead.rstrip(". ").rpartition(" ")[2].lstrip("(").lower() in (
            self._vocabulary.numbered
        )

    def _spelled(self, words: str) -> tuple[float, int]:
        thousands = rest = 0.0
        for word in words_in(words):
            if word == "thousand":
                thousands, rest = 1000 * rest, 0
            else:
                rest = rest * _MULTIPLES.get(word, 1) + self._vocabulary.numbers.get(
                    word, 0.5 * (word == "half")
                )
        return thousands + rest, int(words.endswith("half"))

    def _bound(self, lead: str) -> str:
        lead = lead.rstrip().lower()
        if lead.endswith(self._bounds):
            for words in self._bounds:
                before = lead[: -len(words)][-1:]
                if lead.endswith(words) and not (words.isascii() and before.isalpha()) and before != "-":
                    return self._vocabulary.bounds[words]
        return ""


@cache
def amount_reader(vocabulary: Vocabulary) -> AmountReader:
    return AmountReader(vocabulary)


def _parse(digits: str) -> tuple[float, int]:
    """The number and its decimal places, whichever marks it uses for thousands and decimals."""
    if digits.isdecimal():
        return float(digits), 0
    digits = _GROUPING.sub("", digits)
    whole, comma, last = digits.rpartition(",")
    if comma and "." not in last and (len(last) != 3 or "." in whole or whole == "0"):
        digits = f"{whole.replace('.', '')}.{last}"
    digits = digits.replace(",", "").replace(".", "" if digits.count(".") > 1 else ".")
    mantissa, _, exponent = digits.lower().partition("e")
    return float(digits), max(len(mantissa.partition(".")[2]) - int(exponent or 0), 0)


def _is_negative(text: str, mark: re.Match[str], end: int, previous: Amount | None) -> bool:
    start = mark.start()
    if mark["inner"]:
        return True
    if start == 0 or text[start - 1] not in _MINUS:
        return text[start - 1 : start] == "(" and ")" in text[mark.end() : end]
    # After an amount or a word, the stroke is a range, a subtraction or a hyphen.
    before = text[max(0, start - 4) : start - 1]
    follows_amount = previous is not None and not text[previous.end : start - 1].strip(" )")
    return not (follows_amount or before[-1:].isalnum())


def _in_a_name(lead: str, following: str) -> bool:
    """Whether a capitalised word stands beside it within a sentence: "the Fortune 500", "12 Mill Lane"."""
    if following[:1] == " " and following[1:2].isupper() and lead[-1:] == " " and lead[-2:-1].isalpha():
        return True
    words = lead.split(" ")
    if len(words) < 2 or words[-1] or not (words[-2][:1].isupper() and words[-2][-1].isalpha()):
        return False
    return len(words) > 2 or (len(words[-2]) == 2 and words[-2].isupper())


def _as_duration(text: str, first: Amount, second: Amount) -> Amount | None:
    """ "6h 50m" is 410 minutes, and "1m 34s" is 94 seconds."""
    unit = _SIXTIETHS.get((first.unit, second.unit))
    if unit is None or text[first.end : second.start] not in ("", " ", " and ", ", ") or second.number >= 60:
        return None
    number = 60 * first.number + second.number
    return Amount(first.start, second.end, text[first.start : second.end], number, 0, None, unit, first.bound)


def _as_range(text: str, low: Amount, high: Amount) -> tuple[Amount, Amount]:
    """In "5-10%" and "between $5 and $10 million", both ends take the scale and the unit."""
    if high.start - low.end > 5 or low.number >= high.number or low.unit not in ("", high.unit or low.unit):
        return low, high
    gap, lead = text[low.end : high.start], text[max(0, low.start - 14) : low.start].lower()
    between = gap == " and " and lead.endswith("between ")
    if not between and (not _RANGE.fullmatch(gap) or (gap == " - " and "=" in text)):
        return low, high
    # "From 5 to 10" may be a movement, and then both ends are exact.
    moved = gap == " to " and lead.endswith("from ") and "rang" not in lead
    scale, unit = low.scale or high.scale, low.unit or high.unit
    minor = low.minor and high.minor
    ends = None if moved else (abs(low.number) * (scale or 1), high.size)
    return (
        replace(low, scale=scale, unit=unit, bound="" if moved else "above", minor=minor, ends=ends),
        replace(high, unit=high.unit or unit, bound="" if moved else "below", minor=minor, ends=ends),
    )
