"""A scripted model on loopback, and a trace file for each pipeline.

In an environment with the framework and the file exporter, run `python with_NAME.py FOLDER [VARIANT]`.
"""

import asyncio
import inspect
import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from opentelemetry import trace
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

MODEL = "gpt-4o-mini"
_script = {}
_numbers = count(1)


def _next_reply(request):
    """The agent is the one whose instructions come first in the request."""
    sent = json.dumps([request.get(key) for key in ("system", "instructions", "messages", "input")])
    reply = _script[min((key for key in _script if key in sent), key=sent.index)].pop(0)
    if isinstance(reply, str):
        return reply, []
    tools = [tool.get("function", tool) for tool in request["tools"]]
    return None, [_tool_call(tools, *call) for call in reply]


def _tool_call(tools, name, arguments):
    """A text goes to the tool's first parameter, whatever the framework calls it."""
    tool = next(tool for tool in tools if name in tool["name"].lower())
    if isinstance(arguments, str):
        arguments = {next(iter((tool.get("parameters") or tool["input_schema"])["properties"])): arguments}
    return f"call_{next(_numbers)}", {"name": tool["name"], "arguments": json.dumps(arguments)}


def _completion(text, calls, streamed):
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {"index": index, "id": call_id, "type": "function", "function": function}
            for index, (call_id, function) in enumerate(calls)
        ]
    head = {"id": f"chatcmpl-{next(_numbers)}", "created": int(time.time()), "model": MODEL}
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 90, "completion_tokens": 30, "total_tokens": 120}
    if not streamed:
        return head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    head["object"] = "chat.completion.chunk"
    deltas = [message | {"tool_calls": [call]} for call in message.get("tool_calls", ())] or [message]
    return [
        *(head | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        head | {"choices": [end | {"delta": {}}]},
        head | {"choices": [], "usage": usage},
    ]


def _response(text, calls):
    output = [{"type": "function_call", "call_id": call_id, **function} for call_id, function in calls]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output = [{"type": "message", "role": "assistant", "content": content}]
    return {
        "id": f"resp_{next(_numbers)}",
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL,
        "status": "completed",
        "output": [item | {"id": f"item_{next(_numbers)}", "status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }


def _message(text, calls):
    uses = [
        {"type": "tool_use", "id": call_id, "name": call["name"], "input": json.loads(call["arguments"])}
        for call_id, call in calls
    ]
    return {
        "id": f"msg_{next(_numbers)}",
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": uses or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 90, "output_tokens": 30},
    }


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = _next_reply(request)
        # Long enough for parallel workers to overlap.
        time.sleep(0.2)
        if self.path.endswith("/responses"):
            body = _response(*reply) | {"instructions": request.get("instructions")}
        elif self.path.endswith("/messages"):
            body = _message(*reply)
        else:
            body = _completion(*reply, request.get("stream"))
        events = isinstance(body, list) and [*map(json.dumps, body), "[DONE]"]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if events else "application/json")
        self.end_headers()
        self.wfile.write(("".join(f"data: {e}\n\n" for e in events) if events else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


_server = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
threading.Thread(target=_server.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{_server.server_port}/v1"

# The frameworks read these as they are imported, so a recorder imports this module first.
os.environ |= {
    "OPENAI_API_KEY": "unused",
    "OPENAI_BASE_URL": URL,
    "OPENAI_API_BASE": URL,
    "ANTHROPIC_API_KEY": "unused",
    "ANTHROPIC_BASE_URL": URL.removesuffix("/v1"),
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY",
    "AGNO_TELEMETRY": "false",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}

provider = TracerProvider()
trace.set_tracer_provider(provider)
FOLDER = Path(sys.argv[1])
VARIANT = sys.argv[2] if len(sys.argv) > 2 else "builtin"


def follow(script):
    _script.clear()
    _script.update({key: list(replies) for key, replies in script.items()})


def record(framework, pipeline, script):
    """Run a pipeline, and write its spans to FOLDER/framework-variant.pipeline.jsonl."""
    follow(script)
    path = FOLDER / f"{framework}-{VARIANT}.{pipeline.__name__}.jsonl"
    path.unlink(missing_ok=True)
    processor = _Until(FileSpanExporter(path))
    provider.add_span_processor(processor)
    if inspect.iscoroutinefunction(pipeline):
        asyncio.run(pipeline())
    else:
        pipeline()
    processor.done = True


class _Until(SimpleSpanProcessor):
    """A provider cannot be made to drop a processor."""

    done = False

    def on_end(self, span):
        if not self.done:
            super().on_end(span)
