"""The catalogue of rules, with the severity and threshold that each has by default."""

from functools import cache

import msgspec
from msgspec import Struct

from snowcheck.config.packs import Pack, contents
from snowcheck.model.findings import Severity


class Rule(Struct, frozen=True):
    id: str
    severity: Severity
    summary: str
    remedy: str
    # The least confidence at which a finding is reported.
    threshold: float = 0.1


@cache
def catalogue(packs: tuple[Pack, ...] = ()) -> dict[str, Rule]:
    return {
        rule["id"]: msgspec.convert(rule, Rule) for pack in contents(packs, "rules") for rule in pack["rules"]
    }
