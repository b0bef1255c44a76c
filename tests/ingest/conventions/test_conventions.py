"""One turn, as each convention spells it: an agent, a tool's result, and a model's answer."""

import json

import pytest

from tests.ingest.conventions.tracing import FOUND, LOG, TASK, indexed, prompts, said, sources, user

ASKED = [{"role": "user", "content": TASK}]
ANSWER = {"role": "assistant", "content": FOUND}
GENAI_AGENT = ("invoke_agent clerk", {"gen_ai.operation.name": "invoke_agent"})
GENAI_TOOL = (
    "execute_tool read_log",
    {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.result": LOG},
)
CHAT = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "large-1"}

# For each: the agent's, the tool's and the model's span, as (name, attributes, *events).
SPELLINGS = {
    "GenAI": (
        GENAI_AGENT,
        GENAI_TOOL,
        ("chat", CHAT | {"gen_ai.input.messages": [user(TASK)], "gen_ai.output.messages": [said(FOUND)]}),
    ),
    "GenAI details event": (
        GENAI_AGENT,
        GENAI_TOOL,
        (
            "chat",
            CHAT,
            (
                "gen_ai.client.inference.operation.details",
                {"gen_ai.input.messages": [user(TASK)], "gen_ai.output.messages": [said(FOUND)]},
            ),
        ),
    ),
    "GenAI 1.28": (
        GENAI_AGENT,
        GENAI_TOOL,
        ("chat", CHAT, ("gen_ai.user.message", {"content": TASK}), ("gen_ai.choice", {"message": ANSWER})),
    ),
    "GenAI 1.27": (
        GENAI_AGENT,
        GENAI_TOOL,
        (
            "chat",
            CHAT,
            ("gen_ai.content.prompt", {"gen_ai.prompt": ASKED}),
            ("gen_ai.content.completion", {"gen_ai.completion": [ANSWER]}),
        ),
    ),
    "OpenInference": (
        ("run", {"openinference.span.kind": "AGENT", "agent.name": "clerk"}),
        ("call", {"openinference.span.kind": "TOOL", "tool.name": "read_log", "output.value": LOG}),
        (
            "ChatCompletion",
            {
                "openinference.span.kind": "LLM",
                "llm.model_name": "large-1",
                **indexed("llm.input_messages", [{"message.role": "user", "message.content": TASK}]),
                "llm.output_messages.0.message.role": "assistant",
                "llm.output_messages.0.message.contents.0.message_content.text": FOUND,
            },
        ),
    ),
    "OpenLLMetry": (
        ("clerk.agent", {"traceloop.span.kind": "agent"}),
        ("read_log.tool", {"traceloop.span.kind": "tool", "traceloop.entity.output": json.dumps(LOG)}),
        (
            "openai.chat",
            {
                "llm.request.type": "chat",
                "gen_ai.request.model": "large-1",
                **indexed("gen_ai.prompt", ASKED),
                **indexed("gen_ai.completion", [ANSWER]),
            },
        ),
    ),
    "Vercel AI SDK": (
        ("ai.generateText", {"ai.operationId": "ai.generateText", "ai.telemetry.functionId": "clerk"}),
        ("ai.toolCall", {"ai.toolCall.name": "read_log", "ai.toolCall.result": json.dumps(LOG)}),
        (
            "ai.generateText.doGenerate",
            {"ai.model.id": "large-1", "ai.prompt.messages": ASKED, "ai.response.text": FOUND},
        ),
    ),
    "Google ADK": (
        ("agent_run [clerk]", {}),
        ("execute_tool read_log", {"gcp.vertex.agent.tool_response": {"result": LOG}}),
        (
            "call_llm",
            {
                "gen_ai.request.model": "large-1",
                "gcp.vertex.agent.llm_request": {"contents": [{"role": "user", "parts": [{"text": TASK}]}]},
                "gcp.vertex.agent.llm_response": {"content": {"role": "model", "parts": [{"text": FOUND}]}},
            },
        ),
    ),
    "older Pydantic AI": (
        ("agent run", {"agent_name": "clerk"}),
        ("running tool", {"gen_ai.tool.name": "read_log", "tool_response": LOG}),
        ("chat", CHAT | {"model_request_parameters": {}, "events": [*ASKED, {"message": ANSWER}]}),
    ),
    "any-agent": (
        GENAI_AGENT,
        ("execute_tool read_log", {"gen_ai.operation.name": "execute_tool", "gen_ai.output": LOG}),
        (
            "call_llm",
            CHAT
            | {"gen_ai.operation.name": "call_llm", "gen_ai.input.messages": ASKED, "gen_ai.output": FOUND},
        ),
    ),
    "Monocle": (
        ("invoke", {"span.type": "agentic.invocation", "entity.1.name": "clerk"}),
        (
            "invoke",
            {"span.type": "agentic.tool.invocation", "entity.1.name": "read_log"},
            ("data.output", {"response": LOG}),
        ),
        (
            "create",
            {"span.type": "inference", "entity.1.type": "inference.openai", "entity.2.name": "large-1"},
            ("data.input", {"input": TASK}),
            ("data.output", {"response": FOUND}),
        ),
    ),
    "Langfuse": (
        ("clerk", {"langfuse.observation.type": "agent"}),
        ("read_log", {"langfuse.observation.type": "tool", "langfuse.observation.output": LOG}),
        (
            "generation",
            {
                "langfuse.observation.type": "generation",
                "langfuse.observation.model.name": "large-1",
                "langfuse.observation.input": ASKED,
                "langfuse.observation.output": ANSWER,
            },
        ),
    ),
    "LangSmith": (
        ("clerk", {"langsmith.span.kind": "chain", "langsmith.metadata.langgraph_node": "clerk"}),
        ("read_log", {"langsmith.span.kind": "tool", "gen_ai.completion": {"output": LOG}}),
        (
            "ChatOpenAI",
            {
                "langsmith.span.kind": "llm",
                "langsmith.metadata.ls_model_name": "large-1",
                "gen_ai.prompt": {"messages": [[{"id": ["HumanMessage"], "kwargs": {"content": TASK}}]]},
                "gen_ai.completion": {"generations": [[{"message": {"type": "ai", "content": FOUND}}]]},
            },
        ),
    ),
    "MLflow": (
        ("clerk", {"mlflow.spanType": "AGENT"}),
        ("read_log", {"mlflow.spanType": "TOOL", "mlflow.spanOutputs": LOG}),
        (
            "Completions",
            {
                "mlflow.spanType": "CHAT_MODEL",
                "mlflow.spanInputs": {"model": "large-1", "messages": ASKED},
                "mlflow.spanOutputs": {"choices": [{"message": ANSWER}]},
            },
        ),
    ),
}


def as_text(attributes):
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}


@pytest.mark.parametrize("convention", SPELLINGS)
def test_every_convention_gives_the_same_stage(trace, convention):
    (agent, about), *inner = SPELLINGS[convention]
    with trace.inside(agent, about):
        for name, attributes, *events in inner:
            trace.span(name, as_text(attributes), events=[(event, as_text(held)) for event, held in events])

    [stage] = trace.run().stages

    assert (stage.name, stage.model, stage.output, stage.gaps) == ("clerk", "large-1", FOUND, ())
    assert (prompts(stage), sources(stage)) == ([TASK], [LOG])
    assert [item.tool for item in stage.evidence if item.tool] == ["read_log"]


@pytest.mark.parametrize(
    ("attributes", "events"),
    [
        ({"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": LOG}, []),
        ({"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": [{"content": LOG}]}, []),
        ({"mlflow.spanType": "RETRIEVER", "mlflow.spanOutputs": [{"page_content": LOG}]}, []),
        ({}, [("db.query.result", {"db.query.result.document": LOG})]),
    ],
    ids=["OpenInference", "GenAI", "MLflow", "OpenLLMetry"],
)
def test_retrieved_documents_are_sources(trace, attributes, events):
    with trace.agent("clerk"):
        trace.span("search", as_text(attributes), events=events)
        trace.chat(TASK, FOUND)

    assert sources(trace.run().stages[0]) == [LOG]


def test_indexes_are_sorted_as_numbers(trace):
    parts = [{"message_content.text": f"Line {number}."} for number in range(12)]
    output = dict(sorted(indexed("llm.output_messages.0.message.contents", parts).items()))
    trace.span("llm", {"llm.output_messages.0.message.role": "assistant", **output})

    assert trace.run().stages[0].output == "\n".join(f"Line {number}." for number in range(12))


def test_of_several_candidates_the_first_is_the_output(trace):
    candidates = json.dumps([said(FOUND), said("Another way to put it.")])
    trace.chat(TASK, None, {"gen_ai.request.choice.count": 2, "gen_ai.output.messages": candidates})

    assert trace.run().stages[0].output == FOUND


def test_reasoning_and_unknown_parts_are_no_output(trace):
    parts = [{"type": "reasoning", "content": "Perhaps 900?"}, {"type": "hologram"}, *said(FOUND)["parts"]]
    trace.chat(TASK, {"role": "assistant", "parts": parts})

    assert trace.run().stages[0].output == FOUND


def test_escapes_inside_nested_json_are_decoded(trace):
    trace.research(result=json.dumps(json.dumps({"harbour": "Tórshavn", "fare": "€40"})))

    assert sources(trace.run().stages[0]) == ['{"harbour": "Tórshavn", "fare": "€40"}']
