"""Forgetting a list of links or a folder reaches all that it brought."""

import pytest

from graftwork.core.items import Item
from graftwork.graph import tables
from graftwork.graph.model import Node, Patch, where
from graftwork.pipeline.forget.targets import read_from
from graftwork.pipeline.landing import land
from graftwork.pipeline.scoring import verdicts
from tests.conftest import embedded_only, write_files
from tests.web_server import web  # noqa: F401


def names(engine):
    return sorted(node.name for node in engine.store.select(where("Article")))


def feed(name):
    entry = f"<item><guid>{name}</guid><title>{name}</title><description>All about {name}.</description></item>"
    return f"<rss version='2.0'><channel><title>t</title>{entry}</channel></rss>"


@pytest.fixture
def lists(engine, web, tmp_path):  # noqa: F811
    web.routes.update({f"/{name}": feed(name) for name in ("first", "second", "apart")})
    outlines = "".join(f'<outline xmlUrl="{web.url(path)}"/>' for path in ("/first", "/second"))
    web.routes["/subs.opml"] = opml = f'<opml version="2.0"><body>{outlines}</body></opml>'
    files = {"subs.opml": opml, "urls.txt": f"{web.url('/first')}\n{web.url('/second')}\n"}
    write_files(tmp_path / "lists", files)
    engine.ingest([web.url("/apart")], embed=False)
    return web


@pytest.mark.parametrize(
    ("read", "forgotten"),
    [("lists/subs.opml", "lists/subs.opml"), ("lists/urls.txt", "lists/urls.txt"), ("lists/subs.opml", "lists")],
)
def test_a_list_takes_the_entries_of_its_feeds_with_it(engine, lists, tmp_path, read, forgotten):
    engine.ingest([read], embed=False)
    assert names(engine) == ["apart", "first", "second"]
    (tmp_path / read).unlink()
    engine.forget(forgotten)
    assert names(engine) == ["apart"]


@embedded_only
def test_one_feed_of_a_list_on_the_web_can_be_forgotten_and_so_can_the_list(engine, lists):
    engine.ingest([lists.url("/subs.opml")], embed=False)
    engine.forget(lists.url("/first"))
    assert names(engine) == ["apart", "second"]
    engine.forget(lists.url("/subs.opml"))
    assert names(engine) == ["apart"]


@embedded_only
def test_a_list_that_the_first_format_stored_is_asked_for_its_feeds(engine, store, lists):
    engine.ingest(["lists/subs.opml"], embed=False)
    tables.LISTED.delete(store, tables.LISTED.all(store))
    engine.forget("lists/subs.opml")
    assert names(engine) == ["apart"]


def test_a_windows_folder_holds_what_is_inside_it(store):
    sources = {"in": r"C:\papers\a.md", "deep": r"C:\papers\2026\b.md", "beside": r"C:\papers-old\c.md"}
    store.apply([Patch(id, nodes=[Node(id, "Article", {"name": id, "source": path})]) for id, path in sources.items()])
    assert read_from(store, [r"C:\papers"]) == {"in", "deep"}


def test_what_is_forgotten_while_it_is_being_classified_does_not_come_back(engine, monkeypatch):
    def forget_meanwhile(engine, patches):
        engine.forget("article:a")
        return verdicts.Classified(list(patches), {})

    land(engine, [Item("article:a", "Article", "First", "text", "list")], embed=False)
    monkeypatch.setattr(verdicts, "_classify", forget_meanwhile)
    land(engine, [Item(f"article:{id}", "Article", id, "new text", "list") for id in "ab"])
    assert names(engine) == ["b"]
