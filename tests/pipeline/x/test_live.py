"""Post URLs, searches and the two tools, against the stand-ins."""

import time

import grpc
import pytest

from graftwork.access import spend
from graftwork.core.actor import ActorContext
from graftwork.errors import Denied, NotFound, SourceError, TransientError, UsageError
from tests.conftest import embedded_only
from tests.pipeline.x.conftest import counts, found, targets
from tests.pipeline.x.stand_ins import node, number, post, url
from tests.web_server import Reply, in_turn

pytestmark = embedded_only
SEARCH = "/2/tweets/search/recent"
WHOLE = "Notes on parsers. " + "A grammar needs care at every rule. " * 11 + "Use a packrat table."
LONG = post(1, WHOLE[:270] + "…", note_tweet={"text": WHOLE})
ARTICLE = post(
    2, "https://t.co/art", links={"https://t.co/art": "https://x.com/i/article/77"}, article={"title": "On parsers"}
)


def many(numbers):
    return [post(n, f"finding number {n}") for n in numbers]


def test_a_post_is_read_with_no_key(engine, x, ingest):
    x.add(post(1, 'Tries &amp; maps\nfor <a href="https://twitter.com/Bob">@Bob</a>'))
    assert counts(ingest(url(1), f"twitter.com/i/web/status/{number(1)}")) == {"added": 1}
    stored = engine.store.node(node(1)).props
    assert (stored["text"], stored["author"], stored["mentions"]) == ("Tries & maps\nfor @Bob", "ann", ["bob"])
    assert spend.today(engine) == 0 and x.web.asked("/oembed")[0].query["dnt"] == "1"


def test_keys_in_the_environment_are_not_consent(engine, x, grok, ingest, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", "sample-token")
    x.add(LONG)
    assert "its text is cut" in ingest(url(1))["notes"][0]
    assert engine.store.node(node(1)).props["cut"] and not x.billed and not grok.requests
    assert engine.call("browse_x_post", url=url(1))["text"] == WHOLE


def test_browsing_stores_nothing_unless_asked(engine, x, token):
    x.add(post(3, "the question", by="bob"), post(4, "the answer", replies=3, quotes=9))
    shown = engine.call("browse_x_post", url=url(4))
    assert (shown["text"], shown["author"], shown["engagement"]["likes"]) == ("the answer", "ann", 3)
    assert [each["text"] for each in shown["context"]] == ["the question"]
    assert not engine.store.node(node(4)) and spend.today(engine) == 0.03
    assert engine.call("browse_x_post", url=url(4), auto_ingest=True)["ingested"]["failed"] == 0
    assert targets(engine.store, node(4), "REPLIES_TO") == [node(3)]


def test_a_caller_without_the_spend_right_reads_for_free(engine, x, token, grok):
    x.add(LONG)
    reader = engine.acting_as(ActorContext("reader", frozenset({"read"})))
    assert not reader.call("browse_x_post", url=url(1))["complete"]
    with pytest.raises(Denied):
        reader.call("x_search", query="parsers")
    assert not x.billed and not grok.requests


def test_relayed_text_is_marked_and_gives_way_to_the_real_one(engine, x, grok, ingest, request):
    x.add(LONG)
    grok.relays[number(1)] = {"text": WHOLE.replace("packrat", "memo")}
    for _ in range(2):
        assert engine.call("browse_x_post", url=url(1), auto_ingest=True)["text_origin"] == "model"
    assert len(grok.requests) == 1 and found(engine, "memo") == [node(1)]
    assert counts(ingest(url(1))) == {"unchanged": 1} and engine.store.node(node(1)).props["text_origin"] == "model"
    request.getfixturevalue("token")
    assert counts(ingest(url(1))) == {"updated": 1}
    stored = engine.store.node(node(1)).props
    assert stored["text"] == WHOLE and "text_origin" not in stored


@pytest.mark.parametrize(
    "told", ["I cannot open that.", {"text": "A summary: the author likes parsers." * 9}, {"text": 3}]
)
def test_a_relay_that_does_not_fit_is_dropped_but_paid_for(engine, x, grok, told):
    x.add(LONG)
    grok.relays[number(1)] = told
    shown = engine.call("browse_x_post", url=url(1))
    assert (shown["text"], shown["complete"], shown["text_origin"]) == (LONG["text"], False, "x")
    assert "Grok did not" in shown["notes"][0] and spend.today(engine) == 0.02


@pytest.mark.parametrize("with_token", [False, True])
def test_an_article_is_relayed_or_said_to_be_unavailable(engine, x, grok, ingest, request, with_token):
    with_token and request.getfixturevalue("token")
    x.add(ARTICLE)
    assert "body unavailable" in ingest(url(2))["notes"][0]
    assert (engine.store.node(node(2)).props["text"], engine.store.node(node(2)).props["body"]) == (
        "",
        "body unavailable",
    )
    grok.relays[number(2)] = {"text": "", "article_title": "On parsers", "article_text": WHOLE}
    assert engine.call("browse_x_post", url=url(2), auto_ingest=True)["content_type"] == "x_article"
    [id] = targets(engine.store, node(2), "PROMOTES_RESEARCH")
    assert (engine.store.node(id).props["text"], engine.store.node(id).props["text_origin"]) == (WHOLE, "model")
    assert counts(ingest(url(2))) == {"unchanged": 2}


@pytest.mark.parametrize("with_token", [False, True])
def test_a_deleted_post_is_forgotten_but_a_hidden_one_is_kept(engine, x, ingest, request, with_token):
    with_token and request.getfixturevalue("token")
    x.add(post(1, "regrettable words"), post(2, "guarded words"), post(3, "a quote", quotes=1))
    ingest(url(1), url(2), url(3))
    del x.posts[number(1)]
    x.protected.add(number(2))
    assert counts(ingest(url(3))) == {"unchanged": 1} and counts(ingest(url(1), dry_run=True)) == {"skipped": 1}
    assert found(engine, "regrettable") == [node(1)]
    assert counts(ingest(url(1), url(2))) == {"skipped": 1, "failed": 1}
    assert found(engine, "words") == [node(2)] and engine.store.get("tombstone", node(1))
    with pytest.raises(NotFound):
        engine.call("browse_x_post", url=url(1))


@pytest.mark.parametrize(
    ("reply", "error", "words"),
    [
        (Reply({"title": "Unauthorized"}, 401), SourceError, "check the bearer token"),
        (
            lambda _: Reply({}, 429, {"x-rate-limit-reset": int(time.time()) + 600}),
            TransientError,
            r"again in (59\d|600) s",
        ),
        (Reply("<html>down</html>", 503), TransientError, "503"),
        (Reply("<html>not here</html>", 404), SourceError, "404"),
    ],
)
def test_a_refusal_costs_nothing_and_keeps_the_copy(engine, x, token, ingest, reply, error, words):
    x.add(post(1, "kept words"))
    ingest(url(1))
    x.web.routes["/2/tweets"] = reply
    with pytest.raises(error, match=words):
        engine.call("browse_x_post", url=url(1), auto_ingest=True)
    assert spend.today(engine) == 0.015 and engine.store.node(node(1))


def test_a_404_from_a_wrong_address_is_no_deletion(engine, x, ingest, watch):
    x.add(post(1, "kept words"))
    ingest(url(1))
    x.web.routes["/oembed"] = Reply("<html>no such page</html>", 404)
    for report in ingest(url(1)), watch(url(1)):
        assert counts(report) == {"failed": 1} and "oembed_url" in report["errors"][0]["reason"]
    assert found(engine, "kept") == [node(1)] and not engine.store.get("tombstone", node(1))


def test_a_watched_post_is_paid_for_once_and_its_deletion_is_seen(engine, x, token, watch):
    x.add(LONG)
    assert [counts(watch(url(1))) for _ in range(2)] == [{"added": 1}, {"unchanged": 1}]
    assert x.billed == [number(1)] and engine.store.node(node(1)).props["text"] == WHOLE
    x.posts.clear()
    assert counts(watch(url(1))) == {"skipped": 1} and not engine.store.node(node(1))


def test_recent_search_pages_and_filters(engine, x, token):
    assert engine.call("x_search", query="cache")["posts"] == []
    x.add(*many(range(60)))
    filters = {"allowed_x_handles": ["@Ann", "bob"], "from_date": "2025-03-01", "to_date": "2025-03-02"}
    result = engine.call("x_search", query="a OR b", limit=40, **filters)
    assert [each["id"] for each in result["posts"]] == [node(n) for n in range(59, 19, -1)] and result["truncated"]
    asked = x.web.asked(SEARCH)[-1].query
    assert asked["query"] == "(a OR b) (from:ann OR from:bob)"
    assert (asked["start_time"], asked["end_time"]) == ("2025-03-01T00:00:00Z", "2025-03-03T00:00:00Z")
    assert spend.today(engine) == 0.24 and not engine.store.node(node(59))


def test_a_watch_never_pays_twice_even_when_a_page_fails(engine, x, token, watch, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_X_SEARCH_LIMIT", "100")
    x.add(*many(range(5)))
    assert [counts(watch("x:cache")) for _ in range(2)] == [{"added": 5}, {}]
    x.add(*many(range(5, 45)))
    x.web.routes[SEARCH] = in_turn(x.search, Reply(status=503), x.search)
    assert counts(watch("x:cache")) == {"added": 10, "failed": 1}
    x.add(*many([45]))
    assert watch("x:cache")["added"] == 31 and counts(watch("x:cache")) == {}
    assert sorted(x.billed) == [number(n) for n in range(46)]


def test_a_real_watch_keeps_its_cursor_through_the_queue(engine, x, token):
    engine.call("watch", action="add", target="x:cache", every="1h")
    for n in 1, 2:
        x.add(post(n, f"finding number {n}", to="ann", replies=n - 1))
        [job] = engine.call("watch", action="run", even_early=True)["jobs"]
        assert job["status"] == "done"
    assert x.billed == [number(1), number(2)] and not engine.store.states("cache", "x_held:")
    assert engine.store.node(node(1)).props["text"] == "finding number 1\n\nfinding number 2"


def test_a_cursor_older_than_x_allows_is_dropped(x, token, watch):
    x.add(*many([1]))
    watch("x:cache")
    x.posts.clear()
    x.add(*many([2]))
    refusal = Reply({"errors": [{"message": "'since_id' must be a tweet id created after 2027-01-01"}]}, 400)
    x.web.routes[SEARCH] = lambda request: refusal if "since_id" in request.query else x.search(request)
    report = watch("x:cache")
    assert counts(report) == {"added": 1} and "over a week ago" in report["notes"][0]


def test_grok_finds_posts_and_x_gives_their_text(engine, x, grok):
    x.add(post(1, "real words"), post(2, "a stranger's words", by="cyd"), post(3, "never cited"))
    grok.cites = [
        url(1),
        f"https://x.com/i/status/{number(1)}",
        url(2),
        url(8),
        "https://x.com/ann",
        "https://example.org",
    ]
    grok.prose = f"An invented quote, see {url(3)}"
    result = engine.call(
        "x_search", query="parsers", allowed_x_handles=["@Ann"], from_date="2025-03-01", auto_ingest=True
    )
    assert [(each["id"], each["text"]) for each in result["posts"]] == [(node(1), "real words")]
    assert result["answer"] == grok.prose and not found(engine, "invented") and not engine.store.node(node(2))
    [request] = grok.requests
    search = request.tools[0].x_search
    assert (list(search.allowed_x_handles), search.from_date.ToJsonString()) == (["ann"], "2025-03-01T00:00:00Z")
    assert request.messages[-1].content[0].text == "parsers" and spend.today(engine) == 0.02
    assert engine.store.node(node(1)).props["discovered"]


def test_a_watch_through_grok_reads_each_post_once_and_no_forgotten_one(engine, x, grok, token, watch):
    x.add(*many([1, 2]))
    grok.cites = [url(1)]
    watch("x:cache")
    grok.cites = [url(1), url(2)]
    assert counts(watch("x:cache")) == {"added": 1, "unchanged": 1}
    engine.call("forget", target=url(1))
    watch("x:cache")
    assert x.billed == [number(1), number(2)] and not engine.store.node(node(1))
    assert grok.requests[-1].tools[0].x_search.HasField("from_date")
    engine.call("forget", target="@ann")
    x.add(*many([3]))
    grok.cites = [url(3)]
    assert [counts(watch("x:cache")) for _ in range(2)] == [{"skipped": 1}, {}] and len(x.billed) == 3


def test_an_ingest_after_a_look_pays_nothing_and_the_next_one_searches_again(engine, x, token, ingest):
    x.add(*many([1, 2]))
    engine.call("x_search", query="cache")
    assert counts(ingest("x:cache")) == {"added": 2} and len(x.billed) == 2
    x.add(*many([3]))
    assert counts(ingest("x:cache")) == {"added": 1, "unchanged": 2}


@pytest.mark.parametrize(
    ("status", "error"), [("RESOURCE_EXHAUSTED", TransientError), ("UNAUTHENTICATED", SourceError)]
)
def test_xai_errors(engine, grok, status, error):
    grok.fails = grpc.StatusCode[status]
    with pytest.raises(error, match=status):
        engine.call("x_search", query="cache")
    assert spend.today(engine) == 0


def test_an_unknown_cost_is_charged_at_the_estimate_until_the_budget_ends(engine, grok, ingest, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", "0.5")
    grok.usd = None
    assert "would cost about $0.40" in ingest("x:cache", dry_run=True)["notes"][0]
    assert engine.call("x_search", query="cache")["posts"] == [] and round(spend.today(engine), 2) == 0.4
    assert "budget" in ingest("x:other")["errors"][0]["reason"] and len(grok.requests) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"allowed_x_handles": ["a"], "excluded_x_handles": ["b"]},
        {"allowed_x_handles": [f"a{n}" for n in range(21)]},
        {"excluded_x_handles": ["a) OR (b"]},
        {"from_date": "2025-03-02", "to_date": "2025-03-01"},
        {"from_date": "yesterday"},
        {"query": " "},
    ],
)
def test_a_wrong_search_is_refused_before_it_costs(engine, grok, arguments):
    with pytest.raises(UsageError):
        engine.call("x_search", **{"query": "cache"} | arguments)
    assert not grok.requests


def test_what_cannot_be_read_says_what_to_do_and_spares_the_other_targets(x, ingest):
    x.add(post(1, "some words"))
    report = ingest("x:cache", "https://x.com/ann", "https://x.com/i/article/7", url(1))
    assert counts(report) == {"added": 1, "failed": 3}
    reasons = " ".join(error["reason"] for error in report["errors"])
    assert all(words in reasons for words in ("XAI_API_KEY", "x:from:ann", "the post that presents it"))


def test_a_caller_without_the_spend_right_cannot_make_a_paid_watch_run_early(engine, x, token):
    engine.call("watch", action="add", target="x:cache", every="1d")
    engine.call("watch", action="run")
    x.add(post(1, "new words"))
    writer = engine.acting_as(ActorContext("writer", frozenset({"read", "write"})))
    assert not writer.call("watch", action="run", even_early=True)["jobs"] and not x.billed
    assert engine.call("watch", action="run", even_early=True)["jobs"] and x.billed == [number(1)]
