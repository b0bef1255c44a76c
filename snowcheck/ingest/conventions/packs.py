"""The convention packs, and which of them a span follows."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from snowcheck.config.packs import Pack, contents

Role = Literal["model", "tool", "retriever", "agent", "transcript", "other"]


class Capture(Struct, frozen=True):
    """The part of a value that a pattern's first group matches."""

    source: str
    pattern: str


class RoleRule(Struct, frozen=True):
    """Gives `role` where the attribute is set and the span name matches, or looks it up in `values`."""

    attribute: str | None = None
    span_name: str | None = None
    role: Role | None = None
    values: dict[str, Role] = {}


class Convention(Struct, frozen=True):
    name: str
    priority: int = 0
    detect: tuple[str, ...] = ()
    # How to make this instrumentation record content.
    capture: str | None = None
    roles: tuple[RoleRule, ...] = ()
    # For each role, and for "any", where each field may be found.
    fields: dict[str, dict[str, tuple[str | Capture, ...]]] = {}


class Dialect(Struct, frozen=True):
    """Several conventions laid over one another, as one span may mix them."""

    names: tuple[str, ...]
    capture: str
    roles: tuple[tuple[RoleRule, re.Pattern[str] | None], ...]
    sources: dict[tuple[str, str], tuple[str | Capture, ...]]


class Conventions:
    """Every convention, the most particular first: a user's, then by priority."""

    def __init__(self, ordered: list[Convention]) -> None:
        self._ordered = ordered
        self._always = frozenset(index for index, one in enumerate(ordered) if not one.detect)
        # The attribute or event that each `detect` source starts from, so that few need trying.
        self.signs: dict[str, list[tuple[int, str]]] = {}
        for index, convention in enumerate(ordered):
            for source in convention.detect:
                self.signs.setdefault(source.partition(">")[0], []).append((index, source))
        self._dialects: dict[frozenset[int], Dialect] = {}

    def dialect(self, detected: Iterable[int]) -> Dialect:
        key = self._always.union(detected)
        if key not in self._dialects:
            self._dialects[key] = _merged([self._ordered[index] for index in sorted(key)])
        return self._dialects[key]


@cache
def conventions(packs: tuple[Pack, ...]) -> Conventions:
    everything = [msgspec.convert(table, Convention) for table in contents(packs, "convention")]
    builtin = len(contents((), "convention"))
    ranked = sorted(enumerate(everything), key=lambda item: (item[0] < builtin, -item[1].priority))
    return Conventions([convention for _, convention in ranked])


def _merged(chosen: list[Convention]) -> Dialect:
    sources: dict[tuple[str, str], tuple[str | Capture, ...]] = {}
    for convention in chosen:
        for role, table in convention.fields.items():
            for field, places in table.items():
                sources[role, field] = (*sources.get((role, field), ()), *places)
    return Dialect(
        names=tuple(one.name for one in chosen if one.detect),
        capture=next(one.capture for one in chosen if one.capture),
        roles=tuple(
            (rule, re.compile(rule.span_name) if rule.span_name else None)
            for one in chosen
            for rule in one.roles
        ),
        sources=sources,
    )
