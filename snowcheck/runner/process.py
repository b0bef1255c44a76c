"""Changes to the whole process. They are for processes that snowcheck owns, never for a caller's."""

import gc
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from snowcheck.config.settings import Settings

# An audit makes many objects and few cycles, so Python's default has it search for them far too often.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def tuned_for_speed(settings: Settings) -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        with _without_unused_torch(settings):
            yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def _without_unused_torch(settings: Settings) -> Iterator[None]:
    """Make torch look uninstalled, unless the entailment model needs it.

    spaCy's thinc imports torch wherever it is installed, which takes seconds and some 200 MB. thinc
    remembers the answer, which would harm a caller of the Python API, or a Dask worker, that goes on
    to use spaCy with torch.
    """
    if settings.nli.enabled or "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["torch"]


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """A CI job that is cancelled or out of time gets SIGTERM, and should keep what it has finished."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    terminated = threading.Event()

    def interrupt(*_: object) -> None:
        terminated.set()
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        if terminated.is_set():
            raise SystemExit(128 + signal.SIGTERM) from None
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
