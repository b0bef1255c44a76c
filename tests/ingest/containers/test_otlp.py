import json

import pytest

from tests.ingest.containers import exports
from tests.ingest.containers.exports import START, otlp, otlp_logs, pairs, trace
from tests.ingest.reading import lines, read, read_traces, save

CALL = trace()[3]["span_id"]


def only_span(tmp_path, write=lambda spans: json.dumps(otlp(spans)), **fields):
    [[span]] = read_traces(save(tmp_path / "t", write([trace()[0] | {"otlp": fields}])))
    return span


@pytest.mark.parametrize("time", [START + 123, str(START + 123)])
def test_nanoseconds_never_pass_through_a_float(tmp_path, time):
    assert only_span(tmp_path, startTimeUnixNano=time).start_ns == START + 123


@pytest.mark.parametrize(
    "write", [lambda spans: json.dumps(otlp(spans)), exports.protobuf, exports.snake_case]
)
def test_every_kind_of_value_event_status_and_dropped_count(tmp_path, write):
    values = {
        "count": {"intValue": "25"},
        "number": {"intValue": 0},
        "share": {"doubleValue": 0.5},
        "flag": {"boolValue": False},
        "raw": {"bytesValue": "AQI="},
        "list": {
            "arrayValue": {"values": [{"stringValue": "a"}, {"kvlistValue": {"values": pairs({"b": 1})}}]}
        },
        "nothing": {},
    }
    span = only_span(
        tmp_path,
        write,
        attributes=[{"key": key, "value": value} for key, value in values.items()],
        events=[
            {"name": "exception", "timeUnixNano": "5", "attributes": pairs({"exception.type": "Timeout"})}
        ],
        status={"code": 2, "message": "timed out"},
        droppedAttributesCount=3,
    )

    assert span.attributes == {
        "count": 25,
        "number": 0,
        "share": 0.5,
        "flag": False,
        "raw": "AQI=",
        "list": ["a", {"b": 1}],
    }
    assert [(event.name, event.time_ns, event.attributes) for event in span.events] == [
        ("exception", 5, {"exception.type": "Timeout"})
    ]
    assert (span.error, span.dropped_attributes, span.dropped_events, span.service) == (
        "timed out",
        3,
        0,
        "desk",
    )


def test_an_id_that_is_neither_hex_nor_base64_stays_as_it_is(tmp_path):
    span = only_span(tmp_path, traceId="Nightly-Run", spanId="abcdefghijk", parentSpanId="0000000000000000")

    assert (span.trace_id, span.span_id, span.parent_id) == ("Nightly-Run", "abcdefghijk", None)


def test_spans_that_only_share_an_empty_id_stay_apart_with_a_note(tmp_path):
    nameless = [span | {"trace_id": "", "span_id": "", "parent_id": None} for span in trace()[:2]]
    path = save(tmp_path / "t.json", json.dumps(otlp(nameless)))

    assert [[span.name for span in spans] for spans in read_traces(path)] == [["brief"], ["surveyor"]]
    assert any("2 spans without an id" in note.message for note in read(path).notes)


def test_spans_without_a_trace_id_are_joined_by_their_parents(tmp_path):
    [spans] = read_traces(save(tmp_path / "t.json", json.dumps(otlp(trace("")))))

    assert [span.trace_id for span in spans] == [trace()[0]["span_id"]] * 6


@pytest.mark.parametrize("write", [lambda records: json.dumps(otlp_logs(records)), exports.protobuf_logs])
def test_log_records_in_another_file_join_their_span_once_and_in_order(tmp_path, write):
    body = {"kvlistValue": {"values": pairs({"content": "How long?"})}}
    records = [
        (CALL, 9, {"attributes": pairs({"event.name": "gen_ai.choice"}), "body": {"stringValue": "Long."}}),
        (CALL, 4, {"eventName": "gen_ai.user.message", "body": body}),
    ]
    save(tmp_path / "a.logs", write(records))
    save(tmp_path / "b.logs", write(records))
    save(tmp_path / "spans.json", json.dumps(otlp(trace())))

    [spans] = read_traces(tmp_path)

    assert {
        span.span_id: [(e.name, e.attributes["body"]) for e in span.events] for span in spans if span.events
    } == {CALL: [("gen_ai.user.message", {"content": "How long?"}), ("gen_ai.choice", "Long.")]}


def test_log_records_alone_ask_for_their_spans(tmp_path):
    reading = read(save(tmp_path / "logs.json", json.dumps(otlp_logs([(CALL, 1, {"eventName": "e"})]))))

    assert reading.runs == []
    assert [note.message for note in reading.notes] == [
        "skipped the log records of 1 trace. Give the file of their spans too."
    ]


def test_metrics_and_empty_batches_in_the_same_file_are_no_problem(tmp_path):
    batches = [{"resourceMetrics": [{}]}, {}, {"resourceSpans": []}, otlp(trace())]

    assert [len(spans) for spans in read_traces(save(tmp_path / "t.json", lines(batches)))] == [6]


def test_a_short_last_frame_costs_only_itself(tmp_path):
    frames = exports.framed([exports.protobuf(trace()), exports.protobuf(trace("ab" * 16))])

    reading = read(save(tmp_path / "t.pb", frames[:-40]))

    assert [run.run_id for run in reading.runs] == [exports.TRACE]
    assert [problem.message.split(".")[0] for problem in reading.problems] == ["batch 2 is cut off"]


def test_a_damaged_frame_costs_only_itself(tmp_path):
    frames = exports.framed([b"\x0a\x7f\x12 damaged", exports.protobuf(trace())])

    reading = read(save(tmp_path / "t.pb", frames))

    assert len(reading.runs) == 1
    assert [problem.message[:8] for problem in reading.problems] == ["batch 1:"]


def test_json_that_opens_with_a_blank_line_is_not_taken_for_protobuf(tmp_path):
    [spans] = read_traces(save(tmp_path / "t", "\n" + json.dumps(otlp(trace()), indent=2)))

    assert len(spans) == 6


def test_a_batch_of_the_wrong_shape_is_a_problem_with_its_line(tmp_path):
    reading = read(save(tmp_path / "t.json", lines([otlp(trace()), {"resourceSpans": 5}])))

    assert len(reading.runs) == 1
    assert [(problem.line, problem.message) for problem in reading.problems] == [
        (2, "`resourceSpans` is 5, not a list. Export the trace again.")
    ]


def test_log_records_of_no_span_are_counted(tmp_path):
    reading = read(save(tmp_path / "t", json.dumps(exports.otlp_logs([("", 1, {}), ("", 2, {})]))))

    assert [note.message for note in reading.notes] == ["skipped 2 log records with no trace and span id."]
