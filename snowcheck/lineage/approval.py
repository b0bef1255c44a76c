"""Whether a stage signs the work off, and whether it reissues that work."""

import re

from snowcheck.claims.vocabulary import Vocabulary

_WORD = re.compile(r"\w{4,}")
_REISSUED_SHARE = 0.6


def approving_words(output: str, vocabulary: Vocabulary) -> tuple[int, int] | None:
    """The span of the stage's own approval, unless it also sends the work back."""
    lowered = output.lower()
    if len(lowered) != len(output):
        lowered = "".join(char.lower()[0] for char in output)
    found = vocabulary.approval.search(lowered)
    if found is None or vocabulary.refusal.search(lowered):
        return None
    return found.span(found.lastindex or 0)


def reissues(output: str, work: str) -> bool:
    """Whether the output holds a version of the work, rather than remarks on it."""
    words = set(_WORD.findall(work.lower()))
    kept = words.intersection(_WORD.findall(output.lower()))
    return len(kept) > _REISSUED_SHARE * len(words) and 2 * len(output) > len(work)
