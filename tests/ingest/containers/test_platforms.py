import json
from datetime import datetime

import pytest

from snowcheck.model.trace import content_hash
from tests.ingest.containers import exports
from tests.ingest.containers.exports import START, TRACE
from tests.ingest.reading import lines, read, read_traces, save

ROOT, CHILD = "0195a1b2-0000-7000-8000-00000000000a", "0195a1b2-0000-7000-8000-00000000000b"
OBSERVATION = {
    "id": "obs-1",
    "traceId": TRACE,
    "type": "GENERATION",
    "name": "draft",
    "startTime": "2025-03-14T09:30:00.000Z",
    "endTime": "2025-03-14T09:30:01.000Z",
    "parentObservationId": None,
    "model": "small-1",
    "level": "ERROR",
    "statusMessage": "429",
    "input": json.dumps(json.dumps([{"role": "user", "content": "Žatec?"}])),
    "output": "A town.",
    "metadata": json.dumps({"langgraph_node": "writer", "attributes": {"gen_ai.agent.name": "writer"}}),
}
SNAKE_CASE = {
    "traceId": "trace_id",
    "startTime": "start_time",
    "endTime": "end_time",
    "statusMessage": "status_message",
    "parentObservationId": "parent_observation_id",
    "model": "provided_model_name",
}
ROW = {SNAKE_CASE.get(key, key): value for key, value in OBSERVATION.items()}
EMPTY = OBSERVATION | {"input": None, "output": None}


def only_span(tmp_path, content):
    [[span]] = read_traces(save(tmp_path / "export", content))
    return span


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"trace": {"id": TRACE, "observations": [EMPTY]}, "observations": [OBSERVATION]}),
        json.dumps({"trace": {"id": TRACE, "observations": [OBSERVATION]}, "observations": [EMPTY]}),
        json.dumps({"observations": [OBSERVATION], "scores": []}),
        json.dumps({"data": [OBSERVATION], "meta": {"page": 1}}),
        lines([ROW]),
        exports.as_csv([ROW]),
        exports.parquet([ROW | {"start_time": datetime(2025, 3, 14, 9, 30)}]),
    ],
    ids=["download", "content under trace", "newer download", "API page", "JSONL", "CSV", "Parquet"],
)
def test_langfuse_keeps_the_copy_with_content_and_decodes_nested_json(tmp_path, content):
    span = only_span(tmp_path, content)

    assert (span.trace_id, span.start_ns, span.error, span.container) == (TRACE, START, "429", "Langfuse")
    assert span.attributes == {
        "gen_ai.agent.name": "writer",
        "langfuse.observation.type": "GENERATION",
        "langfuse.observation.input": [{"role": "user", "content": "Žatec?"}],
        "langfuse.observation.output": "A town.",
        "langfuse.observation.model.name": "small-1",
        "langfuse.observation.metadata": {"langgraph_node": "writer"},
    }


def test_a_langfuse_trace_row_gives_its_output_to_the_root_or_asks_for_observations(tmp_path):
    row = {"id": TRACE, "timestamp": "2025-03-14", "public": False, "bookmarked": False, "output": '"Done."'}
    save(tmp_path / "traces.jsonl", lines([row]))
    alone = read(tmp_path)
    save(tmp_path / "observations.jsonl", lines([ROW]))

    assert alone.runs == []
    assert "export the observations table" in alone.notes[0].message
    assert read_traces(tmp_path)[0][0].attributes["langfuse.trace.output"] == "Done."


def langsmith_run(own, order, **more):
    return {"id": own, "trace_id": ROOT, "dotted_order": order, **more}


@pytest.mark.parametrize("step", [1, -1])
def test_langsmith_merges_a_post_with_its_patch_in_either_order(tmp_path, step):
    order = f"20250314T093000000000Z{ROOT}.20250314T093000250000Z{CHILD}"
    post = {
        "name": "chat",
        "run_type": "llm",
        "inputs": {"q": 1},
        "outputs": {},
        "extra": {"metadata": {"a": 1}},
    }
    patch = {"outputs": {"text": "Long."}, "end_time": "2025-03-14T09:30:01"}
    records = [
        langsmith_run(CHILD, order, operation="post", **post),
        langsmith_run(CHILD, order, operation="patch", **patch),
    ]

    span = only_span(tmp_path, lines(records[::step]))

    assert (span.name, span.parent_id, span.start_ns, span.end_ns) == (
        "chat",
        ROOT,
        START + 250 * 10**6,
        START + 10**9,
    )
    assert span.attributes == {
        "langsmith.span.kind": "llm",
        "langsmith.inputs": {"q": 1},
        "langsmith.outputs": {"text": "Long."},
        "langsmith.metadata.a": 1,
    }


def test_langsmith_children_may_nest(tmp_path):
    child = {
        "id": CHILD,
        "name": "search",
        "run_type": "tool",
        "error": "boom",
        "start_time": "2025-03-14T09:31",
    }
    root = {
        "id": ROOT,
        "name": "graph",
        "run_type": "chain",
        "start_time": "2025-03-14T09:30",
        "child_runs": [child],
    }

    [spans] = read_traces(save(tmp_path / "t.json", json.dumps(root)))

    assert [(span.trace_id, span.parent_id, span.error) for span in spans] == [
        (ROOT, None, None),
        (ROOT, ROOT, "boom"),
    ]


def test_jaeger_pads_ids_and_reads_links_logs_and_errors(tmp_path):
    record = {
        "traceID": "abc",
        "spanID": "1f",
        "operationName": "chat",
        "references": [{"refType": "FOLLOWS_FROM", "traceID": "abc", "spanID": "2f"}],
        "tags": [{"key": "error", "type": "bool", "value": True}],
        "logs": [
            {"timestamp": 7, "fields": [{"key": "event", "value": "gen_ai.choice"}, {"key": "n", "value": 1}]}
        ],
        "process": {"serviceName": "desk"},
    }

    span = only_span(tmp_path, json.dumps(record))

    assert (span.trace_id, span.parent_id, span.error, span.service) == (
        "abc".zfill(32),
        "2f".zfill(16),
        "",
        "desk",
    )
    assert [(event.name, event.attributes, event.time_ns) for event in span.events] == [
        ("gen_ai.choice", {"n": 1}, 7000)
    ]


def test_phoenix_unfolds_nested_attributes_but_not_the_values_in_them(tmp_path):
    documents = [{"document": {"content": "1,420 m", "metadata": {"page": 2}}}]
    attributes = {"openinference": {"span": {"kind": "RETRIEVER"}}, "retrieval": {"documents": documents}}

    span = only_span(
        tmp_path, json.dumps({"trace_id": "t", "span_id": "s", "name": "find", "attributes": attributes})
    )

    assert span.attributes == {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.content": "1,420 m",
        "retrieval.documents.0.document.metadata": {"page": 2},
    }


def test_clickhouse_rows_keep_their_events_in_columns(tmp_path):
    record = {
        "Timestamp": "2025-03-14 09:30:00.000000123",
        "TraceId": TRACE,
        "SpanId": "s",
        "ParentSpanId": "",
        "SpanName": "chat",
        "SpanAttributes": {"gen_ai.operation.name": "chat"},
        "Duration": "500",
        "StatusCode": "Error",
        "Events.Name": ["gen_ai.choice"],
        "Events.Attributes": [{"message": "Long."}],
        "Events.Timestamp": ["2025-03-14 09:30:00"],
    }

    span = only_span(tmp_path, lines([record]))

    assert (span.start_ns, span.end_ns, span.error) == (START + 123, START + 623, "")
    assert [(event.name, event.attributes) for event in span.events] == [
        ("gen_ai.choice", {"message": "Long."})
    ]


def test_a_home_made_span_may_have_its_content_beside_it_and_count_its_ids(tmp_path):
    records = [
        {
            "trace_id": 3,
            "id": 1,
            "parent_id": 0,
            "name": "writer",
            "type": "agent",
            "start": 1,
            "output": "Long.",
        },
        {"trace_id": "3", "id": 2, "parent": {"span_id": "1"}, "name": "find", "type": "tool", "start": 2},
    ]

    [spans] = read_traces(save(tmp_path / "t.json", json.dumps(records)))

    assert [(span.trace_id, span.parent_id) for span in spans] == [("3", None), ("3", "1")]
    assert spans[0].attributes == {"openinference.span.kind": "AGENT", "output.value": "Long."}


def test_what_node_left_out_is_marked_as_cut(tmp_path):
    printed = f"""{{
  traceId: '{TRACE}',
  id: 'eee19b7ec3c1b171',
  name: "it's: undefined",
  attributes: {{
    prompt: 'one\\n' +
      'two'... 120 more characters,
    deep: [Object]
  }}
}}
"""
    span = only_span(tmp_path, printed)

    assert span.name == "it's: undefined"
    assert span.attributes == {"prompt": "one\ntwo[truncated]", "deep": "[truncated]"}


def test_a_span_whose_time_could_be_either_of_two_days_is_refused(tmp_path):
    record = exports.flat(exports.trace())[0] | {"start_time": "01/02/2025 09:30"}

    [problem] = read(save(tmp_path / "t.json", lines([record]))).problems

    assert problem.message == "the time '01/02/2025 09:30' is unreadable or ambiguous. Write it as ISO 8601."


def test_a_phoenix_dataframe_saved_as_csv_is_the_same_run(tmp_path):
    frame = exports.phoenix_frame(exports.trace())

    printed = read(save(tmp_path / "t.csv", exports.as_csv(frame, spell=repr))).run

    assert content_hash(printed) == content_hash(read(save(tmp_path / "t.jsonl", lines(frame))).run)
