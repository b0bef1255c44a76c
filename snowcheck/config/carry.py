"""The [[carry]] tables: facts that must survive every handoff."""

from snowcheck.config.section import Section


class CarriedFact(Section, frozen=True):
    name: str
    pattern: str
