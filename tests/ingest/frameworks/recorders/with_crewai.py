from harness import MODEL, VARIANT, record

# isort: split
import story
from crewai import Agent, Crew, Process, Task
from crewai.tools import tool
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor

CrewAIInstrumentor().instrument()
if VARIANT != "alone":
    OpenAIInstrumentor().instrument()


def agent(name, backstory, **more):
    return Agent(role=name, goal="Do the task.", backstory=backstory, llm=MODEL, **more)


def team():
    tools = [tool(story.read_log)]
    return (
        agent("arden", story.ARDEN, tools=tools),
        agent("brook", story.BROOK, tools=tools),
        agent("writer", story.WRITER),
    )


def task(description, **more):
    return Task(description=description, expected_output="A short answer.", **more)


def fan_out():
    lead, *workers, writer = agents = [agent("lead", story.LEAD), *team()]
    plan = task(story.TASK, agent=lead)
    found = [
        task("Report on your plant.", agent=one, context=[plan], async_execution=True) for one in workers
    ]
    Crew(agents=agents, tasks=[plan, *found, task("Write the note.", agent=writer, context=found)]).kickoff()


def as_tools():
    manager = agent("lead", story.LEAD, allow_delegation=True)
    Crew(
        agents=list(team()), tasks=[task(story.TASK)], process=Process.hierarchical, manager_agent=manager
    ).kickoff()


def delegate(coworker, request):
    return "delegate_work", {"coworker": coworker, "task": request, "context": "This is for the board."}


delegations = [
    [delegate("arden", story.ASK_ARDEN), delegate("brook", story.ASK_BROOK)],
    [delegate("writer", story.BRIEF)],
]
record("crewai", fan_out, story.FAN_OUT)
record("crewai", as_tools, {story.LEAD: [*delegations, story.ANSWER], **story.WORKERS})
