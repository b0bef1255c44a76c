from harness import MODEL, record

# isort: split
import story
from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import CodeAgent, OpenAIServerModel, ToolCallingAgent, tool

SmolagentsInstrumentor().instrument()


def agent(name, instructions, kind=ToolCallingAgent, **more):
    more = {"tools": [], "description": name, "verbosity_level": -1} | more
    return kind(model=OpenAIServerModel(MODEL), name=name, instructions=instructions, **more)


def team(kind=ToolCallingAgent):
    tools = [tool(story.read_log)]
    return (
        agent("arden", story.ARDEN, kind, tools=tools),
        agent("brook", story.BROOK, kind, tools=tools),
        agent("writer", story.WRITER, kind),
    )


def as_tools():
    agent("lead", story.LEAD, managed_agents=team()).run(story.TASK)


def from_code():
    agent("lead", story.LEAD, CodeAgent, managed_agents=team(CodeAgent)).run(story.TASK)


def coded(*steps, answer):
    return [f"Thought: Next step.\n<code>\n{step}\n</code>" for step in (*steps, f"final_answer({answer!r})")]


calling = {key: [*replies[:-1], [("final_answer", replies[-1])]] for key, replies in story.AS_TOOLS.items()}
coding = {
    story.LEAD: coded(
        f"print(arden(task={story.ASK_ARDEN!r}))\nprint(brook(task={story.ASK_BROOK!r}))",
        f"print(writer(task={story.BRIEF!r}))",
        answer=story.ANSWER,
    ),
    story.ARDEN: coded("print(read_log('arden'))", answer=story.FROM_ARDEN),
    story.BROOK: coded("print(read_log('brook'))", answer=story.FROM_BROOK),
    story.WRITER: coded(answer=story.NOTE),
}
record("smolagents", as_tools, calling)
record("smolagents", from_code, coding)
