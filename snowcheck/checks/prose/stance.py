"""Whether a sentence reports a fact, reads something into the facts, or claims nothing."""

import re
from functools import lru_cache
from typing import Literal

from snowcheck.checks.prose.lexicon import Lexicon, split_words
from snowcheck.checks.prose.wording import Wording, is_foreign
from snowcheck.model.judgement import Segment

Stance = Literal["fact", "reading", "foreign", "none"]

_LEADS_ON = re.compile(r"[:?？：][*_\"”)\s]*\Z")
_SHORT_LABEL = re.compile(r"\W*(?:[^\W\d]+[ &/-]*){1,4}[*_]*:")
_LONGEST_HEADING = 6


def stance(segment: Segment, said: Wording, lexicon: Lexicon) -> Stance:
    if not said.terms or _LEADS_ON.search(said.text, max(len(said.text) - 6, 0)):
        return "none"
    if is_foreign(said, lexicon):
        return "foreign"
    cues = said.cues
    if len(said.terms) < 2 or "chat" in cues or "opinion" in cues or _is_title(segment, said):
        return "none"
    label = _SHORT_LABEL.match(said.text)
    titles = (*segment.context, label[0]) if label else segment.context
    if "reading" in cues or any(_is_commentary(title, lexicon) for title in titles):
        return "reading"
    return "fact"


def _is_title(segment: Segment, said: Wording) -> bool:
    return segment.form == "prose" and said.text[-1:].isalnum() and said.text.istitle()


@lru_cache(maxsize=4096)
def _is_commentary(title: str, lexicon: Lexicon) -> bool:
    words = split_words(title)
    return len(words) <= _LONGEST_HEADING and "commentary" in lexicon.cues(words)
