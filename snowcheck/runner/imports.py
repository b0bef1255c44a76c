"""Keeps the start of a process short."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from snowcheck.config.settings import Settings


@contextmanager
def without_unused_torch(settings: Settings) -> Iterator[None]:
    """Make torch look uninstalled, unless the entailment model needs it.

    spaCy's thinc imports torch wherever it is installed, which takes seconds and some 200 MB. thinc
    remembers the answer, so this is only for processes that snowcheck owns: never for a caller of the
    Python API or a Dask worker, which may go on to use spaCy with torch.
    """
    if settings.nli.enabled or "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["torch"]
