import pytest

from tests.ingest.conventions.tracing import FOUND, NOTE, TASK, Trace
from tests.ingest.frameworks.manual import block

STAGE = {"run_id": "r1", "stage": "clerk", "output": FOUND}


@pytest.fixture
def trace(tmp_path):
    return Trace(tmp_path)


def words(text):
    return " ".join(text.split())


def test_it_prints_what_the_manual_shows(cli, trace):
    trace.research(result="__REDACTED__")
    with trace.agent("writer"):
        trace.chat(FOUND, None, error="Error code: 429")
        trace.chat(FOUND, NOTE, model="small-1")

    result = cli("doctor", trace.save())

    assert (result.code, words(result.out)) == (0, words(block("text", "Format")))


def test_a_whole_trace_lacks_nothing_and_its_text_is_not_shown(cli, trace):
    trace.research()

    out = cli("doctor", trace.save()).out

    assert out.endswith("1 of 1 run can be checked. Nothing is missing.\n")
    assert "crossings" not in out


def test_a_trace_without_content_exits_2_with_the_setting(cli, trace):
    trace.turn("clerk", None, None)

    result = cli("doctor", trace.save())

    assert result.code == 2
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY" in result.out
    assert "Nothing can be checked" in result.out


def test_evidence_from_a_file_mends_a_run_without_sources(cli, write_jsonl, tmp_path):
    path = write_jsonl([STAGE | {"task": TASK}])
    (tmp_path / "log.txt").write_text("Crossings: 612")

    assert "prompts but no sources" in cli("doctor", path).out
    assert "Nothing is missing" in cli("doctor", path, "--evidence", "log.txt").out


def test_an_unreadable_line_is_shown_beside_the_readable_runs(cli, write_jsonl):
    path = write_jsonl([STAGE | {"task": TASK}])
    path.write_text(path.read_text() + '{"run_id": "r2", "sta')

    result = cli("doctor", path.name)

    assert result.code == 2
    assert "traces.jsonl:2" in result.out
    assert "Run r1" in result.out


def test_an_empty_folder_exits_2(cli, tmp_path):
    result = cli("doctor", tmp_path)

    assert (result.code, "No run was found" in result.out) == (2, True)


def test_many_runs_are_grouped_by_shape_and_one_can_be_picked(cli, write_jsonl):
    path = write_jsonl(
        STAGE | {"run_id": f"r{n:03}", "stage": f"s{n % 10}", "task": TASK} for n in range(100)
    )

    out = cli("doctor", path).out

    assert out.count("and 9 more of this shape") == 5
    assert "Not shown: 50 runs" in out
    assert "Run r099" in cli("doctor", path, "--run", "r099").out
    assert cli("doctor", path, "--run", "x").code == 2


def test_a_name_cannot_write_to_the_terminal(cli, write_jsonl):
    out = cli("doctor", write_jsonl([STAGE | {"stage": "[red]a\x1b[2J"}])).out

    assert "[red]a" in out
    assert "\x1b" not in out
