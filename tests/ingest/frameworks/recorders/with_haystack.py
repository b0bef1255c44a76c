from harness import MODEL, record

# isort: split
import story
from haystack.components.agents import Agent
from haystack.components.generators.chat import OpenAIChatGenerator
from haystack.dataclasses import ChatMessage
from haystack.tools import create_tool_from_function
from openinference.instrumentation.haystack import HaystackInstrumentor

HaystackInstrumentor().instrument()


def ask(prompt, tools, request):
    agent = Agent(chat_generator=OpenAIChatGenerator(model=MODEL), system_prompt=prompt, tools=tools)
    return agent.run(messages=[ChatMessage.from_user(request)])["last_message"].text


def as_tool(name, prompt, tools):
    def run(request: str) -> str:
        return ask(prompt, tools, request)

    return create_tool_from_function(run, name=f"ask_{name}", description=name)


def as_tools():
    logs = [create_tool_from_function(story.read_log)]
    team = [
        as_tool("arden", story.ARDEN, logs),
        as_tool("brook", story.BROOK, logs),
        as_tool("writer", story.WRITER, None),
    ]
    ask(story.LEAD, team, story.TASK)


record("haystack", as_tools, story.AS_TOOLS)
