"""A sentence as the cheap signals see it."""

from typing import NamedTuple

from snowcheck.checks.prose.lexicon import Lexicon, split_words


class Wording(NamedTuple):
    text: str
    # In lower case.
    words: list[str]
    # The term of each word, or "" for one that carries no content.
    sequence: list[str]
    terms: frozenset[str]
    # The index of the first word of each kind of cue.
    cues: dict[str, int]


def read(text: str, lexicon: Lexicon) -> Wording:
    words = split_words(text.lower())
    sequence = list(map(lexicon.term, words))
    return Wording(text, words, sequence, frozenset(filter(None, sequence)), lexicon.cues(words))
