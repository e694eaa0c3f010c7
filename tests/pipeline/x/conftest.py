import pytest

from graftwork.core.items import Ref
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.sources import x as x_source
from tests.conftest import write_lines
from tests.pipeline.x.stand_ins import FakeGrok, FakeX
from tests.web_server import web

__all__ = ["web"]


@pytest.fixture(autouse=True)
def x(isolated, web, monkeypatch):
    """Every address leads to this machine, and links are not followed unless a test says so."""
    monkeypatch.setenv("GRAFTWORK_X_API_URL", web.url(""))
    monkeypatch.setenv("GRAFTWORK_X_OEMBED_URL", web.url("/oembed"))
    monkeypatch.setenv("GRAFTWORK_XAI_HOST", web.host)
    monkeypatch.setenv("GRAFTWORK_X_FOLLOW_LINKS", "off")
    return FakeX(web)


@pytest.fixture
def token(x, monkeypatch):
    monkeypatch.setenv("SAMPLE_TOKEN", "sample-token")
    monkeypatch.setenv("GRAFTWORK_X_BEARER_TOKEN", "env:SAMPLE_TOKEN")


@pytest.fixture
def grok(x, monkeypatch):
    fake = FakeGrok()
    monkeypatch.setenv("GRAFTWORK_XAI_HOST", fake.host)
    monkeypatch.setenv("GRAFTWORK_XAI_INSECURE", "true")
    monkeypatch.setenv("XAI_API_KEY", "sample-key")
    yield fake
    fake.server.stop(None).wait()


@pytest.fixture
def ingest(engine):
    """Without vectors, unless asked: most tests here are about what is read."""
    return lambda *targets, embed=False, **more: engine.call(
        "ingest", targets=list(map(str, targets)), embed=embed, **more
    )


@pytest.fixture
def ingest_lines(ingest):
    return lambda *rows, name="posts.jsonl", **more: ingest(write_lines(name, rows), **more)


@pytest.fixture
def watch(engine):
    def run(target):
        ref = x_source.discover_name(target)
        return ingest_found(engine, [Ref(ref.kind, ref.location, True, True, watch="w1")], embed=False)

    return run


def targets(store, id, kind):
    return [edge.target for edge in store.edges([id], "out", [kind])]


def counts(report):
    return {key: report[key] for key in ("added", "updated", "unchanged", "skipped", "failed") if report[key]}


def found(engine, words):
    return [hit["document_id"] for hit in engine.call("graph_search", query=words, mode="keyword")["results"]]
