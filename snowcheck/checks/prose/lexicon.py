"""The words of the `prose` packs, arranged for fast look-up."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import Stemmer

from snowcheck.config.packs import Pack, contents

_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_MOST_REMEMBERED = 200_000


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


class _Terms(dict[str, str]):
    """A lower-case word's term: its stem, shared with its synonyms, or "" if it carries no content."""

    def __init__(self, function_words: frozenset[str], irregular: dict[str, str]) -> None:
        self._function_words, self._irregular = function_words, irregular
        self._stem = Stemmer.Stemmer("english", 0).stemWord
        self.synonyms: dict[str, str] = {}

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        bare = word.partition("'")[0]
        if word in self._function_words or bare in self._function_words or not bare[:1].isalpha():
            term = ""
        else:
            stem = self._stem(self._irregular.get(bare, bare))
            term = self.synonyms.get(stem, stem)
        self[word] = term
        return term


class Lexicon:
    def __init__(self, packs: list[dict[str, Any]]) -> None:
        def listed(key: str) -> list[str]:
            return [line for pack in packs for line in pack.get(key, ())]

        self.function_words = frozenset(" ".join(listed("function_words")).split())
        self.foreign_words = frozenset(" ".join(listed("foreign_words")).split()) - self.function_words
        irregular = {form: line.split()[0] for line in listed("irregular") for form in line.split()}
        terms = _Terms(self.function_words, irregular)
        for line in listed("synonyms"):
            first, *others = (terms[word] for word in line.split())
            terms.synonyms |= {other: first for other in others if other and other != first}
            terms.clear()
        self.term = terms.__getitem__
        self.general = self.terms(" ".join(listed("general_words")).split())
        self.opposites: dict[str, frozenset[str]] = {}
        for line in listed("opposites"):
            left, right = (self.terms(side.split()) for side in line.split("/"))
            for ones, others in ((left, right), (right, left)):
                self.opposites |= {one: self.opposites.get(one, frozenset()) | others for one in ones}
        # A phrase is filed under its longest word, so that most sentences look at none.
        self._phrases: dict[str, list[tuple[str, str]]] = {}
        for pack in packs:
            for cue, lines in pack.get("cues", {}).items():
                for phrase in ",".join(lines).split(","):
                    words = phrase.split()
                    self._phrases.setdefault(max(words, key=len), []).append((f" {' '.join(words)} ", cue))
        self._keywords = frozenset(self._phrases)

    def terms(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(filter(None, map(self.term, words)))

    def cues(self, words: list[str]) -> dict[str, int]:
        """Each kind of cue among these lower-case words, with the index of the first word of its first use."""
        found: dict[str, int] = {}
        if keywords := self._keywords.intersection(words):
            line = f" ^ {' '.join(words)} $ "
            for keyword in keywords:
                for phrase, cue in self._phrases[keyword]:
                    if (at := line.find(phrase)) >= 0:
                        index = max(line.count(" ", 0, at) - 1, 0)
                        found[cue] = min(index, found.get(cue, index))
        return found


@cache
def lexicon(packs: tuple[Pack, ...]) -> Lexicon:
    return Lexicon(contents(packs, "prose"))
