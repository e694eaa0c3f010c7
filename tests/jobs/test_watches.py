import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graftwork.core import clock, project
from graftwork.errors import UsageError
from graftwork.graph import tables
from graftwork.graph.model import where
from graftwork.jobs import health as watch_health
from graftwork.jobs import watches
from tests.conftest import embedded_only, write_files, write_lines
from tests.engines import open_engine
from tests.jobs.test_queue import drain
from tests.pipeline.sources.samples import item, prose, rss
from tests.pipeline.sources.test_services import INTEREST, PASTRY, paper, papers
from tests.web_server import Reply, WebServer, html_page, tagged

__all__ = ["papers"]

DAY = 86_400
NOTE = {"text": "Group commit cut fsync calls from 4,000 to 90 a second in our write-ahead log."}


def test_missed_times_run_once_and_two_schedulers_never_fire_one_watch_twice(engine, location):
    engine.call("watch", action="add", target=write_lines("notes.jsonl", [NOTE]), every="1h")
    for later in time.time() + DAY, time.time() + 2 * DAY:
        with ThreadPoolExecutor(4) as pool:
            fired = pool.map(
                lambda scheduler, now=later: watches.fire(scheduler, now), [engine, open_engine(location)] * 2
            )
        assert sorted(map(len, fired)) == [0, 0, 0, 1]
        assert watches.listing(engine.store)[0]["next_at"] == clock.stamp(later + 3600)
        drain(engine)


@embedded_only
def test_a_watch_shows_its_health(cli, engine, monkeypatch):
    def health():
        return engine.call("watch")["watches"][0]["health"]

    cli("watch", "add", write_lines("notes.jsonl", [NOTE]), "--cron", "0 7 * * *")
    assert health() == "waiting"
    [watch] = cli.json("watch", "run")["watches"]
    assert (watch["health"], watch["next_at"][10:]) == ("ok", "T07:00:00Z")
    assert watch["last_new_item"] and watch["last_success"]
    assert cli("watch", "run").stdout == "No watch is due.\n"
    monkeypatch.setattr(watch_health, "STALE_SECONDS", -5)
    assert health() == "stale"
    Path("notes.jsonl").unlink()
    cli("watch", "run", "--all", status=1)
    assert health() == "failing"
    assert "cannot see this path" in cli("watch", "list").stdout
    cli("watch", "remove", watch["id"])
    assert engine.call("watch")["watches"] == []


@embedded_only
def test_a_source_whose_newest_item_is_old_is_stale_from_the_start(engine):
    engine.call("watch", action="add", target=write_lines("old.jsonl", [NOTE | {"date": "2020-01-01"}]), every="1d")
    assert engine.call("watch", action="run")["watches"][0]["health"] == "stale"


@embedded_only
@pytest.mark.parametrize(
    "schedule", [{}, {"every": "soon"}, {"cron": "61 * * * *"}, {"every": "1h", "cron": "* * * * *"}]
)
def test_a_bad_schedule_is_refused(engine, schedule):
    with pytest.raises(UsageError):
        engine.call("watch", action="add", target=write_lines("notes.jsonl", [NOTE]), **schedule)


@embedded_only
def test_a_watch_picks_up_changes_to_a_file_that_was_first_ingested_by_hand(engine):
    file = write_lines("notes.jsonl", [NOTE | {"id": "a"}])
    engine.call("ingest", targets=[file])
    engine.call("watch", action="add", target=file, every="1d")
    write_lines(file, [{"id": "a", "text": "ok"}])
    assert engine.call("watch", action="run")["jobs"][0]["report"]["updated"] == 1
    assert engine.call("graph_search", query="ok")["results"][0]["content"] == "ok"


def run_now(engine):
    """The newest job, and the watch's health after it."""
    ran = engine.watch("run", even_early=True)
    return ran["jobs"][-1], ran["watches"][0]["health"]


def test_a_feed_that_asks_for_a_days_pause_does_not_hold_up_the_others_in_its_list(engine, web):
    with WebServer() as down:
        down.routes["/feed"] = Reply(status=503, headers={"Retry-After": str(DAY)})
        outlines = "".join(f'<outline xmlUrl="{server.url("/feed")}"/>' for server in (web, down))
        write_files(".", {"subs.opml": f"<opml><body>{outlines}</body></opml>"})
        engine.watch("add", "subs.opml", every="1h")
        for run in range(1, 4):
            web.routes["/feed"] = rss(*(item(f"Entry {number}", description=prose(number)) for number in range(run)))
            job, health = run_now(engine)
            assert (job["progress"], health) == (run, "degraded")
        assert len(down.requests) == 1
    assert engine.status()["jobs"] == {"queued": 0, "running": 1, "failed": 2}
    assert down.host in engine.digest()["markdown"]


@embedded_only
def test_a_paper_whose_pdf_fails_is_tried_by_later_runs_though_the_cursor_moves_on(location, web, papers):
    engine = open_engine(location, queue_retries=0, queue_evolve=False)
    project.change(engine, interests=[INTEREST])
    papers.append(paper(1, INTEREST, day="01-01"))
    web.routes["/pdf/2403.00001"] = Reply(status=503)
    engine.watch("add", "arxiv:queues", every="1d")
    assert run_now(engine)[1] == "degraded"
    papers.insert(0, paper(2, PASTRY))
    assert run_now(engine)[1] == "degraded"
    assert [date[:10] for date in tables.CURSORS.all(engine.store).values()] == ["2024-03-01"]
    del web.routes["/pdf/2403.00001"]
    job, _ = run_now(engine)
    assert (job["status"], job["report"]["updated"]) == ("done", 1)
    run_now(engine)
    assert len(web.asked("/pdf/2403.00001")) == 3


@embedded_only
@pytest.mark.parametrize("status", [403, 500])
def test_a_feed_whose_pages_fail_says_that_only_its_teasers_are_kept(cli, engine, web, status):
    web.routes["/feed"] = tagged(rss(*(item(name, web.url(f"/{name}"), "A teaser.") for name in "ab")))
    web.routes["/a"] = web.routes["/b"] = Reply(status=status)
    engine.watch("add", web.url("/feed"), every="1h")
    for _ in range(2):
        job, health = run_now(engine)
        assert (job["status"], job["report"]["partial"], health) == ("failed", 2, "degraded")
    assert f"{web.url('/b')}: only the feed's own words are kept" in cli("jobs").stdout


@embedded_only
def test_a_removed_watchs_job_makes_no_further_request(engine, web):
    def remove_the_watch(_):
        engine.watch("remove", engine.watch()["watches"][0]["id"])
        return html_page("Home", prose(1), body='<a href="/next">Next</a>')

    web.routes["/"] = remove_the_watch
    engine.watch("add", f"crawl:{web.url()}", every="1h")
    assert engine.watch("run")["jobs"][0]["status"] == "cancelled"
    assert [request.path for request in web.requests] == ["/"]


@embedded_only
@pytest.mark.parametrize("command", [["watch", "run"], ["enqueue", "notes.jsonl", "--wait"]])
def test_with_no_worker_the_command_itself_runs_the_follow_up_workflow(cli, engine, command):
    topic = "retrying failed jobs in a task queue with exponential backoff"
    root = write_files("project", {"jobs.py": f'def retry_job(job):\n    """{topic}."""\n'})
    engine.call("init", path=str(root), interests=[topic])
    text = f"Add full jitter when {topic}: it cut retry collisions by 60%, because workers no longer wake together."
    engine.watch("add", write_lines("notes.jsonl", [{"text": text}]), every="1h")
    assert [job["status"] for job in cli.json(*command)["follow_ups"]] == ["done"]
    [run] = engine.workflow("runs")["runs"]
    assert (run["workflow"], run["status"]) == ("self_evolution_v2", "done")
    assert engine.store.count(where("EvolutionCandidate", status="analyzed"))
    assert engine.status()["jobs"] == {"queued": 0, "running": 0, "done": 2}
