"""Follows the facts that the settings say must be carried, and finds where each is dropped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from snowcheck.config.carry import CarriedFact
from snowcheck.config.settings import best_match
from snowcheck.lineage.approval import reissues
from snowcheck.lineage.graph import StageGraph
from snowcheck.model.findings import LostFact
from snowcheck.model.text import one_line
from snowcheck.model.trace import Stage

_EMPHASIS = re.compile(r"[*`]+|__")
_LONGEST_TEXT = 200

# A fact's place in the settings, and the value that its pattern captured.
_Key = tuple[int, str]


class _Holder(NamedTuple):
    """The stage that last had a fact, and its words for it."""

    stage: str
    text: str


class CarriedFacts:
    """One for each run. It is given the stages in order."""

    def __init__(self, facts: Iterable[CarriedFact], pipeline: str, graph: StageGraph) -> None:
        self._facts = [fact for fact in facts if _is_listed(pipeline, fact.pipelines)]
        self._graph = graph
        # What the stages after each stage have to carry.
        self._owed: defaultdict[str, dict[_Key, _Holder]] = defaultdict(dict)
        # The facts that were in each stage's evidence or its ancestors'.
        self._known: defaultdict[str, set[_Key]] = defaultdict(set)
        self.lost: dict[str, tuple[LostFact, ...]] = {}

    def add(self, stage: Stage, signed_off: bool) -> None:
        if not self._facts:
            return
        stated = dict(self._found(stage.id, stage.output or ""))
        owed = self._owed[stage.id] = dict(stated)
        lost: dict[LostFact, None] = {}
        for sender, key, holder in self._received(stage):
            fact = self._facts[key[0]]
            if key in stated:
                continue
            if self._lets_through(stage, sender, fact, signed_off):
                owed.setdefault(key, holder)
            else:
                lost[LostFact(fact.name, holder.stage, stage.id, holder.text)] = None
        self.lost[stage.id] = tuple(lost)

    def _received(self, stage: Stage) -> Iterator[tuple[str | None, _Key, _Holder]]:
        """What each sender hands over, then what is new in the stage's own evidence."""
        known = self._known[stage.id]
        for sender in self._graph.senders[stage.id]:
            known.update(self._known[sender], self._owed[sender])
            yield from ((sender, key, holder) for key, holder in self._owed[sender].items())
        # A system prompt comes again at every stage, and one loss of it is enough to report.
        for item in stage.evidence:
            for key, holder in self._found(stage.id, item.text):
                if key not in known:
                    known.add(key)
                    yield None, key, holder

    def _lets_through(self, stage: Stage, sender: str | None, fact: CarriedFact, signed_off: bool) -> bool:
        """Whether the stage need not state the fact. The next one that must is then held to it."""
        if stage.output is None or not _is_listed(stage.name, fact.stages):
            return True
        # Remarks on the work leave the work as it is.
        return signed_off and not (sender and reissues(stage.output, self._graph.stages[sender].output or ""))

    def _found(self, stage_id: str, text: str) -> Iterator[tuple[_Key, _Holder]]:
        plain = " ".join(_EMPHASIS.sub("", text).split())
        for place, fact in enumerate(self._facts):
            pattern = fact.compiled
            firsts: dict[str, str] = {}
            for match in list(pattern.finditer(plain)) or pattern.finditer(text):
                firsts.setdefault((match.groupdict().get("value") or "").casefold(), match[0])
            for value, words in firsts.items():
                yield (place, value), _Holder(stage_id, one_line(words, _LONGEST_TEXT))


def _is_listed(name: str, patterns: tuple[str, ...]) -> bool:
    return best_match(name, list(patterns)) is not None
