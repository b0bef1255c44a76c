"""The baseline file: the findings that are already known, by fingerprint.

It is meant to be committed, so it holds no claim, quote, run id or time: nothing of what the
agents wrote, and nothing that changes while the findings stay the same.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from snowcheck.config.policy import FailOn
from snowcheck.model.errors import SnowcheckError
from snowcheck.report.files import atomic_text
from snowcheck.runner.findings import LEVELS, Finding, Level

_VERSION = 1

# For each fingerprint and level, the most findings at least that grave that any one run had.
Baseline = Counter[tuple[str, Level]]


class _Entry(Struct, frozen=True, order=True):
    # The first three are for whoever reviews the file.
    pipeline: str
    stage: str
    rule: str
    fingerprint: str
    findings: int
    errors: int
    shipped: int


class _Header(Struct, frozen=True):
    baseline_version: int


class _File(_Header, frozen=True):
    known: list[_Entry]


def read_baseline(path: Path) -> Baseline:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if msgspec.json.decode(text, type=_Header).baseline_version > _VERSION:
            raise SnowcheckError(f"{path}: this baseline is from a newer snowcheck. Upgrade snowcheck.")
        entries = msgspec.json.decode(text, type=_File).known
    except FileNotFoundError as error:
        raise SnowcheckError(f"{path}: no such baseline. Create it with --update-baseline.") from error
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise SnowcheckError(
            f"{path}: cannot read this as a baseline: {error}. Fix the file or its path, "
            "or delete it and use --update-baseline."
        ) from error
    baseline = Baseline()
    for entry in entries:
        for level, count in zip(LEVELS, (entry.findings, entry.errors, entry.shipped), strict=True):
            baseline[entry.fingerprint, level] = max(count, baseline[entry.fingerprint, level])
    return baseline


def write_baseline(path: Path, runs: Iterable[Sequence[Finding]]) -> Baseline:
    """Replace the file with the findings of these runs, sorted and one a line."""
    baseline = Baseline()
    labels: dict[str, tuple[str, str, str]] = {}
    for findings in runs:
        counts = Counter(key for found in findings for key in _keys(found.fingerprint, found.level))
        for key, count in counts.items():
            baseline[key] = max(baseline[key], count)
        for found in findings:
            label = (found.pipeline, found.stage, found.rule)
            labels[found.fingerprint] = min(label, labels.get(found.fingerprint, label))
    entries = sorted(
        _Entry(*label, fingerprint, *(baseline[fingerprint, level] for level in LEVELS))
        for fingerprint, label in labels.items()
    )
    lines = ",".join(f"\n  {json.dumps(msgspec.structs.asdict(entry))}" for entry in entries)
    with atomic_text(path) as stream:
        stream.write(f'{{"baseline_version": {_VERSION}, "known": [{lines}\n]}}\n')
    return baseline


def known(findings: Iterable[Finding], baseline: Baseline, fail_on: FailOn) -> Iterator[Finding]:
    """The findings of one run that the baseline has room for, so that neither more nor graver ones hide."""
    taken = Baseline()
    for found in sorted(findings, key=lambda found: -LEVELS.index(found.level)):
        # Whether an error ships varies from run to run, so that is new only where it is what fails.
        level = "error" if found.level == "shipped" and fail_on != "shipped" else found.level
        keys = _keys(found.fingerprint, level)
        if all(taken[key] < baseline[key] for key in keys):
            taken.update(keys)
            yield found


def _keys(fingerprint: str, level: Level) -> list[tuple[str, Level]]:
    return [(fingerprint, counted) for counted in LEVELS[: LEVELS.index(level) + 1]]
