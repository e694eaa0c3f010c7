import json
from pathlib import Path

import pytest

from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import KNOWLEDGE, where
from graftwork.graph.transfer import export_rows
from graftwork.jobs import queue, running, waiting
from graftwork.pipeline.sources.x import discover_path
from graftwork.workflows import GraphPlan, Step, WorkflowStore, run_status, run_workflow
from tests.conftest import embedded_only, graph_of, write_files, write_lines
from tests.pipeline.x.conftest import counts, found, targets
from tests.pipeline.x.stand_ins import node, number, page, post, url
from tests.pipeline.x.test_archive import part, tweet
from tests.web_server import html_page

SECRET = "TinyLFU admission beats LRU eviction on hit ratio in an in-memory cache, says the zanzibar benchmark."
PROJECT = {
    "README.md": "# Shelf\n\nAn in-memory cache with LRU eviction, tuned for hit ratio.\n",
    "cache.py": 'class LruCache:\n    """In-memory cache with LRU eviction."""\n\n'
    '    def evict(self):\n        """Evict the least recently used entry."""\n',
    "papers/note.txt": "An outside paper about queues.",
}


@pytest.fixture
def project(engine):
    root = write_files(Path("shelf").resolve(), PROJECT)
    engine.call("init", path=str(root), interests=["cache eviction policies such as LRU and TinyLFU"])
    return root


def copies(store, words):
    rows = [*export_rows(store), *((kind, *row) for kind in store.kinds() for row in store.states(kind).items())]
    return [text for text in map(json.dumps, rows) if words in text.lower()]


def test_no_copy_of_a_forgotten_post_is_left(engine, project, ingest, ingest_lines, x, token, location):
    store, secret = engine.store, post(2, SECRET, to="ann", replies=1)
    ingest_lines(
        page(
            post(1, "On LRU cache eviction and hit ratio:"), secret, post(3, f"RT @Ann: {SECRET}", by="bob", reposts=2)
        ),
        embed=True,
    )
    ingest(
        write_files("archive", {"data/tweets.js": part("tweets", "tweet", [tweet(4, f"RT @Ann: {SECRET}")])}),
        embed=True,
    )
    engine.call("evolve")
    engine.call("review", id=node(1), decision="accept")
    assert store.count(where("Plan"))
    x.add(secret)
    engine.call("x_search", query="cache")
    steps = [
        Step("find", "graph_search", {"query": "benchmark"}),
        Step("score", "classify", {"text": "${find.results.0.content}"}),
    ]
    WorkflowStore(engine).save_workflow("look", GraphPlan(steps))
    run = run_workflow(engine, "look")
    waiting.run_here(engine, [queue.submit_tool(engine, "graph_search", {"query": "benchmark"})])
    engine.call("graph_query", cypher="MATCH (p:SocialPost) RETURN p.text")

    assert engine.call("forget", target=url(2), dry_run=True)["ids"] == [node(2), node(3), node(4)] and store.node(
        node(2)
    )
    assert engine.call("forget", target=url(2))["forgotten"] == 3
    assert not copies(store, "zanzibar") and not found(engine, "zanzibar")
    assert [id for id, _ in store.vectors(KNOWLEDGE)[0]] == [node(1)]
    assert store.node(node(1)).props["text"] == "On LRU cache eviction and hit ratio:" and store.get(
        "decision", node(1)
    )
    assert "forgotten" in run_status(engine, run["run_id"])["steps"][0]["reason"]
    assert not [file for file in Path(location).rglob("*") if file.is_file() and b"zanzibar" in file.read_bytes()]


@pytest.mark.parametrize("target", ["@ANN", "https://x.com/Ann", "person:x:ann"])
@embedded_only
def test_a_person_goes_with_their_articles_and_stays_away(engine, ingest_lines, x, token, watch, target):
    article = post(2, "https://t.co/a", article={"title": "Title", "plain_text": "Her article"})
    ingest_lines(page(post(1, "her post"), article, post(3, "his reply to @Ann", by="bob", to="ann", replies=1)))
    assert engine.call("forget", target=target)["forgotten"] == 3
    assert [each.id for each in engine.store.select(where("SocialPost", "Article"))] == [node(3)]
    assert not copies(engine.store, "sample ann")
    x.add(post(4, "her new post"), post(5, "goes on", to="ann", replies=4), post(6, "his new post", by="bob"))
    assert counts(watch("x:anything")) == {"added": 1, "skipped": 2}


@embedded_only
def test_a_watch_does_not_bring_a_forgotten_post_back_inside_its_thread(engine, ingest, x, token):
    x.add(post(1, "first"), post(2, "regretted", to="ann", replies=1), post(3, "last", to="ann", replies=2))
    ingest("x:anything")
    engine.call("forget", target=node(2))
    ingest("x:anything")
    assert engine.store.node(node(1)).props["text"] == "first\n\nlast" and not found(engine, "regretted")
    ingest(url(2))
    assert engine.store.node(node(1)).props["text"] == "first\n\nregretted\n\nlast"


@pytest.mark.parametrize("read_already", [False, True])
def test_a_job_queued_earlier_does_not_bring_it_back(engine, ingest_lines, read_already):
    ingest_lines(page(post(1, SECRET)))
    later = write_lines("later.jsonl", [page(post(1, SECRET), post(2, "zanzibar again"), post(3, "his", by="bob"))])
    job = queue.submit_ref(engine, discover_path(Path(later).resolve()))
    assert not read_already or running.run_next(engine, "work")
    engine.call("forget", target="@ann")
    assert not copies(engine.store, "zanzibar")
    [ended] = waiting.run_here(engine, [job])
    assert counts(ended["report"]) == {"added": 1, "skipped": 2} and not copies(engine.store, "zanzibar")


@embedded_only
def test_an_agents_answer_goes_with_what_it_cites(engine, ingest_lines):
    ingest_lines(page(post(1, SECRET)), embed=True)
    run = engine.call("graph_orchestrate", action="dispatch", task="Does TinyLFU admission beat LRU eviction?")
    assert "zanzibar" in run["answer"]
    engine.call("forget", target=url(1))
    assert not copies(engine.store, "zanzibar")


def test_a_source_goes_whole_and_can_be_handed_in_again(engine, ingest, ingest_lines, web):
    pack = {
        "name": "sample",
        "nodes": [{"id": "a", "type": "article", "title": "A", "content": "Packed words."}],
        "edges": [],
    }
    write_files(
        ".",
        {
            "notes/a.md": "First note.",
            "notes/deep/b.md": "Second note.",
            "notes2/c.md": "Kept note.",
            "pack.yaml": json.dumps(pack),
        },
    )
    web.routes["/page"] = html_page(
        "A page", *[f"Paragraph {n} of a page that is long enough to count." for n in range(9)]
    )
    ingest("notes2")
    before = graph_of(engine.store)
    sources = ["notes", "pack.yaml", web.url("/page"), "posts.jsonl"]
    ingest_lines(page(post(1, "a post")))
    ingest(*sources)
    assert [engine.call("forget", target=target + "/")["forgotten"] for target in sources] == [2, 2, 1, 1]
    assert graph_of(engine.store) == before
    assert counts(ingest(*sources)) == {"added": 5}


@embedded_only
def test_a_feed_goes_with_its_entries(engine, ingest, web):
    story = "A whole story, told at length. " * 60
    entry = "<item><title>Story {0}</title><link>{1}</link><description>{0} {2}</description></item>"
    entries = "".join(entry.format(n, web.url(f"/story/{n}"), story) for n in (1, 2))
    web.routes["/feed"] = (
        f'<?xml version="1.0"?><rss version="2.0"><channel><title>Sample</title>{entries}</channel></rss>'
    )
    assert ingest(web.url("/feed"))["added"] == 2
    assert engine.call("forget", target=web.url("/feed"))["forgotten"] == 2 and not copies(engine.store, "told at")


@embedded_only
def test_the_projects_own_code_is_never_forgotten(engine, project, ingest):
    ingest(project / "papers", embed=True)
    before = engine.store.count(where("File", "Class", "Function"))
    for target in (
        project,
        project.parent,
        "/",
        project / "cache.py",
        "file:cache.py",
        "code:cache.py::LruCache",
        "repository:project",
    ):
        with pytest.raises(UsageError, match="project"):
            engine.call("forget", target=str(target))
    assert engine.call("forget", target=str(project / "papers"))["forgotten"] == 1
    assert engine.store.count(where("File", "Class", "Function")) == before


@embedded_only
def test_a_near_miss_deletes_nothing(engine, ingest_lines):
    ingest_lines(page(post(1, "kept words")))
    for target in " ", "ann", "social:x:", number(1)[:8], "@bob", "posts", url(2), "https://x.com", "a\0b":
        with pytest.raises(NotFound):
            engine.call("forget", target=target)
    assert targets(engine.store, node(1), "CREATED_BY_PERSON") == ["person:x:ann"]


@embedded_only
def test_the_command(cli, ingest_lines):
    ingest_lines(page(post(1, "some words")))
    assert cli("forget", "@ann", "--dry-run").stdout == f"{node(1)}\n1 would be forgotten\n"
    assert cli.json("forget", "@ann")["forgotten"] == 1
