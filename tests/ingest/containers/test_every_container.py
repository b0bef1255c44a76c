import pytest

from tests.ingest.containers.exports import EXPORTS, TRACE, trace
from tests.ingest.reading import read_traces, save


@pytest.mark.parametrize("container", EXPORTS)
def test_each_container_gives_the_same_spans_whatever_the_file_is_called(tmp_path, container):
    save(tmp_path / "export", EXPORTS[container](trace()[::-1]))

    [spans] = read_traces(tmp_path)

    assert [
        {
            "trace_id": span.trace_id,
            "span_id": span.span_id,
            "parent_id": span.parent_id,
            "name": span.name,
            "start": span.start_ns,
            "end": span.end_ns,
            "attributes": span.attributes,
        }
        for span in spans
    ] == trace()


@pytest.mark.parametrize("container", ["OTLP lines", "zstd protobuf frames", "Jaeger", "Phoenix Parquet"])
def test_the_command_finds_the_error_in_an_export_on_standard_input(cli, container):
    result = cli("audit", "-", "--no-store", "--format", "json", stdin=EXPORTS[container](trace()))

    [run] = result.json["runs"]
    assert (result.code, run["run_id"]) == (1, TRACE)
    assert [stage["id"] for stage in run["stages"]] == ["surveyor", "writer"]
    assert [
        (found["origin"], found["shipped"]) for found in run["hallucinations"] if found["severity"] == "error"
    ] == [("surveyor", True)]
