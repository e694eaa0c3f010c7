from pathlib import Path

import pytest
import yaml

from graftwork.core.items import Item
from graftwork.pipeline.ingest import ingest_found
from tests.conftest import write_files
from tests.model_server import model_server

__all__ = ["model_server"]

DATA = Path(__file__).parent / "data"
NOTES, POSTS = (yaml.safe_load((DATA / name).read_text("utf-8")) for name in ("notes.yaml", "posts.yaml"))
LOCKING = NOTES["projects"]["filelock"]
ELSEWHERE = [note for name, notes in NOTES["projects"].items() if name != "filelock" for note in notes]
LIBRARY = {
    "README.md": "# latch\n\nA small library of file locks, so that one process at a time can use a resource.\n",
    "latch/unix.py": '''"""File locks on Unix, through fcntl and flock."""
class FlockLatch:
    """An advisory lock on a file descriptor, held with flock."""
    def acquire(self, timeout):
        """Poll for the lock until it is free or the timeout passes."""
    def release(self):
        """Unlock and close the descriptor, and delete the lock file."""
''',
    "latch/soft.py": '''"""Soft locks, for network file systems that have no flock."""
class SoftLatch:
    """A lock that is held while its lock file exists."""
    def break_stale(self):
        """Remove a stale lock file whose process has died."""
''',
    "tests/test_soft.py": '"""Tests that the stale lock file of a crashed process is broken."""\ndef test(): ...\n',
}


@pytest.fixture
def library(engine, tmp_path):
    """An engine whose project is a small library of file locks."""
    engine.call("init", path=str(write_files(tmp_path / "latch", LIBRARY)))
    return engine


def items_of(texts, first=0, **options):
    return [Item(f"note:{n}", "Article", "", text, "notes.jsonl", **options) for n, text in enumerate(texts, first)]


def add(engine, texts, first=0, **options):
    """Ingest the texts as note:0, note:1, and so on."""
    return ingest_found(engine, items_of(texts, first, **options))


def verdict(engine, text, **arguments):
    return engine.call("classify", text=text, **arguments)


def potential(engine, text):
    return verdict(engine, text)["evolution_potential"]


def want(engine, *interests, **arguments):
    return engine.call("interests", action="add", texts=list(interests), **arguments)
