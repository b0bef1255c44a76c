"""The percentages that a conclusion with no figure could be about."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from snowcheck.checks.figures.alignment import timing
from snowcheck.checks.figures.candidates import is_ordered, newer_first
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.claims.figure import Label


class Movement(Struct, frozen=True):
    """A percentage as any errors make it, and as it really is."""

    label: Label
    stated: float
    true: float
    is_change: bool
    basis: Known


def skewed_by(known: Known, pool: Pool) -> Iterator[Movement]:
    """A wrong percentage itself, and the growth that a wrong level implies."""
    label, anchor = known.figure.label, known.anchor
    if known.truth is None or known.figure.role == "operand" or not known.value:
        return
    if known.figure.amount.is_percentage:
        sign = known.sign if known.sign < 0 else label.direction or 1
        yield Movement(label, sign * known.value, sign * known.truth, label.change, known)
    if label.change or anchor is None:
        return
    name, year = anchor.figure.label.name, anchor.figure.label.period.order[0]
    others = [k for k in pool.named(name, claims=False) if k.figure.label.name == name and k is not anchor]
    for other in sorted(others, key=lambda k: abs(k.figure.label.period.order[0] - year))[:2]:
        new, old = newer_first(anchor, other)
        if _is_a_step(new, old):
            wrong = anchor.value * known.value / (known.truth or 1)
            stated = wrong / old.value if new is anchor else new.value / wrong
            when = Label(label.name, label.around, new.figure.label.period)
            yield Movement(when, 100 * (stated - 1), _growth(new, old), True, known)


def in_evidence(label: Label, pool: Pool) -> list[Movement]:
    """Every change that the sources give or imply for exactly what these words name."""
    named = [
        known
        for known in pool.named(label.name, claims=False)
        if known.kind == "source" and known.figure.label.name <= label.name <= known.figure.label.around
    ]
    found = [
        Movement(label, change, change, True, known)
        for known in named
        if known.figure.label.change and known.figure.amount.unit == "percent"
        if (change := known.figure.label.direction * known.value)
        and timing(label.period, known.figure.label.period) >= 0
    ]
    levels = [known for known in named if not known.figure.label.change]
    levels.sort(key=lambda known: (known.figure.label.period.order, "earlier" not in known.figure.label.cues))
    for old, new in [*pairwise(levels), *zip(levels[:1], levels[2:][-1:], strict=False)]:
        if not _is_a_step(new, old) or new.figure.amount.unit != old.figure.amount.unit:
            # Figures that make no one series could hide the change that is meant.
            return []
        if timing(label.period, new.figure.label.period) >= 0:
            found.append(Movement(label, _growth(new, old), _growth(new, old), True, new))
    return found


def _is_a_step(new: Known, old: Known) -> bool:
    return is_ordered(new, old) and new.value > 0 and old.value > 0 and new.sign == old.sign == 1


def _growth(new: Known, old: Known) -> float:
    return 100 * (new.value / old.value - 1)
