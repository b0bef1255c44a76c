from harness import MODEL, provider, record

# isort: split
import story
from agent_framework import Agent
from agent_framework.observability import enable_instrumentation
from agent_framework.openai import OpenAIChatCompletionClient
from agent_framework.orchestrations import ConcurrentBuilder

enable_instrumentation(enable_sensitive_data=True)


def agent(name, instructions, tools=()):
    return Agent(OpenAIChatCompletionClient(model=MODEL), instructions, name=name, tools=list(tools))


def team():
    tools = [story.read_log]
    return (
        agent("arden", story.ARDEN, tools),
        agent("brook", story.BROOK, tools),
        agent("writer", story.WRITER),
    )


async def fan_out():
    *workers, writer = team()

    async def write(results):
        return (await writer.run("\n".join(result.agent_response.text for result in results))).text

    with provider.get_tracer("app").start_as_current_span("review"):
        plan = await agent("lead", story.LEAD).run(story.TASK)
        await ConcurrentBuilder(participants=workers).with_aggregator(write).build().run(plan.text)


async def as_tools():
    await agent("lead", story.LEAD, (member.as_tool() for member in team())).run(story.TASK)


record("agent_framework", fan_out, story.FAN_OUT)
record("agent_framework", as_tools, story.AS_TOOLS)
