"""The least that any audit must do: decode the JSON, and split its text into sentences with spaCy."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

# An audit does not wait for spaCy to import torch, so the floor must not be raised by that either.
sys.modules["torch"] = None

import spacy  # noqa: E402


def texts(value: object) -> Iterator[str]:
    """Every string of more than one word, which leaves out ids and names."""
    if isinstance(value, str) and " " in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


def documents(path: Path) -> Iterator[object]:
    for file in sorted(path.rglob("*.json*")) if path.is_dir() else [path]:
        with file.open(encoding="utf-8") as stream:
            yield from (
                [json.load(stream)] if file.suffix == ".json" else map(json.loads, filter(str.strip, stream))
            )


def main() -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.max_length = sys.maxsize
    every_text = (text for document in documents(Path(sys.argv[1])) for text in texts(document))
    print(sum(1 for parsed in nlp.pipe(every_text) for _ in parsed.sents), "sentences")


if __name__ == "__main__":
    main()
