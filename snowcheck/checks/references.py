"""Checks URLs, citations and identifiers against the evidence's own text."""

import re
from collections.abc import Iterator

from snowcheck.checks.exact import Repeats, absent
from snowcheck.claims.references import Reference, comparable, references
from snowcheck.claims.vocabulary import vocabulary
from snowcheck.config.settings import Settings
from snowcheck.model.judgement import Judgement, Segment, StageView
from snowcheck.model.trace import Evidence

_NOT_FOUND = re.compile(r"\b(?:not found|no such|no results?|does not exist|invalid|error|404|403|failed)\b")
_HASH = re.compile(r"(?=\d*[a-f])[a-f\d]{7,}")
_PHONE = re.compile(r"\d{3}-\d{3}-\d{4}")
_LONGEST_REFUSAL = 300


class ReferenceChecker:
    def __init__(self, settings: Settings) -> None:
        self._packs = settings.packs
        self._words = vocabulary(settings.packs)
        self._repeats = Repeats()
        self._texts: dict[Evidence, tuple[str, str]] = {}

    def check(self, view: StageView) -> Iterator[Judgement]:
        for segment in view.segments:
            if segment.form != "code":
                for reference in references(segment.text):
                    yield self._judge(view, segment, reference)

    def _judge(self, view: StageView, segment: Segment, reference: Reference) -> Judgement:
        span = reference.start, reference.end
        holders = [item for item in view.evidence if self._holds(item, reference)]
        # A prompt that came after an error may be quoting it, so only a source clears one.
        sourced = any(item.kind == "source" for item in holders)
        if not sourced and (
            repeat := self._repeats.of(self._first_said(reference), view, segment, span, self._words)
        ):
            return repeat
        if holders:
            return Judgement(segment.start + span[0], segment.start + span[1], reference.kind, "supported")
        judgement = absent(view, segment, span, reference.kind, " ".join(reference.keys), self._packs)
        return self._repeats.note(reference.keys, view, judgement)

    def _first_said(self, reference: Reference) -> tuple[str, ...]:
        """A link that is built on a wrong id repeats that id."""
        inside = ((part,) for part in re.split("[/=?&]", reference.keys[0])[1:])
        return next(filter(self._repeats.has, inside), reference.keys)

    def _holds(self, item: Evidence, reference: Reference) -> bool:
        if item not in self._texts:
            self._texts[item] = (
                comparable(f"{item.text} {item.id}"),
                comparable(f"{item.url or ''} {item.arguments or ''}"),
            )
        text, asked = self._texts[item]
        if all(_contains(asked, key) for key in reference.keys):
            # What a model asked for is real only if the tool had something to say about it.
            rest = text.replace(reference.keys[0], "")
            return len(text) > _LONGEST_REFUSAL or (len(rest.split()) > 2 and not _NOT_FOUND.search(rest))
        return all(_contains(text, key) for key in reference.keys)


def _contains(text: str, key: str) -> bool:
    """Whether the key stands whole in the text, whatever separators an identifier is written with."""
    if "/" in key or "@" in key:
        pattern = re.escape(key) + r"(?![\w-])"
        return key in text and re.search(pattern, text) is not None
    if _HASH.fullmatch(key) or _PHONE.fullmatch(key):
        # A hash is often cut short, and a phone number run on to its country's code.
        return key in text or re.search(key.replace("-", r"\W{0,2}"), text) is not None
    parts = re.findall(r"[^\W\d_]+|\d+", key)
    if not parts or max(parts, key=len) not in text:
        return False
    return (
        re.search(r"(?:(?<![^\W_])|(?<=\bv))" + r"[\W_]{0,2}".join(parts) + r"(?:v\d+)?(?![^\W_])", text)
        is not None
    )
