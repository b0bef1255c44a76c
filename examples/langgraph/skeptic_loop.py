"""A LangGraph pipeline with a skeptic after every agent, and a fallback model.

pip install langgraph openai anthropic
python examples/langgraph/skeptic_loop.py --log gate.jsonl
snowcheck audit gate.jsonl --fail-on shipped
snowcheck slo
"""

import argparse
import os
import sys
import uuid
from dataclasses import dataclass
from typing import TypedDict

import anthropic
import openai
from langgraph.graph import END, START, StateGraph
from scripted_server import scripted_server

import snowcheck

PRIMARY, FALLBACK = "primary-large", "fallback-small"
TASK = "How did Fernhill Cannery's shipments move in 2025?"
LEDGER = {"id": "ledger", "text": "Fernhill Cannery shipped 4,600 crates in 2025 and 4,000 crates in 2024."}
JOBS = {
    "researcher": "List the figures that answer the question.",
    "analyst": "Work out the growth.",
    "writer": "Answer in one sentence.",
}
AGENTS = list(JOBS)


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    # Why the primary did not answer.
    error: Exception | None = None


class Models:
    """The fallback chain. Each provider is called in its own protocol: the other's path is a 404."""

    def __init__(self, primary: openai.OpenAI, fallback: anthropic.Anthropic) -> None:
        self._primary, self._fallback = primary, fallback

    def ask(self, system: str, prompt: str) -> Reply:
        user = {"role": "user", "content": prompt}
        try:
            answer = self._primary.chat.completions.create(
                model=PRIMARY, messages=[{"role": "system", "content": system}, user]
            )
        except (openai.RateLimitError, openai.InternalServerError, openai.APIConnectionError) as error:
            message = self._fallback.messages.create(
                model=FALLBACK, system=system, messages=[user], max_tokens=500
            )
            return Reply(
                "".join(block.text for block in message.content if block.type == "text"), FALLBACK, error
            )
        return Reply(answer.choices[0].message.content or "", PRIMARY)


class State(TypedDict, total=False):
    run_id: str
    # The last output that passed the gate. It is all that the next agent sees.
    passed: str
    agent: str
    prompt: str
    reply: Reply
    action: str
    feedback: str


def build_graph(models: Models, gate: snowcheck.Gate):
    def agent_node(name: str):
        def answer(state: State) -> State:
            parts = (TASK, state.get("passed", LEDGER["text"]), state.get("feedback"))
            prompt = "\n\n".join(filter(None, parts))
            return {
                "agent": name,
                "prompt": prompt,
                "reply": models.ask(f"You are the {name}. {JOBS[name]}", prompt),
            }

        return answer

    def skeptic(state: State) -> State:
        name, reply = state["agent"], state["reply"]
        decision = gate.check(
            state["run_id"],
            name,
            reply.text,
            pipeline="shipments",
            task=TASK,
            input=state["prompt"],
            evidence=[LEDGER] if name == AGENTS[0] else None,
            model=reply.model,
            requested_model=PRIMARY,
            error=reply.error,
            final=name == AGENTS[-1],
        )
        print(f"{decision.stage} ({reply.model}): {decision.action}")
        if decision.action == "pass":
            return {"action": "pass", "feedback": "", "passed": reply.text}
        print(decision.feedback)
        return {"action": decision.action, "feedback": decision.feedback}

    def route(state: State) -> str:
        if state["action"] == "pass":
            return [*AGENTS, END][AGENTS.index(state["agent"]) + 1]
        return state["agent"] if state["action"] == "retry" else "person"

    def person(state: State) -> State:
        """A real pipeline would open a ticket here, or wait with LangGraph's `interrupt`."""
        gate.finish(state["run_id"])
        print(f"Held for a person: {state['agent']}")
        return {}

    graph = StateGraph(State)
    for name in AGENTS:
        graph.add_node(name, agent_node(name))
        graph.add_edge(name, "skeptic")
    graph.add_node(skeptic)
    graph.add_node(person)
    graph.add_edge(START, AGENTS[0])
    graph.add_conditional_edges("skeptic", route, [*AGENTS, "person", END])
    graph.add_edge("person", END)
    return graph.compile()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--log", default="gate.jsonl", help="the gate's audit log")
    parser.add_argument("--max-retries", type=int, default=2)
    options = parser.parse_args()
    # Nothing leaves this machine: no LangSmith tracing, and no proxy between the clients and the server.
    os.environ.update(LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false", LANGCHAIN_TRACING_V2="false")
    os.environ.update(NO_PROXY="*", no_proxy="*")
    gate = snowcheck.Gate(log=options.log, max_retries=options.max_retries)
    with scripted_server() as address:
        # With the clients' own retries off, a 429 goes to the fallback at once.
        models = Models(
            openai.OpenAI(base_url=f"{address}/v1", api_key="unused", max_retries=0),
            anthropic.Anthropic(base_url=address, api_key="unused", max_retries=0),
        )
        state = build_graph(models, gate).invoke({"run_id": uuid.uuid4().hex})
    if state["action"] != "pass":
        return 1
    print(f"Answer: {state['passed']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
