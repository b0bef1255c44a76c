"""The [nli] table: the entailment model."""

from snowcheck.config.section import Section


class NliSettings(Section, frozen=True):
    enabled: bool = False
    model: str | None = None


def model_version(nli: NliSettings) -> str | None:
    """Names the weights in use, so that a changed model is never served a stale result."""
    return nli.model if nli.enabled else None
