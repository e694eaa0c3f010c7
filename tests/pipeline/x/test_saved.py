"""Files of API responses."""

import json
from pathlib import Path

import pytest

from tests.conftest import embedded_only, graph_of, write_lines
from tests.engines import open_engine
from tests.pipeline.x.conftest import counts, found, targets
from tests.pipeline.x.stand_ins import USERS, node, number, page, post, url
from tests.web_server import html_page, redirect

pytestmark = embedded_only
LONG = "Notes on parsers. " + "A grammar needs care at every rule. " * 11 + "Use a packrat table."
ARTICLE = {"https://t.co/art": "http://x.com/i/article/77"}
THREAD = [
    post(1, "How we sped up our cache, a thread"),
    post(2, "First we sharded the locks.", to="ann", replies=1),
    post(3, "@Ann buy my coin", by="bob", to="ann", replies=2),
    post(4, "Then we batched evictions.", to="ann", replies=2),
    post(5, "@Bob no thanks", to="bob", replies=3),
]


def in_new_words(value):
    text = (
        json.dumps(value).replace("note_tweet", "note_post").replace("_tweets", "_posts").replace('"tweets"', '"posts"')
    )
    return json.loads(text.replace("retweet_count", "repost_count").replace("retweeted", "reposted"))


@pytest.mark.parametrize("vocabulary", [lambda value: value, in_new_words])
def test_long_post_and_cut_repost(engine, ingest_lines, vocabulary):
    original = post(1, LONG[:270] + "…", note_tweet={"text": LONG})
    repost = post(2, f"RT @Ann: {LONG[:130]}…", by="bob", reposts=1)
    assert counts(ingest_lines(vocabulary(page(repost, included=[original])))) == {"added": 2}
    stored = engine.store.node(node(1)).props
    assert (stored["text"], stored["engagement"], "cut" in stored) == (LONG, {"likes": 3, "reposts": 1}, False)
    assert LONG.index("packrat") > 400 and found(engine, "packrat") == [node(1)]
    assert targets(engine.store, node(1), "CREATED_BY_PERSON") == ["person:x:ann"]
    assert targets(engine.store, node(2), "CREATED_BY_PERSON") == ["person:x:bob"]
    assert targets(engine.store, node(2), "REPOSTS") == [node(1)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_whole_text_wins_over_a_reposts_cut_one_in_either_order(store, ingest_lines, order):
    pages = [
        page(post(2, f"RT @Ann: {LONG[:130]}…", by="bob", reposts=1)),
        page(post(1, "…", note_tweet={"text": LONG})),
    ]
    for position, each in enumerate(pages[::order]):
        ingest_lines(each, name=f"{position}.jsonl")
        assert targets(store, node(1), "CREATED_BY_PERSON") == ["person:x:ann"]
    assert store.node(node(1)).props["text"] == LONG


def test_a_file_gives_its_own_posts_and_its_authors_threads(store, ingest_lines):
    sent_along = [post(1, "quoted", by="cyd"), post(2, "a stranger's", by="bob"), post(3, "her first")]
    own = [post(4, "a quote", quotes=1), post(5, "a reply", to="bob", replies=2), post(6, "next", to="ann", replies=3)]
    report = ingest_lines(page(*own[:2], included=sent_along))
    assert counts(report) == {"added": 2} and "2 more" in report["notes"][0] and not store.nodes([node(1), node(2)])
    ingest_lines(page(own[2], sent_along[0], included=sent_along), name="more.jsonl")
    assert store.node(node(3)).props["text"] == "her first\n\nnext" and targets(store, node(4), "QUOTES") == [node(1)]


def test_links_mentions_and_quotes(monkeypatch, store, ingest_lines):
    monkeypatch.setenv("GRAFTWORK_X_KEEP_CONTEXT", "true")
    links = {
        "https://t.co/a": "https://example.org/a?b=1",
        "https://t.co/short": None,
        "https://t.co/q": url(1),
        "https://t.co/p": url(2) + "/photo/1",
    }
    text = "@Bob a &lt; b &amp;&amp; &amp;lt; https://t.co/a, https://t.co/short https://t.co/q https://t.co/p"
    ingest_lines(page(post(2, text, links=links, quotes=1), included=[post(1, "The quoted words", by="cyd")]))
    stored = store.node(node(2)).props
    assert stored["text"] == f"@Bob a < b && &lt; https://example.org/a?b=1, https://t.co/short {url(1)}"
    assert stored["links"] == ["https://example.org/a?b=1", "https://t.co/short", url(1)]
    assert (stored["post_type"], stored["published_at"]) == ("quote", "2025-03-13T01:44:36Z")
    assert targets(store, node(2), "MENTIONS") == ["person:x:bob"] and targets(store, node(2), "QUOTES") == [node(1)]
    assert store.node(node(1)).props["discovered"] and not stored["discovered"]


def test_a_link_to_an_article_gives_its_body_and_is_not_content(engine, ingest_lines):
    ingest_lines(page(post(1, "https://t.co/art", links=ARTICLE)), name="first.jsonl")
    bare = engine.store.node(node(1))
    assert (bare.name, bare.props["text"]) == ("body unavailable", "")
    ingest_lines(page(post(1, "https://t.co/art", links=ARTICLE, article={"title": "On parsers", "plain_text": LONG})))
    ingest_lines(page(post(1, "https://t.co/art", links=ARTICLE)), name="first.jsonl")
    [id] = targets(engine.store, node(1), "PROMOTES_RESEARCH")
    article = engine.store.node(id)
    assert (article.name, article.props["text"], article.props["content_type"]) == ("On parsers", LONG, "x_article")
    assert found(engine, "packrat") == [id] and targets(engine.store, id, "CREATED_BY_PERSON") == ["person:x:ann"]
    assert (engine.store.node(node(1)).name, engine.store.node(node(1)).props["text"]) == ("On parsers", "")


def test_a_thread_is_scored_together_without_strangers(store, ingest_lines):
    assert counts(ingest_lines(*map(page, THREAD), embed=True)) == {"added": 5}
    first = store.node(node(1)).props
    assert first["text"] == "\n\n".join(THREAD[n]["text"] for n in (0, 1, 3)) and first["post_type"] == "thread"
    assert any("evictions" in concept or "lock" in concept for concept in first["concepts"])
    assert [store.node(node(n)).props.get("thread") for n in range(1, 6)] == [node(1), node(1), None, node(1), None]
    assert targets(store, node(3), "CREATED_BY_PERSON") == ["person:x:bob"]
    assert targets(store, node(3), "REPLIES_TO") == [node(2)]
    assert counts(ingest_lines(*map(page, THREAD))) == {"unchanged": 5}


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (4, 3, 2, 1, 0), (3, 0, 4, 1, 2, 0)])
def test_a_thread_that_comes_a_post_at_a_time_gives_the_same_graph(store, ingest_lines, tmp_path, order):
    for position in order:
        ingest_lines(page(THREAD[position]))
    clean = open_engine(tmp_path / "clean")
    clean.call("ingest", targets=[write_lines("posts.jsonl", [page(*THREAD)])], embed=False)
    assert graph_of(store) == graph_of(clean.store)


def test_a_thread_spread_over_the_targets_of_one_command_is_joined(store, ingest, x, token):
    x.add(*THREAD)
    targets = [write_lines("first.jsonl", [page(THREAD[0])]), url(2), write_lines("last.jsonl", [page(THREAD[3])])]
    ingest(*targets)
    assert store.node(node(1)).props["text"] == "\n\n".join(THREAD[n]["text"] for n in (0, 1, 3))
    assert counts(ingest(*targets)).keys() == {"unchanged"}


def test_a_broken_line_is_reported_by_number_and_costs_only_itself(ingest):
    lines = [json.dumps({**page(), "data": post(n, f"streamed post {n}")}) for n in range(7)]
    lines[3:3] = ['{"data": {"author_id": "10"', "", json.dumps(page({"id": "1"})), '{"title": "Too Many Requests"}']
    Path("stream.jsonl").write_text("\n".join(lines))
    report = ingest("stream.jsonl")
    assert counts(report) == {"added": 7, "failed": 3}
    assert [error["item"].rpartition(", ")[2] for error in report["errors"]] == ["line 4", "line 6", "line 7"]
    assert [error["reason"][:14] for error in report["errors"]] == [
        "it is not JSON",
        "a post has no ",
        "X answered: To",
    ]


FLAT = [post(n, f"Naïve café post {n} 🙂", author=USERS["ann"]) for n in (1, 2)]
LINES = "\n".join(json.dumps(entry, ensure_ascii=False) for entry in FLAT)
SAVED = {
    "flat.jsonl": LINES.encode(),
    "windows.JSONL": b"\xef\xbb\xbf" + (LINES + "\n\n").replace("\n", "\r\n").encode(),
    "powershell.ndjson": LINES.encode("utf-16"),
    "lines.json": LINES.encode(),
    "list.json": json.dumps(FLAT).encode(),
    "pretty.json": json.dumps(page(*FLAT), indent=2).encode(),
    "jq.jsonl": "\n".join(json.dumps(page(entry), indent=2) for entry in FLAT).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(store, ingest, name):
    Path(name).write_bytes(SAVED[name])
    assert counts(ingest(name)) == {"added": 2}
    assert store.node(node(2)).props["text"] == FLAT[1]["text"] and store.node(node(2)).props["author"] == "ann"


def test_api_v1_posts(store, ingest_lines):
    original = {"id_str": "20", "text": "cut…", "extended_tweet": {"full_text": LONG}, "user": {"screen_name": "Ann"}}
    original["created_at"] = "Tue Mar 21 20:50:14 +0000 2006"
    ingest_lines(
        {"id_str": number(2), "text": "RT @Ann: cut…", "user": {"screen_name": "Bob"}, "retweeted_status": original}
    )
    stored = store.node("social:x:20").props
    assert (stored["text"], stored["author"], stored["published_at"]) == (LONG, "ann", "2006-03-21T20:50:14Z")


def test_half_an_emoji_and_nul_are_cleaned(store, ingest_lines):
    ingest_lines(page(post(1, "cut \ud83d here\x00")))
    assert store.node(node(1)).props["text"] == "cut  here"


def test_other_record_files_are_not_taken_for_posts(store, ingest_lines):
    rows = [{"id": "1", "author_id": "7", "text": 'X calls it "public_metrics": {}', "conversation_id": "12"}]
    ingest_lines(*rows)
    assert store.tally() == {"Article": 1}


def test_what_a_promising_post_links_to_is_ingested(engine, ingest_lines, web, monkeypatch, tmp_path):
    topic = "cache eviction policies such as LRU and TinyLFU for in-memory caches"
    (tmp_path / "project").mkdir()
    engine.call("init", path=str(tmp_path / "project"), interests=[topic])
    words = "TinyLFU admission keeps a frequency sketch, and beats LRU eviction on hit ratio in our in-memory cache."
    web.routes |= {
        "/paper": html_page("TinyLFU", *[words + f" Part {n}." for n in range(6)]),
        "/short": redirect("/paper"),
    }
    monkeypatch.setenv("GRAFTWORK_WEB_PRIVATE_HOSTS", web.host)
    promising = post(1, f"{words} https://t.co/a", links={"https://t.co/a": web.url("/short")})
    chatter = post(2, "lovely soup today https://t.co/b", links={"https://t.co/b": web.url("/soup")})
    ingest_lines(page(promising | {"id": number(3)}), name="off.jsonl", embed=True)
    assert engine.store.node(node(3)).props["action"] == "ingest_and_evolve" and not web.requests
    monkeypatch.setenv("GRAFTWORK_X_FOLLOW_LINKS", "on")
    assert counts(ingest_lines(page(promising, chatter), embed=True)) == {"added": 3}
    [paper] = targets(engine.store, node(1), "PROMOTES_RESEARCH")
    assert "Part 5." in engine.store.node(paper).props["text"] and not web.asked("/soup")
