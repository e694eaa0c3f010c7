"""What X and xAI bill, against what the ledger says and the budget allows."""

import pytest

from graftwork.access import spend
from graftwork.errors import SourceError
from tests.conftest import embedded_only
from tests.pipeline.x.conftest import counts
from tests.pipeline.x.stand_ins import USERS, node, number, post, url
from tests.pipeline.x.test_live import LONG, SEARCH, WHOLE, many
from tests.web_server import Reply

pytestmark = embedded_only
CAPPED = Reply({"title": "UsageCapExceeded", "detail": "Usage cap exceeded"}, 429)


@pytest.fixture
def dearest_posts(x, monkeypatch):
    """Every post is by another author, and the newest each quote one and reply to one."""
    for n in range(1, 121):
        monkeypatch.setitem(USERS, f"u{n}", {"id": str(1000 + n), "username": f"u{n}", "name": f"User {n}"})
        references = {"quotes": n - 80, "replies": n - 40} if n > 80 else {}
        x.add(post(n, f"finding number {n}", by=f"u{n}", **references))


@pytest.mark.parametrize(("budget", "posts"), [(1, 20), (0.7, 20), (0.2, 10)])
def test_the_bill_is_the_ledger_and_stays_within_the_budget(
    engine, x, token, dearest_posts, monkeypatch, budget, posts
):
    monkeypatch.setenv("GRAFTWORK_BUDGET_DAILY_USD", str(budget))
    result = engine.call("x_search", query="cache", limit=40)
    assert len(result["posts"]) == posts and "daily_usd" in result["errors"][0]["reason"]
    assert spend.today(engine) == pytest.approx(x.usd) and x.usd <= budget


@pytest.mark.parametrize("cause", ["credits", "usage cap"])
def test_when_the_account_can_pay_no_more_a_post_is_read_for_free(engine, x, token, ingest, cause):
    x.add(post(1, "some words"))
    x.credits = 0
    if cause == "usage cap":
        x.web.routes["/2/tweets"] = CAPPED
    report = ingest(url(1))
    assert counts(report) == {"added": 1} and cause in report["notes"][0] and spend.today(engine) == 0


def test_a_watch_reads_on_from_where_the_credits_ran_out(x, token, watch):
    x.add(*many(range(20)))
    x.credits = 0.01
    assert counts(watch("x:cache")) == {"added": 10, "failed": 1}
    x.credits = 100
    assert watch("x:cache")["added"] == 10 and len(x.billed) == 20


@pytest.mark.parametrize("status", [401, 403, 503])
def test_posts_that_grok_found_wait_until_x_answers(x, grok, token, watch, status):
    x.add(*many([1, 2]))
    grok.cites = [url(1), url(2)]
    x.web.routes["/2/tweets"] = Reply({"title": "Refused"}, status)
    assert counts(watch("x:cache")) == {"failed": 2}
    grok.cites = []
    x.web.routes["/2/tweets"] = x.lookup
    assert [counts(watch("x:cache")) for _ in range(2)] == [{"added": 2}, {}]


def test_posts_that_grok_found_beyond_the_limit_come_with_the_next_run(x, grok, watch, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_X_SEARCH_LIMIT", "2")
    x.add(*many([1, 2, 3]))
    grok.cites = [url(1), url(2), url(3)]
    assert counts(watch("x:cache")) == {"added": 2}
    grok.cites = []
    assert counts(watch("x:cache")) == {"added": 1}


def test_the_newer_names_are_used_once_x_refuses_the_older(engine, x, token):
    x.post_names = True
    x.add(LONG, post(2, "an answer", replies=1, to="ann"))
    shown = engine.call("browse_x_post", url=url(2))
    assert (shown["author"], shown["replies_to"], shown["context"][0]["text"]) == ("ann", node(1), WHOLE)
    assert len(engine.call("x_search", query="cache")["posts"]) == 2 and len(x.web.asked(SEARCH)) == 1
    assert spend.today(engine) == pytest.approx(x.usd)


def test_grok_is_held_to_two_searches_and_a_dearer_one_raises_the_next_reservation(engine, grok):
    grok.usd = 0.55
    engine.call("x_search", query="cache")
    [request] = grok.requests
    assert request.HasField("parallel_tool_calls") and not request.parallel_tool_calls
    assert request.max_turns == 2 and request.max_tokens
    with pytest.raises(spend.BudgetSpent, match=r"may cost \$0.55"):
        engine.call("x_search", query="queues")


def test_a_wrong_xai_key_is_named_and_not_repeated(engine, grok, monkeypatch):
    monkeypatch.setenv("XAI_API_KEY", "another-key")
    with pytest.raises(SourceError, match=r"INVALID_ARGUMENT; check XAI_API_KEY, or api_key under \[xai\]$"):
        engine.call("x_search", query="cache")
    assert spend.today(engine) == 0


def test_naming_one_key_is_no_consent_to_the_other(engine, x, grok, token, monkeypatch):
    x.add(LONG)
    engine.call("x_search", query="cache", configured_only=True)
    assert x.billed == [number(1)] and not grok.requests
    monkeypatch.setenv("GRAFTWORK_XAI_API_KEY", "env:XAI_API_KEY")
    engine.call("x_search", query="cache", configured_only=True)
    assert len(grok.requests) == 1
