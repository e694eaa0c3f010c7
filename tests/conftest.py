"""Fixtures for every test. `engine`, `store` and `cli` run a test once on each store."""

import gc
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from graftwork.classifiers.cache import cache_folder
from graftwork.core.settings import General
from graftwork.graph.transfer import export_rows
from tests import services
from tests.engines import open_engine

ROOT = Path(__file__).parent.parent
STORES = ["embedded", "neo4j"]
NAMED_NEO4J, NAMED_REDIS = os.environ.get("TEST_NEO4J_URL"), os.environ.get("TEST_REDIS_URL")
SLOW_PATHS = "tests/pipeline/test_faults.py", "tests/server/", "tests/workers/", "tests/workflows/"


def pytest_configure():
    """As on the command line. The workers of xdist start after this, so their numpy sees the variable."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(config, items):
    """Share the tests between the workers of xdist: all that use Neo4j as one group, and the rest by file.

    So only one Neo4j has to start, warm up and plan each query.
    """
    if not hasattr(config, "workerinput"):
        return
    items.sort(key=turn_of)
    for item in items:
        item.add_marker(pytest.mark.xdist_group("neo4j" if uses_neo4j(item) else file_of(item)))


def turn_of(item):
    """The longest groups go first, so that the workers end together."""
    if "neo4j_server" in item.fixturenames:
        return 1  # it may restart the server, which is then cold for the tests after it
    if uses_neo4j(item):
        return 0
    return 2 if file_of(item).startswith(SLOW_PATHS) else 3


def uses_neo4j(item):
    if hasattr(item, "callspec") and item.callspec.params.get("location") == "neo4j":
        return True
    return "neo4j_url" in item.fixturenames or "neo4j_server" in item.fixturenames


def file_of(item):
    return item.nodeid.partition("::")[0]


def pytest_collection_finish():
    gc.freeze()  # all that has been imported stays, so the collector need not walk it again


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's config, keys or store."""
    for name in [name for name in os.environ if name.startswith(("GRAFTWORK_", "XAI_", "OPENAI_", "X_"))]:
        monkeypatch.delenv(name)
    for service in "DEPS_OSV", "DEPS_INSIGHTS", "GITHUB_API", "GITHUB_RAW":  # `deps` needs no address to be typed
        monkeypatch.setenv(f"GRAFTWORK_{service}", "no-stand-in")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def shared_model():
    """The default model is loaded once in each test process. Any other, and any from another cache, is loaded anew."""
    from graftwork.classifiers.embedder import Embedder  # the benchmarks import this module, and must stay light

    load = Embedder.__init__
    default = cache_folder(), General.model, General.model_file, General.model_tokens
    loaded = {}

    def load_once(embedder, model, file, tokens):
        if (cache_folder(), model, file, tokens) != default:
            load(embedder, model, file, tokens)
        elif loaded:
            vars(embedder).update(loaded)
        else:
            load(embedder, model, file, tokens)
            loaded.update(vars(embedder))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Embedder, "__init__", load_once)
        yield


@contextmanager
def provided(kind, folder):
    """A running service. Where this machine cannot provide it, the test skips, or in CI fails."""
    try:
        server = kind(folder).start()
    except services.Unavailable as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NOT TESTED ON {kind.__name__.upper()}: {error}")
    try:
        yield server
    finally:
        server.kill()


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    with provided(services.Neo4j, tmp_path_factory.mktemp("neo4j")) as server:
        yield server


@pytest.fixture
def neo4j_url(request):
    """An empty Neo4j."""
    url = NAMED_NEO4J or request.getfixturevalue("neo4j_server").url
    services.empty_neo4j(url)
    return url


@pytest.fixture
def redis_server(tmp_path):
    with provided(services.Redis, tmp_path / "redis") as server:
        yield server


@pytest.fixture
def redis_url(request):
    return NAMED_REDIS or request.getfixturevalue("redis_server").url


@pytest.fixture(params=STORES)
def location(request, tmp_path):
    """An empty store. For the embedded one alone, mark the test with `embedded_only`."""
    return request.getfixturevalue("neo4j_url") if request.param == "neo4j" else str(tmp_path / "store")


embedded_only = pytest.mark.parametrize("location", ["embedded"], indirect=True)


@pytest.fixture
def engine(location):
    opened = open_engine(location)
    yield opened
    opened.close()


@pytest.fixture
def store(engine):
    return engine.store


@dataclass
class Cli:
    """The real command, as a new process."""

    location: str
    path = ROOT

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
