"""Paths to runs, whatever wrote them."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from snowcheck.config.settings import Settings
from snowcheck.ingest.documents import read_documents
from snowcheck.ingest.files import InputFile, find_files
from snowcheck.ingest.span_runs import SpanRuns
from snowcheck.ingest.trace_file import TraceFile
from snowcheck.model.errors import Note, Problem
from snowcheck.model.trace import Run, content_hash


def read_runs(
    paths: Iterable[str | Path], settings: Settings, evidence_paths: Iterable[str | Path] = ()
) -> Iterator[Run | Problem | Note]:
    """Every run under these files and folders, once; "-" is standard input.

    Input that cannot be read is given as a Problem, and costs only itself. Memory stays flat, and the
    result does not depend on the order of the paths.
    """
    documents = read_documents(evidence_paths)
    yield from documents.remarks
    files, remarks = find_files(paths)
    yield from remarks
    traces = [file for file in files if not (file.folder and file.path.absolute() in documents.files)]
    seen: set[str] = set()
    for item in _read(traces, settings):
        if not isinstance(item, Run):
            yield item
        elif (content := content_hash(item)) not in seen:
            seen.add(content)
            yield documents.attach(item)


def _read(files: list[InputFile], settings: Settings) -> Iterator[Run | Problem | Note]:
    """A native run lives in one file, but a trace is whole only once every file has been read."""
    with closing(SpanRuns(settings)) as spans:
        for file in files:
            yield from TraceFile(file, spans, settings).read()
        yield from spans.runs()
