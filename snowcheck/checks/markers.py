"""Checks citation markers, such as [7] or [doc-7], that point at no source."""

import re
from collections.abc import Iterator

from snowcheck.checks.exact import Repeats, absent
from snowcheck.claims.vocabulary import vocabulary
from snowcheck.config.settings import Settings
from snowcheck.model.judgement import Judgement, StageView

_MARKER = re.compile(
    r"(?<=[\s.,;\]])\[\^?(?P<name>(?P<prefix>[A-Za-z]{1,12}[ _-]?)?(?P<number>\d{1,3}))\](?![(=])"
)
_LISTED = re.compile(r"^[\s*-]*(?:\[\^?([^\]\n]{1,20})\]|(\d{1,3})\. (?=.*(?:http|www)))", re.MULTILINE)


class MarkerChecker:
    """A marker that could be right is no claim: it says nothing that the sentence does not."""

    def __init__(self, settings: Settings) -> None:
        self._packs = settings.packs
        self._repeats = Repeats()
        # The markers that a stage's own list of references defines. Its entries are checked themselves.
        self._listed: set[str] = set()

    def check(self, view: StageView) -> Iterator[Judgement]:
        output = view.stage.output or ""
        if "[" not in output or view.grounding != "sources":
            return
        self._listed.update(name or number for name, number in _LISTED.findall(output))
        for segment in view.segments:
            for marker in _MARKER.finditer(segment.text) if segment.form in ("prose", "item") else ():
                name = marker["name"]
                if name not in self._listed and _points_nowhere(marker, view):
                    repeat = self._repeats.of(name, view, segment, marker.span(), vocabulary(self._packs))
                    wrong = absent(view, segment, marker.span(), "citation", name, self._packs)
                    yield repeat or self._repeats.note(name, view, wrong)


def _points_nowhere(marker: re.Match[str], view: StageView) -> bool:
    number = re.compile(rf"(?<![\d$.,])0*{int(marker['number'])}(?![\d%]|[.,]\d)")
    if any(number.search(item.id) or number.search(item.text) for item in view.evidence):
        return False
    sources = [item for item in view.evidence if item.kind == "source"]
    if prefix := marker["prefix"]:
        return any(item.id.lower().startswith(prefix.lower()) for item in sources)
    # One tool result may hold many hits, a line or a record each.
    return int(marker["number"]) > sum(1 + item.text.count("\n") + item.text.count("{") for item in sources)
