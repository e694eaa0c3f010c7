import json
import random
import shutil
import sys
import threading
import time
from functools import cache
from pathlib import Path

from benchmarks.classifier_quality import NOTES, POSTS
from benchmarks.speed import doors, inputs, peers
from benchmarks.speed.timing import SCRATCH, Setup, middle, timed
from graftwork import Graftwork
from graftwork.core.engine import engine_of
from graftwork.jobs.records import Task
from tests import services
from tests.conftest import write_lines
from tests.model_server import PRICE, ModelServer


def beside(name, ours, theirs, other):
    print(f"{name}: {ours}; {other} {theirs}; {theirs.seconds / ours.seconds:.2f}x its speed", flush=True)


def project(**options):
    """Items are scored against a real project, as they are for users."""
    setup = Setup(inputs.package("httpx", "0.28.1"), **options)
    setup.run("init", ".", "--interest", "faster connection pooling")
    return setup


def code():
    """Django, beside codegraph."""
    django, peer = inputs.package("django", "6.1.3"), peers.codegraph(inputs.CACHE)

    def theirs(setup, *arguments):
        return timed(peer, *arguments, cwd=setup.folder, env=setup.env | peers.QUIET | {"HOME": SCRATCH.name})

    def edited(setup):
        with open(setup.folder / "django/db/models/base.py", "a") as file:
            file.write(f"\n\ndef added_{time.time_ns()}():\n    return 1\n")
        return setup

    cold = middle(lambda: theirs(Setup(django), "init", "."))
    beside("cold", middle(lambda: Setup(django).run("init", ".", "--no-embed")), cold, "codegraph")
    beside("cold, with vectors", middle(lambda: Setup(django).run("init", ".")), cold, "codegraph")
    a, b = Setup(django), Setup(django)
    a.run("init", ".", "--no-embed"), theirs(b, "init", ".")
    for name, change in ("unchanged", lambda setup: setup), ("one file", edited):
        ours = middle(lambda change=change: change(a).run("ingest", ".", "--no-embed"), 5)
        beside(name, ours, middle(lambda change=change: theirs(change(b), "sync", "."), 5), "codegraph")
    a.run("ingest", ".")
    impact = middle(lambda: theirs(b, "impact", "get_random_string"), 9)
    for command in ["--help"], ["status"], ["ideas"], ["impact", "get_random_string"]:
        beside(command[0], middle(lambda command=command: a.run(*command), 9), impact, "codegraph impact")


def items():
    """Posts and abstracts beside the bare embedder, and the posts again."""
    for name, file in ("10,000 posts", inputs.posts(10_000)), ("2,000 abstracts", inputs.records(2000, 900, 1900)):
        setup = project()
        first = setup.run("ingest", file)
        beside(name, first, timed(sys.executable, peers.__file__, "embedder", file), "bare embedder")
        beside(f"{name} again", middle(lambda s=setup, f=file: s.run("ingest", f)), first, "first ingest")


def paragraphs():
    """1,000 paragraphs, beside LightRAG."""
    file, scratch = inputs.records(1000, 300, 900), Setup()
    theirs = timed(
        peers.lightrag_python(inputs.CACHE), peers.__file__, "lightrag", file, scratch.folder, cwd=scratch.folder
    )
    beside("1,000 paragraphs", middle(lambda: project().run("ingest", file)), theirs, "LightRAG")


@cache
def large():
    setup = project()
    return setup, setup.run("ingest", inputs.posts(100_000))


def tenfold():
    """Ten times the usual input."""
    pairs = [("100,000 posts", large()[1], project().run("ingest", inputs.posts(10_000)))]
    pairs.append(("2,000-page PDF", *(project().run("ingest", inputs.pdf(pages)) for pages in (2000, 200))))
    for name, big, small in pairs:
        print(f"{name}: {big}; a tenth of it {small}; {big.seconds / small.seconds:.1f}x the time", flush=True)


def search():
    """Search over 100,000 passages."""
    doors.search(large()[0], "100,000 passages")


def features():
    """Each everyday tool through each door, on a small store and a large one."""
    small = project()
    small.run("ingest", inputs.posts(100))
    for name, setup in ("100 posts", small), ("100,000 posts", large()[0]):
        doors.features(setup, name)


def judge():
    """Calls to a scripted model, on model-written texts of which one in twenty is about the project."""
    groups = NOTES["projects"]
    others = [note for name, notes in groups.items() if name != "httpx" for note in notes]
    others += [post for posts in POSTS.values() for post in posts]
    stream = groups["httpx"] + random.Random(0).sample(others, 19 * len(groups["httpx"]))
    with ModelServer() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        model.always({"evolution_potential": 0.7, "reason": "A scripted answer."})
        llm = {"PROVIDER": "openai", "BASE_URL": model.url, "MODEL": "m", "PRICES": json.dumps({"m": PRICE})}
        setup = Setup(inputs.package("httpx", "0.28.1"), **{f"GRAFTWORK_LLM_{k}": v for k, v in llm.items()})
        setup.run("init", ".")
        for name in "first", "repeated":
            model.requests.clear()
            rows = [{"id": f"{name}-{number}", "text": text} for number, text in enumerate(stream)]
            setup.run("ingest", write_lines(Path(SCRATCH.name, f"{name}.jsonl"), rows))
            print(f"judge, {name}: {len(model.requests) / len(stream):.2f} calls for each of {len(stream)} items")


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


ROWS = {row.__name__: row for row in (code, items, paragraphs, judge, tenfold, search, features, fleet, ceiling)}

if set(sys.argv[1:]) - ROWS.keys():
    raise SystemExit("\n".join(f"{name}: {row.__doc__}" for name, row in ROWS.items()))
for chosen in sys.argv[1:] or ROWS:
    ROWS[chosen]()
