from harness import MODEL, provider, record

# isort: split
import asyncio
import os

os.environ["SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS_SENSITIVE"] = "true"

import story
from semantic_kernel.agents import ChatCompletionAgent
from semantic_kernel.connectors.ai.open_ai import OpenAIChatCompletion
from semantic_kernel.functions import kernel_function


class Logs:
    read_log = staticmethod(kernel_function(story.read_log))


def agent(name, instructions, plugins=()):
    service = OpenAIChatCompletion(ai_model_id=MODEL)
    return ChatCompletionAgent(service=service, name=name, instructions=instructions, plugins=list(plugins))


def team():
    return (
        agent("arden", story.ARDEN, [Logs()]),
        agent("brook", story.BROOK, [Logs()]),
        agent("writer", story.WRITER),
    )


async def fan_out():
    *workers, writer = team()
    with provider.get_tracer("app").start_as_current_span("review"):
        plan = str(await agent("lead", story.LEAD).get_response(story.TASK))
        found = await asyncio.gather(*(worker.get_response(plan) for worker in workers))
        await writer.get_response("\n".join(map(str, found)))


async def as_tools():
    await agent("lead", story.LEAD, team()).get_response(story.TASK)


record("semantic_kernel", fan_out, story.FAN_OUT)
record("semantic_kernel", as_tools, story.AS_TOOLS)
