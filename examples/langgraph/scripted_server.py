"""Stands in for two model providers on loopback, so that the example needs no key and no network.

The primary speaks Chat Completions and is over its rate limit whenever the analyst asks. The fallback
speaks Anthropic Messages and misreads a figure, unless its prompt holds feedback that gives the true one.
"""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_MISREAD = 5_520
_LAST_YEAR = 4_000


def _say(agent: str, prompt: str) -> str:
    if agent == "researcher":
        return "- Crates shipped in 2025: 4,600\n- Crates shipped in 2024: 4,000"
    if agent == "analyst":
        told = re.search(r"It should be ([\d,]+\d)", prompt)
        crates = int(told[1].replace(",", "")) if told else _MISREAD
        growth = f"({crates:,} - {_LAST_YEAR:,}) / {_LAST_YEAR:,} = {crates / _LAST_YEAR - 1:.0%}"
        return f"- Crates shipped in 2025: {crates:,}\n- Growth in crates shipped: {growth}"
    crates, growth = re.findall(r"(\S+)$", prompt, re.MULTILINE)[-2:]
    return f"Fernhill Cannery shipped {crates} crates in 2025, up {growth}."


def _agent(system: str) -> str:
    return re.match(r"You are the (\w+)", system)[1]


def _chat_completion(request: dict) -> tuple[int, dict]:
    system, user = (message["content"] for message in request["messages"])
    if _agent(system) == "analyst":
        return 429, {"error": {"type": "rate_limit_error", "message": "Too many requests."}}
    message = {"role": "assistant", "content": _say(_agent(system), user)}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    return 200, {
        "id": "c",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": choices,
    }


def _message(request: dict) -> tuple[int, dict]:
    text = _say(_agent(request["system"]), request["messages"][0]["content"])
    return 200, {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


_ROUTES = {"/v1/chat/completions": _chat_completion, "/v1/messages": _message}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = _ROUTES.get(self.path)
        status, answer = route(request) if route else (404, {"error": {"message": "No such route."}})
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Keeps the example's output to its own lines."""


@contextmanager
def scripted_server() -> Iterator[str]:
    """Gives the address of a server on a free port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
