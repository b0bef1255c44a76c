"""Judges the statements of one run."""

from collections.abc import Sequence

from snowcheck.checks.prose.lexicon import lexicon
from snowcheck.checks.prose.wording import Wording, read
from snowcheck.claims.sentences import sentence_spans
from snowcheck.config.settings import Settings
from snowcheck.model.judgement import Judgement, StageView

_UNDECIDED = "word overlap cannot decide it; --nli can"
_FEWEST_TERMS = 2


class StatementChecker:
    """One for each run, given its stages in order."""

    def __init__(self, settings: Settings) -> None:
        self._lexicon = lexicon(settings.packs)
        self._passages: dict[str, list[Wording]] = {}

    def check(self, view: StageView, exact: Sequence[Judgement]) -> list[Judgement]:
        """`exact` is what the figure, date and reference checks made of this stage."""
        passages = [passage for item in view.evidence for passage in self._read(item.text)]
        judgements = []
        for segment in view.segments:
            start, end = segment.start, segment.end
            if segment.form not in ("prose", "item") or any(start <= j.start < end for j in exact):
                continue
            said = read(segment.text, self._lexicon)
            if len(said.terms) < _FEWEST_TERMS or "chat" in said.cues or segment.text.endswith(("?", ":")):
                continue
            if any(said.terms <= p.terms and said.cues.keys() == p.cues.keys() for p in passages):
                judgements.append(Judgement(start, end, "statement", "supported"))
            else:
                reason = view.unchecked_reason or _UNDECIDED
                judgements.append(Judgement(start, end, "statement", "unchecked", reason=reason))
        return judgements

    def _read(self, text: str) -> list[Wording]:
        if text not in self._passages:
            self._passages[text] = [read(text[a:b], self._lexicon) for a, b in sentence_spans(text)]
        return self._passages[text]
