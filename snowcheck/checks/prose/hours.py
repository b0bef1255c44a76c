"""Opening hours and other weekly timetables, read the same way from evidence and from statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from snowcheck.checks.prose.lexicon import split_words
from snowcheck.checks.prose.passages import Document
from snowcheck.checks.prose.statement import Statement, Suspicion
from snowcheck.model.findings import Quote

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {day[:3]: number for number, day in enumerate(_DAYS)}
_WEEK = frozenset(range(7))
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?-i:Mon|Tues?|Wed|Thur?s?|Fri|Sat|Sun))\b"
_TIME = r"(?:\d{1,2}(?:[:.]\d{1,2})?(?:\s?[ap]\.?m\b\.?)?|noon|midnight)"
_TO = r"\s*(?:-|–|—|to|through|thru|until|till)\s*"
_PART = re.compile(
    rf"\b(?:(?P<between>between )?(?P<first>{_DAY})(?:(?(between) and |{_TO})(?P<last>{_DAY}))?"
    r"|(?P<week>(?:seven|7) days (?:a|per) week|every ?day(?: of the week)?|daily|all week)"
    r"|(?P<weekdays>weekdays?)|(?P<weekend>weekends?)|(?P<closed>closed)"
    r"|(?P<but>except|excluding|apart from|with the exception)"
    rf"|(?P<opens>{_TIME})(?:{_TO}|\s+and\s+(?=\d+(?::\d\d)?\s?p))(?P<closes>{_TIME})"
    r"|(?P<lone>\d{1,2}(?::\d\d|\s?[ap]\.?m\b)|noon|midnight))",
    re.IGNORECASE,
)
_MENTIONS_DAYS = re.compile(r"day|daily|week|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_CLOCK = re.compile(r"(\d+)(?:[:.](\d+))?\s?([ap])?", re.IGNORECASE)
_OPEN = frozenset({"open", "opens", "opening", "closed", "operate", "operates", "operating", "hours"})
_DAY_LENGTH = 24 * 60
# Stands for "until 9 pm", which takes its days out of the range beside it and is not checked itself.
_ONE_END = (-1, -1)

# Minutes from midnight. None is closed.
Hours = tuple[int, int] | None


class Entry(NamedTuple):
    days: frozenset[int]
    hours: Hours
    start: int
    end: int


class Timetable(NamedTuple):
    days: dict[int, set[Hours]]
    source: str


def timetable_in(document: Document, source: str) -> Timetable | None:
    if not _MENTIONS_DAYS.search(document.text):
        return None
    if document.fields:
        fields = (field for field in document.fields if field.key.lower() in (*_DAYS, *_NUMBERS))
        lines = [f"{field.key.title()} {document.value(field)}" for field in fields]
        lines += [document.value(field) for field in document.fields if "hours" in field.key.lower()]
    else:
        lines = [said.text for said, _ in document.sentences if _MENTIONS_DAYS.search(said.text)]
    days: dict[int, set[Hours]] = {}
    for entry in (entry for line in lines for entry in _entries(line)):
        for day in entry.days:
            days.setdefault(day, set()).add(entry.hours)
    return Timetable(days, source) if len(days) > 1 and any(map(any, days.values())) else None


def wrong_hours(statement: Statement, timetables: list[Timetable]) -> Iterator[Suspicion]:
    text = statement.said.text
    if not _MENTIONS_DAYS.search(text) or not _is_about_opening(statement):
        return
    entries, groups = _entries(text), _day_groups(text)
    for entry in entries:
        # "Daily 9 to 5, and until 7 on Fridays" makes no claim that Friday ends at 5.
        narrower = (days for days, at, _ in groups if days < entry.days and not entry.start <= at < entry.end)
        days = entry.days.difference(*narrower)
        wrong = [[day for day in sorted(days) if not _agrees(t, day, entry.hours)] for t in timetables]
        if all(wrong):
            yield _suspicion(statement, timetables[0], wrong[0], (entry.start, entry.end), timed=True)
            return
    if not entries and len(groups) == 1 and "24" not in statement.said.words:
        days, start, end = groups[0]
        shut = [[day for day in sorted(days) if not any(t.days.get(day, ()))] for t in timetables]
        if all(shut) and len(days) > 1 and "negation" not in statement.said.cues:
            yield _suspicion(statement, timetables[0], shut[0], (start, end), timed=False)


def _is_about_opening(statement: Statement) -> bool:
    """A class, a delivery or a happy hour has its own times."""
    around = split_words(" ".join(statement.segment.context[-1:]))
    return not _OPEN.isdisjoint((*statement.said.words, *around)) or bool(_PART.match(statement.said.text))


def states_hours(statement: Statement) -> bool:
    text = statement.said.text
    return bool(_MENTIONS_DAYS.search(text) and _is_about_opening(statement) and _entries(text))


def _agrees(timetable: Timetable, day: int, hours: Hours) -> bool:
    known = timetable.days.get(day, {None})
    if hours is None:
        return any(other is None or other[0] == other[1] for other in known)
    return hours in known


def _days(part: re.Match[str]) -> frozenset[int]:
    if part["first"]:
        first = _NUMBERS[part["first"][:3].casefold()]
        last = _NUMBERS[(part["last"] or part["first"])[:3].casefold()]
        return frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
    if part["week"]:
        return _WEEK
    return frozenset(range(5) if part["weekdays"] else (5, 6) if part["weekend"] else ())


def _day_groups(text: str) -> list[tuple[frozenset[int], int, int]]:
    return [(days, *part.span()) for part in _PART.finditer(text) if (days := _days(part))]


def _entries(text: str) -> list[Entry]:
    """Pairs each run of days with the hours beside it, on the side where the text first puts them."""
    runs: list[Entry] = []
    excepted = False
    for part in _PART.finditer(text):
        days, hours = _days(part), _ONE_END if part["lone"] else _hours(part)
        if days and runs and runs[-1].days and not excepted:
            # "Daily, Monday to Friday" narrows, and "Monday and Friday" adds.
            joined = days if runs[-1].days == _WEEK else runs[-1].days | days
            runs[-1] = Entry(joined, None, runs[-1].start, part.end())
        elif days or hours or part["closed"]:
            runs.append(Entry(days, hours, *part.span()))
        excepted = bool(part["but"])
    entries = []
    while len(runs) > 1:
        one, two = runs[:2]
        if bool(one.days) == bool(two.days):
            runs = runs[1:]
            continue
        entries.append(Entry(one.days | two.days, one.hours or two.hours, one.start, two.end))
        runs = runs[2:]
    return [entry for entry in entries if entry.hours != _ONE_END]


def _hours(part: re.Match[str]) -> Hours:
    if not part["opens"] or not re.search(r"[:a-z]", part["opens"] + part["closes"], re.IGNORECASE):
        return None
    opens, closes = _minutes(part["opens"]), _minutes(part["closes"])
    # In "5-9 pm" the one "pm" is for both, and "9:00-5:00" ends in the afternoon.
    if "m" not in part["opens"].lower() and "p" in part["closes"].lower() and opens + 720 < closes:
        opens += 720
    if "m" not in part["closes"].lower() and 4 * 60 <= closes < opens < 720:
        closes += 720
    return opens, closes


def _minutes(time: str) -> int:
    if (clock := _CLOCK.match(time)) is None:
        return 720 if time.lower() == "noon" else 0
    hour, half = int(clock[1]), (clock[3] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return (hour * 60 + int(clock[2] or 0)) % _DAY_LENGTH


def _spoken(timetable: Timetable, day: int) -> str:
    ranges = sorted(filter(None, timetable.days.get(day, ())))
    times = ", ".join("-".join(f"{m // 60}:{m % 60:02}" for m in hours) for hours in ranges)
    return f"{_DAYS[day].title()}: {times or ('closed' if day in timetable.days else 'no hours')}"


def _suspicion(
    statement: Statement, timetable: Timetable, days: list[int], span: tuple[int, int], timed: bool
) -> Suspicion:
    known = [timetable.days.get(day) for day in days]
    signals = {
        "timed": float(timed),
        "unlisted_day": float(not any(known)),
        # Equal times are how some records write "all day", and others "closed".
        "ambiguous": float(all(any(h and h[0] == h[1] for h in hours or ()) for hours in known)),
        "varies": float(statement.lexicon.term("vary") in statement.said.terms),
    }
    truth = "; ".join(_spoken(timetable, day) for day in days)
    message = f"The evidence gives other hours. {truth}."
    keys = statement.lexicon.terms(statement.said.text[slice(*span)].lower().split())
    quote = Quote(timetable.source, truth)
    said = statement.said
    inside = [index for index, (start, _) in enumerate(said.spans) if span[0] <= start < span[1]]
    span = said.clause_span(inside[0], inside[-1])
    return Suspicion("contradicted-field", "hours", span, message, signals, keys, any(known), quote, truth)
