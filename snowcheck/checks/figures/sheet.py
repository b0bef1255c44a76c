"""One stage's figures, judged in an order that lets each build on the ones that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from snowcheck.checks.figures.calculators import gave
from snowcheck.checks.figures.evidence import Calculation
from snowcheck.checks.figures.explain import Explainer, Surroundings
from snowcheck.checks.figures.known import Known
from snowcheck.checks.figures.pool import Pool
from snowcheck.checks.figures.values import tolerance
from snowcheck.checks.figures.written import Working, is_constant
from snowcheck.claims.expressions import Program
from snowcheck.claims.figure import Figure
from snowcheck.claims.reading import Reading

_RECENT_FORMULAS = 4
_MOST_AHEAD = 6
_MOST_ABOVE = 200


@dataclass(slots=True, eq=False)
class Entry:
    figure: Figure
    # Offsets in the stage's output.
    start: int
    end: int
    # The entries of its sentence, itself among them.
    sentence: "list[Entry]"
    # The formula that it is the result of, and those that stand just before it.
    formula: "Sum | None" = None
    recent: "tuple[Sum, ...]" = ()
    known: Known | None = None
    # Its place among the stage's entries.
    number: int = 0


@dataclass(slots=True, eq=False)
class Sum:
    program: Program
    operands: list[Entry]
    finished: bool
    _working: Working | None = field(default=None, init=False)

    def working(self) -> Working | None:
        """None until all of its operands have been judged."""
        if self._working is None and all(e.known or is_constant(e.figure) for e in self.operands):
            figures = [entry.figure for entry in self.operands]
            self._working = Working(self.program, figures, [entry.known for entry in self.operands])
        return self._working


def entries_of(readings: Sequence[Reading], output: str) -> list[Entry]:
    """The figures that are claims, each tied to the formulas around it."""
    found: list[Entry] = []
    recent: tuple[Sum, ...] = ()
    for reading in readings:
        sentence: list[Entry] = []
        for figure in reading.figures:
            start, end = reading.offset + figure.amount.start, reading.offset + figure.amount.end
            sentence.append(Entry(figure, start, end, sentence, recent=recent))
        if sentence and recent and _continues(recent[-1], sentence[0], output):
            sentence[0].figure, sentence[0].formula = replace(sentence[0].figure, role="result"), recent[-1]
            recent[-1].finished = True
        for formula in reading.formulas:
            if formula.program:
                total = Sum(formula.program, [sentence[i] for i in formula.operands], bool(formula.results))
                recent = (*recent[1 - _RECENT_FORMULAS :], total)
                for entry in sentence[formula.operands[-1] + 1 :]:
                    entry.recent = recent
                for index in formula.results:
                    sentence[index].formula = total
        found += [entry for entry in sentence if not _is_no_claim(entry.figure)]
    return found


def _continues(formula: Sum, entry: Entry, output: str) -> bool:
    """Whether a line such as `Margin = 15%` gives the result of the formula on the line before."""
    last = formula.operands[-1]
    if formula.finished or entry.figure.role != "stated" or last.sentence[-1] is not last:
        return False
    between = output[last.end : entry.start]
    named_alike = entry.figure.label.name == formula.operands[0].figure.label.name
    lead = between.rstrip(" *\\$-").removesuffix("\\approx")
    follows_a_sign = lead.endswith(("=", "≈")) or lead != between.rstrip(" *\\$-")
    return follows_a_sign and between.count("\n") <= 4 and (named_alike or not any(map(str.isalpha, lead)))


def _is_no_claim(figure: Figure) -> bool:
    """A small threshold in a rule such as "buy if the ratio is above 1"."""
    amount = figure.amount
    bounded = amount.bound in ("above", "below") and not amount.ends
    threshold = amount.minor and (bounded or "norm" in figure.label.cues)
    return threshold and figure.role == "stated"


class Sheet:
    def __init__(self, stage: str, pool: Pool, explainer: Explainer, calls: Sequence[Calculation]) -> None:
        self._stage, self._pool, self._explainer, self._calls = stage, pool, explainer, calls
        self._entries: Sequence[Entry] = ()

    def judge(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        for number, entry in enumerate(entries):
            entry.number = number
            self._settle(entry, self._plainly(entry))
        # A change is judged after the levels in its sentence, and a summary after the formula it reports.
        pending = sorted(
            (e for e in entries if e.known is None and not is_constant(e.figure)), key=_levels_first
        )
        results = [entry for entry in pending if entry.formula]
        for entry in sorted(pending, key=lambda entry: self._awaits(entry, results)):
            self._settle(entry, self._plainly(entry) or self._fully(entry))

    def _awaits(self, entry: Entry, results: Sequence[Entry]) -> bool:
        if entry.figure.role != "stated":
            return False
        size, margin = entry.figure.amount.size, tolerance(entry.figure.amount)
        later = (result.figure.amount.size for result in results if result.start > entry.start)
        return any(abs(other - size) <= margin for other in later) or any(
            gave(c, entry.figure) for c in self._calls
        )

    def _plainly(self, entry: Entry) -> Known | None:
        if is_constant(entry.figure):
            return self._explainer.carried_over(entry.figure)
        if entry.formula:
            working = entry.formula.working()
            return self._explainer.result(entry.figure, working) if working else None
        last = entry.recent[-1] if entry.recent and not entry.recent[-1].finished else None
        if last and last.working() is None and entry.figure.role == "operand":
            return None
        return self._explainer.plainly(entry.figure, last.working() if last else None)

    def _fully(self, entry: Entry) -> Known:
        beside = [other.known for other in entry.sentence if other.known and not other.figure.rejected]
        workings = [working for formula in entry.recent if (working := formula.working())]
        plain = self._explainer.plainly(entry.figure, None) if entry.formula or entry.recent else None
        if plain:
            return plain
        following = self._entries[entry.number + 1 : entry.number + 1 + _MOST_AHEAD]
        ahead = [e.figure for e in following if not (e.known or e.figure.amount.is_percentage)]
        return self._explainer.fully(entry.figure, Surroundings(beside, self._above(entry), ahead, workings))

    def _above(self, total: Entry) -> list[Known]:
        """The last figure like it in each of the rows or items that lead up to a total."""
        figure, found = total.figure, dict[int, Known]()
        if "sum" not in figure.label.cues or figure.amount.is_percentage:
            return []
        column = figure.quote.split(" | ")[1:-1]
        for entry in reversed(self._entries[max(0, total.number - _MOST_ABOVE) : total.number]):
            other = entry.figure
            if entry.sentence is total.sentence:
                continue
            if (other.form == "row") != (figure.form == "row") or other.form == "prose":
                break
            in_column = other.form != "row" or other.quote.split(" | ")[1:-1] == column
            if entry.known and in_column and other.amount.unit == figure.amount.unit:
                if "sum" in other.label.cues:
                    break
                found.setdefault(id(entry.sentence), entry.known)
        return [*found.values()][::-1]

    def _settle(self, entry: Entry, known: Known | None) -> None:
        if known is None:
            return
        if known.fault and (other_end := _wrong_other_end(entry)):
            known = replace(known, fault=None, roots=other_end.roots)
        elif known.fault:
            known = replace(known, roots=(*known.roots, (self._stage, entry.start, entry.end)))
        entry.known = known
        if not entry.figure.rejected:
            self._pool.add_claim(known)


def _wrong_other_end(entry: Entry) -> Known | None:
    """A range that is wrong at both ends is one error."""
    ends = entry.figure.amount.ends
    others = (other.known for other in entry.sentence if ends and other.figure.amount.ends == ends)
    return next((known for known in others if known and known.fault), None)


def _levels_first(entry: Entry) -> tuple[int, bool, int]:
    figure = entry.figure
    derived = figure.role == "stated" and (
        figure.label.change or figure.amount.is_percentage or "sum" in figure.label.cues
    )
    last_needed = max(entry.start, entry.formula.operands[-1].end) if entry.formula else entry.start
    return entry.sentence[0].start, derived, last_needed
