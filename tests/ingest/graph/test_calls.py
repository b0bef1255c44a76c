"""Calls that failed, were recorded twice, or left no output."""

import json

import pytest

from tests.ingest.conventions.tracing import (
    FOUND,
    LOG,
    NOTE,
    TASK,
    audit,
    errors,
    graph,
    prompts,
    said,
    sources,
    text,
    user,
)

LIMITED = "Error code: 429 - 30000 tokens a minute"


def failures(stage):
    return [(call.model, call.cause) for call in stage.failed_calls]


def second_recording(answer=FOUND):
    values = {"input.value": TASK, "output.value": answer, "llm.model_name": "large-1"}
    return {"openinference.span.kind": "LLM", **values}


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (LIMITED, "rate_limit"),
        ("Request timed out", "outage"),
        ("HTTP 404", "not_found"),
        ("Bad key", "other"),
    ],
)
def test_a_fallback_to_another_model_is_one_stage(trace, message, cause):
    with trace.agent("clerk"):
        trace.chat(TASK, None, error=message)
        trace.chat(TASK, FOUND, model="small-1")

    [stage] = trace.run().stages

    assert (stage.output, stage.model, stage.requested_model) == (FOUND, "small-1", "large-1")
    assert (failures(stage), prompts(stage), stage.gaps) == ([("large-1", cause)], [TASK], ())


def test_a_failed_attempt_inside_the_span_of_the_call_that_answered(trace):
    with trace.agent("clerk"), trace.chatting(TASK, FOUND, model="small-1"):
        trace.chat(None, None, error=LIMITED)

    [stage] = trace.run().stages

    assert (stage.model, failures(stage)) == ("small-1", [("large-1", "rate_limit")])


@pytest.mark.parametrize("responder", [{}, {"gen_ai.response.model": "large-1-2025-03-01"}])
def test_a_retry_is_no_failover_whether_or_not_the_responder_is_named(trace, responder):
    with trace.agent("clerk"):
        trace.chat(TASK, None, error=LIMITED)
        trace.chat(TASK, FOUND, responder)

    [stage] = trace.run().stages

    assert stage.model == stage.requested_model == responder.get("gen_ai.response.model", "large-1")


def test_an_agent_whose_calls_all_failed_hands_nothing_on(trace):
    trace.research()
    trace.turn("checker", FOUND, None, error="503 Service Unavailable")
    trace.turn("writer", FOUND, NOTE)

    run = trace.run()

    assert graph(run) == {"clerk": set(), "checker": {"clerk"}, "writer": {"clerk"}}
    assert (run.stages[1].output, failures(run.stages[1])) == (None, [("large-1", "outage")])


def test_a_call_recorded_inside_its_twin_counts_once(cli, trace):
    with trace.agent("clerk"):
        trace.tool("read_log", LOG)
        with trace.chatting(TASK, FOUND):
            trace.span("ChatCompletion", second_recording(), scope="provider")

    assert graph(trace.run()) == {"clerk": set()}
    assert [len(error["occurrences"]) for error in errors(audit(cli, trace.save()))] == [1]


@pytest.mark.parametrize("by", ["output", "response id"])
def test_a_call_recorded_beside_its_twin_counts_once(trace, by):
    known = {"gen_ai.response.id": "r-1"} if by == "response id" else {}
    with trace.agent("clerk"):
        first = trace.chat(TASK, FOUND, known)
    twin = trace.chat(TASK, None if known else FOUND, known, scope="provider")
    twin |= {"start": first["start"] + 10, "end": first["end"] - 10}

    assert [(stage.id, stage.output) for stage in trace.run().stages] == [("clerk", FOUND)]


def test_parallel_workers_that_agree_are_no_twins(trace):
    for name in ("first", "second"):
        trace.clock = 0
        trace.turn(name, TASK, FOUND)

    assert graph(trace.run()) == {"first": set(), "second": set()}


def test_a_tool_recorded_twice_is_one_source(trace):
    with trace.agent("clerk"):
        with trace.using("read_log", None):
            trace.span("read_log", {"openinference.span.kind": "TOOL", "output.value": LOG}, scope="other")
        trace.chat(TASK, FOUND)

    [stage] = trace.run().stages

    assert (sources(stage), stage.gaps) == ([LOG], ())


def test_a_streamed_answer_is_recovered_from_its_agent(trace):
    with trace.agent("clerk", {"gen_ai.output.messages": json.dumps([said(FOUND)])}):
        trace.chat(TASK, None)

    assert trace.run().stages[0].output == FOUND


def test_a_streamed_answer_is_recovered_from_the_next_history(trace):
    trace.research(answer=None)
    trace.turn("writer", [user(TASK), said(FOUND), user("Write it up.")], NOTE)

    assert [(stage.output, stage.upstream) for stage in trace.run().stages] == [
        (FOUND, ()),
        (NOTE, ("clerk",)),
    ]


def test_the_words_of_an_unobserved_stage_do_not_become_evidence(cli, trace):
    trace.research(answer=None)
    trace.turn("writer", f"Write up: {FOUND}", NOTE)

    clerk, writer = trace.run().stages

    assert (clerk.output, [gap.part for gap in clerk.gaps]) == (None, ["output"])
    assert (writer.upstream, writer.evidence) == (("clerk",), ())
    assert audit(cli, trace.path).json["runs"][0]["claims"]["supported"] == 0


@pytest.mark.parametrize(("status", "expected"), [(200, []), (429, [("large-1", "rate_limit")])])
def test_only_a_bad_http_status_is_a_failure(trace, status, expected):
    trace.chat(TASK, None, {"http.response.status_code": status})

    assert failures(trace.run().stages[0]) == expected


def test_parallel_calls_that_only_share_a_response_id_are_no_twins(trace):
    for name in ("first", "second"):
        trace.clock = 0
        trace.turn(
            name, [text("system", f"Go {name}."), user(TASK)], FOUND, attributes={"gen_ai.response.id": "1"}
        )

    assert graph(trace.run()) == {"first": set(), "second": set()}
