"""Times of day."""

import re

from msgspec import Struct

_TIME = re.compile(
    r"(?<![\d:.+])(?P<hour>[01]?\d|2[0-3])"
    r"(?::(?P<minute>[0-5]\d)(?::[0-5]\d)?(?![\d%])|(?=\s?[AaPp]\.?[Mm]\b))"
    r"(?:\s?(?P<half>[AaPp])(?:[Mm]\b|\.[Mm]\.))?"
)
_HINT = re.compile(r"[0-9](?::[0-5]|\s?[AaPp]\.?[Mm]\b)")
_HALF_A_DAY = 720


class ClockTime(Struct, frozen=True):
    start: int
    end: int
    # Since midnight.
    minutes: int

    def agrees(self, other: "ClockTime") -> bool:
        """Morning and afternoon are often left unsaid, so they are not told apart."""
        return (self.minutes - other.minutes) % _HALF_A_DAY == 0


def clock_times(text: str) -> list[ClockTime]:
    return [_time(found) for found in _TIME.finditer(text)] if _HINT.search(text) else []


def _time(found: re.Match[str]) -> ClockTime:
    minutes = 60 * int(found["hour"]) + int(found["minute"] or 0)
    if found["half"]:
        minutes = minutes % _HALF_A_DAY + _HALF_A_DAY * (found["half"] in "Pp")
    return ClockTime(found.start(), found.end(), minutes)
