"""A small invented project, and notes to read against it."""

import pytest

from graftwork.core import project
from graftwork.core.items import Item
from graftwork.pipeline.candidates.shapes import Address
from graftwork.pipeline.ingest import ingest_found
from tests.conftest import write_files

RETRY = '''"""Retrying failed HTTP requests."""

import time


def retry_delay(attempt):
    """Seconds to wait before retrying a failed request, by exponential backoff."""
    delay = 0.5 * 2**attempt
    return min(delay, 60)


def with_retries(send):
    """Send a request again until it succeeds."""
    for attempt in range(5):
        if response := send():
            return response
        time.sleep(retry_delay(attempt))
'''
FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["tenacity", "rich"]\n',
    "README.md": "# shop\n\nAn HTTP client with retries, a response cache and product search.\n",
    "shop/__init__.py": "",
    "shop/retry.py": RETRY,
    "shop/client.py": '''from shop.retry import with_retries


def download(session, url):
    """Download a page."""
    return with_retries(lambda: session.get(url))
''',
    "shop/memcache.py": '''"""A cache of responses in memory."""


class ResponseCache:
    """Keeps responses, with least recently used eviction when the cache is full."""

    def put(self, key, value):
        self.entries[key] = value
        if len(self.entries) > self.capacity:
            del self.entries[next(iter(self.entries))]
''',
    "shop/search.py": '''"""Product search."""


def merge_rankings(keyword_hits, vector_hits):
    """Combine keyword search and vector search results by adding their scores."""
    scores = dict(keyword_hits)
    for product, score in vector_hits:
        scores[product] = scores.get(product, 0) + score
    return sorted(scores, key=scores.get, reverse=True)
''',
    "tests/test_retry.py": "from shop.retry import retry_delay\ndef test_delay():\n    assert retry_delay(1) == 1\n",
}
NOTES = {
    "jitter": (
        "Exponential backoff with full jitter",
        "Clients that fail together retry together. With full jitter each retry waits a random delay between zero and "
        "the exponential backoff limit, which cut our failed requests by 40%.",
    ),
    "jitter-post": ("", "Add full jitter to your exponential backoff delay, or all clients retry at the same instant."),
    "jitter-page": (
        "Stop your retries from stampeding",
        "Exponential backoff alone keeps failed clients in step. Full jitter makes each retry delay random, so the "
        "requests spread out.",
    ),
    "fusion": (
        "Reciprocal rank fusion",
        "Reciprocal rank fusion merges keyword search and vector search results by rank, so scores need no scaling.",
    ),
    "admission": (
        "TinyLFU cache admission",
        "A cache keeps its popular entries if a new key must beat the eviction victim in a frequency sketch.",
    ),
    "lru": ("Least recently used eviction", "Use least recently used eviction when a cache is full."),
    "bread": ("Proofing sourdough", "A cold night in the fridge deepens the flavour of the dough and its crust."),
}


def note(key, title=None, text=None, label="Article", edges=(), **props):
    title, text = NOTES[key] if text is None else (title, text)
    props = {"url": f"https://notes.example/{key}", "published_at": "2026-03-02T09:00:00Z"} | props
    return Item(f"article:{key}", label, title, text, "/somewhere/notes.jsonl", props=props, edges=list(edges))


def idea_id(key):
    return Address(f"article:{key}").idea_id


class Shop:
    def __init__(self, engine, root):
        self.engine, self.root, self.call = engine, root, engine.call

    def read(self, *notes):
        report = ingest_found(self.engine, [note(one) if isinstance(one, str) else one for one in notes])
        assert not report["errors"]

    def evolve(self, *notes, **options):
        self.read(*notes)
        return self.call("evolve", **options)

    def edit(self, files):
        write_files(self.root, files)
        assert not self.call("ingest", targets=[str(self.root)])["errors"]

    def listed(self, **options):
        return [idea["item"].removeprefix("article:") for idea in self.call("ideas", **options)["ideas"]]

    def show(self, key):
        return self.call("show", id=f"article:{key}")

    def review(self, key, decision, **options):
        return self.call("review", id=f"article:{key}", decision=decision, **options)["status"]


@pytest.fixture
def shop(engine, tmp_path):
    """With a threshold of 0 every item is a candidate, so that these tests do not rest on the classifier's scores."""
    root = write_files(tmp_path / "shop", FILES)
    engine.call("init", path=str(root))
    project.change(engine, threshold=0.0)
    return Shop(engine, root)
