"""When, at which commit and with which checks an audit is made."""

import os
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from snowcheck.config.settings import Settings
from snowcheck.config.versions import versions
from snowcheck.model.summary import AuditInfo
from snowcheck.model.text import digest

# GitHub Actions, GitLab, CircleCI, Buildkite, Azure Pipelines, Bitbucket, Jenkins.
_CI_COMMIT_VARIABLES = (
    "GITHUB_SHA",
    "CI_COMMIT_SHA",
    "CIRCLE_SHA1",
    "BUILDKITE_COMMIT",
    "BUILD_SOURCEVERSION",
    "BITBUCKET_COMMIT",
    "GIT_COMMIT",
)


def audit_info(settings: Settings, tags: Iterable[str]) -> AuditInfo:
    return AuditInfo(datetime.now(UTC), versions(settings), git_commit(), tuple(sorted(set(tags))))


@cache
def code_version() -> str:
    """Names all of snowcheck's code: readers, redaction and rows as well as the checks."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"), key=Path.as_posix)
    return digest("\0".join(file.read_text(encoding="utf-8") for file in files), 12)


def git_commit() -> str | None:
    """The commit that is checked out, else the one that the CI service names."""
    return _checked_out() or next(filter(None, map(os.environ.get, _CI_COMMIT_VARIABLES)), None)


def _checked_out() -> str | None:
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip()
