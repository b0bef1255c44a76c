"""One small trace, and the bytes that each exporter would write for it."""

import base64
import csv
import gzip
import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard
from google.protobuf.json_format import MessageToDict, ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from tests.ingest.reading import lines

TRACE = "5b8efff798038103d269b633813fc60c"
START = 1_741_944_600_000_000_000
SURVEY = "The Žatec tunnel is 1,420 m long."
FINDING = "The tunnel's length is 1,720 m, by the survey."
STORY = "At 1,720 m in length, the tunnel is the region's longest."


def trace(trace_id=TRACE):
    def span(number, parent, name, times, kind, more):
        return {
            "trace_id": trace_id,
            "span_id": f"eee19b7ec3c1b17{number}",
            "parent_id": parent and f"eee19b7ec3c1b17{parent}",
            "name": name,
            "start": START + times[0] * 10**6,
            "end": START + times[1] * 10**6,
            "attributes": {"openinference.span.kind": kind, **more},
        }

    def call(prompt, answer):
        return {
            "llm.model_name": "small-1",
            "llm.token_count.total": 25,
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.content": prompt,
            "llm.output_messages.0.message.role": "assistant",
            "llm.output_messages.0.message.content": answer,
        }

    return [
        span(1, None, "brief", (0, 900), "CHAIN", {"output.value": STORY}),
        span(2, 1, "surveyor", (10, 400), "AGENT", {"output.value": FINDING}),
        span(3, 2, "look_up", (20, 90), "TOOL", {"tool.name": "look_up", "output.value": SURVEY}),
        span(4, 2, "chat", (100, 390), "LLM", call("How long is the tunnel?", FINDING)),
        span(5, 1, "writer", (410, 890), "AGENT", {"output.value": STORY}),
        span(6, 5, "chat", (420, 880), "LLM", call(f"Write this up: {FINDING}", STORY)),
    ]


def iso(nanoseconds):
    return datetime.fromtimestamp(nanoseconds // 10**6 / 1000, UTC).isoformat().replace("+00:00", "Z")


def b64(hexadecimal):
    return hexadecimal and base64.b64encode(bytes.fromhex(hexadecimal)).decode()


def pairs(attributes):
    return [
        {"key": key, "value": {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}}
        for key, value in attributes.items()
    ]


def otlp(spans, spell=str):
    listed = [
        {
            "traceId": spell(span["trace_id"]),
            "spanId": spell(span["span_id"]),
            "parentSpanId": spell(span["parent_id"]) if span["parent_id"] else "",
            "name": span["name"],
            "startTimeUnixNano": str(span["start"]),
            "endTimeUnixNano": str(span["end"]),
            "attributes": pairs(span["attributes"]),
            **span.get("otlp", {}),
        }
        for span in spans
    ]
    resource = {"attributes": pairs({"service.name": "desk"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": listed}]}]}


def otlp_logs(records, spell=str):
    listed = [
        {"traceId": spell(TRACE), "spanId": spell(span_id), "timeUnixNano": str(time), **more}
        for span_id, time, more in records
    ]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": listed}]}]}


def protobuf(spans, spell=b64):
    return ParseDict(otlp(spans, spell), TracesData()).SerializeToString()


def protobuf_logs(records):
    return ParseDict(otlp_logs(records, b64), LogsData()).SerializeToString()


def framed(batches):
    return b"".join(len(batch).to_bytes(4) + batch for batch in batches)


def snake_case(spans):
    message = TracesData.FromString(protobuf(spans))
    return json.dumps(MessageToDict(message, preserving_proto_field_name=True))


def tempo(spans):
    [resource] = otlp(spans, b64)["resourceSpans"]
    return json.dumps({"batches": [{"instrumentationLibrarySpans": resource["scopeSpans"]}]})


def jaeger(spans):
    listed = [
        {
            "traceID": span["trace_id"].lstrip("0"),
            "spanID": span["span_id"],
            "operationName": span["name"],
            "references": [{"refType": "CHILD_OF", "spanID": span["parent_id"]}] if span["parent_id"] else [],
            "startTime": span["start"] // 1000,
            "duration": (span["end"] - span["start"]) // 1000,
            "tags": [{"key": key, "value": value} for key, value in span["attributes"].items()],
            "processID": "p1",
        }
        for span in spans
    ]
    processes = {"p1": {"serviceName": "desk"}}
    return json.dumps({"data": [{"traceID": TRACE, "spans": listed, "processes": processes}], "errors": None})


def zipkin(spans):
    return json.dumps(
        [
            {
                "traceId": span["trace_id"],
                "id": span["span_id"],
                "parentId": span["parent_id"],
                "name": span["name"],
                "timestamp": span["start"] // 1000,
                "duration": (span["end"] - span["start"]) // 1000,
                "localEndpoint": {"serviceName": "desk"},
                "tags": span["attributes"],
            }
            for span in spans
        ]
    )


def row(span, **more):
    times = {"start_time": iso(span["start"]), "end_time": iso(span["end"])}
    return {"name": span["name"], "parent_id": span["parent_id"], **times, **more}


def console(spans):
    def printed(span):
        context = {"trace_id": "0x" + span["trace_id"], "span_id": "0x" + span["span_id"]}
        parent = span["parent_id"] and "0x" + span["parent_id"]
        record = row(span, context=context, parent_id=parent, attributes=span["attributes"])
        return json.dumps(record | {"kind": "SpanKind.INTERNAL"}, indent=4)

    noise = "[INFO] thinking {hard}\n{'not': 'json'}\n{\"level\": 1}\nworking..."
    return "".join(f"{noise}{printed(span)}\n" for span in spans)


def node_console(spans):
    def printed(span):
        attributes = ",\n".join(f"    {key!r}: {value!r}" for key, value in span["attributes"].items())
        parent = f"{{ spanId: {span['parent_id']!r}, traceFlags: 1 }}" if span["parent_id"] else "undefined"
        return (
            f"{{\n  traceId: {span['trace_id']!r},\n  parentSpanContext: {parent},\n"
            f"  name: {span['name']!r},\n  id: {span['span_id']!r},\n"
            f"  timestamp: {span['start'] // 1000},\n"
            f"  duration: {(span['end'] - span['start']) // 1000},\n  attributes: {{\n{attributes}\n  }},\n"
            "  status: { code: 0 },\n  events: []\n}\n"
        )

    return "listening\n" + "".join(map(printed, spans))


def phoenix_page(spans):
    def record(span):
        attributes = dict(span["attributes"])
        kind = attributes.pop("openinference.span.kind")
        context = {"trace_id": span["trace_id"], "span_id": span["span_id"]}
        return row(span, id="U3BhbjoxMjM=", context=context, span_kind=kind, attributes=attributes)

    return json.dumps({"data": [record(span) for span in spans], "next_cursor": None})


def phoenix_frame(spans):
    def record(span):
        columns = {"context.trace_id": span["trace_id"], "context.span_id": span["span_id"]}
        for key, value in span["attributes"].items():
            listed, indexed, inner = key.partition(".0.")
            if indexed:
                columns.setdefault(f"attributes.{listed}", [{}])[0][inner] = value
            else:
                columns[f"attributes.{key}"] = value
        return row(span, span_kind=columns.pop("attributes.openinference.span.kind"), **columns)

    records = [record(span) for span in spans]
    empty = dict.fromkeys(key for record in records for key in record)
    return [empty | record for record in records]


def mlflow(spans, schema=3):
    def record(span):
        attributes = {key: json.dumps(value) for key, value in span["attributes"].items()}
        if schema == 2:
            context = {"trace_id": "0x" + span["trace_id"], "span_id": "0x" + span["span_id"]}
            return row(
                span, context=context, attributes=attributes, start_time=span["start"], status_code="OK"
            )
        ids = {key: b64(span[key]) for key in ("trace_id", "span_id")} | {
            "parent_span_id": b64(span["parent_id"])
        }
        times = {"start_time_unix_nano": span["start"], "end_time_unix_nano": span["end"]}
        return {**ids, "name": span["name"], **times, "attributes": attributes}

    return json.dumps(
        {"info": {"trace_id": f"tr-{TRACE}"}, "data": {"spans": [record(span) for span in spans]}}
    )


def mlflow_row(spans):
    whole = json.loads(mlflow(spans))
    return {
        "trace_id": f"tr-{TRACE}",
        "request": {"messages": [{"role": "user", "content": "How long is the tunnel?"}]},
        "response": STORY,
        "trace_metadata": {},
        "spans": whole["data"]["spans"],
    }


def by_column(records):
    return json.dumps({key: dict(enumerate(record[key] for record in records)) for key in records[0]})


def flat(spans, spell=str):
    return [
        {
            "trace_id": spell(span["trace_id"]),
            "span_id": spell(span["span_id"]),
            "parent_span_id": span["parent_id"] and spell(span["parent_id"]),
            "span_name": span["name"],
            "start_time": span["start"],
            "end_time": span["end"],
            "attributes": span["attributes"],
        }
        for span in spans
    ]


def parquet(records):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), sink)
    return sink.getvalue()


def as_csv(records, delimiter=",", spell=json.dumps):
    sink = io.StringIO()
    names = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.DictWriter(sink, names, delimiter=delimiter)
    writer.writeheader()
    for record in records:
        writer.writerow(
            {key: spell(cell) if isinstance(cell, dict | list) else cell for key, cell in record.items()}
        )
    return sink.getvalue()


def one_a_line(spans):
    return lines(otlp([span]) for span in spans)


EXPORTS = {
    "OTLP document": lambda spans: json.dumps(otlp(spans), indent=2),
    "OTLP lines": one_a_line,
    "OTLP run together": lambda spans: one_a_line(spans).replace("\n", ""),
    "OTLP array": lambda spans: json.dumps([otlp([span]) for span in spans], indent=1),
    "OTLP bare resources": lambda spans: lines(otlp([span])["resourceSpans"][0] for span in spans),
    "OTLP upper-case ids": lambda spans: json.dumps(otlp(spans, str.upper)),
    "OTLP base64 ids": lambda spans: json.dumps(otlp(spans, b64)),
    "OTLP base64 of hex": lambda spans: json.dumps(otlp(spans, lambda text: b64(text.encode().hex()))),
    "OTLP hex taken for base64": lambda spans: json.dumps(
        otlp(spans, lambda text: base64.b64decode(text).hex())
    ),
    "OTLP snake case": snake_case,
    "OTLP in a result": lambda spans: json.dumps({"result": otlp(spans)}),
    "Tempo": tempo,
    "protobuf": protobuf,
    "protobuf with hex taken for base64": lambda spans: protobuf(spans, str),
    "protobuf frames": lambda spans: framed(protobuf([span]) for span in spans),
    "zstd protobuf frames": lambda spans: framed(zstandard.compress(protobuf([span])) for span in spans),
    "zstd JSON frames": lambda spans: framed(
        zstandard.compress(one_a_line([span]).encode()) for span in spans
    ),
    "zstd stream of frames": lambda spans: zstandard.compress(framed([protobuf(spans)])),
    "zstd members": lambda spans: b"".join(zstandard.compress(one_a_line([span]).encode()) for span in spans),
    "gzip members": lambda spans: b"".join(gzip.compress(one_a_line([span]).encode()) for span in spans),
    "Jaeger": jaeger,
    "Zipkin": zipkin,
    "Node console with trailing spaces": lambda spans: node_console(spans).replace("\n", " \n"),
    "Python console": console,
    "Node console": node_console,
    "Phoenix page": phoenix_page,
    "Phoenix dataframe": lambda spans: lines(phoenix_frame(spans)),
    "Phoenix Parquet": lambda spans: parquet(phoenix_frame(spans)),
    "Phoenix to_json": lambda spans: by_column(phoenix_frame(spans)),
    "MLflow dataframe": lambda spans: lines([mlflow_row(spans)]),
    "MLflow to_csv": lambda spans: as_csv([mlflow_row(spans) | {"trace": mlflow(spans)}], spell=repr),
    "MLflow 3": mlflow,
    "MLflow 2": lambda spans: mlflow(spans, schema=2),
    "span list": lambda spans: json.dumps({"session_id": "s", "spans": flat(spans)}),
    "span list with integer ids": lambda spans: json.dumps(flat(spans, lambda text: int(text, 16))),
    "span rows in CSV": lambda spans: as_csv(flat(spans)),
    "span rows in Parquet": lambda spans: parquet(
        [record | {"attributes": json.dumps(record["attributes"])} for record in flat(spans, bytes.fromhex)]
    ),
}
