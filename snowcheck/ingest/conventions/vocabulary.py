"""The names and marks that mean the same in every convention."""

import re
from fnmatch import translate
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from snowcheck.config.packs import Pack, contents

ToolUse = Literal["answer", "delegate", "handoff", "note"]


class Marker(Struct, frozen=True):
    """Text that stands where content was cut or hidden."""

    pattern: str
    cause: str
    remedy: str


class Vocabulary(Struct, frozen=True):
    tools: tuple[tuple[ToolUse, re.Pattern[str]], ...]
    markers: tuple[tuple[re.Pattern[str], Marker], ...]

    def tool_use(self, name: str) -> ToolUse | None:
        """What a tool is for, if its result is a model's word and no evidence."""
        return next((use for use, pattern in self.tools if pattern.match(name)), None)

    def marker(self, text: str) -> Marker | None:
        return next((marker for pattern, marker in self.markers if pattern.search(text)), None)


@cache
def vocabulary(packs: tuple[Pack, ...]) -> Vocabulary:
    tables = contents(packs, "convention")[::-1]
    tools = tuple(
        (use, re.compile("|".join(map(translate, names)), re.IGNORECASE))
        for table in tables
        for use, names in table.get("tools", {}).items()
    )
    markers = [msgspec.convert(marker, Marker) for table in tables for marker in table.get("markers", [])]
    return Vocabulary(tools, tuple((re.compile(marker.pattern), marker) for marker in markers))
