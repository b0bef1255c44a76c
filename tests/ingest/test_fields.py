import json

import pytest

from tests.ingest.containers.exports import as_csv, parquet
from tests.ingest.reading import STAGES, lines, read, save


def renamed(**names):
    return [{names.get(key, key): value for key, value in record.items()} for record in STAGES]


@pytest.fixture
def expected(write_jsonl):
    return read(write_jsonl(STAGES, "clean/native.jsonl")).hashes


@pytest.mark.parametrize(
    "records",
    [
        renamed(run_id="trace_id", stage="agent", output="response", evidence="context", task="question"),
        renamed(
            run_id="runId", stage="AgentName", output="OUTPUT", evidence="Retrieved Docs", time="@timestamp"
        ),
        renamed(run_id="session_id", stage="node", output="content", evidence="documents", time="ts"),
        [{"level": "info", "message": "step done", "data": record} for record in STAGES],
        [
            record | {"session_id": "s", "span_id": "1", "step": 1}
            for record in renamed(run_id="trace_id", stage="agent")
        ],
        [{"id": 7, "steps": renamed(run_id="ignored", stage="name")}],
        [{"runs": [{"run_id": "7", "stages": STAGES}]}],
    ],
    ids=["usual", "any case", "others", "wrapped", "more ids", "steps", "envelope"],
)
def test_home_made_names_just_work(write_jsonl, expected, records):
    reading = read(write_jsonl(records))

    assert (reading.hashes, reading.problems) == (expected, [])


@pytest.mark.parametrize(
    "content",
    [parquet(STAGES), as_csv(STAGES), "Nightly runs\n\n" + as_csv(renamed(stage="Agent"), ";")],
    ids=["Parquet", "CSV", "CSV with a title and semicolons"],
)
def test_stages_as_rows_of_a_table(tmp_path, expected, content):
    assert read(save(tmp_path / "runs.csv", content)).hashes == expected


def test_a_providers_response_that_was_logged_whole_gives_its_text(write_jsonl, expected):
    def logged(text):
        return {"model": "small-1", "choices": [{"message": {"role": "assistant", "content": text}}]}

    records = [
        record | {"response": logged(record["response"]), "context": None}
        for record in renamed(output="response")
    ]

    assert read(write_jsonl(records)).hashes == expected


def test_two_names_that_disagree_ask_for_the_setting_that_then_decides(write_jsonl, expected):
    path = write_jsonl([record | {"result": "ok"} for record in renamed(output="response")])

    assert read(path).problems[0].message == (
        "`response` and `result` could both be the `output` field. "
        'Choose one in snowcheck.toml: [input.fields] output = "response".'
    )
    assert read(path, fields={"output": "response"}).hashes == expected


def test_settings_map_any_other_name_and_reach_into_objects(cli, tmp_path):
    records = [
        {
            "job": r["run_id"],
            "who": r["stage"],
            "llm": {"choices": [{"text": r["output"]}]},
            "facts": r.get("evidence"),
        }
        for r in STAGES
    ]
    save(tmp_path / "log.jsonl", lines(records))
    unmapped = cli("audit", "log.jsonl", "--no-store")
    settings = (
        '[input.fields]\nrun_id = "job"\nstage = "who"\noutput = "llm.choices.0.text"\nevidence = "facts"\n'
    )
    save(tmp_path / "snowcheck.toml", settings)

    mapped = cli("audit", "log.jsonl", "--no-store", "--format", "json")

    assert (unmapped.code, "[input.fields]" in unmapped.err) == (2, True)
    assert (mapped.code, mapped.json["summary"]["errors"]) == (1, 1)


def test_an_empty_setting_turns_a_usual_name_off(write_jsonl):
    path = write_jsonl([STAGES[1] | {"context": {"user": "u1"}}])

    assert read(path, fields={"evidence": ""}).run.stages[0].evidence == ()


def test_a_setting_for_no_native_field_is_an_error(cli, tmp_path):
    save(tmp_path / "snowcheck.toml", '[input.fields]\nouput = "said"\n')

    result = cli("audit", save(tmp_path / "t.jsonl", lines(STAGES)))

    assert (result.code, "ouput" in result.err) == (2, True)


@pytest.mark.parametrize(
    "carry",
    [
        lambda line: {"timestamp": 1, "message": json.dumps(line)},
        lambda line: {"log": json.dumps(line) + "\n", "stream": "stdout"},
        lambda line: {"hits": {"total": 1, "hits": [{"_id": "1", "_source": line}]}},
    ],
    ids=["CloudWatch", "Docker", "Elasticsearch"],
)
def test_lines_are_taken_out_of_a_log_services_records(write_jsonl, expected, carry):
    assert read(write_jsonl(map(carry, STAGES))).hashes == expected


def test_a_message_that_is_json_stays_the_stages_output(write_jsonl):
    said = '{"request_id": 4}'

    assert read(write_jsonl([{"run": "r", "agent": "a", "message": said}])).run.stages[0].output == said


def test_what_pandas_and_databases_write_for_lists_and_missing_values(tmp_path, expected):
    first, second = STAGES
    printed = [
        first | {"evidence": repr(first["evidence"]), "upstream": "[]", "error": "False"},
        second | {"evidence": "NULL", "upstream": "['surveyor']", "task": "\\N", "error": "nan"},
    ]
    by_column = {key: {"0": first[key], "1": second.get(key)} for key in first}
    not_numbers = [first, second | dict.fromkeys(["evidence", "task", "final", "error"], float("nan"))]

    for content in (as_csv(printed), json.dumps(by_column), lines(not_numbers)):
        assert read(save(tmp_path / "runs", content)).hashes == expected


@pytest.mark.parametrize(
    "logged",
    [
        lambda text: {"type": "ai", "content": text, "id": "run-12ab", "usage_metadata": {"input_tokens": 9}},
        lambda text: [{"type": "thinking", "thinking": "About 9."}, {"type": "text", "text": text}],
    ],
    ids=["LangChain", "content blocks"],
)
def test_a_logged_message_gives_its_text(write_jsonl, expected, logged):
    records = [record | {"output": logged(record["output"])} for record in renamed(stage="agent")]

    assert read(write_jsonl(records)).hashes == expected


@pytest.mark.parametrize(
    "beside",
    [
        {"context": {"user_id": "u1", "attempt": 2}},
        {"documents": 5},
        {"chunks": "12"},
        {"retrieved": True},
        {"tool_calls": 3},
        {"tool_calls": ["search"]},
        {"tool_results": []},
    ],
    ids=str,
)
def test_a_count_or_a_loggers_context_is_no_source(write_jsonl, beside):
    [stage] = read(write_jsonl([STAGES[1] | beside])).run.stages

    assert (stage.evidence, stage.searched) == ((), False)


def test_upstream_may_be_step_ids_or_names_in_one_cell(write_jsonl):
    steps = [("a", []), ("b", []), ("c", ["s0"]), ("d", "a, b")]
    records = [
        {"run": "r", "id": f"s{number}", "agent": name, "output": "Done.", "depends_on": senders}
        for number, (name, senders) in enumerate(steps)
    ]

    stages = read(write_jsonl(records)).run.stages

    assert [stage.upstream for stage in stages] == [(), (), ("a",), ("a", "b")]


@pytest.mark.parametrize("key", ["step", "timestamp"])
def test_rows_in_no_order_are_put_in_order(write_jsonl, key):
    rows = [{"run": "r", "agent": name, "output": "Done.", key: 1_741_944_600 + ord(name)} for name in "bac"]
    rows[1]["question"] = "Why?"

    assert [stage.id for stage in read(write_jsonl(rows)).run.stages] == ["a", "b", "c"]


def test_empty_settings_make_a_file_one_run_of_one_agent(tmp_path):
    save(tmp_path / "monday.jsonl", lines([{"question": "How long?", "answer": "1,720 m"}]))
    save(tmp_path / "native.jsonl", lines(STAGES))

    runs = read(tmp_path, fields={"run_id": "", "stage": ""}).runs

    assert [(run.run_id, run.stages[0].id) for run in runs] == [("monday", "agent"), ("7", "surveyor")]
