"""From outside material to ideas."""

import json
import random
import sys
import threading
from pathlib import Path

from benchmarks.classifier_quality import NOTES, POSTS
from benchmarks.speed import inputs, peers
from benchmarks.speed.projects import large, project
from benchmarks.speed.timing import SCRATCH, Setup, beside, middle, timed
from tests.conftest import write_lines
from tests.model_server import PRICE, ModelServer


def items():
    """Posts and abstracts beside the bare embedder, and the same again."""
    for name, file in ("10,000 posts", inputs.posts(10_000)), ("2,000 abstracts", inputs.records(2000, 900, 1900)):
        floor = timed(sys.executable, peers.__file__, "embedder", file)
        beside(f"{name}, no project", Setup().run("ingest", file), floor, "bare embedder")
        setup = project()
        first = setup.run("ingest", file)
        beside(name, first, floor, "bare embedder")
        beside(f"{name} again", middle(lambda s=setup, f=file: s.run("ingest", f)), first, "first ingest")


def documents(code, reading):
    """The file or folder READING with CODE as the project, beside the same with no project and so no claims."""
    reading = Path(reading).resolve()
    setups = [Setup(code) for _ in range(3)]
    for setup in setups:
        setup.run("init", ".")
    unread = iter(setups)
    with_claims = middle(lambda: next(unread).run("ingest", reading))
    beside("ingest", with_claims, middle(lambda: Setup().run("ingest", reading)), "with no project")
    print("evolve:", setups[0].run("evolve"))


def days():
    """`evolve` over 25 days of 60 items and two edits a day."""
    setup = project()
    texts = inputs.texts(25 * 60, 300, 900)
    sources = sorted(setup.folder.rglob("_*.py"))
    for day in range(1, 26):
        rows = [{"id": f"{day}-{number}", "text": next(texts)} for number in range(60)]
        setup.run("ingest", write_lines(Path(SCRATCH.name, f"day-{day}.jsonl"), rows))
        for path in random.Random(day).sample(sources, 2):
            path.write_text(f"{path.read_text()}\n\ndef added_on_day_{day}():\n    return {day}\n")
        evolved = setup.run("evolve")
        if day % 5 == 0:
            print(f"day {day}: {evolved}", flush=True)


def paragraphs():
    """1,000 paragraphs, beside LightRAG."""
    file, scratch = inputs.records(1000, 300, 900), Setup()
    theirs = timed(
        peers.lightrag_python(inputs.CACHE), peers.__file__, "lightrag", file, scratch.folder, cwd=scratch.folder
    )
    beside("1,000 paragraphs", middle(lambda: project().run("ingest", file)), theirs, "LightRAG")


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


def tenfold():
    """Ten times the usual input."""
    pairs = {
        "100,000 posts": (large()[1], project().run("ingest", inputs.posts(10_000))),
        "10,000 abstracts": [project().run("ingest", inputs.records(count, 900, 1900)) for count in (10_000, 1000)],
        "2,000-page PDF": [project().run("ingest", inputs.pdf(pages)) for pages in (2000, 200)],
        "2.5 MB changelog": [project().run("ingest", inputs.changelog(releases)) for releases in (2500, 250)],
    }
    for name, (big, small) in pairs.items():
        print(f"{name}: {big}; a tenth of it {small}; {big.seconds / small.seconds:.1f}x the time", flush=True)
