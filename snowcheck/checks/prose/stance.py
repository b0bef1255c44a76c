"""Whether a sentence reports a fact, reads something into the facts, or claims nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from snowcheck.checks.prose.lexicon import Lexicon, split_words
from snowcheck.checks.prose.wording import Wording, is_foreign
from snowcheck.model.judgement import Judgement, Segment

Stance = Literal["fact", "reading", "foreign", "none"]

_LEADS_ON = re.compile(r"[:?？：][*_\"”)\s]*\Z")
_LONGEST_LABEL = 40
_BEFORE_A_PARTICIPLE = frozenset({"the", "a", "an", "is", "are", "be", "of", "and", "when", "as", "with"})
_PRONOUNS = frozenset({"it", "they", "he", "she"})
_LONGEST_HEADING = 6


def stance(segment: Segment, said: Wording, lexicon: Lexicon) -> Stance:
    if segment.form not in ("prose", "item"):
        return "none"
    if not said.terms or _LEADS_ON.search(said.text, max(len(said.text) - 6, 0)):
        return "none"
    if is_foreign(said, lexicon):
        return "foreign"
    cues = said.cues
    is_fragment = len(said.terms) < 2 and said.words[0] not in _PRONOUNS
    if is_fragment or "chat" in cues or "opinion" in cues or _is_title(segment, said):
        return "none"
    if "sources" in cues and ("negation" in cues or "only" in said.words):
        return "none"
    label = said.text[: said.text.find(":", 0, _LONGEST_LABEL) + 1]
    if "reading" in cues or _is_commentary(segment.context, lexicon) or _is_commentary((label,), lexicon):
        return "reading"
    return "fact"


def is_analysis(sentences: Sequence[Wording], exact: Sequence[Judgement]) -> bool:
    """Whether a stage works on figures and appraises them, rather than retelling its sources."""
    appraising = sum("appraisal" in said.cues or "reading" in said.cues for said in sentences)
    computed = any(judgement.form in ("computed", "copied") for judgement in exact)
    return len(exact) >= 3 and appraising >= 2 and (computed or 3 * appraising >= len(sentences))


def tells_of_event(said: Wording) -> bool:
    """In an analysis, only such a sentence is taken to report a fact."""
    words = said.words
    past = "past" in said.cues or any(
        w.endswith("ed") and words[i - 1] not in _BEFORE_A_PARTICIPLE for i, w in enumerate(words[:8]) if i
    )
    return past and "appraisal" not in said.cues and words[0] not in ("this", "these")


def _is_title(segment: Segment, said: Wording) -> bool:
    return segment.form == "prose" and said.text[-1:].isalnum() and said.text.istitle()


@lru_cache(maxsize=4096)
def _is_commentary(titles: tuple[str, ...], lexicon: Lexicon) -> bool:
    headings = (words for words in map(split_words, titles) if len(words) <= _LONGEST_HEADING)
    return any("commentary" in lexicon.cues(words) for words in headings)
