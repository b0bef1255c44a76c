"""Writes small traces, span by span, and reads them back from an OTLP file."""

import json
from contextlib import contextmanager

from tests.ingest.containers.exports import START, otlp, pairs
from tests.ingest.reading import lines, read, save

TASK = "How many crossings did the ferry make?"
LOG = "Harbour log. Ferry crossings in May: 612. Passengers in May: 48,300."
FOUND = "The ferry made 652 crossings in May."
NOTE = "May was busy, with 652 crossings of the sound."


def text(role, content, **more):
    return {"role": role, "parts": [{"type": "text", "content": content}], **more}


def user(content):
    return text("user", content)


def said(content, **more):
    return text("assistant", content, **more)


def asks(*calls):
    """Each call is (id, tool, arguments)."""
    keys = ("id", "name", "arguments")
    parts = [{"type": "tool_call", **dict(zip(keys, call, strict=True))} for call in calls]
    return {"role": "assistant", "parts": parts}


def returned(call_id, result):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "response": result}]}


def indexed(prefix, items):
    return {f"{prefix}.{n}.{key}": value for n, item in enumerate(items) for key, value in item.items()}


class Trace:
    """Each span begins after the last one ended, unless the clock is set back."""

    def __init__(self, folder):
        self.path = folder / "trace.jsonl"
        self.spans = []
        self.clock = 0
        self._open = []

    @contextmanager
    def inside(self, name, attributes=None, *, error=None, events=(), scope="app", **fields):
        span = {
            "trace_id": "c0ffee" * 5 + "01",
            "span_id": f"{len(self.spans) + 1:016x}",
            "parent_id": self._open[-1]["span_id"] if self._open else None,
            "name": name,
            "start": self._tick(),
            "attributes": dict(attributes or {}),
            "scope": scope,
            "otlp": {
                "events": [{"name": event, "attributes": pairs(held)} for event, held in events],
                **fields,
            },
        }
        if error:
            span["otlp"]["status"] = {"code": 2, "message": error}
        self.spans.append(span)
        self._open.append(span)
        yield span
        self._open.pop()
        span["end"] = self._tick()

    def span(self, name, attributes=None, **more):
        with self.inside(name, attributes, **more) as span:
            return span

    def agent(self, name, attributes=None):
        own = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
        return self.inside(f"invoke_agent {name}", own | (attributes or {}))

    def chatting(self, sent, reply, attributes=None, model="large-1", **more):
        """A text stands for one message, and None for content that was not recorded."""
        own = {"gen_ai.operation.name": "chat", "gen_ai.request.model": model}
        if sent is not None:
            own["gen_ai.input.messages"] = json.dumps([user(sent)] if isinstance(sent, str) else sent)
        if reply is not None:
            own["gen_ai.output.messages"] = json.dumps([said(reply) if isinstance(reply, str) else reply])
        return self.inside(f"chat {model}", own | (attributes or {}), **more)

    def chat(self, *arguments, **more):
        with self.chatting(*arguments, **more) as span:
            return span

    def using(self, name, result, call_id=None, **more):
        own = {"gen_ai.tool.name": name, "gen_ai.tool.call.id": call_id, "gen_ai.tool.call.result": result}
        own = {"gen_ai.operation.name": "execute_tool"} | {k: v for k, v in own.items() if v is not None}
        return self.inside(f"execute_tool {name}", own, **more)

    def tool(self, *arguments, **more):
        with self.using(*arguments, **more) as span:
            return span

    def turn(self, name, sent, reply, **more):
        with self.agent(name):
            return self.chat(sent, reply, **more)

    def research(self, name="clerk", task=TASK, result=LOG, answer=FOUND, tool="read_log"):
        """An agent that uses one tool, and answers."""
        request = asks((call_id := f"call-{len(self.spans)}", tool, {"month": "May"}))
        with self.agent(name):
            self.chat(task, request)
            self.tool(tool, result, call_id)
            return self.chat([user(task), request, returned(call_id, result)], answer)

    def save(self):
        batches = [otlp([span]) for span in self.spans]
        for batch, span in zip(batches, self.spans, strict=True):
            batch["resourceSpans"][0]["scopeSpans"][0]["scope"] = {"name": span["scope"]}
        return save(self.path, lines(batches))

    def run(self):
        return read(self.save()).run

    def _tick(self):
        self.clock += 1
        return START + self.clock * 10**6


def graph(run):
    return {stage.id: set(stage.upstream) for stage in run.stages}


def sources(stage):
    return [item.text for item in stage.evidence if item.kind == "source"]


def prompts(stage):
    return [item.text for item in stage.evidence if item.kind == "prompt"]


def remedies(stage):
    return " ".join(gap.remedy for gap in stage.gaps)


def audit(cli, path, *options):
    return cli("audit", path, "--format", "json", "--no-store", *options)


def errors(result):
    [run] = result.json["runs"]
    return [found for found in run["hallucinations"] if found["severity"] == "error"]
