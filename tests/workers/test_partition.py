"""Two workers, each in a network namespace of its own. One is cut off in the middle of a job, and then healed."""

import os
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from graftwork.graph import tables
from graftwork.jobs import queue
from graftwork.jobs.records import tasks
from tests.conftest import graph_of
from tests.engines import open_engine
from tests.jobs.posts import write_posts
from tests.pipeline.x.stand_ins import FakeX, post
from tests.workers import namespaces
from tests.workers.test_fleet import parent_of, until

POSTS = 20
LEASE_SECONDS = 6
PAUSE_SECONDS = 3
"""Between the pages of a search, which is when the link is cut."""


class Fleet:
    def __init__(self, engine, workers):
        self.engine = engine
        self.workers = workers

    def holder_of(self, task):
        [worker] = [one for one in self.workers if one.process.pid == parent_of(parent_of(task.lease["pid"]))]
        return worker

    def finish(self, id):
        until(lambda: queue.get(self.engine.store, id)["ended_at"])
        return queue.get(self.engine.store, id)


@pytest.fixture
def x(web, monkeypatch):
    stand_in = FakeX(web)
    stand_in.add(*(post(number, f"Group commit cut our fsync calls in run {number}.") for number in range(POSTS)))

    def ten_at_a_time(request):
        return stand_in.search(replace(request, query=request.query | {"max_results": "10"}))

    web.routes["/2/tweets/search/recent"] = ten_at_a_time
    monkeypatch.setenv("GRAFTWORK_X_API_URL", web.url(""))
    monkeypatch.setenv("X_BEARER_TOKEN", "sample-token")
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", "10")
    return stand_in


@pytest.fixture
def can_isolate():
    if why := namespaces.why_unavailable():
        pytest.skip(f"NOT TESTED ACROSS A NETWORK PARTITION: no network namespace can be made here ({why})")


@pytest.fixture
def fleet(can_isolate, neo4j_url, redis_server, x):
    ports = [urlsplit(neo4j_url).port, redis_server.port, x.web.server_port]
    command = [sys.executable, "-P", "-m", "graftwork", "worker", "--processes", "1", "--fetchers", "1"]
    env = os.environ | {
        "GRAFTWORK_STORE": neo4j_url,
        "GRAFTWORK_BROKER": redis_server.url,
        "GRAFTWORK_QUEUE_LEASE_SECONDS": str(LEASE_SECONDS),
        "GRAFTWORK_WEB_PAUSE": str(PAUSE_SECONDS),
    }
    with ExitStack() as stack:
        engine = stack.enter_context(open_engine(neo4j_url, broker=redis_server.url))
        yield Fleet(engine, [stack.enter_context(namespaces.Isolated(command, ports, env)) for _ in range(2)])


def test_a_partition_loses_nothing_and_nothing_is_paid_for_twice(x, fleet, tmp_path):
    store = fleet.engine.store
    posts = write_posts(tmp_path / "posts.jsonl", 600)
    calm = open_engine(tmp_path / "calm")
    calm.ingest(["x:fsync", posts])
    paid_once = sorted(x.billed)
    x.billed.clear()

    [search] = fleet.engine.enqueue(["x:fsync"])["job_ids"]
    until(lambda: tables.X_HELD.all(store))
    time.sleep(PAUSE_SECONDS / 3)
    cut_off = fleet.holder_of(tasks(store)[0])
    cut_off.cut()
    assert len(x.billed) == 10
    assert fleet.finish(search)["status"] == "done"
    cut_off.heal()

    [reading] = fleet.engine.enqueue([posts])["job_ids"]
    landing = until(lambda: [task for task in tasks(store) if task.lease and task.kind == "land"])[0]
    cut_off = fleet.holder_of(landing)
    cut_off.cut()
    # If the cut came inside a transaction, the other worker waits for its locks until the link is back.
    deadline = time.monotonic() + 3 * LEASE_SECONDS
    until(lambda: queue.get(store, reading)["ended_at"] or time.monotonic() > deadline)
    cut_off.heal()
    job = fleet.finish(reading)
    assert (job["status"], job["progress"]) == ("done", 600)

    # Only the healed worker is left, so when these jobs end it is done with all that it had in hand.
    [other] = [worker for worker in fleet.workers if worker is not cut_off]
    other.process.terminate()
    other.process.wait()
    for id in fleet.engine.enqueue([x.web.url("/missing"), posts])["job_ids"]:
        fleet.finish(id)
    assert graph_of(store) == graph_of(calm.store)
    assert sorted(x.billed) == paid_once == sorted(x.posts)
