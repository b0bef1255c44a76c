"""Says how far a long audit has come."""

import sys
import time
from typing import TYPE_CHECKING

from snowcheck.model.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 30.0


class Progress:
    """Says nothing."""

    def begin(self, activity: str, total: int | None = None) -> None: ...
    def advance(self, runs: int) -> None: ...
    def say(self, message: str) -> None: ...
    def close(self) -> None: ...


class StderrProgress(Progress):
    """A bar on a terminal, and a plain line now and then in a log. Quick work shows neither."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_QUIET_SECONDS if self._terminal else _SECONDS_BETWEEN_LINES)
        self._bar: Bar | None = None
        self._activity = ""
        self._total: int | None = None
        self._done = 0

    def begin(self, activity: str, total: int | None = None) -> None:
        self.close()
        self._activity, self._total, self._done = activity, total, 0
        self.advance(0)

    def advance(self, runs: int) -> None:
        self._done += runs
        if time.monotonic() < self._due:
            return
        count = f"{self._done:,} runs" if self._total is None else f"{self._done:,} of {self._total:,} runs"
        if self._terminal:
            bar = self._bar = self._bar or self._start_bar()
            bar.update(bar.task_ids[0], completed=self._done, count=count)
        else:
            self.say(f"{self._activity}: {count}")
            self._due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def say(self, message: str) -> None:
        self.close()
        print(printable(message), file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _start_bar(self) -> "Bar":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            "{task.description}",
            progress.BarColumn(bar_width=30),
            "{task.fields[count]}",
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        bar.add_task(self._activity, total=self._total, completed=self._done, count="")
        bar.start()
        return bar
