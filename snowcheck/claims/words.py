"""Text to the words that say what is measured, and the cues that say how a figure is meant."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from msgspec import Struct

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(ord(chr(code).lower()) if chr(code).isalnum() else 32 for code in range(128)).ljust(256)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+")
_LONGEST_WORD = 16
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


class Words(Struct, frozen=True):
    # In the order of the text. A metric's synonyms all give one term.
    terms: tuple[str, ...]
    cues: frozenset[str]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Enough of a stem to join singular and plural, and a verb's forms."""
    if len(word) < 4:
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 + (ending == "ing"):
            return word[: -len(ending)]
    return word


class Lexicon:
    def __init__(
        self,
        filler: Iterable[str],
        synonyms: dict[str, list[str]],
        cues: dict[str, list[str]],
        others: Iterable[str],
    ) -> None:
        """`others` is any more text whose words are worth knowing."""
        self._filler = frozenset(map(stem, filler))
        self._known = {*self._filler, *stems(" ".join(others))}
        # By a phrase's first stem: all of its stems, and the term or the cue that it gives.
        self._phrases: dict[str, list[tuple[list[str], str | None, str | None]]] = {}
        for name, phrases in synonyms.items():
            for phrase in (name, *phrases):
                self._add(phrase, term=" ".join(stems(name)))
        for cue, phrases in cues.items():
            for phrase in phrases:
                self._add(phrase, cue=cue)
        self.read = lru_cache(maxsize=16384)(self._read)

    def _add(self, phrase: str, term: str | None = None, cue: str | None = None) -> None:
        if words := stems(phrase):
            self._known.update(words)
            listed = self._phrases.setdefault(words[0], [])
            listed.insert(0, (words, term, cue))
            listed.sort(key=lambda entry: -len(entry[0]))

    def parted(self, run_together: str) -> str:
        """Letters such as `Totalcurrentassets` with spaces around the known words in them."""
        lowered = run_together.lower()
        # For each prefix, the fewest letters left in no known word, and the words that gave that.
        best: list[tuple[float, str]] = [(0, "")]
        for end in range(1, len(lowered) + 1):
            options = [(best[-1][0] + 1, best[-1][1] + lowered[end - 1])]
            for start in range(max(0, end - _LONGEST_WORD), end - 1):
                if stem(lowered[start:end]) in self._known and (
                    end - start > 2 or lowered[start:end] == "of"
                ):
                    options.append((best[start][0] + 0.5, f"{best[start][1]} {lowered[start:end]} "))
            best.append(min(options))
        return best[-1][1] if best[-1][0] < len(lowered) / 3 else run_together

    def _read(self, text: str) -> Words:
        words = stems(text)
        terms, cues = [], []
        phrases, filler = self._phrases, self._filler
        resume = 0
        for index, word in enumerate(words):
            if index < resume:
                continue
            for phrase, term, cue in phrases.get(word, ()):
                if words[index : index + len(phrase)] == phrase:
                    resume = index + len(phrase)
                    if term:
                        terms.append(term)
                    if cue:
                        cues.append(cue)
                    break
            else:
                if word not in filler and len(word) > 1:
                    terms.append(word)
        return Words(tuple(terms), frozenset(cues))


def key_words(key: str) -> str:
    """A JSON key or column name as words: `netIncome_usd` gives `net Income usd`."""
    return _CAMEL.sub(" ", key).replace("_", " ")


def words_in(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    if text.isascii():
        # Several times quicker than the pattern, and most text takes this path.
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(_UNSPACED.sub(_letter_pairs, text).lower())


def stems(text: str) -> list[str]:
    return list(map(stem, filterfalse(str.isdecimal, words_in(text))))


def _letter_pairs(run: re.Match[str]) -> str:
    """Scripts with no spaces are compared by overlapping pairs of characters."""
    return " " + " ".join(run[0][index : index + 2] for index in range(len(run[0]) - 1)) + " "
