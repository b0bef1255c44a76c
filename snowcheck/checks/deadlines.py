"""A date that is another date moved by a length of time in the evidence, as a deadline is."""

import datetime
import re
from collections.abc import Iterator, Sequence

from dateutil.relativedelta import relativedelta

from snowcheck.claims.periods import Date
from snowcheck.model.trace import Evidence

_LENGTH = re.compile(
    r"\b(\d{1,3})\)?[\s-](business |working |calendar )?(night|day|week|month|year)s?\b"
    r'|(night|day|week|month|year)s?"\s*:\s*"?(\d{1,3})\b',
    re.IGNORECASE,
)
# Among more than these, some date and length would give almost any day.
_MOST_LENGTHS, _MOST_DATES = 8, 12
_A_WEEKDAY_IN_DAYS = 7 / 5


def lengths_in(evidence: Sequence[Evidence]) -> list[relativedelta]:
    found = []
    for item in evidence:
        for length in _LENGTH.finditer(item.text):
            count, unit = int(length[1] or length[5]), (length[3] or length[4]).lower()
            if length[2] and length[2].lower() != "calendar ":
                count = round(count * _A_WEEKDAY_IN_DAYS)
            days = {"night": count, "day": count, "week": 7 * count}.get(unit, 0)
            found.append(relativedelta(days=days, months={"month": count, "year": 12 * count}.get(unit, 0)))
    distinct = list(dict.fromkeys(found))
    return distinct if len(distinct) <= _MOST_LENGTHS else []


def reached_from(date: Date, starts: Sequence[Date], lengths: Sequence[relativedelta]) -> Date | None:
    """The start that one of the lengths takes to this date, give or take the first day."""
    distinct = list(dict.fromkeys(start for start in starts if start.day))
    for start in distinct if date.day and len(distinct) <= _MOST_DATES else ():
        for reached in _moved(start, lengths):
            if (reached.month, reached.day) == (date.month, date.day) and (
                date.year in (0, reached.year) or not start.year
            ):
                return start
    return None


def _moved(start: Date, lengths: Sequence[relativedelta]) -> Iterator[datetime.date]:
    try:
        day = datetime.date(start.year or 2001, start.month, start.day)
        for length in lengths:
            for end in (day + length, day - length):
                yield from (end + datetime.timedelta(shift) for shift in (0, -1, 1))
    except (ValueError, OverflowError):
        return
