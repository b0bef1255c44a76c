"""The [[carry]] tables: facts that must survive every handoff."""

import re
from typing import Annotated

from msgspec import Meta

from snowcheck.config.section import Section


class CarriedFact(Section, frozen=True):
    name: Annotated[str, Meta(pattern=r"\S")]
    # A regular expression, in any case. Each text that a group `value` captures is a fact of its own.
    pattern: str
    # Names or globs: where the fact matters, and which stages must state it.
    pipelines: Annotated[tuple[str, ...], Meta(min_length=1)] = ("*",)
    stages: Annotated[tuple[str, ...], Meta(min_length=1)] = ("*",)

    def __post_init__(self) -> None:
        try:
            matches_nothing = self.compiled.search("")
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"The `pattern` of {self.name!r} is no regular expression: {error}") from error
        if matches_nothing:
            raise ValueError(f"The `pattern` of {self.name!r} matches an empty text, so it is never lost")

    @property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)
