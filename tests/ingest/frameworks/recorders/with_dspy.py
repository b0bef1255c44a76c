from harness import MODEL, record

# isort: split
import asyncio

import dspy
import story
from openinference.instrumentation.dspy import DSPyInstrumentor

DSPyInstrumentor().instrument()
dspy.configure(lm=dspy.LM(f"openai/{MODEL}", cache=False))


class Member(dspy.Module):
    def __init__(self, instructions):
        self.answer = dspy.Predict(dspy.Signature("request, log -> answer", instructions))


def member(name, instructions):
    def forward(self, request, plant=None):
        log = dspy.Tool(story.read_log)(plant=plant) if plant else ""
        return self.answer(request=request, log=log).answer

    return type(name, (Member,), {"forward": forward})(instructions)


class Review(dspy.Module):
    def forward(self, task):
        plan = member("lead", story.LEAD)(task)
        workers = [(member("arden", story.ARDEN), "arden"), (member("brook", story.BROOK), "brook")]

        async def together():
            return await asyncio.gather(*(asyncio.to_thread(one, plan, plant) for one, plant in workers))

        return member("writer", story.WRITER)("\n".join(asyncio.run(together())))


def fan_out():
    Review()(story.TASK)


marked = "<answer>\n{}\n</answer>"
record("dspy", fan_out, {key: [marked.format(replies[-1])] for key, replies in story.FAN_OUT.items()})
