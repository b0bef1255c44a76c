"""How often a gate is assumed to catch an error in each state."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.findings import STATES, State

# The Hallucination Snowball (Singh and Pawar, 2026). It gives none for `invisible`.
PAPER: dict[State, float] = {"raw": 0.754, "derived": 0.517, "narrative": 0.107, "invisible": 0.107}


class CatchRate(Struct, frozen=True):
    value: float
    source: Literal["paper", "file", "option"]


class _File(Struct, frozen=True):
    schema_version: Literal[1]
    # A state that was not measured is null, or left out.
    catch_rates: dict[State, Annotated[float, Meta(ge=0, le=1)] | None]


def catch_rates(file: Path | None, options: Iterable[str]) -> dict[State, CatchRate]:
    """The paper's rates, overridden by those in the file, and those by options such as `raw=0.9`."""
    rates = {state: CatchRate(value, "paper") for state, value in PAPER.items()}
    if file:
        rates |= {
            state: CatchRate(value, "file") for state, value in _read(file).items() if value is not None
        }
    return rates | dict(map(_parse, options))


def _read(file: Path) -> dict[State, float | None]:
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=_File).catch_rates
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise SnowcheckError(
            f"{file}: cannot read the catch rates: {error}. "
            'It should hold {"schema_version": 1, "catch_rates": {"raw": 0.9, ...}}.'
        ) from error


def _parse(option: str) -> tuple[State, CatchRate]:
    name, _, number = option.partition("=")
    state = next((state for state in STATES if state == name.strip()), None)
    try:
        value = float(number)
    except ValueError:
        value = -1
    if state is None or not 0 <= value <= 1:
        raise SnowcheckError(
            f"--catch-rate {option}: give a state ({', '.join(STATES)}) and a share from 0 to 1, "
            "as in raw=0.9."
        )
    return state, CatchRate(value, "option")
