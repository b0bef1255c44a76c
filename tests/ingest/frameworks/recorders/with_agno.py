from harness import MODEL, record

# isort: split
import story
from agno.agent import Agent
from agno.models.openai import OpenAIChat
from agno.team import Team
from agno.workflow import Parallel, Step, Workflow
from openinference.instrumentation.agno import AgnoInstrumentor

AgnoInstrumentor().instrument()


def agent(name, instructions, tools=()):
    return Agent(
        name=name, model=OpenAIChat(MODEL), instructions=instructions, tools=list(tools), telemetry=False
    )


def team():
    tools = [story.read_log]
    return (
        agent("arden", story.ARDEN, tools),
        agent("brook", story.BROOK, tools),
        agent("writer", story.WRITER),
    )


async def fan_out():
    lead, *workers, writer = (Step(name=one.name, agent=one) for one in (agent("lead", story.LEAD), *team()))
    await Workflow(
        name="review", steps=[lead, Parallel(*workers, name="plants"), writer], telemetry=False
    ).arun(story.TASK)


async def as_tools():
    lead = Team(list(team()), name="lead", model=OpenAIChat(MODEL), instructions=story.LEAD, telemetry=False)
    await lead.arun(story.TASK)


def delegate(member, request):
    return "delegate_task", {"member_id": member, "task": request}


delegations = [
    [delegate("arden", story.ASK_ARDEN), delegate("brook", story.ASK_BROOK)],
    [delegate("writer", story.BRIEF)],
]
record("agno", fan_out, story.FAN_OUT)
record("agno", as_tools, {story.LEAD: [*delegations, story.ANSWER], **story.WORKERS})
