"""A figure: an amount, and the label that says what it measures."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from snowcheck.model.judgement import SegmentForm

Role = Literal["stated", "operand", "result"]

NO_WORDS: frozenset[str] = frozenset()


class Amount(Struct, frozen=True, gc=False):
    """A number as it is written. The offsets take in its sign, currency, scale and unit."""

    start: int
    end: int
    text: str
    # As displayed, with its sign and without its scale.
    number: float
    decimals: int
    # None where no scale is written.
    scale: float | None = None
    # A currency's code, `percent`, `point`, `times`, a unit's name in Pint, or nothing.
    unit: str = ""
    # `about`, `above`, `below`, or nothing.
    bound: str = ""
    # A small count, or a number that may be part of a name: its absence from the evidence proves little.
    minor: bool = False
    # The sizes of both ends, if it is one end of a range.
    ends: tuple[float, float] | None = None

    @property
    def size(self) -> float:
        return abs(self.number) * (self.scale or 1)

    @property
    def units(self) -> int:
        """The displayed digits as a whole number: 1250 for 12.50."""
        return round(abs(self.number) * 10.0**self.decimals)

    @property
    def digits(self) -> int:
        """Significant digits, not counting the zeros that end a whole number."""
        shown = str(self.units)
        return len(shown if self.decimals else shown.rstrip("0"))

    @property
    def is_money(self) -> bool:
        return self.unit.isupper()

    @property
    def kind(self) -> str:
        return "money" if self.is_money else self.unit

    @property
    def is_percentage(self) -> bool:
        return self.unit in ("percent", "point")


class Period(Struct, frozen=True, dict=True):
    """When. Each part that is not stated is empty."""

    years: frozenset[int] = frozenset()
    quarters: frozenset[int] = frozenset()
    months: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.years or self.quarters or self.months)

    def __or__(self, other: "Period") -> "Period":
        return Period(self.years | other.years, self.quarters | other.quarters, self.months | other.months)

    def within(self, outer: "Period") -> "Period":
        """This period, with the year from around it if it states none."""
        if not self:
            return outer
        return self if self.years else Period(outer.years, self.quarters, self.months)

    @cached_property
    def order(self) -> tuple[int, int]:
        return max(self.years, default=0), max(self.months, default=3 * max(self.quarters, default=0))


NO_PERIOD = Period()


class Label(Struct, frozen=True, gc=False):
    # The words nearest the figure, or a table's row and column.
    name: frozenset[str] = NO_WORDS
    # Those, with the rest of its sentence and its headings.
    around: frozenset[str] = NO_WORDS
    period: Period = NO_PERIOD
    # Cues in its own clause, and those that hold for its whole sentence.
    cues: frozenset[str] = NO_WORDS
    # Whether it is by how much something moved, rather than a level.
    change: bool = False
    # Equal for figures that stand in the same place of the same words. Empty if there are too few words.
    frame: str = ""
    # What it is a rate of, as in "$5 per seat" or "a month".
    per: str = ""

    @property
    def direction(self) -> int:
        return ("rise" in self.cues) - ("fall" in self.cues)


class Figure(Struct, frozen=True, gc=False):
    amount: Amount
    label: Label
    form: SegmentForm
    # Its sentence or row, to quote.
    quote: str
    role: Role = "stated"
    # The scale that a caption, column or key gives to an amount with none of its own.
    caption_scale: float | None = None
    # Figures of one table row or sentence share this number.
    row: int = 0
    # Quoted in order to be rejected.
    rejected: bool = False
    # An operand alone in brackets.
    bracketed: bool = False

    @property
    def scale(self) -> float | None:
        return self.amount.scale or (None if self.amount.is_percentage else self.caption_scale)

    @property
    def bare(self) -> bool:
        """Whether it stands where a scale or a percent sign is often left out."""
        return self.role != "stated" or self.form in ("row", "json", "formula")
