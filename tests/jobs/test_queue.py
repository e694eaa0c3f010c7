"""Jobs, run through the store with no broker."""

import os
import subprocess
import sys
import threading
import time

import pytest

from graftwork.core.actor import ActorContext
from graftwork.core.items import Checkpoint, Item, Outcome, Ref
from graftwork.errors import Denied, SourceError, TransientError, UsageError
from graftwork.graph.model import FORMAT, where
from graftwork.jobs import claims, queue, running
from graftwork.jobs.records import LANES, tasks
from graftwork.pipeline import landing, sources
from graftwork.pipeline.ingest import ingest_found
from graftwork.workers import broker, loop
from tests.conftest import embedded_only, graph_of, write_files, write_lines
from tests.engines import open_engine
from tests.jobs.posts import write_posts
from tests.services import free_port


def drain(engine):
    while any(running.run_next(engine, lane) for lane in LANES):
        pass


def enqueue(engine, target):
    [id] = engine.call("enqueue", targets=[target])["job_ids"]
    return id


def change_tasks(store, change):
    store.put("task", {key: row | change(row) for key, row in store.states("task").items()})


def let_leases_lapse(store):
    change_tasks(store, lambda row: {"lease": row["lease"] and row["lease"] | {"until": 0}})


def test_a_large_target_fans_out_and_gives_the_graph_of_a_direct_ingest(engine, monkeypatch):
    monkeypatch.setattr(landing, "BATCH_ITEMS", 10)
    posts = write_posts("posts.jsonl", 35)
    id = enqueue(engine, posts)
    assert enqueue(engine, posts) == id
    running.run_next(engine, "work")
    assert [task.kind for task in tasks(engine.store)] == ["land"] * 4
    again = enqueue(engine, posts)
    drain(engine)
    first, second = (queue.get(engine.store, one) for one in (id, again))
    assert (first["status"], first["report"]["added"], second["report"]["unchanged"]) == ("done", 35, 35)
    assert engine.store.states("job_load") == engine.store.states("task") == {}
    direct = open_engine("direct")
    direct.call("ingest", targets=[posts])
    assert graph_of(engine.store) == graph_of(direct.store)


def test_a_transient_error_waits_as_asked_and_a_permanent_one_fails_at_once(engine, monkeypatch):
    answers = {"busy": [TransientError("429", retry_after=300), None], "gone": [SourceError("404")]}

    def read(ref, _):
        if ref.location == "feed":
            yield from [*(Ref("stub", name, remote=True) for name in answers), Checkpoint("cursor", "feed", 1)]
        elif error := answers[ref.location].pop(0):
            raise error
        else:
            yield Item("article:busy", "Article", "Title", "Some text", ref.location)

    monkeypatch.setattr(sources, "read", read)
    id = queue.submit_ref(engine, Ref("stub", "feed", remote=True))
    drain(engine)
    [waiting] = tasks(engine.store)
    assert waiting.not_before > time.time() + 200
    assert engine.store.get("cursor", "feed") is None
    change_tasks(engine.store, lambda row: {"not_before": 0})
    drain(engine)
    job = queue.get(engine.store, id)
    assert (job["status"], job["error"], job["report"]["added"]) == ("failed", "gone: 404", 1)
    assert engine.store.get("cursor", "feed") == 1


@embedded_only
def test_a_failure_holds_back_only_the_cursors_that_led_to_it(tmp_path, location, monkeypatch):
    children = {"list": ["well", "ailing"], "well": [], "ailing": ["page"]}

    def read(ref, _):
        if ref.location not in children:
            raise TransientError("503")
        yield from (Ref("stub", name, remote=True) for name in children[ref.location])
        yield Checkpoint("cursor", ref.location, 1)

    monkeypatch.setattr(sources, "read", read)
    direct = open_engine(tmp_path / "direct", queue_retries=0)
    ingest_found(direct, [Ref("stub", "list", remote=True)])
    queued = open_engine(location, queue_retries=0)
    queue.submit_ref(queued, Ref("stub", "list", remote=True))
    drain(queued)
    assert direct.store.states("cursor") == queued.store.states("cursor") == {"well": 1}


@embedded_only
def test_an_ingest_in_process_takes_a_near_retry_and_not_a_far_one(location, monkeypatch):
    errors = {"near": [TransientError("502")], "far": [TransientError("429", retry_after=300)]}

    def read(ref, _):
        if errors[ref.location]:
            raise errors[ref.location].pop()
        yield Item(f"article:{ref.location}", "Article", "Title", "Some text", ref.location)

    monkeypatch.setattr(sources, "read", read)
    engine = open_engine(location, queue_backoff_seconds=0)
    report = ingest_found(engine, [Ref("stub", name, remote=True) for name in errors], embed=False)
    assert (report["added"], report["errors"]) == (1, [{"item": "far", "reason": "429"}])


@embedded_only
def test_a_queued_document_of_the_project_leaves_the_project(engine, tmp_path):
    root = write_files(tmp_path / "project", {"a.py": "x = 1\n", "paper.md": "# Paper\n\nOn group commit."})
    engine.call("init", path=str(root), embed=False)
    assert engine.store.node("file:paper.md")
    enqueue(engine, str(root / "paper.md"))
    drain(engine)
    assert engine.store.node("file:paper.md") is None
    assert engine.store.count(where("Article")) == 1


@embedded_only
def test_every_failure_of_a_job_can_be_had(cli, engine, monkeypatch):
    def read(ref, _):
        yield from (Outcome("failed", f"{ref.location} {number}", "404") for number in range(150))
        if ref.location == "first":
            yield Ref("stub", "second")

    monkeypatch.setattr(sources, "read", read)
    id = queue.submit_ref(engine, Ref("stub", "first"))
    drain(engine)
    assert f"graftwork jobs failures {id}" in cli("jobs").stdout
    failures = [line.strip() for line in cli("jobs", "failures", id).stdout.splitlines()[2:]]
    assert failures == [f"{name} {number}: 404" for name in ("first", "second") for number in range(150)]


@embedded_only
def test_retries_end_and_then_the_cursor_stays(location, monkeypatch):
    calls = []

    def read(ref, _):
        calls.append((yield Checkpoint("cursor", "feed", 1)))
        raise TransientError("503")

    monkeypatch.setattr(sources, "read", read)
    engine = open_engine(location, queue_backoff_seconds=0, queue_retries=2)
    id = queue.submit_ref(engine, Ref("stub", "feed", remote=True))
    drain(engine)
    assert (len(calls), queue.get(engine.store, id)["error"]) == (3, "feed: 503")
    assert engine.store.get("cursor", "feed") is None


def test_a_worker_whose_lease_lapsed_cannot_count_its_task_again(engine):
    id = enqueue(engine, write_posts("posts.jsonl", 1))
    running.run_next(engine, "work")
    slow, _ = claims.claim_next(engine, "work")
    assert claims.claim_next(engine, "work") is None
    let_leases_lapse(engine.store)
    drain(engine)
    claims.finish(engine, slow, claims.Result())
    assert queue.get(engine.store, id)["progress"] == 1
    assert queue.depth(engine.store) == {"queued": 0, "running": 0, "done": 1}


@embedded_only
def test_an_item_that_kills_its_worker_fails_alone(cli, engine, tmp_path):
    crash = """
import os
from graftwork.pipeline import landing
real = landing.land
def land(engine, items, *options):
    if any("poison" in item.text for item in items):
        open("deaths", "a").write("x")
        os._exit(9)
    return real(engine, items, *options)
landing.land = land
"""
    hook = write_files(tmp_path / "hook", {"sitecustomize.py": crash})
    id = enqueue(engine, write_lines("r.jsonl", [{"text": text} for text in ("one fine", "poison", "two fine")]))
    cli("worker", "--drain", "--processes", 1, "--fetchers", 0, env={"PYTHONPATH": f"{hook}:{cli.path}"})
    job = queue.get(engine.store, id)
    assert (job["status"], job["report"]["added"], job["report"]["failed"]) == ("failed", 2, 1)
    assert "each of 3 tries" in job["error"]
    assert (tmp_path / "deaths").read_text() == "xxx"


@embedded_only
def test_a_worker_that_cannot_see_the_path_says_so_and_the_job_can_be_retried(engine, tmp_path):
    id = enqueue(engine, write_posts("posts.jsonl", 2))
    (tmp_path / "posts.jsonl").rename("elsewhere")
    drain(engine)
    assert "cannot see this path" in queue.get(engine.store, id)["error"]
    (tmp_path / "elsewhere").rename("posts.jsonl")
    [again] = engine.call("jobs", action="retry", id=id[:-2])["jobs"]
    drain(engine)
    assert [(job["id"], job["status"]) for job in engine.call("jobs")["jobs"]] == [
        (again["id"], "done"),
        (id, "failed"),
    ]


def test_a_cancelled_job_does_no_more(engine):
    id = enqueue(engine, write_posts("posts.jsonl", 2))
    assert engine.call("jobs", action="cancel", id=id)["jobs"][0]["status"] == "cancelled"
    drain(engine)
    assert engine.store.count() == 0


@embedded_only
def test_a_queued_tool_runs_with_its_callers_rights(engine):
    reader = engine.acting_as(ActorContext("reader", frozenset({"read"})))
    with pytest.raises(Denied):
        queue.submit_tool(reader, "reindex", {})
    id = queue.submit_tool(reader, "status", {})
    drain(engine)
    assert queue.get(engine.store, id)["result"]["format"] == FORMAT


def test_new_candidates_lead_to_one_evolution_run_though_their_batches_ran_twice(engine, tmp_path):
    interest = "retrying failed jobs in a task queue with exponential backoff"
    code = {"jobs.py": f'def retry_job(job):\n    """{interest}."""\n'}
    engine.call("init", path=str(write_files(tmp_path / "project", code)), interests=[interest])
    for name in "ab":
        text = f"Add full jitter when {interest}: it cut retry collisions by 60% in trial {name}."
        enqueue(engine, write_lines(f"{name}.jsonl", [{"id": name, "text": text}]))
    engine.call("ingest", targets=["a.jsonl", "b.jsonl"])
    drain(engine)
    assert [job["name"] for job in engine.call("jobs", status="queued")["jobs"]] == ["self_evolution_v2"]
    change_tasks(engine.store, lambda row: {"not_before": 0})
    drain(engine)
    assert engine.store.count(where("EvolutionCandidate")) == 2
    assert engine.store.count(where("EvolutionCandidate", status="pending")) == 0


@embedded_only
def test_waiting_with_no_broker_does_the_work_here(cli, engine):
    assert cli.json("enqueue", write_posts("a.jsonl", 3), "--wait")["jobs"][0]["report"]["added"] == 3
    assert "nope" in cli("enqueue", "nope", status=1).stderr
    job = engine.call("graph_ingest", target_path="a.jsonl")
    assert job == engine.call("graph_ingest", action="status", job_id=job["job_id"])
    assert (job["status"], job["report"]["unchanged"]) == ("done", 3)


@embedded_only
def test_a_task_whose_result_cannot_be_stored_fails_and_the_loop_goes_on(engine, monkeypatch):
    monkeypatch.setattr(sources, "read", lambda *_: [Checkpoint("cursor", "feed", object())])
    monkeypatch.setattr(loop.time, "sleep", lambda _: None)
    id = queue.submit_ref(engine, Ref("stub", "feed"))
    assert [loop.step(engine, "work") for _ in range(4)] == [False, False, False, True]
    assert queue.get(engine.store, id)["status"] == "failed"


@embedded_only
def test_stopping_a_process_does_not_count_against_its_task(engine, monkeypatch):
    started, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(sources, "read", lambda *_: [started.set(), may_end.wait(30)][:0])
    queue.submit_ref(engine, Ref("stub", "feed"))
    with loop.background(engine):
        assert started.wait(30)
    assert [(task.lease, task.crashes) for task in tasks(engine.store)] == [(None, 0)]
    may_end.set()


@embedded_only
def test_reports_hold_no_password_and_no_broken_name(engine, monkeypatch):
    url = "http://ann:made-up-secret@127.0.0.1:9/feed"
    failures = [Outcome("failed", os.fsdecode(b"caf\xe9.md"), "unreadable"), Outcome("failed", url, "404")]
    monkeypatch.setattr(sources, "read", lambda *_: failures)
    engine.watch("add", url, every="1h")
    ran = engine.watch("run")
    assert [error["item"] for error in ran["jobs"][0]["report"]["errors"]] == ["caf.md", "http://127.0.0.1:9/feed"]
    assert "made-up-secret" not in str([ran, engine.watch("remove", url)])
    with pytest.raises(UsageError) as refused:
        broker.make_app(open_engine(broker="redis://:made-up/secret@127.0.0.1:9/0"))
    assert "made-up" not in str(refused.value)


@embedded_only
def test_a_message_for_a_target_that_the_worker_cannot_find_leaves_a_failed_job(cli, engine):
    send = "from graftwork.workers.celery_app import ingest; ingest('nope.md')"
    environment = os.environ | {"GRAFTWORK_STORE": cli.location, "GRAFTWORK_BROKER": f"redis://127.0.0.1:{free_port()}"}
    subprocess.run([sys.executable, "-P", "-c", send], env=environment, check=True, capture_output=True)
    drain(engine)
    [job] = engine.jobs()["jobs"]
    assert (job["status"], job["error"]) == ("failed", "nope.md: no such file or folder")


@embedded_only
def test_a_watch_is_removed_by_the_name_that_added_it(engine):
    write_files("papers", {"a.md": "A note."})
    engine.watch("add", "papers/", every="1h")
    engine.watch("remove", "papers/")
    assert engine.watch()["watches"] == []


@embedded_only
def test_a_refused_target_is_named_without_its_password(engine):
    target = "ftp://user:made-up-password@127.0.0.1/file"
    for refused in lambda: engine.graph_ingest(target_path=target), lambda: engine.watch("add", target, every="1h"):
        with pytest.raises(SourceError, match="not a valid") as error:
            refused()
        assert "made-up-password" not in str(error.value)
