"""A real value under the wrong label: the wrong row, column, period or name."""

from snowcheck.checks.figures.alignment import GOOD_FIT, STRONG_FIT, Match, rival, timing
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.values import units_agree
from snowcheck.claims.figure import Figure, Label

_FIT_TO_DISPLACE = 0.75


def displacing(pool: Pool, claim: Figure, found: list[Match]) -> Match | None:
    """The figure that the claim should have given, when its value belongs under another label."""
    best, label = found[0], claim.label
    framed = pool.framed(label.frame)
    # A wrong value is a repeat, unless it now stands in the evidence's own words for another period.
    if best.known.roots and not (framed and best.timing < 0):
        return None
    if framed:
        # The same words may hold a formula before its result in one place, and after it in another.
        held = [known for one in framed for known in pool.row(one)] if claim.role == "operand" else framed
        return None if any(match.known in held for match in found) else rival(pool, claim)
    if claim.role == "operand":
        return None
    if best.timing < 0:
        # A change belongs to both of its periods, and may be filed under either.
        return None if label.change and len(label.period.years) > 1 else _other_period(pool, claim, found)
    if other_record := _other_record(pool, claim, found):
        return other_record
    if best.fit >= STRONG_FIT or not label.name:
        return None
    other = rival(pool, claim)
    if (
        other
        and other.known.kind != "claim"
        and is_sole(pool, other.known)
        and all(_stands_apart(label, other, match) for match in found)
    ):
        return other
    return None


def is_sole(pool: Pool, known: Known) -> bool:
    """Whether nothing else in the evidence has its label, as the items of a list have one another's."""
    identity = _identity(known)
    namesakes = pool.named(known.figure.label.name, claims=False)
    # A document may repeat a figure, but a key that recurs in JSON is a field of several records.
    repeats = known.figure.form != "json"
    return not any(
        other is not known and not (repeats and other.value == known.value) and _identity(other) == identity
        for other in namesakes
    )


def _identity(known: Known) -> tuple[object, ...]:
    label = known.figure.label
    return _naming(known.figure), label.period, label.change, known.percentage


def _naming(figure: Figure) -> frozenset[str]:
    """In JSON and in lists, whose figure it is stands in its record or its heading."""
    return figure.label.around if figure.form in ("json", "item") else figure.label.name


def _other_period(pool: Pool, claim: Figure, found: list[Match]) -> Match | None:
    """In the row that holds the claim's value, the figure for the period that the claim names."""
    for match in found:
        source = match.known.anchor or match.known
        if source.kind == "claim" or (match.fit < GOOD_FIT and claim.amount.digits < 3):
            continue
        row = [*pool.row(source), *pool.named(source.figure.label.name, claims=False)]
        for known in row:
            alike = known.figure.label.name == source.figure.label.name and units_agree(claim, known)
            if alike and timing(claim.label.period, known.figure.label.period) > 0:
                if known.value == source.value:
                    return None
                return Match(known, match.factor, max(match.fit, GOOD_FIT), 1, match.score)
    return None


def _other_record(pool: Pool, claim: Figure, found: list[Match]) -> Match | None:
    """The same field of the JSON record that the claim names, when its value is another record's."""
    held = found[0].known
    if len(found) > 1 or held.kind != "source" or held.figure.form != "json" or claim.amount.minor:
        return None
    ours, theirs = claim.label, held.figure.label
    for known in pool.named(theirs.name, claims=False):
        other = known.figure.label
        marks, against = other.around - theirs.around, theirs.around - other.around
        sibling = other.name == theirs.name and known.origin == held.origin
        if sibling and marks and against and marks <= ours.name and against.isdisjoint(ours.around):
            return Match(known, found[0].factor, STRONG_FIT, 0, 0)
    return None


def _stands_apart(label: Label, other: Match, match: Match) -> bool:
    """Whether the claim has the words that mark the rival out, and none that mark out its match."""
    if match.timing < 0:
        return True
    wanted, held = other.known.figure, match.known.figure
    # Between cells of one table, a loose fit is enough.
    cells = wanted.form == held.form == "row" and other.known.origin == match.known.origin
    named = other.fit >= _FIT_TO_DISPLACE or (cells and match.fit < GOOD_FIT)
    unlike = wanted.form == "json" and wanted.amount.unit != held.amount.unit and other.fit < STRONG_FIT
    if other.known.value == match.known.value or unlike or not named:
        return False
    if wanted.label.name == held.label.name:
        marks, against = _naming(wanted) - held.label.around, _naming(held) - wanted.label.around
        marked = not marks.isdisjoint(label.name)
    else:
        marks, against = wanted.label.name - held.label.name, held.label.name - wanted.label.name
        elsewhere = wanted.quote == held.quote or not marks <= held.label.around
        marked = bool(marks) and marks <= label.name and elsewhere and other.fit >= match.fit + 0.2
        # "It was 6.9 with the drug" names its row only after the figure.
        marked |= cells and other.fit >= STRONG_FIT and bool(marks) and marks <= label.around
    # With exactly the rival's name, the rest of the sentence is about other figures.
    exact = label.name == wanted.label.name != held.label.name and len(label.name) > 1
    return marked and bool(against) and against.isdisjoint(label.name if exact else label.around)
