from pathlib import Path

import pytest

from graftwork import tools
from graftwork.graph.model import where
from graftwork.workflows import get_workflow_plan, run_workflow
from graftwork.workflows.builtin import BUILT_IN
from graftwork.workflows.library import check_call
from tests.conftest import embedded_only, write_files
from tests.pipeline.x.stand_ins import node, post, url
from tests.pipeline.x.test_forget import PROJECT, SECRET
from tests.web_server import Reply
from tests.workflows.conftest import statuses, step_of

pytestmark = embedded_only
PAPER = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2501.00001v1</id>
<title>A sample paper on cache eviction</title><summary>{SECRET}</summary><published>2025-01-01T00:00:00Z</published>
<link href="http://arxiv.org/abs/2501.00001v1" rel="alternate"/></entry></feed>"""


@pytest.fixture(autouse=True)
def project(engine, x, web, monkeypatch):
    for name, path in {"ARXIV_API": "/arxiv", "ARXIV_PDFS": "/pdf", "GITHUB_API": "/github"}.items():
        monkeypatch.setenv(f"GRAFTWORK_{name}", web.url(path))
    monkeypatch.setenv("GRAFTWORK_ARXIV_PAUSE", "0")
    engine.call("init", path=str(write_files(Path("shelf").resolve(), PROJECT)), interests=["cache eviction"])


def test_x_research_searches_once_then_self_evolution_plans(engine, x, grok):
    for name in BUILT_IN:
        for step in get_workflow_plan(name).steps:
            check_call(tools, step)
    x.add(post(1, SECRET), post(2, "good morning everyone"))
    grok.cites = [url(1), url(2)]
    run = run_workflow(engine, "x_research", "cache eviction")
    assert statuses(run) == {"search": "done", "classify": "done", "ingest": "done"} and len(grok.requests) == 1
    assert [verdict["action"] == "ingest_and_evolve" for verdict in step_of(run, "classify")["result"]] == [True, False]
    [idea] = step_of(run_workflow(engine, "self_evolution_v2"), "ideas")["result"]["ideas"]
    assert idea["plan"]["evidence"][0]["item"] == node(1) and idea["plan"]["targets"][0]["path"] == "cache.py"


def test_assimilation_passes_over_what_is_not_configured_and_reports_what_fails(engine, web):
    web.routes |= {"/arxiv": PAPER, "/github/search/repositories": Reply(status=422)}
    engine.call(
        "watch", action="add", target=str(write_files("notes", {"a.md": "A watched note on queues."})), every="1d"
    )
    run = run_workflow(engine, "knowledge_assimilation", "cache eviction")
    ended = statuses(run)
    assert (ended.pop("scout_x"), ended.pop("scout_github"), run["status"]) == ("skipped", "failed", "partial")
    assert ended.pop("scout_arxiv") in ("done", "partial") and set(ended.values()) == {"done"}
    assert "not configured" in step_of(run, "scout_x")["reason"]
    assert engine.store.count(where("Article")) == 2 and len(step_of(run, "ideas")["result"]["ideas"]) == 1


def test_assimilation_without_a_task_searches_nothing(engine, web, grok):
    run = run_workflow(engine, "knowledge_assimilation")
    assert run["status"] == "done" and statuses(run)["scout_arxiv"] == "skipped" and not web.requests + grok.requests


def test_assimilation_spends_nothing_with_keys_that_only_lie_in_the_environment(engine, x, grok, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", "sample-token")
    x.add(post(1, SECRET))
    step = step_of(run_workflow(engine, "knowledge_assimilation", "cache eviction"), "scout_x")
    assert step["status"] == "skipped" and "name it in config.toml" in step["reason"]
    assert not x.billed and not grok.requests
