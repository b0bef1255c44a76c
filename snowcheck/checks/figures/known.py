"""A figure whose standing is known: one in the evidence, or a claim that has been judged."""

from typing import Literal

from msgspec import Struct

from snowcheck.claims.figure import Figure
from snowcheck.model.findings import Verdict
from snowcheck.model.judgement import Fault, Place


class Known(Struct, frozen=True, eq=False):
    figure: Figure
    # Its size, with the scale applied that it was written with or matched at.
    value: float
    # Whether that scale is certain. A cell with no caption could be in thousands.
    scaled: bool
    # An `echo` is a tool's result that repeats the tool's arguments.
    kind: Literal["source", "prompt", "echo", "claim"] = "claim"
    # The evidence's id, or for a claim its stage's.
    origin: str = ""
    verdict: Verdict = "supported"
    reason: str | None = None
    fault: Fault | None = None
    # The errors that it is or depends on.
    roots: tuple[Place, ...] = ()
    # What it would be without them, on the scale of `value`. Negative if the sign would change.
    truth: float | None = None
    # Its size before it was rounded, where that is known.
    exact: float | None = None
    computed_in: str | None = None
    # The figure in the evidence that it restates, or should have.
    anchor: "Known | None" = None
    # Whether it is a declared assumption.
    assumed: bool = False

    # Whether it is a percentage written without its sign, as operands often are.
    unsigned_percentage: bool = False

    @property
    def percentage(self) -> bool:
        return self.unsigned_percentage or self.figure.amount.is_percentage

    @property
    def sign(self) -> int:
        return -1 if self.figure.amount.number < 0 else 1

    @property
    def true_value(self) -> float | None:
        return self.truth if self.roots else self.value


def as_written(figure: Figure) -> tuple[float, bool]:
    """A figure's size, and whether its scale is certain, going by its own text alone."""
    scale = figure.scale
    return abs(figure.amount.number) * (scale or 1), scale is not None or not figure.bare


def roots_of(operands: "list[Known] | tuple[Known, ...]") -> tuple[Place, ...]:
    return tuple(dict.fromkeys(root for operand in operands for root in operand.roots))
