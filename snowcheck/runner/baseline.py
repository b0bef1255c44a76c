"""The baseline file: the findings that are already known, by fingerprint.

It is meant to be committed, so it holds no claim, quote, run id or time: nothing of what the
agents wrote, and nothing that changes while the findings stay the same.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.findings import RunAudit
from snowcheck.report.files import atomic_text
from snowcheck.runner.findings import LEVELS, Level, findings

_VERSION = 1

# The gravest level at which each fingerprint was seen.
Baseline = dict[str, Level]


class _Entry(Struct, frozen=True, order=True):
    pipeline: str
    stage: str
    rule: str
    fingerprint: str
    level: Level


class _Header(Struct, frozen=True):
    baseline_version: int


class _File(_Header, frozen=True):
    findings: list[_Entry]


def read_baseline(path: Path) -> Baseline:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if msgspec.json.decode(text, type=_Header).baseline_version > _VERSION:
            raise SnowcheckError(f"{path}: this baseline is from a newer snowcheck. Upgrade snowcheck.")
        entries = msgspec.json.decode(text, type=_File).findings
    except FileNotFoundError as error:
        raise SnowcheckError(f"{path}: no such baseline. Create it with --update-baseline.") from error
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise SnowcheckError(
            f"{path}: cannot read this as a baseline: {error}. Fix the file or its path, "
            "or delete it and use --update-baseline."
        ) from error
    return {entry.fingerprint: entry.level for entry in _gravest(entries)}


def write_baseline(path: Path, runs: Iterable[RunAudit]) -> Baseline:
    """Replace the file with the findings of these runs, sorted and one a line."""
    entries = _gravest(
        _Entry(found.pipeline, found.stage, found.rule, found.fingerprint, found.level)
        for run in runs
        for found in findings(run)
    )
    lines = ",".join(f"\n  {json.dumps(msgspec.structs.asdict(entry))}" for entry in entries)
    with atomic_text(path) as stream:
        stream.write(f'{{"baseline_version": {_VERSION}, "findings": [{lines}\n]}}\n')
    return {entry.fingerprint: entry.level for entry in entries}


def _gravest(entries: Iterable[_Entry]) -> list[_Entry]:
    ranked = sorted(set(entries), key=lambda entry: (LEVELS.index(entry.level), entry))
    return sorted({entry.fingerprint: entry for entry in ranked}.values())
