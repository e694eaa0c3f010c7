"""Only a watch's own record holds the credentials in its address."""

import json

import pytest

from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.migrations import job_records, url_credentials
from graftwork.graph.model import Node, Passage, Patch, where
from graftwork.graph.transfer import export_rows
from graftwork.jobs import queue, running, watches
from graftwork.jobs.records import LANES
from tests.agent.conftest import caller
from tests.conftest import embedded_only, write_files
from tests.jobs.test_queue import drain, enqueue
from tests.pipeline.sources.samples import item, prose, rss
from tests.web_server import Reply, html_page, tagged

TOKEN = "MADEUPtoken12"
PASSWORD = "MADEUPpassword"


@pytest.fixture
def private_feed(web):
    """It repeats its token in its links and its text, as a paid newsletter does."""
    entries = [
        item("No link", description=f"Leave at {web.url(f'/leave/{TOKEN}')} whenever you like."),
        item("Page", web.url(f"/page?reader={TOKEN}"), "A teaser."),
        item("Gone", web.url(f"/gone?reader={TOKEN}"), "Another teaser."),
    ]
    page = html_page("Page", prose(1), f'<a href="/more?reader={TOKEN}">More</a> {prose(2)}')
    web.routes[f"/feed?token={TOKEN}"] = tagged(rss(*entries))
    web.routes[f"/page?reader={TOKEN}"] = page
    return f"http://me:{PASSWORD}@{web.host}/feed?token={TOKEN}"


def all_but_the_watches_references(store):
    rows = {kind: store.states(kind) for kind in store.kinds()}
    rows["watch"] = [row | {"ref": None} for row in rows.get("watch", {}).values()]
    nodes = store.select(where())
    passages = [passage._replace(vector=None) for passage in store.passages([node.id for node in nodes])]
    exported = [row for row in export_rows(store) if row.get("state") != "watch"]
    return json.dumps([rows, nodes, passages, exported])


def test_a_private_feed_is_read_and_its_credentials_are_nowhere_else_at_any_step(engine, web, private_feed):
    shown = [engine.watch("add", private_feed, every="1h")]
    for _ in range(2):
        watches.fire(engine, even_early=True)
        assert "MADEUP" not in all_but_the_watches_references(engine.store)
        while any(running.run_next(engine, lane) for lane in LANES):
            assert "MADEUP" not in all_but_the_watches_references(engine.store)
    assert {node.name for node in engine.store.select(where("Article"))} == {"No link", "Page", "Gone"}
    assert web.asked("/feed")[1].headers["Authorization"]
    assert len(web.asked("/page")) == 1
    shown += [engine.jobs(), engine.watch(), engine.digest(), engine.graph_search("teaser")]
    assert "MADEUP" not in json.dumps(shown)


@embedded_only
def test_a_list_of_private_feeds_and_a_queued_one_leave_no_credential(engine, web, private_feed):
    write_files(".", {"subs.opml": f'<opml><body><outline xmlUrl="{private_feed}"/></body></opml>'})
    report = engine.ingest(["subs.opml"], embed=False)
    id = enqueue(engine, private_feed)
    drain(engine)
    assert report["added"] == queue.get(engine.store, id)["report"]["unchanged"] == 3
    assert "MADEUP" not in json.dumps(report) + all_but_the_watches_references(engine.store)
    with pytest.raises(UsageError, match="submit it again"):
        engine.jobs("retry", id)


@embedded_only
def test_a_watch_is_added_again_and_retried_by_the_name_that_it_is_listed_under(engine, web, private_feed):
    feed = web.routes[f"/feed?token={TOKEN}"]
    web.routes[f"/feed?token={TOKEN}"] = Reply(status=404)
    [listed] = engine.watch("add", private_feed, every="1h")["watches"]
    [failed] = engine.watch("run")["jobs"]
    web.routes[f"/feed?token={TOKEN}"] = feed
    owner = caller(engine, "read", "write", "spend", "admin", subject="token:owner")
    [again] = owner.call("watch", action="add", target=listed["target"], every="1d")["watches"]
    assert (again["id"], again["every"], again["owner"]) == (listed["id"], "1d", "operator")
    [retried] = owner.call("jobs", action="retry", id=failed["id"])["jobs"]
    drain(engine)
    job = queue.get(engine.store, retried["id"])
    assert (job["status"], job["progress"]) == ("done", 3)
    assert engine.forget(listed["target"])["forgotten"] == 3


def test_a_store_of_format_1_is_scrubbed_and_its_open_job_still_runs(engine, web, private_feed):
    store = engine.store
    source = web.url(f"/feed?token={TOKEN}")
    text = f"Leave at {web.url(f'/leave/{TOKEN}')}"
    props = {"name": "Old", "text": text, "source": source, "url": source, "links": [source]}
    passage = Passage("article:old", 0, "knowledge", "Old", text, embed=False)
    store.apply([Patch("article:old", "1", nodes=[Node("article:old", "Article", props)], passages=[passage])])
    ref = {"kind": "web", "location": private_feed, "remote": True, "discovered": True, "data": {"watch": "w"}}
    actor = {"subject": "operator", "rights": ["read", "write"], "tenant": "", "remote": False, "run": ""}
    watch = dict.fromkeys(["cron", "last_success", "last_new_item", "last_error_at"])
    watch |= {"id": "w", "target": source, "every": "1h", "ref": ref, "actor": actor, "next_at": "2999", "newest": ""}
    watch |= {"created_at": "2999", "failing": False, "last_error": f"{source}: 503"}
    report = dict.fromkeys(["added", "updated", "unchanged", "skipped", "failed", "judge_calls", "judge_usd"], 0)
    job = dict.fromkeys(["ended_at", "result", "error"])
    job |= {"id": "1", "name": source, "watch": "w", "request": "r", "actor": actor, "first": ["read", [ref]]}
    job |= {"status": "running", "created_at": "2026", "tasks_left": 1, "progress": 0, "newest": ""}
    job |= {"checkpoints": [["cursor", "feed", 7]], "incomplete": False}
    job |= {"report": report | {"errors": [], "skipped_because": {}, "notes": []}}
    task = {"key": "fetch/1/a", "job": "1", "kind": "read", "not_before": 0, "after": "", "lease": None}
    store.put("watch", {"w": watch})
    store.put("job", {"1": job})
    store.put("job_load", {"1/a": [ref]})
    store.put("task", {"fetch/1/a": task | {"retries": 0, "crashes": 0}})

    job_records.run(store)
    url_credentials.run(store)
    assert "MADEUP" not in all_but_the_watches_references(store)
    assert store.node("article:old").props["source"] == web.url("/feed")
    drain(engine)
    assert (queue.get(store, "1")["status"], queue.get(store, "1")["progress"]) == ("done", 3)
    assert tables.CURSORS.get(store, "feed") == 7
    assert engine.watch("run", even_early=True)["jobs"][0]["report"]["unchanged"] == 3
