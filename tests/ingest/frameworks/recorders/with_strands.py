from harness import MODEL, VARIANT, record

# isort: split
import os

import story
from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.multiagent import GraphBuilder

if VARIANT == "latest":
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"


def agent(name, prompt, tools=()):
    model = OpenAIModel(model_id=MODEL)
    return Agent(model, name=name, system_prompt=prompt, tools=list(tools), callback_handler=None)


def team():
    tools = [tool(story.read_log)]
    return (
        agent("arden", story.ARDEN, tools),
        agent("brook", story.BROOK, tools),
        agent("writer", story.WRITER),
    )


def fan_out():
    graph = GraphBuilder()
    for member in (agent("lead", story.LEAD), *team()):
        graph.add_node(member, member.name)
    for worker in ("arden", "brook"):
        graph.add_edge("lead", worker)
        graph.add_edge(worker, "writer")
    graph.build()(story.TASK)


def as_tools():
    def as_tool(member):
        @tool(name=f"ask_{member.name}", description=member.name)
        def ask(request: str) -> str:
            return str(member(request))

        return ask

    agent("lead", story.LEAD, map(as_tool, team()))(story.TASK)


record("strands", fan_out, story.FAN_OUT)
record("strands", as_tools, story.AS_TOOLS)
