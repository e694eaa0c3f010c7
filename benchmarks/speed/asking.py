"""Questions to a store that is full."""

from pathlib import Path

from benchmarks.speed import doors, inputs
from benchmarks.speed.projects import large, project
from benchmarks.speed.timing import SCRATCH, Setup, seconds_for
from graftwork import Graftwork
from tests.conftest import write_lines


def search():
    """Search over 100,000 passages."""
    doors.search(large()[0], "100,000 passages")


def features():
    """Each everyday tool through each door, on a small store and a large one."""
    small = project()
    small.run("ingest", inputs.posts(100))
    for name, setup in ("100 posts", small), ("100,000 posts", large()[0]):
        doors.features(setup, name)


def decision():
    """The first list after a decision, among 100,000 posts."""
    setup = large()[0]
    setup.run("evolve")
    with Graftwork(setup.store) as engine:
        for verdict in "accept", "dismiss", "dismiss", "accept":
            engine.review(engine.ideas()["ideas"][0]["id"], verdict)
            print(f"`ideas` after {verdict}, running: {seconds_for(engine.ideas):.2f} s")
        engine.review(engine.inbox()["items"][0]["id"], "dismiss")
        print(f"`inbox`, running: {seconds_for(engine.inbox):.2f} s")
        engine.review(engine.ideas()["ideas"][0]["id"], "dismiss")
    print("`ideas`, new process:", setup.run("ideas"))


def export():
    """`export` of 3,000 posts, and of 30,000."""
    for count in 3000, 30_000:
        setup = Setup()
        setup.run("ingest", inputs.posts(count))
        print(f"{count:,} posts:", setup.run("export", setup.folder / "export.jsonl"))


def cypher():
    """The first Cypher query after a write, among 30,000 posts."""
    setup = Setup()
    setup.run("ingest", inputs.posts(30_000))
    query = "MATCH (post:SocialPost) RETURN count(post)"
    print("the very first:", setup.run("query", query))
    texts = inputs.texts(1000, 80, 280)
    with Graftwork(setup.store) as engine:
        engine.graph_query(query)
        for count in 1, 60, 256:
            rows = [{"text": next(texts)} for _ in range(count)]
            setup.run("ingest", write_lines(Path(SCRATCH.name, f"written-{count}.jsonl"), rows))
            running = seconds_for(lambda: engine.graph_query(query))
            print(f"after {count} items: running {running:.2f} s; new process {setup.run('query', query)}")
