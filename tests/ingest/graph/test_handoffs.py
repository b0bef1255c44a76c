"""Who received whose output, what the stages are called, and which one gave the answer."""

import json
import random

import pytest

from tests.ingest.conventions.tracing import (
    FOUND,
    LOG,
    NOTE,
    TASK,
    asks,
    audit,
    errors,
    graph,
    returned,
    said,
    sources,
    text,
    user,
)
from tests.ingest.reading import read

PLAN = "Look at the ferry and at the bridge separately."
TOLLS = "Toll office. Vehicles over the bridge in May: 20,150."
BRIDGE = "The bridge carried 20,150 vehicles in May."
FAN = {"lead": set(), "clerk": {"lead"}, "warden": {"lead"}, "writer": {"clerk", "warden"}}


def workers(trace, parallel=True):
    begun = trace.clock
    trace.research("clerk", PLAN)
    trace.clock = begun if parallel else trace.clock
    trace.research("warden", PLAN, TOLLS, BRIDGE)


def fan_out(trace, parallel=True):
    with trace.inside("review"):
        trace.turn("lead", TASK, PLAN)
        workers(trace, parallel)
        trace.turn("writer", json.dumps({"findings": [FOUND, BRIDGE]}), NOTE)


@pytest.mark.parametrize("parallel", [True, False], ids=["side by side", "one after another"])
def test_workers_that_did_not_hear_each_other_are_no_chain(trace, parallel):
    fan_out(trace, parallel)

    assert graph(trace.run()) == FAN


def test_without_any_text_the_graph_follows_from_time(trace):
    fan_out(trace)
    for span in trace.spans:
        span["attributes"] = {
            key: value for key, value in span["attributes"].items() if "messages" not in key
        }

    assert graph(trace.run()) == FAN


def test_the_order_of_the_spans_changes_nothing(trace):
    fan_out(trace)
    expected = read(trace.save()).hashes
    for seed in range(5):
        random.Random(seed).shuffle(trace.spans)
        assert read(trace.save()).hashes == expected


def test_a_worker_whose_answer_was_left_out_is_not_upstream(trace):
    trace.turn("lead", TASK, PLAN)
    workers(trace)
    trace.turn("writer", FOUND, NOTE)

    assert graph(trace.run())["writer"] == {"clerk"}


@pytest.mark.parametrize("spans", ["nested", "beside", "absent"])
def test_an_agent_called_as_a_tool_is_a_stage_and_its_answer_no_source(trace, spans):
    request = asks(("d1", "delegate_to_clerk", {"request": PLAN}))
    with trace.agent("lead"):
        trace.chat(TASK, request)
        if spans == "nested":
            with trace.using("delegate_to_clerk", FOUND, "d1"):
                trace.research("clerk", PLAN)
        elif spans == "beside":
            trace.research("clerk", PLAN)
        trace.chat([user(TASK), request, returned("d1", FOUND)], NOTE)

    run = trace.run()

    assert graph(run) == {"lead": set(), "clerk": {"lead"}, "lead#2": {"lead", "clerk"}}
    assert [stage.output for stage in run.stages] == [PLAN, FOUND, NOTE]
    assert sources(run.stages[2]) == []


def test_an_error_crosses_an_orchestrator_that_relays_it(cli, trace):
    first, second = asks(("d1", "ferries", {"request": PLAN})), asks(("d2", "prose", {"facts": FOUND}))
    history = [user(TASK), first, returned("d1", FOUND), second, returned("d2", NOTE)]
    with trace.agent("lead"):
        trace.chat(history[:1], first)
        with trace.using("ferries", FOUND, "d1"):
            trace.research("clerk", PLAN)
        trace.chat(history[:3], second)
        with trace.using("prose", NOTE, "d2"):
            trace.turn("writer", FOUND, NOTE)
        trace.chat(history, NOTE)

    [error] = errors(audit(cli, trace.save()))

    assert (error["origin"], error["shipped"]) == ("clerk", True)
    assert [tuple(crossing[key] for key in ("from", "to", "outcome")) for crossing in error["crossings"]] == [
        ("clerk", "lead#2", "escaped"),
        ("lead#2", "writer", "escaped"),
        ("writer", "lead#3", "escaped"),
    ]


def test_a_handoff_passes_control_and_is_no_evidence(trace):
    request = asks(("h", "transfer_to_writer", {}))
    with trace.agent("lead"):
        trace.chat(TASK, request)
        trace.tool("transfer_to_writer", '{"assistant": "writer"}', "h")
    trace.turn("writer", [user(TASK), request, returned("h", '{"assistant": "writer"}')], NOTE)

    run = trace.run()

    assert graph(run) == {"lead": set(), "writer": {"lead"}}
    assert [sources(stage) for stage in run.stages] == [[], []]


def test_a_loop_unrolls(trace):
    objection = "Please count the crossings again."
    trace.turn("writer", TASK, FOUND)
    trace.turn("critic", FOUND, objection)
    trace.turn("writer", [user(TASK), said(FOUND), user(objection)], NOTE)

    assert graph(trace.run()) == {"writer": set(), "critic": {"writer"}, "writer#2": {"writer", "critic"}}


def test_parallel_runs_of_one_agent_keep_their_own_evidence(trace):
    trace.research("clerk", "Report on the bridge.", TOLLS, BRIDGE)
    trace.clock = 0
    trace.research("clerk")

    assert {stage.output: TOLLS in sources(stage) for stage in trace.run().stages} == {
        BRIDGE: True,
        FOUND: False,
    }


def test_the_final_stage_is_the_one_behind_the_output_of_the_root(cli, trace):
    with trace.inside("review", {"output.value": NOTE}):
        trace.research()
        trace.turn("writer", FOUND, NOTE)
        trace.turn("titler", NOTE, "A month on the water")

    assert [stage.id for stage in trace.run().stages if stage.final] == ["writer"]
    assert [error["shipped"] for error in errors(audit(cli, trace.path))] == [True]


def test_calls_outside_any_agent_are_named_by_their_span_or_their_prompt(trace):
    with trace.inside("review"):
        with trace.inside("gather_facts"):
            trace.chat([text("system", "Be exact."), user(TASK)], FOUND)
        trace.chat([text("system", "You are a copy editor. Be brief."), user(FOUND)], NOTE)

    assert graph(trace.run()) == {"gather_facts": set(), "copy editor": {"gather_facts"}}


def test_a_trace_with_no_model_turn_is_no_run(trace):
    trace.span("create_agent clerk", {"gen_ai.operation.name": "create_agent", "gen_ai.agent.name": "clerk"})
    trace.span("embeddings", {"gen_ai.operation.name": "embeddings", "gen_ai.request.model": "vector-1"})

    assert read(trace.save()).runs == []


def test_an_orchestrator_without_model_spans_is_split_at_each_round_of_delegations(trace):
    def delegate(name, request, answer, source=None):
        with trace.using(f"delegate_to_{name}", answer) as span:
            span["attributes"]["gen_ai.tool.call.arguments"] = json.dumps({"request": request})
            if source:
                trace.tool("read_log", source)

    with trace.agent("lead", {"gen_ai.output.messages": json.dumps([said(NOTE)])}):
        begun = trace.clock
        delegate("clerk", PLAN, FOUND, LOG)
        trace.clock = begun + 1
        delegate("warden", PLAN, BRIDGE, TOLLS)
        delegate("writer", FOUND, NOTE)

    stages = {stage.id: stage for stage in trace.run().stages}

    assert list(stages) == ["lead", "clerk", "warden", "lead#2", "writer", "lead#3"]
    assert [sources(stages[name]) for name in ("lead", "clerk", "warden")] == [[], [LOG], [TOLLS]]
    assert (stages["lead#2"].output, stages["writer"].upstream) == (FOUND, ("lead#2",))


def test_a_wide_fan_out_has_one_stage_for_each_worker(trace):
    for number in range(210):
        trace.clock = 0
        trace.research(task=f"Look at berth {number}.")

    assert len(trace.run().stages) == 210


def test_an_agent_that_gives_its_own_answer_is_no_mere_wrapper_round_its_workers(trace):
    def agent(name, answer):
        about = {"mlflow.spanType": "AGENT", "agent_name": "ToolCallingAgent", "name": name}
        return trace.inside("run", about | {"mlflow.spanOutputs": json.dumps({"_value": answer})})

    with agent("lead", NOTE):
        with agent("clerk", FOUND):
            trace.tool("read_log", LOG)
        trace.tool("FinalAnswerTool.__call__", NOTE)

    stages = trace.run().stages

    assert [(stage.id, stage.output, sources(stage)) for stage in stages] == [
        ("lead", None, []),
        ("clerk", FOUND, [LOG]),
        ("lead#2", NOTE, []),
    ]
