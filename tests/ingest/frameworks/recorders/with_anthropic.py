"""No framework: a loop round the client, and a plain span for each agent."""

from harness import MODEL, VARIANT, provider, record

# isort: split
import asyncio

import story
from anthropic import AsyncAnthropic

if VARIANT == "openllmetry":
    from opentelemetry.instrumentation.anthropic import AnthropicInstrumentor
else:
    from openinference.instrumentation.anthropic import AnthropicInstrumentor

AnthropicInstrumentor().instrument()
tracer = provider.get_tracer("app")
ROLES = {"lead": story.LEAD, "arden": story.ARDEN, "brook": story.BROOK, "writer": story.WRITER}
SCHEMA = {"type": "object", "properties": {"request": {"type": "string"}}}
TOOLS = [{"name": name, "input_schema": SCHEMA} for name in ("read_log", *ROLES)]


async def use(block):
    said = story.read_log(**block.input) if block.name == "read_log" else await run(block.name, **block.input)
    return {"type": "tool_result", "tool_use_id": block.id, "content": said}


async def run(name, request):
    messages = [{"role": "user", "content": request}]
    with tracer.start_as_current_span(name):
        while True:
            async with AsyncAnthropic() as client:
                reply = await client.messages.create(
                    model=MODEL, max_tokens=500, system=ROLES[name], messages=messages, tools=TOOLS
                )
            if reply.stop_reason != "tool_use":
                return reply.content[0].text
            results = await asyncio.gather(*map(use, reply.content))
            messages += [
                {"role": "assistant", "content": reply.content},
                {"role": "user", "content": results},
            ]


async def fan_out():
    with tracer.start_as_current_span("review"):
        plan = await run("lead", story.TASK)
        await run("writer", "\n".join(await asyncio.gather(run("arden", plan), run("brook", plan))))


async def as_tools():
    await run("lead", story.TASK)


record("anthropic", fan_out, story.FAN_OUT)
record("anthropic", as_tools, story.AS_TOOLS)
