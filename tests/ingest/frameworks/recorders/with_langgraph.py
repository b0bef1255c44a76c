from harness import MODEL, URL, VARIANT, provider, record

# isort: split
import operator
import os
from typing import Annotated, TypedDict

import story
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import Send

CONFIG = {}
if VARIANT == "openllmetry":
    from opentelemetry.instrumentation.langchain import LangchainInstrumentor

    LangchainInstrumentor().instrument()
elif VARIANT == "langfuse":
    from langfuse import Langfuse
    from langfuse.langchain import CallbackHandler
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    os.environ |= {"LANGFUSE_PUBLIC_KEY": "unused", "LANGFUSE_SECRET_KEY": "unused"}
    Langfuse(base_url=URL, tracer_provider=provider, span_exporter=InMemorySpanExporter())
    CONFIG = {"callbacks": [CallbackHandler()]}
else:
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()

model = ChatOpenAI(model=MODEL)
agents = {
    "arden": create_agent(model, [story.read_log], system_prompt=story.ARDEN, name="arden"),
    "brook": create_agent(model, [story.read_log], system_prompt=story.BROOK, name="brook"),
    "writer": create_agent(model, system_prompt=story.WRITER, name="writer"),
}


class State(TypedDict):
    task: str
    plan: str
    findings: Annotated[list[str], operator.add]
    note: str


def ask(agent, request):
    return agent.invoke({"messages": [("user", request)]})["messages"][-1].content


def lead(state):
    return {"plan": model.invoke([("system", story.LEAD), ("user", state["task"])]).content}


def writer(state):
    return {"note": model.invoke([("system", story.WRITER), ("user", "\n".join(state["findings"]))]).content}


def fan_out():
    graph = StateGraph(State).add_node(lead).add_node(writer).add_edge(START, "lead")
    for name in ("arden", "brook"):
        graph.add_node(name, lambda state, name=name: {"findings": [ask(agents[name], state["plan"])]})
        graph.add_edge("lead", name)
    graph.add_edge(["arden", "brook"], "writer").compile().invoke({"task": story.TASK}, CONFIG)


def one_worker_node():
    """One node, sent to twice, that reads the log in code."""

    def worker(job):
        log = tool(story.read_log).invoke({"plant": job["plant"]})
        return {
            "findings": [model.invoke([("system", job["role"]), ("user", f"{job['plan']}\n{log}")]).content]
        }

    def jobs(state):
        roles = {"arden": story.ARDEN, "brook": story.BROOK}
        return [Send("worker", {"plant": plant, "role": role, **state}) for plant, role in roles.items()]

    graph = StateGraph(State).add_node(lead).add_node(worker).add_node(writer).add_edge(START, "lead")
    graph.add_conditional_edges("lead", jobs).add_edge("worker", "writer")
    graph.compile().invoke({"task": story.TASK}, CONFIG)


def as_tools():
    def as_tool(name):
        return tool(f"ask_{name}", description=name)(lambda request: ask(agents[name], request))

    lead = create_agent(model, list(map(as_tool, agents)), system_prompt=story.LEAD, name="lead")
    ask(lead.with_config(CONFIG), story.TASK)


def handoffs():
    from langgraph_supervisor import create_supervisor

    graph = create_supervisor(list(agents.values()), model=model, prompt=story.LEAD, supervisor_name="lead")
    ask(graph.compile().with_config(CONFIG), story.TASK)


record("langgraph", fan_out, story.FAN_OUT)
record("langgraph", as_tools, story.AS_TOOLS)
record("langgraph", one_worker_node, {key: replies[-1:] for key, replies in story.FAN_OUT.items()})
record(
    "langgraph", handoffs, {story.LEAD: [*([(name, {})] for name in agents), story.ANSWER], **story.WORKERS}
)
