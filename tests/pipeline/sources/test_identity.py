"""Distinct things stay apart, and what format 1 stored keeps its id."""

import pytest

from graftwork.core.items import Item, file_item_id
from graftwork.graph.model import where
from graftwork.pipeline.landing import land
from graftwork.pipeline.sources.ids import content_id, url_id
from tests.conftest import write_files, write_lines
from tests.pipeline.sources.samples import articles, counts, item, only, prose, rss, take
from tests.web_server import html_page


def stored_before(engine, id, title, text, source, **props):
    land(engine, [Item(id, "Article", title, text, str(source), props=props)], embed=False)
    return id


def with_one_guid(*titles, link=""):
    return rss(*(item(title, link, f"On {title}.", "<guid>same</guid>") for title in titles))


@pytest.mark.parametrize("link", ["", "https://a.test/changes"])
def test_entries_with_one_guid_keep_their_ids_as_others_come_and_go(engine, tmp_path, link):
    write_files(tmp_path, {"feed.xml": with_one_guid("b", "a", link=link)})
    assert counts(take(engine, "feed.xml")) == {"added": 2}
    write_files(tmp_path, {"feed.xml": with_one_guid("c", "b", link=link)})
    assert counts(take(engine, "feed.xml")) == {"added": 1, "unchanged": 1}
    assert sorted(articles(engine)) == ["a", "b", "c"]


def test_the_entry_that_had_the_guid_to_itself_keeps_its_id(engine, tmp_path):
    path = tmp_path / "feed.xml"
    old = stored_before(engine, file_item_id(url_id(str(path)), "same"), "a", "On a.", path)
    for titles in ("b", "a"), ("b",):
        write_files(tmp_path, {"feed.xml": with_one_guid(*titles)})
        take(engine, path)
    assert articles(engine)["a"].id == old and engine.store.count(where("Article")) == 2


def test_an_entry_keeps_the_id_that_was_made_from_its_misread_date(engine, tmp_path):
    path = tmp_path / "feed.xml"
    old = stored_before(engine, file_item_id(url_id(str(path)), "A2023-01-01T00:00:00Z"), "A", "Text", path)
    write_files(tmp_path, {"feed.xml": rss(item("A", "", "<h2>Text</h2>", "<pubDate>2023/11/15 10:00:00</pubDate>"))})
    take(engine, path)
    assert (only(engine).id, only(engine).props["published_at"]) == (old, "2023-11-15T10:00:00Z")


@pytest.mark.parametrize("field", ["url", "author", "date"])
def test_equal_words_from_different_places_stay_apart_across_files(engine, field):
    values = {"url": ["https://a.test/1", "https://a.test/2"], "author": ["Ida", "Bo"], "date": ["2021", "2022"]}[field]
    paths = [write_lines(f"{n}.jsonl", [{"text": "Thanks", field: value}]) for n, value in enumerate(values * 2)]
    assert counts(take(engine, *paths)) == {"added": 2, "unchanged": 2}


def test_a_record_keeps_its_id_when_its_html_becomes_text(engine, tmp_path):
    rows = [{"title": "A", "content": "<p>Text</p>", "url": f"https://a.test/{n}"} for n in (2, 1)]
    old = stored_before(engine, content_id("A", "<p>Text</p>"), "A", "<p>Text</p>", "other", url="https://a.test/1")
    assert counts(take(engine, write_lines("a.jsonl", rows))) == {"added": 1, "updated": 1}
    assert [engine.store.nodes([old])[old].props[key] for key in ("text", "url")] == ["Text", "https://a.test/1"]


def test_a_row_keeps_its_id_when_its_page_is_fetched(engine, web):
    web.routes["/page"] = html_page("Leases", prose(1))
    old = stored_before(engine, content_id("Saved", ""), "Saved", "", "other", url=web.url("/page"))
    path = write_lines("a.jsonl", [{"title": "Saved", "url": web.url("/page")}])
    assert [counts(take(engine, path)) for _ in range(2)] == [{"updated": 1}, {"unchanged": 1}]
    assert only(engine).id == old and prose(1) in only(engine).props["text"]


def test_the_entries_of_a_bibliography_replace_its_raw_copy(engine, tmp_path):
    write_files(tmp_path, {"a.bib": (raw := "@book{k, title={A}}")})
    stored_before(engine, file_item_id(str(tmp_path / "a.bib")), "a", raw, tmp_path / "a.bib")
    take(engine, "a.bib")
    assert only(engine).name == "A"
