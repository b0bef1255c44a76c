"""Gathers spans from every file into traces, and makes a run of each."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from snowcheck.config.settings import Settings
from snowcheck.ingest.containers.pieces import LogRecord, Piece
from snowcheck.ingest.native_runs import LOST
from snowcheck.ingest.overrides import overridden
from snowcheck.ingest.spool import Groups
from snowcheck.ingest.traces import by_root, join
from snowcheck.model.errors import Note, SnowcheckError
from snowcheck.model.span import Span
from snowcheck.model.trace import Run

# Each says what so many traces, or spans, of one file lack.
_NO_TURN = "skipped {} with no model turn. Instrument the model calls: see docs/frameworks.md."
_NO_SPANS = "{} only log records. Give the file of spans too."
_NO_OBSERVATIONS = "{} no observations. In Langfuse, export the observations table, or use the API."
_NO_IDS = "{} without an id: they are joined by their parents where they name one."


class SpanRuns:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pieces: Groups[tuple[Piece, str]] = Groups()
        self._lacking: Counter[tuple[str, str]] = Counter()
        # The ids of traces that lost a record.
        self.damaged: set[str] = set()

    def add(self, piece: Piece, file: str) -> None:
        if isinstance(piece, LogRecord) and not (piece.trace_id and piece.span_id):
            return
        if isinstance(piece, Span) and not (piece.trace_id and piece.span_id):
            self._lacking[file, _NO_IDS] += 1
        # Having no trace id makes no two files' spans one trace.
        self._pieces.add(piece.trace_id or f" {file}", (piece, file))

    def runs(self) -> Iterator[Run | Note]:
        """A fault of ours on one trace is raised only after all the others have been given."""
        fault: tuple[str, Exception] | None = None
        for _, entries in self._pieces.drain():
            (head, file), spans = entries[0], join(piece for piece, _ in entries)
            if not spans:
                self._lacking[file, _NO_SPANS if isinstance(head, LogRecord) else _NO_OBSERVATIONS] += 1
                continue
            for trace in [spans] if head.trace_id else by_root(spans):
                try:
                    run = self._run(trace)
                except SnowcheckError:
                    raise
                except Exception as error:
                    fault = fault or (f"{file}: trace {trace[0].trace_id}: {error!r}", error)
                    continue
                if run:
                    yield overridden(run, self._settings)
                else:
                    self._lacking[file, _NO_TURN] += 1
        for (file, lack), count in sorted(self._lacking.items()):
            yield Note(file, lack.format(_counted(count, lack)))
        if fault:
            raise RuntimeError(fault[0]) from fault[1]

    def close(self) -> None:
        self._pieces.close()

    def _run(self, spans: list[Span]) -> Run | None:
        from snowcheck.ingest.assemble import run_from_spans

        run = run_from_spans(spans, self._settings)
        if run and spans[0].trace_id in self.damaged:
            return replace(
                run, stages=tuple(replace(stage, gaps=(*stage.gaps, LOST)) for stage in run.stages)
            )
        return run


def _counted(count: int, lack: str) -> str:
    noun = "span" if lack is _NO_IDS else "trace"
    verb = "" if lack in (_NO_IDS, _NO_TURN) else " has" if count == 1 else " have"
    return f"{count} {noun}{'' if count == 1 else 's'}{verb}"
