"""Says what each amount in a sentence measures, and when."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from snowcheck.claims.amounts import When, amount_reader
from snowcheck.claims.figure import NO_PERIOD, NO_WORDS, Amount, Label, Period
from snowcheck.claims.markup import without_markup
from snowcheck.claims.periods import period_in
from snowcheck.claims.vocabulary import Vocabulary
from snowcheck.claims.words import Words, key_words, words_in

# Cues that hold for every figure after them in a sentence.
STANCES = frozenset({"assumption", "norm", "condition", "forecast"})
MOVEMENTS = frozenset({"rise", "fall", "change"})

_CLAUSE_BREAK = re.compile(
    r"[,;，；—]\s| (?:and|but|while|whereas|which|compared|versus|vs|against"
    r"|or|up|down|due|driven|because)\b"
    r"| with\b(?! (?:the )?[a-z]+(?:[.;]|, | and | vs| versus))|[=≈|/+×]| - "
)
_PHRASE_BREAK = re.compile(r" (?:from|to|on|out|is|was|were|are|that|as|by)\b")
_STRONG_BREAK = re.compile(r"[;；]|, (?=[a-z]+ing |and |but |with |wh)| (?:while|whereas|but|because) ")
_ASIDE = re.compile(r"\((?:per|see|source|from|calculated|as|according)\b[^)]*\)?", re.IGNORECASE)
_PERIOD_LIST = re.compile(
    r"\s*(?:,|,? ?and|to|through|vs\.?|versus|compared (?:to|with)|[-–/&])?\s*(?:[Ff]iscal )?(?:[Yy]ear )?"
)
_ATTACHING = re.compile(
    r"[^,;:.=]{0,60}?(?:\b(?:in|for|at|on|of|during|ended|ending|by|due|fiscal|year|the)\s+|\(\s*)|\s*"
)
_LEVEL_LEAD = re.compile(
    r"\b(?:to|from|at|with|versus|vs\.?|reach\w*|than the(?: \w+)?)"
    r"(?: (?:about|approximately|around|nearly|just|over|an?))?[\s(]*\Z"
)
_MOVED_LEAD = re.compile(r"\b(up|down)(?: (?:about|approximately|around|nearly|roughly|almost))?\s*\Z")
_MOVED_TAIL = re.compile(r"\s*(?:increase|decrease|rise|drop|decline|fall|growth|reduction)\b")
_COMPARISON = re.compile(r"\b(?:from|compared|versus|vs|prior|previous|than|over|since)\b")
_OPENING = re.compile(r"[Bb]eginning|[Ss]tart of|[Oo]pening")
_PERIODIC = {
    "annual": "year",
    "annually": "year",
    "annum": "year",
    "yearly": "year",
    "yr": "year",
    "quarterly": "quarter",
    "monthly": "month",
    "mo": "month",
    "weekly": "week",
    "daily": "day",
    "hourly": "hour",
    "hr": "hour",
}
_PER = re.compile(
    r"(?: ?/ ?| (?:[a-z]+ )?per )(?!the\b)([a-z]+)"
    r"| (?:[a-z]+ )?(?:an?|each|every) (year|quarter|month|week|day|hour)\b(?! (?:ago|earlier|before|later))"
    r"| (annually|yearly|monthly|weekly|daily|each|apiece)\b"
)
_NAME_LENGTH = 6


class Setting(Struct, frozen=True):
    """What the headings, lead-in or JSON keys above a segment say of its figures."""

    name: frozenset[str] = NO_WORDS
    around: frozenset[str] = NO_WORDS
    period: Period = NO_PERIOD
    cues: frozenset[str] = NO_WORDS
    scale: float | None = None


@lru_cache(maxsize=2048)
def setting_of(context: tuple[str, ...], vocabulary: Vocabulary) -> Setting:
    if not context:
        return Setting()
    outer = setting_of(context[:-1], vocabulary)
    title = key_words(without_markup(context[-1]))
    words = vocabulary.lexicon.read(title)
    terms = frozenset(words.terms)
    return Setting(
        name=frozenset(words.terms[-_NAME_LENGTH:]) or outer.name,
        around=outer.around | terms,
        period=period_in(title).within(outer.period),
        cues=words.cues | (outer.cues & STANCES if terms else outer.cues),
        scale=amount_reader(vocabulary).caption_scale(title) or outer.scale,
    )


def labels(
    text: str, amounts: Sequence[Amount], whens: Sequence[When], setting: Setting, vocabulary: Vocabulary
) -> list[Label]:
    """One for each amount. `text` is a segment with its markup blanked."""
    gaps = _gaps(text, amounts, whens)
    read = vocabulary.lexicon.read
    whole = [read(gap) for gap in gaps]
    terms = [term for words in whole for term in words.terms]
    around = setting.around.union(terms)
    periods = _periods(text, amounts, whens, any("respectively" in words.cues for words in whole))
    frame = " ".join([*terms, *sorted(setting.name)])
    if not frame and whens and len(amounts) > 1:
        # Words that name nothing can still be one line's own: "From 2023 to 2024: (5 - 4) / 4".
        frame = " ".join([*words_in(" ".join(gaps)), *sorted(setting.around)])
    wording = " ".join(sorted(setting.cues.union(*(words.cues for words in whole))))
    stances = setting.cues & STANCES | ({"question"} if text.endswith("?") else NO_WORDS)
    found: list[Label] = []
    lead = gaps[0]
    for index, amount in enumerate(amounts):
        tail, next_lead = _split(gaps[index + 1], last=index + 1 == len(amounts))
        tail = _COMPARISON.split(tail, maxsplit=1)[0]
        before, after = read(_last_clause(lead)), read(tail)
        stances |= (whole[index].cues | after.cues) & STANCES
        # In "60% of $50", the second figure is the whole, and not more of what the first measures.
        inherited = (
            NO_WORDS if found and gaps[index].strip() == "of" else found[-1].name if found else setting.name
        )
        name = frozenset((*before.terms[-_NAME_LENGTH:], *after.terms[:_NAME_LENGTH])) or inherited
        cues = before.cues | after.cues | stances
        if not found and not before.terms:
            cues |= setting.cues
        cues, change = _movement(lead, tail, amount, cues)
        period = periods[index]
        if period or "earlier" not in cues:
            period = period.within(setting.period)
        if period.years and _OPENING.search(lead + tail):
            # The start of a year is the end of the one before.
            period = Period(period.years | {min(period.years) - 1})
        per = _per(gaps[index + 1], before)
        place = (
            f"{frame} {wording} {index}/{len(amounts)} {amount.kind} {period.order} {per}" if frame else ""
        )
        found.append(Label(name, around, period, cues, change, place, per))
        if index and amount.ends and amount.ends == amounts[index - 1].ends:
            found[-2:] = _of_one_range(*found[-2:])
        lead = next_lead
    return found


def _of_one_range(low: Label, high: Label) -> tuple[Label, Label]:
    """The words before a range and those after it belong to both of its ends."""
    both = Label(
        low.name | high.name,
        low.around,
        high.period or low.period,
        low.cues | high.cues,
        low.change,
        per=high.per,
    )
    return replace(both, frame=low.frame), replace(both, frame=high.frame)


def _per(following: str, before: Words) -> str:
    if found := _PER.match(following):
        word = found[found.lastindex or 0].lower()
        return _PERIODIC.get(word, word.removesuffix("s"))
    return next((_PERIODIC[term] for term in before.terms[-3:] if term in _PERIODIC), "")


def _gaps(text: str, amounts: Sequence[Amount], whens: Sequence[When]) -> list[str]:
    """The words around the amounts, without the periods."""
    for when in whens:
        text = text[: when.start] + " " * (when.end - when.start) + text[when.end :]
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _split(gap: str, last: bool) -> tuple[str, str]:
    """The words that belong to the amount before a gap, and those that lead to the amount after it."""
    if "(" in gap:
        gap = _ASIDE.sub(" ", gap)
    if found := _CLAUSE_BREAK.search(gap) or (not last and _PHRASE_BREAK.search(gap)):
        return gap[: found.start()], gap[found.start() :]
    if last:
        return gap, ""
    tail, bracket, lead = gap.partition("(")
    return (tail, lead) if bracket else (gap, gap)


def _last_clause(lead: str) -> str:
    return _STRONG_BREAK.split(lead)[-1]


def _movement(lead: str, tail: str, amount: Amount, cues: frozenset[str]) -> tuple[frozenset[str], bool]:
    """The cues with what the last words add, and whether the amount is a change rather than a level."""
    ending = lead[-28:].lower()
    if moved := _MOVED_LEAD.search(ending):
        return cues - MOVEMENTS | {"rise" if moved[1] == "up" else "fall"}, True
    if (level := _LEVEL_LEAD.search(ending)) and not _MOVED_TAIL.match(tail):
        return (cues | {"earlier"} if level[0].startswith("from") else cues - {"earlier"}), False
    return cues, amount.unit == "point" or not cues.isdisjoint(MOVEMENTS)


def _periods(text: str, amounts: Sequence[Amount], whens: Sequence[When], respectively: bool) -> list[Period]:
    if not whens:
        return [NO_PERIOD] * len(amounts)
    groups = _listed_together(text, whens)
    lists = [group for group in groups if len(group) > 1]
    if respectively and lists and len(amounts) % len(lists[0]) == 0:
        return [lists[0][index % len(lists[0])].period for index in range(len(amounts))]
    spans = [When(group[0].start, group[-1].end, _joined(group)) for group in groups]
    own = _attached(text, amounts, spans)
    free = [span for span in spans if span not in own.values()]
    found = []
    for index, amount in enumerate(amounts):
        earlier = [span for span in free if span.end <= amount.start]
        floor = amounts[index - 1].end if index else 0
        if index in own:
            found.append(own[index].period.within(earlier[-1].period if earlier else NO_PERIOD))
        elif earlier and earlier[-1].start >= floor:
            found.append(earlier[-1].period)
        elif _COMPARISON.search(text, floor, amount.start):
            found.append(NO_PERIOD)
        else:
            found.append(earlier[-1].period if earlier else _later(text, amount, free))
    return found


def _later(text: str, amount: Amount, free: Sequence[When]) -> Period:
    """The period that ends the sentence, unless it is the other side of a comparison."""
    if not free or (_COMPARISON.search(text, amount.end, free[0].start) and len(free[0].period.years) < 2):
        return NO_PERIOD
    return _joined(free)


def _listed_together(text: str, whens: Sequence[When]) -> list[list[When]]:
    groups = [[whens[0]]]
    for when in whens[1:]:
        if _PERIOD_LIST.fullmatch(text, groups[-1][-1].end, when.start):
            groups[-1].append(when)
        else:
            groups.append([when])
    return groups


def _joined(whens: Sequence[When]) -> Period:
    period = whens[0].period
    for when in whens[1:]:
        period |= when.period
    return period


def _attached(text: str, amounts: Sequence[Amount], spans: Sequence[When]) -> dict[int, When]:
    """By an amount's index, the period that follows it, as in "$5 million in 2024"."""
    own = {}
    for index, amount in enumerate(amounts):
        limit = amounts[index + 1].start if index + 1 < len(amounts) else len(text)
        span = next((span for span in spans if amount.end <= span.start < limit), None)
        if span and _ATTACHING.fullmatch(gap := text[amount.end : span.start]):
            leads_on = re.search(r"\b(?:and|while|but|from|than|compared|versus|to|per)\b", gap)
            if not leads_on:
                own[index] = span
    return own
