import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import pytest
import uvicorn

from graftwork.server import gate, http, options, running, tokens
from tests.conftest import write_files, write_lines

PROJECT = {
    "README.md": "# fetchkit\n\nAn HTTP client with retries, backoff and a connection pool.\n",
    "fetchkit/retry.py": '''"""Retries failed HTTP requests with exponential backoff."""


def backoff_delay(attempt):
    """Seconds to wait before retrying a failed request."""
    return 2**attempt


def retry_request(send, attempts=3):
    """Send an HTTP request again until it succeeds."""
    for attempt in range(attempts):
        if send():
            return attempt
        backoff_delay(attempt)
''',
    "fetchkit/client.py": '''"""The HTTP client and its connection pool."""

from fetchkit.retry import retry_request


def get(url):
    """Fetch a URL over a pooled connection."""
    return retry_request(lambda: url)
''',
    "tests/test_retry.py": "from fetchkit.retry import backoff_delay\ndef test_delay(): assert backoff_delay(1)\n",
}
JITTER = (
    "HTTP clients that retry failed requests with plain exponential backoff all come back at the same moment. "
    "Adding random jitter to the backoff delay spreads the retries out, and cut failed requests by 40% in this test."
)
ARTICLES = [  # invented
    {"id": "jitter", "title": "Jitter for retry backoff", "text": JITTER, "date": "2026-11-02"},
    {"id": "bread", "title": "Sourdough at home", "text": "Feed the starter twice a day, and bake in a hot oven."},
]


@dataclass
class Served:
    url: str
    token: str
    callers: gate.Callers
    client: httpx.Client

    def call(self, tool, token=None, **arguments):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.client.post(f"/v1/agent/tools/{tool}", json=arguments, headers=headers)


@contextmanager
def _serving(engine):
    callers, token = gate.Callers(engine), tokens.owner_token(engine.settings)
    server = uvicorn.Server(
        uvicorn.Config(http.build(callers), log_config=None, ws="none", timeout_graceful_shutdown=2)
    )
    with running.listen(options.Serving(port=0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
            yield Served(url, token, callers, client)
        server.should_exit = True
        thread.join()


@pytest.fixture
def serve(engine):
    """Starts a real server on a loopback port, with these settings."""

    def start(**settings):
        options.apply_flags(engine, settings.pop("allowed_roots", ()), **settings)
        return stack.enter_context(_serving(engine))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def served(serve, request):
    return serve(**getattr(request, "param", {}))


@pytest.fixture
def filled(engine, tmp_path):
    """A store with a small project and two articles."""
    engine.call("init", path=str(write_files(tmp_path / "fetchkit", PROJECT)))
    engine.call("ingest", targets=[write_lines(tmp_path / "articles.jsonl", ARTICLES)])
    return engine
