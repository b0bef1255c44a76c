"""A real LangGraph pipeline on a scripted model. The test puts the manual's export lines before it."""

import operator
from typing import Annotated, TypedDict

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openinference.instrumentation.langchain import LangChainInstrumentor

from tests.ingest.frameworks.recorders import story


class State(TypedDict):
    task: str
    plan: str
    findings: Annotated[list[str], operator.add]
    note: str


def scripted(*replies):
    return GenericFakeChatModel(messages=iter(replies))


def over_its_limit():
    raise RuntimeError("Error code: 429 - too many requests")
    yield


def worker(plant, role, finding):
    request = AIMessage(
        "", tool_calls=[{"id": f"call-{plant}", "name": "read_log", "args": {"plant": plant}}]
    )
    model = scripted(request, finding)
    loop = StateGraph(MessagesState).add_node("tools", ToolNode([tool(story.read_log)]))
    loop.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    loop.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")

    def work(state):
        done = loop.compile().invoke({"messages": [("system", role), ("user", state["plan"])]})
        return {"findings": [done["messages"][-1].content]}

    return work


def review(edit):
    """`edit` is applied to what the models say about the Arden plant."""

    def lead(state):
        return {
            "plan": scripted(story.PLAN).invoke([("system", story.LEAD), ("user", state["task"])]).content
        }

    def writer(state):
        model = GenericFakeChatModel(messages=over_its_limit()).with_fallbacks([scripted(edit(story.NOTE))])
        return {"note": model.invoke([("system", story.WRITER), ("user", str(state["findings"]))]).content}

    graph = StateGraph(State).add_node(lead).add_node(writer).add_edge(START, "lead")
    graph.add_node("arden", worker("arden", story.ARDEN, edit(story.FROM_ARDEN))).add_edge("lead", "arden")
    graph.add_node("brook", worker("brook", story.BROOK, story.FROM_BROOK)).add_edge("lead", "brook")
    graph.add_edge(["arden", "brook"], "writer").compile().invoke({"task": story.TASK})


LangChainInstrumentor().instrument()
review(lambda text: text)
review(lambda text: text.replace("7,940", "7,430").replace("13,060", "12,550"))
