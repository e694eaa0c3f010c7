"""A scripted OpenAI-compatible model on loopback. Import the `model_server` fixture to configure Graftwork with it.

`model_server.script(*replies)` queues replies, and `model_server.always(reply)` answers once the queue is empty.
A reply is one of:

- a str: plain text;
- a dict: the structured output (for an output type that is a list or a scalar: `{"response": value}`);
- `Call(tool, arguments)`, or a list of them: tool calls;
- `Fail(status)`: an HTTP error;
- a function from the `Request` to any of these.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100
PRICE = {"input": 1.0, "output": 10.0}
COST = 0.002
"""Dollars that each reply is billed."""


@dataclass
class Call:
    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Fail:
    status: int = 500
    message: str = "scripted failure"


@dataclass
class Request:
    body: dict
    headers: dict

    def said_by(self, *roles):
        return [message["content"] for message in self.body["messages"] if message["role"] in roles]

    @property
    def instructions(self):
        return "\n".join(self.said_by("system", "developer"))

    @property
    def prompt(self):
        return self.said_by("user")[0]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.replies = deque()
        self.fallback = Fail(400, "the script has run out")

    def script(self, *replies):
        self.replies.extend(replies)

    def always(self, reply):
        self.fallback = reply

    def reply_to(self, request):
        self.requests.append(request)
        try:
            reply = self.replies.popleft()
        except IndexError:
            reply = self.fallback
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Fail):
            return reply.status, {"error": {"message": reply.message}}
        if isinstance(reply, dict):
            reply = Call("final_result", reply) if "final_result" in request.tools else json.dumps(reply)
        if isinstance(reply, str):
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
        else:
            calls = [
                {
                    "id": f"call_{len(self.requests)}_{n}",
                    "type": "function",
                    "function": {"name": call.tool, "arguments": json.dumps(call.arguments)},
                }
                for n, call in enumerate(reply if isinstance(reply, list) else [reply])
            ]
            choice = {"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": calls}}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return 200, {
            "id": f"reply_{len(self.requests)}",
            "object": "chat.completion",
            "created": 1,
            "model": request.body["model"],
            "choices": [{"index": 0, **choice}],
            "usage": usage | {"total_tokens": sum(usage.values())},
        }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.reply_to(Request(body, {k.lower(): v for k, v in self.headers.items()}))
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def model_server(isolated, monkeypatch):
    """Configured through the environment, so that it reaches `engine`, `cli` and workers alike."""
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings = {"PROVIDER": "openai", "BASE_URL": server.url, "MODEL": "scripted", "RETRIES": "0"}
        for name, value in (settings | {"PRICES": json.dumps({"scripted": PRICE})}).items():
            monkeypatch.setenv(f"GRAFTWORK_LLM_{name}", value)
        yield server
        server.shutdown()
