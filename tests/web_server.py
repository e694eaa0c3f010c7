"""A scripted HTTP server on loopback. Import the `web` fixture, or use `with WebServer() as server`.

    web.routes["/a"] = "<html>…"                            # text or bytes: 200
    web.routes["/b"] = {"id": 1}                            # JSON
    web.routes["/c"] = Reply(status=429, headers={"Retry-After": "1"})
    web.routes["/d"] = in_turn(Reply(status=503), "later")  # the last one repeats
    web.routes["/e"] = lambda request: request.query["q"]

A route is looked up by path with its query, then by path, then as "*". `web.requests` holds what was asked.
"""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@dataclass
class Reply:
    body: object = b""
    """Text, bytes, a JSON value, or an iterator of bytes to stream."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    target: str
    path: str
    query: dict
    headers: object
    time: float
    body: bytes = b""


def in_turn(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def redirect(url, status=301):
    return Reply(status=status, headers={"Location": url})


def tagged(body, tag='"v1"'):
    """A reply that honours conditional requests."""
    return lambda request: (
        Reply(status=304) if request.headers["If-None-Match"] == tag else Reply(body, 200, {"ETag": tag})
    )


def html_page(title, *paragraphs, head="", body=""):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><article><h1>{title}</h1>{text}</article>{body}</body></html>"
    )


class WebServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.requests = {}, []
        self.host = f"{host}:{self.server_port}"
        self.base = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def url(self, path="/"):
        return self.base + path

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def handle_error(self, request, client_address):
        """A client that hangs up is what several tests are about."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts, routes = urlsplit(self.path), self.server.routes
        request = Request(self.path, parts.path, dict(parse_qsl(parts.query)), self.headers, time.time())
        request.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(request)
        reply = next((routes[key] for key in (self.path, parts.path, "*") if key in routes), Reply(status=404))
        while callable(reply):
            reply = reply(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        body, headers = reply.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        body = body.encode() if isinstance(body, str) else body
        headers |= {"Connection": "close"} if isinstance(body, Iterator) else {"Content-Length": len(body)}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for chunk in body if isinstance(body, Iterator) else [body]:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("GRAFTWORK_WEB_PAUSE", "0")
    with WebServer() as server:
        yield server
