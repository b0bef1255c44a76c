from harness import MODEL, VARIANT, provider, record

# isort: split
import story
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow, SelectorGroupChat
from autogen_agentchat.tools import AgentTool
from autogen_ext.models.openai import OpenAIChatCompletionClient

if VARIANT == "openinference":
    from openinference.instrumentation.autogen_agentchat import AutogenAgentChatInstrumentor

    AutogenAgentChatInstrumentor().instrument()
elif VARIANT == "openai":
    from openinference.instrumentation.openai import OpenAIInstrumentor

    OpenAIInstrumentor().instrument()


def agent(name, prompt, tools=()):
    client = OpenAIChatCompletionClient(model=MODEL)
    return AssistantAgent(name, client, system_message=prompt, tools=list(tools), max_tool_iterations=5)


def team():
    tools = [story.read_log]
    return (
        agent("arden", story.ARDEN, tools),
        agent("brook", story.BROOK, tools),
        agent("writer", story.WRITER),
    )


async def fan_out():
    lead, *workers, writer = members = [agent("lead", story.LEAD), *team()]
    graph = DiGraphBuilder()
    for member in members:
        graph.add_node(member)
    for worker in workers:
        graph.add_edge(lead, worker).add_edge(worker, writer)
    with provider.get_tracer("app").start_as_current_span("review"):
        await GraphFlow(members, graph.build()).run(task=story.TASK)


async def as_tools():
    tools = [AgentTool(member, return_value_as_last_message=True) for member in team()]
    await agent("lead", story.LEAD, tools).run(task=story.TASK)


async def selector():
    chat = SelectorGroupChat(
        list(team()), OpenAIChatCompletionClient(model=MODEL), max_turns=3, allow_repeated_speaker=True
    )
    with provider.get_tracer("app").start_as_current_span("review"):
        await chat.run(task=story.TASK)


record("autogen", fan_out, story.FAN_OUT)
record("autogen", as_tools, story.AS_TOOLS)
record("autogen", selector, {"role play game": ["arden", "brook", "writer"], **story.WORKERS})
