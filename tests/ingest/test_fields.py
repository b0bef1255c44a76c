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
