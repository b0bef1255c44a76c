"""What a trace lost is never held against a model, and never passed as checked."""

import json

import pytest

from tests.ingest.conventions.tracing import (
    FOUND,
    LOG,
    TASK,
    asks,
    audit,
    errors,
    indexed,
    prompts,
    remedies,
    returned,
    said,
    sources,
    user,
)

# The log says nothing of it, so that it is an error exactly if the evidence is whole.
ABSENT = "Fuel for the month cost $91,400."
HISTORY = [{"message.role": "user", "message.content": f"Remark {letter}."} for letter in "abcdef"]


def verdict(cli, trace):
    result = audit(cli, trace.save())
    [run] = result.json["runs"]
    return "error" if errors(result) else "unchecked" if run["claims"]["unchecked"] else "other"


def flattened(trace, attributes, **more):
    answer = {
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": ABSENT,
    }
    with trace.agent("clerk"):
        trace.tool("read_log", LOG)
        trace.span("llm", attributes | answer, **more)


def test_with_whole_evidence_the_absent_figure_is_an_error(cli, trace):
    flattened(trace, indexed("llm.input_messages", HISTORY))

    assert verdict(cli, trace) == "error"


@pytest.mark.parametrize(("kept", "dropped"), [(slice(8), 4), (slice(6, None), 0)], ids=["newest", "oldest"])
def test_attributes_past_the_count_limit(cli, trace, kept, dropped):
    attributes = dict(list(indexed("llm.input_messages", HISTORY).items())[kept])
    flattened(trace, attributes, droppedAttributesCount=dropped)

    assert verdict(cli, trace) == "unchecked"
    assert "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT" in remedies(trace.run().stages[0])


def test_the_raw_request_makes_up_for_flattened_messages_that_were_lost(trace):
    request = {"messages": [{"role": "user", "content": one["message.content"]} for one in HISTORY]}
    kept = dict(list(indexed("llm.input_messages", HISTORY).items())[6:])
    flattened(trace, kept | {"input.value": json.dumps(request)})

    [stage] = trace.run().stages
    assert (len(prompts(stage)), stage.gaps) == (len(HISTORY), ())


def test_messages_cut_inside_a_json_string_keep_their_beginning(cli, trace):
    sent = json.dumps([{"role": "user", "content": f"{LOG} {'Calm seas. ' * 200}"}])[:1028]
    attributes = {"ai.model.id": "large-1", "ai.prompt.messages": sent, "ai.response.text": ABSENT}
    trace.span("ai.generateText.doGenerate", attributes)

    [stage] = trace.run().stages
    assert prompts(stage)[0].startswith(LOG)
    assert "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT" in remedies(stage)
    assert verdict(cli, trace) == "unchecked"


def test_plain_text_that_stops_at_a_round_length_was_cut(cli, trace):
    with trace.agent("clerk"):
        trace.tool("read_log", f"{LOG} {'Calm seas. ' * 200}"[:1024])
        trace.chat(TASK, ABSENT)

    assert verdict(cli, trace) == "unchecked"


@pytest.mark.parametrize(
    ("result", "remedy"),
    [
        ("__REDACTED__", "OPENINFERENCE_HIDE"),
        ("<elided>", "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS"),
        (f"{LOG}...[truncated]", "size limit"),
        ("[TRUNCATED: Field exceeded size limit]", "OTLP file exporter"),
        ("<fully masked due to failed mask function>", "mask="),
        ("<not serializable object of type: Table>", "JSON values"),
        ("[Scrubbed due to 'session']", "scrubbing=False"),
    ],
)
def test_a_mark_of_hidden_content_names_its_setting(cli, trace, result, remedy):
    trace.research(result=result, answer=ABSENT)

    assert remedy in remedies(trace.run().stages[0])
    assert verdict(cli, trace) == "unchecked"


def test_what_is_left_of_cut_evidence_still_contradicts(cli, trace):
    trace.research(result=f"{LOG}...[truncated]")

    assert [error["expected"] for error in errors(audit(cli, trace.save()))] == ["612"]


def test_spans_with_no_text_are_never_a_clean_trace(cli, trace):
    trace.turn("clerk", None, None)

    result = audit(cli, trace.save(), "--fail-on", "never")

    assert (result.code, result.json["summary"]["unchecked_runs"]) == (2, 1)
    assert "CAPTURE_MESSAGE_CONTENT=SPAN_ONLY" in remedies(trace.run().stages[0])


@pytest.mark.parametrize(("tool_span", "expected"), [(True, "error"), (False, "unchecked")])
def test_an_input_that_kept_only_the_last_of_parallel_results(cli, trace, tool_span, expected):
    request = asks(("a", "read_log", {}), ("b", "read_weather", {}))
    with trace.agent("clerk"):
        trace.chat(TASK, request)
        if tool_span:
            trace.tool("read_log", LOG, "a")
        trace.chat([user(TASK), request, returned("b", "Calm all month.")], ABSENT)

    assert sources(trace.run().stages[0]) == [LOG] * tool_span + ["Calm all month."]
    assert verdict(cli, trace) == expected


def test_a_document_recorded_without_its_text(cli, trace):
    with trace.agent("clerk"):
        found = json.dumps([{"id": "log-5", "score": 0.9}])
        trace.span("retrieval", {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": found})
        trace.chat(TASK, ABSENT)

    assert verdict(cli, trace) == "unchecked"


def test_a_picture_in_the_prompt_may_hold_the_figure(cli, trace):
    picture = {"role": "user", "parts": [{"type": "uri", "uri": "file:///receipt.png"}]}
    with trace.agent("clerk"):
        trace.tool("read_log", LOG)
        trace.chat([user(TASK), picture], ABSENT)

    assert verdict(cli, trace) == "unchecked"


def test_a_search_that_found_nothing_is_complete_evidence(cli, trace):
    trace.research(result="[]", answer=ABSENT)

    assert verdict(cli, trace) == "error"


@pytest.mark.parametrize("parent", [None, "feedfacefeedface"], ids=["no parent", "dangling parent"])
def test_a_tool_span_outside_the_tree_is_attached_by_its_call_id(trace, parent):
    with trace.agent("clerk"):
        trace.chat(TASK, asks(("a", "read_log", {})))
        trace.tool("read_log", LOG, "a")["parent_id"] = parent
        trace.chat(TASK, FOUND)

    [stage] = trace.run().stages
    assert sources(stage) == [LOG]
    assert [(gap.part, "inferred" in gap.cause) for gap in stage.gaps] == [("structure", True)]


@pytest.mark.parametrize(("tool_span", "expected"), [(True, "error"), (False, "unchecked")])
def test_empty_model_spans_are_made_up_for_by_the_agent_and_its_tools(cli, trace, tool_span, expected):
    held = {"gen_ai.input.messages": [user(TASK)], "gen_ai.output.messages": [said(ABSENT)]}
    with trace.agent("clerk", {key: json.dumps(value) for key, value in held.items()}):
        trace.chat(None, None)
        if tool_span:
            trace.tool("read_log", LOG)
        trace.chat(None, None)

    assert prompts(trace.run().stages[0]) == [TASK]
    assert verdict(cli, trace) == expected


@pytest.mark.parametrize(
    "attributes",
    [
        {"llm.input_messages.0.message.role": "user", "llm.output_messages.0.message.role": "assistant"},
        {"llm.request.type": "chat", "gen_ai.prompt.0.role": "user", "gen_ai.completion.0.role": "assistant"},
    ],
    ids=["OpenInference", "OpenLLMetry"],
)
def test_messages_of_which_only_the_role_is_left_were_not_recorded(trace, attributes):
    trace.span("llm", attributes)

    [stage] = trace.run().stages

    assert (stage.output, stage.evidence, [gap.part for gap in stage.gaps]) == (
        None,
        (),
        ["output", "evidence"],
    )
