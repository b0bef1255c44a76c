from harness import MODEL, VARIANT, record

# isort: split
import os

import story
from google.adk.agents import LlmAgent, ParallelAgent, SequentialAgent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.adk.tools.agent_tool import AgentTool

if VARIANT == "openinference":
    from openinference.instrumentation.google_adk import GoogleADKInstrumentor

    GoogleADKInstrumentor().instrument()
elif VARIANT == "legacy":
    os.environ["ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN"] = "1"
else:
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"


def agent(name, instruction, **more):
    return LlmAgent(name=name, model=LiteLlm(f"openai/{MODEL}"), instruction=instruction, **more)


def team():
    tools = [story.read_log]
    return (
        agent("arden", story.ARDEN, tools=tools),
        agent("brook", story.BROOK, tools=tools),
        agent("writer", story.WRITER),
    )


async def fan_out():
    *workers, writer = team()
    steps = [agent("lead", story.LEAD), ParallelAgent(name="plants", sub_agents=workers), writer]
    await InMemoryRunner(SequentialAgent(name="review", sub_agents=steps)).run_debug(story.TASK, quiet=True)


async def as_tools():
    lead = agent("lead", story.LEAD, tools=list(map(AgentTool, team())))
    await InMemoryRunner(lead).run_debug(story.TASK, quiet=True)


async def through_state():
    """The writer sees no history: the findings are put into its instructions."""
    workers = [
        agent(name, role, tools=[story.read_log], output_key=name)
        for name, role in (("arden", story.ARDEN), ("brook", story.BROOK))
    ]
    writer = agent("writer", story.WRITER + " Arden: {arden} Brook: {brook}", include_contents="none")
    steps = [agent("lead", story.LEAD), ParallelAgent(name="plants", sub_agents=workers), writer]
    await InMemoryRunner(SequentialAgent(name="review", sub_agents=steps)).run_debug(story.TASK, quiet=True)


record("adk", through_state, story.FAN_OUT)
record("adk", fan_out, story.FAN_OUT)
record("adk", as_tools, story.AS_TOOLS)
