"""Fixtures for every test. `engine`, `store` and `cli` run a test once on each store."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from graftwork import Graftwork
from graftwork.pipeline.graph.transfer import export_rows

ROOT = Path(__file__).parent.parent
STORES = ["embedded"]


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's config, keys or store."""
    for name in [name for name in os.environ if name.startswith(("GRAFTWORK_", "XAI_", "OPENAI_", "X_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=STORES)
def location(request, tmp_path):
    """An empty store. For the embedded one alone, mark the test with `embedded_only`."""
    return str(tmp_path / "store")


embedded_only = pytest.mark.parametrize("location", ["embedded"], indirect=True)


@pytest.fixture
def engine(location):
    opened = Graftwork(location)
    yield opened
    opened.close()


@pytest.fixture
def store(engine):
    return engine.store


@dataclass
class Cli:
    """The real command, as a new process."""

    location: str

    def start(self, *args, env=None, **options):
        environment = os.environ | {"GRAFTWORK_STORE": self.location} | (env or {})
        command = [sys.executable, "-P", "-m", "graftwork", *map(str, args)]
        return subprocess.Popen(command, env=environment, text=True, **options)

    def __call__(self, *args, status=0, stdin="", **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with self.start(*args, **pipes, **options) as process:
            out, err = process.communicate(stdin, timeout=300)
        assert process.returncode == status, err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(args, status, out, err)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture
def cli(location):
    return Cli(location)


def write_files(root, files):
    """Make a tree from {relative path: text or bytes}."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(Path(path).resolve())


def graph_of(store):
    """The nodes and edges of an export, without timestamps."""
    rows = [row for row in export_rows(store) if "properties" in row or row.get("state") == "waiting_edge"]
    for row in rows:
        row.get("properties", {}).pop("ingested_at", None)
    return rows
