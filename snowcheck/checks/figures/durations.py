"""A length of time that is the distance between two dates or clock times in the evidence."""

import datetime
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from snowcheck.claims.clock import clock_times
from snowcheck.claims.figure import Figure
from snowcheck.claims.periods import Date, date_of, period_marks
from snowcheck.model.trace import Evidence

_UNIT_IN_A_KEY = re.compile("minute|hour|day|week|month|year")
_DAYS = {"day": 1, "week": 7, "month": 30.44}
_MINUTES = {"minute": 1, "hour": 60}
# Among more than these, some pair would give almost any length.
_MOST_MOMENTS = 8


class Calendar:
    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self._evidence = evidence

    def spans(self, claim: Figure) -> bool:
        in_key = _UNIT_IN_A_KEY.search(claim.quote) if claim.form == "json" else None
        unit, size = claim.amount.unit or (in_key[0] if in_key else ""), claim.amount.size
        if unit == "year":
            moments, length = {date.year for date in self._dates}, 1.0
        elif unit in _DAYS:
            moments, length = {day for date in self._dates if (day := _day_number(date))}, _DAYS[unit]
        elif unit in _MINUTES:
            moments, length = self._minutes, _MINUTES[unit]
        else:
            return False
        # Both ends may be counted, and an age depends on the birthday.
        margin = 1 if unit in ("day", "year") else 0.5
        return len(moments) <= _MOST_MOMENTS and any(
            abs(abs(one - other) / length - size) <= margin for one, other in combinations(moments, 2)
        )

    @cached_property
    def _dates(self) -> list[Date]:
        return [date_of(mark[0]) for item in self._evidence for mark in period_marks(item.text)]

    @cached_property
    def _minutes(self) -> set[int]:
        return {time.minutes for item in self._evidence for time in clock_times(item.text)}


def _day_number(date: Date) -> int | None:
    try:
        return datetime.date(date.year or 2000, date.month, date.day).toordinal()
    except ValueError:
        return None
