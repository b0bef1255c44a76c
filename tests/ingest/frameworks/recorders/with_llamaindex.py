from harness import MODEL, provider, record

# isort: split
import asyncio

import story
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.llms.openai import OpenAI
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor

LlamaIndexInstrumentor().instrument()


def agent(name, prompt, tools=()):
    return FunctionAgent(
        name=name, description=name, system_prompt=prompt, tools=list(tools), llm=OpenAI(MODEL)
    )


def team():
    tools = [story.read_log]
    return (
        agent("arden", story.ARDEN, tools),
        agent("brook", story.BROOK, tools),
        agent("writer", story.WRITER),
    )


async def fan_out():
    *workers, writer = team()
    with provider.get_tracer("app").start_as_current_span("review"):
        plan = str(await agent("lead", story.LEAD).run(story.TASK))
        found = await asyncio.gather(*(worker.run(plan) for worker in workers))
        await writer.run("\n".join(map(str, found)))


async def as_tools():
    def as_tool(member):
        async def ask(request: str) -> str:
            return str(await member.run(request))

        return FunctionTool.from_defaults(async_fn=ask, name=f"ask_{member.name}")

    await agent("lead", story.LEAD, map(as_tool, team())).run(story.TASK)


async def relay():
    await AgentWorkflow(list(team()), root_agent="arden").run(story.TASK)


def handing(replies, to_agent):
    return [*replies[:-1], [("handoff", {"to_agent": to_agent, "reason": replies[-1]})]]


record("llamaindex", fan_out, story.FAN_OUT)
record("llamaindex", as_tools, story.AS_TOOLS)
onward = {story.ARDEN: "brook", story.BROOK: "writer"}
record(
    "llamaindex", relay, story.WORKERS | {key: handing(story.WORKERS[key], to) for key, to in onward.items()}
)
