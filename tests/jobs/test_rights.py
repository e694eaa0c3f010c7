"""Queued work is held to its owner's rights, and to the policy, as they are when it runs."""

import pytest

from graftwork.errors import Denied, UsageError
from graftwork.jobs import queue
from graftwork.server import tokens
from tests.agent.conftest import caller
from tests.conftest import embedded_only
from tests.engines import open_engine
from tests.jobs.test_queue import drain
from tests.pipeline.x.stand_ins import FakeX, post, url

RIGHTS = "read", "write", "spend"


@pytest.fixture
def x(web, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_X_API_URL", web.url(""))
    monkeypatch.setenv("GRAFTWORK_X_OEMBED_URL", web.url("/oembed"))
    monkeypatch.setenv("X_BEARER_TOKEN", "sample-token")
    stand_in = FakeX(web)
    stand_in.add(post(1, "Group commit cut our fsync calls."))
    return stand_in


@pytest.fixture
def bot(engine):
    tokens.add(engine.settings, "bot", frozenset(RIGHTS), "")
    return caller(engine, *RIGHTS, subject="token:bot")


def test_a_revoked_tokens_watch_and_job_stop_on_a_worker_that_has_no_tokens(cli, engine, bot, x, monkeypatch):
    assert bot.call("watch", action="add", target="x:fsync", every="1h")["watches"][0]["owner"] == "token:bot"
    [id] = bot.call("enqueue", targets=["x:commit"])["job_ids"]
    cli("token", "revoke", "bot")
    monkeypatch.setenv("XDG_CONFIG_HOME", "another machine")
    with open_engine(engine.location) as worker:
        [watch] = worker.watch("run")["watches"]
        drain(worker)
        assert watch["health"] == "failing" and "token:bot, has been revoked" in watch["last_error"]
        assert queue.get(worker.store, id)["status"] == "failed" and not x.web.requests
        worker.watch("add", "x:fsync", every="1h")
        assert worker.watch("run")["jobs"][0]["report"]["added"] == 1


@embedded_only
@pytest.mark.parametrize("reissued", [(), ("read", "write")])
def test_a_token_that_was_revoked_away_from_this_store_pays_no_more(engine, bot, x, reissued):
    bot.call("watch", action="add", target="x:fsync", every="1h")
    tokens.revoke(engine.settings, "bot")
    if reissued:
        tokens.add(engine.settings, "bot", frozenset(reissued), "")
    assert engine.watch("run")["watches"][0]["health"] == "failing" and not x.web.requests


@embedded_only
@pytest.mark.parametrize(("denied", "target"), [("x_search", "x:a"), ("browse_x_post", url(1)), ("ingest", "x:a")])
def test_a_denied_tools_work_is_denied_by_every_door_and_when_it_runs(engine, bot, x, denied, target):
    bot.call("watch", action="add", target=target, every="1h")
    strict = open_engine(engine.location, policy_deny=denied)
    doors = {
        "ingest": {"targets": [target]},
        "enqueue": {"targets": [target]},
        "graph_ingest": {"target_path": target},
        "watch": {"action": "add", "target": target, "every": "1h"},
    }
    for tool, arguments in doors.items():
        with pytest.raises(Denied, match=f"policy denies {denied}"):
            strict.acting_as(bot.actor).call(tool, **arguments)
    assert f"policy denies {denied}" in strict.watch("run")["jobs"][0]["error"]
    assert not x.web.requests


@embedded_only
def test_a_jobs_errors_are_for_its_submitter_and_admins(engine):
    ann = caller(engine, "read", subject="ann")
    id = queue.submit_tool(ann, "show", {"id": "something private"})
    drain(engine)
    for reader, sees in (ann, True), (engine, True), (caller(engine, "read", subject="bob"), False):
        [job] = reader.call("jobs", action="failures", id=id)["jobs"]
        assert (job["status"], "something private" in str(job)) == ("failed", sees)


@embedded_only
def test_a_watch_that_could_never_run_is_refused(engine, web):
    writer = caller(engine, "read", "write")
    with pytest.raises(UsageError, match="no worker can read x:fsync: X search is not configured"):
        engine.watch("add", "x:fsync", every="1h")
    for target, why in ("x:fsync", "spend right"), (web.url("/feed"), "private address"):
        with pytest.raises(Denied, match=why):
            writer.call("watch", action="add", target=target, every="1h")
    assert not engine.watch()["watches"]
