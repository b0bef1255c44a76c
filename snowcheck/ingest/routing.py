"""Tells what a record is by its content, and takes it out of any envelope."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from snowcheck.ingest.containers import flat, jaeger, langfuse, langsmith, mlflow, otlp
from snowcheck.ingest.containers.pieces import Piece
from snowcheck.ingest.fields import FieldNames, candidates, is_whole_run
from snowcheck.ingest.json_stream import ENVELOPE
from snowcheck.ingest.limits import BadInput
from snowcheck.ingest.values import Record, first, is_list
from snowcheck.model.trace import Location

# The most particular first: a flat span is what several of the others hold.
_CONTAINERS = (otlp, jaeger, mlflow, langsmith, langfuse, flat)
_REQUIRED = {"run_id", "stage", "output"}
_DEEPEST_ENVELOPE = 4


class Routed(NamedTuple):
    """A record that holds no spans. A `partial` one has some of a stage's fields, but not all."""

    kind: Literal["native", "partial", "report", "unknown"]
    record: Record


def route(
    record: Record, location: Location, mapping: FieldNames, depth: int = 0
) -> Iterator[Piece | Routed | BadInput]:
    """One record of an envelope that cannot be read is given as its error, and costs the others nothing."""
    if record.keys() >= _REQUIRED and not _is_report(record):
        yield Routed("native", record)
        return
    container = next((container for container in _CONTAINERS if container.matches(record)), None)
    if container is None:
        yield from _other(record, location, mapping, depth)
        return
    try:
        yield from container.read(record, location)
    except BadInput as error:
        yield error


def _other(
    record: Record, location: Location, mapping: FieldNames, depth: int
) -> Iterator[Piece | Routed | BadInput]:
    found = candidates(record, mapping)
    if _is_report(record):
        yield Routed("report", record)
    elif found >= _REQUIRED or ("stages" in found and is_whole_run(record, mapping)):
        yield Routed("native", record)
    elif depth < _DEEPEST_ENVELOPE and (key := _envelope_key(record)):
        owner = first(record, "trace_id", "traceId", "run_id")
        for item in record[key] if is_list(record[key]) else [record[key]]:
            if isinstance(item, dict):
                yield from route({"trace_id": owner} | item if owner else item, location, mapping, depth + 1)
    else:
        yield Routed("partial" if len(found & _REQUIRED) > 1 else "unknown", record)


def _is_report(record: Record) -> bool:
    """What snowcheck itself wrote, which names runs and stages too."""
    return (
        ("schema_version" in record and bool(record.keys() & {"summary", "boundaries", "catch_rates"}))
        or "sarif" in str(record.get("$schema", "")).lower()
        or {"rule", "severity", "run_id"} <= record.keys()
    )


def _envelope_key(record: Record) -> str | None:
    keys = [key for key, value in record.items() if ENVELOPE.fullmatch(key) and value]
    lists = [key for key in keys if is_list(record[key]) and isinstance(next(iter(record[key])), dict)]
    objects = [key for key in keys if isinstance(record[key], dict)]
    return min(lists or objects, key=lambda key: key != "spans", default=None)
