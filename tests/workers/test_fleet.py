"""Real workers on a real Redis and Neo4j: whatever goes wrong, the graph is that of a calm run in one process."""

import os
import signal
import time
from contextlib import ExitStack, suppress

import pytest
import redis
from celery import Celery

from graftwork.errors import StoreError
from graftwork.graph.model import where
from graftwork.jobs import queue
from graftwork.jobs.records import tasks
from graftwork.workers import broker
from tests import services
from tests.conftest import Cli, embedded_only, graph_of
from tests.engines import open_engine
from tests.jobs.posts import write_posts

POSTS = 2000


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(StoreError):
            if result := condition():
                return result
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calm")
    posts, engine = write_posts(folder / "posts.jsonl", POSTS), open_engine(folder / "store")
    engine.call("ingest", targets=[posts])
    return posts, graph_of(engine.store)


@pytest.mark.parametrize("fault", ["kill", "flush", "twice", "restart_redis", "restart_neo4j"])
def test_no_fault_loses_or_doubles_work(fault, calm, neo4j_server, redis_server):
    posts, expected = calm
    services.empty_neo4j(neo4j_server.url)
    engine, cli = open_engine(neo4j_server.url, broker=redis_server.url), Cli(neo4j_server.url)
    store, client, env = engine.store, redis.Redis.from_url(redis_server.url), {"GRAFTWORK_BROKER": redis_server.url}
    [id] = cli.json("enqueue", posts, env=env)["job_ids"]
    with ExitStack() as stack:
        workers = [cli.start("worker", "--processes", 1, "--fetchers", 0, env=env) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        busy = until(lambda: [task for task in tasks(store) if task.lease and task.kind == "land"])
        if fault == "kill":
            pool = parent_of(busy[0].lease["pid"])
            [worker] = [worker for worker in workers if worker.pid == parent_of(pool)]
            os.killpg(pool, signal.SIGKILL)
            worker.kill()
        elif fault == "flush":
            client.flushall()
        elif fault == "twice":
            broker.announce(engine, tasks(store) * 3)
        else:
            server = redis_server if fault == "restart_redis" else neo4j_server
            server.kill()
            server.start()
        assert until(lambda: queue.get(store, id)["ended_at"])
    job = queue.get(store, id)
    assert (job["status"], job["progress"]) == ("done", POSTS)
    assert graph_of(store) == expected
    engine.close()


def parent_of(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return int(stat.read().rpartition(")")[2].split()[1])


@embedded_only
def test_another_program_submits_by_task_name(cli, store, redis_url):
    Celery(broker=redis_url).send_task("graftwork.ingest", [write_posts("posts.jsonl", 3)], queue="graftwork.work")
    cli("worker", "--drain", "--processes", 1, "--fetchers", 0, env={"GRAFTWORK_BROKER": redis_url})
    assert store.count(where("SocialPost")) == 3


@embedded_only
def test_a_job_is_kept_while_the_broker_is_down(cli, store):
    down = {"GRAFTWORK_BROKER": f"redis://127.0.0.1:{services.free_port()}"}
    queued = cli("enqueue", write_posts("posts.jsonl", 3), env=down)
    assert "the work is recorded" in queued.stderr
    assert queue.get(store, queued.stdout.strip())["status"] == "queued"
