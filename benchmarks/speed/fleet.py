"""Celery workers on Redis and Neo4j."""

import shutil
import time
from pathlib import Path

from benchmarks.speed import doors, inputs
from benchmarks.speed.projects import project
from benchmarks.speed.timing import SCRATCH, Setup, beside
from graftwork import Graftwork
from graftwork.core.engine import engine_of
from graftwork.jobs.records import Task
from tests import services


def fleet():
    """10,000 posts through Celery, Redis and Neo4j, beside the same in one process."""
    file, folder = inputs.posts(10_000), Path(SCRATCH.name)
    with services.Redis(folder / "redis") as broker, services.Neo4j(folder / "neo4j", quick_start=False) as graph:

        def emptied(**variables):
            services.empty_neo4j(graph.url)
            return project(store=graph.url, GRAFTWORK_QUEUE_EVOLVE="0", **variables)

        emptied().run("ingest", inputs.posts(5000))  # a server that has been up for a while has compiled its code
        direct, embedded = emptied().run("ingest", file), project().run("ingest", file)
        beside("in process, on Neo4j", direct, embedded, "embedded")
        for count in 1, 2:
            setup = emptied(GRAFTWORK_BROKER=broker.url)
            workers = [setup.start("worker", "--processes", 1, "--fetchers", 0) for _ in range(count)]
            queued = setup.run("enqueue", file, "--wait")
            for worker in workers:
                worker.terminate()
                worker.wait()
            beside(f"{count} worker(s)", queued, direct, "in process on Neo4j")
            beside(f"{count} worker(s)", queued, embedded, "in process, embedded")
        doors.search(setup, "10,000 passages on Neo4j")
        doors.features(setup, "10,000 posts on Neo4j")
    shutil.rmtree(folder / "neo4j")


def ceiling():
    """What a fleet cannot share out: Redis's messages. `benchmarks/neo4j_store.py` times Neo4j's writes."""
    setup = Setup()
    with services.Redis(Path(SCRATCH.name, "redis")) as broker:
        engine, started = engine_of(Graftwork(setup.store, broker=broker.url)), time.perf_counter()
        for _ in range(2000):
            engine.notify([Task("work/job/load", "job", "land")])
        print(f"Redis: {(time.perf_counter() - started) / 2:.2f} ms for one client to send a message")
