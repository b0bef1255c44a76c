from harness import MODEL, VARIANT, record

# isort: split
import asyncio

import story
from agents import Agent, Runner, function_tool, set_trace_processors, trace

# The default processor uploads traces.
set_trace_processors([])
if VARIANT == "openllmetry":
    from opentelemetry.instrumentation.openai_agents import OpenAIAgentsInstrumentor
else:
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

OpenAIAgentsInstrumentor().instrument()
arden = Agent("arden", instructions=story.ARDEN, model=MODEL, tools=[function_tool(story.read_log)])
brook = Agent("brook", instructions=story.BROOK, model=MODEL, tools=[function_tool(story.read_log)])
writer = Agent("writer", instructions=story.WRITER, model=MODEL)
lead = Agent("lead", instructions=story.LEAD, model=MODEL)


async def fan_out():
    with trace("review"):
        plan = (await Runner.run(lead, story.TASK)).final_output
        found = await asyncio.gather(Runner.run(arden, plan), Runner.run(brook, plan))
        await Runner.run(writer, "\n".join(result.final_output for result in found))


async def as_tools():
    tools = [agent.as_tool(f"ask_{agent.name}", agent.name) for agent in (arden, brook, writer)]
    await Runner.run(lead.clone(tools=tools), story.TASK)


record("openai_agents", fan_out, story.FAN_OUT)
record("openai_agents", as_tools, story.AS_TOOLS)
