from harness import MODEL, VARIANT, provider, record

# isort: split
import asyncio

import story
from pydantic import BaseModel
from pydantic_ai import Agent, Tool

if VARIANT == "openinference":
    from openinference.instrumentation.pydantic_ai import OpenInferenceSpanProcessor

    provider.add_span_processor(OpenInferenceSpanProcessor())

Agent.instrument_all()
model = f"openai-chat:{MODEL}"
arden = Agent(model, name="arden", instructions=story.ARDEN, tools=[story.read_log])
brook = Agent(model, name="brook", instructions=story.BROOK, tools=[story.read_log])
writer = Agent(model, name="writer", instructions=story.WRITER)


async def fan_out():
    with provider.get_tracer("app").start_as_current_span("review"):
        plan = (await Agent(model, name="lead", instructions=story.LEAD).run(story.TASK)).output
        found = await asyncio.gather(arden.run(plan), brook.run(plan))
        await writer.run("\n".join(result.output for result in found))


async def as_tools():
    def as_tool(agent):
        async def ask(request: str) -> str:
            return (await agent.run(request)).output

        return Tool(ask, name=f"ask_{agent.name}")

    tools = list(map(as_tool, (arden, brook, writer)))
    await Agent(model, name="lead", instructions=story.LEAD, tools=tools).run(story.TASK)


class Finding(BaseModel):
    plant: str
    output_pallets: int


async def structured():
    """Workers answer in fields, and code puts those into a sentence."""
    with provider.get_tracer("app").start_as_current_span("review"):
        plan = (await Agent(model, name="lead", instructions=story.LEAD).run(story.TASK)).output
        found = await asyncio.gather(*(worker.run(plan, output_type=Finding) for worker in (arden, brook)))
        await writer.run(
            " ".join(f"{r.output.plant} made {r.output.output_pallets:,} pallets." for r in found)
        )


def in_fields(role, plant, pallets):
    return {role: [story.WORKERS[role][0], [("final_result", {"plant": plant, "output_pallets": pallets})]]}


record(
    "pydantic_ai",
    structured,
    story.FAN_OUT | in_fields(story.ARDEN, "Arden", 7940) | in_fields(story.BROOK, "Brook", 5120),
)
record("pydantic_ai", fan_out, story.FAN_OUT)
record("pydantic_ai", as_tools, story.AS_TOOLS)
