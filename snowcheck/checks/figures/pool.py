"""Every known figure of a run, indexed by value and by word."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from heapq import nlargest
from itertools import count, islice

from snowcheck.checks.figures.known import Known
from snowcheck.claims.figure import Label

# These keep the work for one claim bounded, however long the run or its evidence.
_MOST_CLAIMS = 40
_MOST_EVIDENCE = 40
_SHORT_EVIDENCE = 40
_COMMON_WORD = 300


class _Index:
    def __init__(self) -> None:
        self.values: list[float] = []
        self.by_value: list[Known] = []
        self.by_word: defaultdict[str, list[Known]] = defaultdict(list)

    def index_value(self, known: Known) -> None:
        place = bisect_right(self.values, known.value)
        self.values.insert(place, known.value)
        self.by_value.insert(place, known)

    def index_words(self, known: Known) -> None:
        for word in known.figure.label.name:
            self.by_word[word].append(known)

    def between(self, low: float, high: float) -> list[Known]:
        return self.by_value[bisect_left(self.values, low) : bisect_right(self.values, high)]


class Pool:
    """A figure is seen only while its owner, a stage or a piece of evidence, is among the `visible`."""

    def __init__(self) -> None:
        self.stage = ""
        self.visible: set[Hashable] = set()
        self.order: dict[Known, int] = {}
        self._said: dict[Hashable, list[str]] = {}
        self._likeliest: dict[Hashable, list[Known]] = {}
        self._all: list[Known] = []
        self._owner: dict[Known, Hashable] = {}
        self._evidence, self._claims = _Index(), _Index()
        self._in_sentence: defaultdict[str, list[Known]] = defaultdict(list)
        self._frames: defaultdict[str, list[Known]] = defaultdict(list)
        self._rows: defaultdict[tuple[Hashable, int], list[Known]] = defaultdict(list)

    def add_evidence(self, owner: Hashable, figures: Sequence[Known]) -> None:
        for known in figures:
            self._register(owner, known)
            self._rows[owner, known.figure.row].append(known)
            label = known.figure.label
            if label.frame:
                self._frames[label.frame].append(known)
            for word in label.around - label.name if known.figure.form != "row" else ():
                self._in_sentence[word].append(known)
        for known in sorted(figures, key=lambda known: known.value):
            self._evidence.index_value(known)
            self._evidence.index_words(known)
        self._likeliest.clear()

    def add_claim(self, known: Known) -> None:
        self._register(known.origin, known)
        # Whoever sees this stage sees its ancestors, so a plain repeat would only lengthen every search.
        owners = self._said.setdefault(_gist(known), [])
        if self.visible.isdisjoint(owners):
            owners.append(known.origin)
            self._claims.index_value(known)
        self._claims.index_words(known)

    def _register(self, owner: Hashable, known: Known) -> None:
        self.order[known] = len(self._all)
        self._all.append(known)
        self._owner[known] = owner

    def _seen(self, figures: Iterable[Known]) -> list[Known]:
        visible, owner = self.visible, self._owner
        return [known for known in figures if owner[known] in visible]

    def between(self, low: float, high: float, label: Label) -> list[Known]:
        """The figures of this size. Of very many, the latest claims and the evidence that fits best."""
        claims, evidence = self._claims.between(low, high), self._evidence.between(low, high)
        if len(claims) > _MOST_CLAIMS:
            claims = sorted(self._seen(claims), key=self.order.__getitem__)[-_MOST_CLAIMS:]
        if len(evidence) > _MOST_EVIDENCE:
            key = (self.stage, low, high, label.around, label.period)
            if key not in self._likeliest:
                self._likeliest[key] = nlargest(
                    _MOST_EVIDENCE, self._seen(evidence), partial(_likeness, label)
                )
            evidence = self._likeliest[key]
        return self._seen(evidence + claims) if evidence or claims else []

    def named(self, words: Iterable[str], claims: bool = True) -> list[Known]:
        """The figures whose names have any of these words, oldest first."""
        found: set[Known] = set()
        postings = sorted((self._evidence.by_word.get(word, ()) for word in sorted(words)), key=len)
        for posting in postings:
            if len(posting) <= _COMMON_WORD or not found:
                found.update(posting)
        for word in words if claims else ():
            found.update(self._claims.by_word.get(word, ())[-_MOST_CLAIMS:])
        return sorted(self._seen(found), key=self.order.__getitem__)

    def mentioning(self, words: frozenset[str]) -> list[Known]:
        """Those, and the figures in the evidence whose sentences have one of the rarer words."""
        postings = (self._in_sentence.get(word, ()) for word in words)
        found = {known for posting in postings if len(posting) <= _MOST_CLAIMS for known in posting}
        return sorted({*self._seen(found), *self.named(words)}, key=self.order.__getitem__)

    def framed(self, frame: str) -> list[Known]:
        return self._seen(self._frames.get(frame, ()))

    def row(self, known: Known) -> list[Known]:
        """The figures of its row or sentence in the evidence."""
        return self._rows.get((self._owner[known], known.figure.row), [])

    def column(self, cell: Known) -> list[Known]:
        """The cells above and below one in a table of the evidence, less any total."""
        if cell.kind == "claim" or cell.figure.form != "row":
            return []
        row, owner = self.row(cell), self._owner[cell]
        place, found = row.index(cell), [cell]
        for direction in (-1, 1):
            for number in islice(count(cell.figure.row + direction, direction), _MOST_CLAIMS):
                other = self._rows.get((owner, number), [])
                if len(other) != len(row) or other[place].figure.form != "row":
                    break
                found.append(other[place])
        return sorted((k for k in found if "sum" not in k.figure.label.cues), key=self.order.__getitem__)

    def beside(self, known: Known, reach: int) -> list[Known]:
        place = self.order[known]
        return self._seen(self._all[max(0, place - reach) : place + reach + 1])

    @property
    def is_short(self) -> bool:
        """Whether the evidence has so few figures that an agent has them all at hand."""
        return len(self._evidence.values) <= _SHORT_EVIDENCE

    def latest(self, most: int) -> list[Known]:
        return self._seen(self._all[-most:])


def _gist(known: Known) -> Hashable:
    """Equal for claims that any later figure would match alike."""
    figure, label = known.figure, known.figure.label
    standing = (known.verdict, known.roots, known.computed_in, known.assumed, known.scaled)
    return known.value, figure.amount.text, figure.role, label.name, label.period, label.change, standing


def _likeness(label: Label, known: Known) -> tuple[int, bool]:
    other = known.figure.label
    return len(label.around & other.around), label.period.years == other.period.years
