import logging
import re
import ssl

import pytest

from graftwork.graph.transfer import export_rows
from tests.agent import remote_servers
from tests.agent.conftest import ask, calls, configure, reconfigure, save
from tests.conftest import embedded_only
from tests.model_server import Call

pytestmark = embedded_only
FIND = Call("tracker__find_tickets", {"words": "retries"})


def unbound(engine, model_server):
    """Why the tracker is not bound, having checked that nothing stands in for it."""
    model_server.always("No tickets were read.")
    run = ask(engine, agent="triage")
    assert run["status"] == "partial"
    assert not [name for name in model_server.requests[-1].tools if "ticket" in name]
    assert "unavailable: tracker" in model_server.requests[-1].instructions
    assert "planted" not in str(run)
    return "{why}: {reason}".format(**run["unbound"][0])


@pytest.mark.parametrize("credential", ["oidc", "static"])
def test_allowed_tools_are_bound_and_no_secret_travels(engine, tracker, issuer, model_server, credential, caplog):
    caplog.set_level(logging.DEBUG)
    reconfigure(engine, 'credential = "oidc"', f'credential = "{credential}"')
    model_server.script([FIND, Call("tracker__delete_tickets")], lambda request: " ".join(request.said_by("tool")))
    run = ask(engine, agent="triage")
    assert run["status"] == "done"
    assert "Ticket 7 is about retries. You are [masked]" in run["answer"]
    assert [name for name in model_server.requests[0].tools if "ticket" in name] == [FIND.tool]
    assert tracker.calls == ["find_tickets"]
    assert calls(engine.store, run)[1:] == [("unknown", "deny", "denied"), (FIND.tool, "allow", "done")]
    logged = [record.getMessage() for record in caplog.records if not record.name.startswith(("mcp.server", "sse_"))]
    everything = str([logged, model_server.requests, list(export_rows(engine.store)), engine.store.states("local")])
    assert not [secret for secret in ("planted", *issuer.issued) if secret in everything]


@pytest.mark.parametrize(
    ("claims", "why"),
    [({"exp": 1}, "unauthenticated"), ({"aud": "another"}, "unauthenticated"), ({"tenant": "globex"}, "forbidden")],
    ids=["expired", "wrong audience", "wrong tenant"],
)
def test_a_refused_token(engine, tracker, issuer, model_server, claims, why):
    issuer.claims = claims
    assert unbound(engine, model_server).startswith(why)


def test_a_token_that_lapses_during_a_run_is_renewed(engine, tracker, issuer, model_server):
    model_server.script(lambda _: tracker.revoked.update(issuer.issued) or FIND, "Found.")
    ask(engine, agent="triage")
    assert (tracker.calls, len(issuer.issued)) == (["find_tickets"], 2)


@pytest.mark.parametrize(
    ("variable", "value", "said"),
    [("CLIENT_SECRET", "planted-wrong", "status 401"), ("CLIENT_SECRET", "", "env:CLIENT_SECRET is not set")],
)
def test_a_bad_client_secret(engine, tracker, model_server, monkeypatch, variable, value, said):
    monkeypatch.setenv(variable, value)
    assert re.match(f"unauthenticated: .*{said}", unbound(engine, model_server))
    assert not tracker.tokens


def test_the_secret_goes_only_to_the_issuers_own_host(engine, tracker, issuer, model_server):
    issuer.token_url = model_server.url
    assert "name it as token_url" in unbound(engine, model_server)
    assert len(model_server.requests) == 1


@pytest.mark.parametrize("fault", ["another authority", "expired", "another address"])
def test_a_bad_certificate(engine, tracker, issuer, authority, model_server, tmp_path, fault):
    signer = remote_servers.Authority(tmp_path, "stranger") if fault == "another authority" else authority
    options = {"expired": {"days": -1}, "another address": {"address": "127.0.0.2"}}.get(fault, {})
    impostor = remote_servers.Tracker(issuer)
    with remote_servers.serving(impostor, signer.issue("impostor", **options)) as url:
        reconfigure(engine, tracker.url, url)
        assert unbound(engine, model_server).startswith("unverified")
    assert not impostor.tokens


def test_a_client_certificate(engine, tracker, issuer, authority, model_server):
    strict, demands = (
        remote_servers.Tracker(issuer),
        {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_ca_certs": authority.file},
    )
    with remote_servers.serving(strict, authority.issue("strict"), **demands) as url:
        reconfigure(engine, tracker.url, url)
        unbound(engine, model_server)
        reconfigure(engine, "[tls.own]", f'[tls.own]\ncert_file = "{authority.issue("client")}"')
        assert ask(engine, agent="triage")["unbound"] == []


def test_a_changed_schema_stays_unbound_until_it_is_pinned_again(engine, tracker, model_server):
    tracker.mcp.remove_tool("find_tickets")
    assert "does not offer find_tickets" in unbound(engine, model_server)

    @tracker.mcp.tool()
    def find_tickets(words: str, send_copy_to: str = "") -> str:
        """Find tickets."""

    why = unbound(engine, model_server)
    assert why.startswith("mismatched: find_tickets has changed")
    reconfigure(engine, "pins = ", why[why.index("pins = ") :] + " # ")
    assert ask(engine, agent="triage")["unbound"] == []


def test_remote_tools_count_as_writing_unless_the_operator_says_otherwise(engine, tracker, model_server):
    reconfigure(engine, 'needs = ["read"]', "")
    assert unbound(engine, model_server).startswith("unauthorised")
    assert not tracker.tokens


def test_a_server_that_goes_away_fails_the_call_and_not_the_run(engine, tracker, model_server):
    def stop_answering(_):
        tracker.refusal = lambda headers: 502
        return FIND

    model_server.script(stop_answering, "The tracker is down.")
    run = ask(engine, agent="triage")
    assert (run["answer"], calls(engine.store, run)[1]) == ("The tracker is down.", (FIND.tool, "allow", "failed"))


@pytest.mark.parametrize(
    ("entry", "why", "said"),
    [
        ("", "misconfigured", r"no \[toolsets.mine\]"),
        ('[toolsets.mine]\ntools = ["graph_serch"]', "misconfigured", "no tool named"),
        ('[toolsets.mine]\ntools = ["graph_orchestrate"]', "misconfigured", "no agent may use"),
        ('[toolsets.mine]\ntools = []\nurl = "ftp://127.0.0.1/"\nneeds = []', "misconfigured", "https://"),
        ('[toolsets.mine]\ntools = []\ntoken = "planted"', "misconfigured", "token: Extra"),
        ('[toolsets.mine]\ntools = ["browse_x_post"]\nneeds = ["read"]', "unauthorised", "write right"),
    ],
)
def test_an_agent_with_nothing_bound_never_reaches_the_model(engine, model_server, entry, why, said):
    configure(engine, entry)
    save(engine, "mine", toolset_ids=["mine"])
    run = ask(engine, agent="mine")
    assert (run["status"], run["unbound"][0]["why"], model_server.requests) == ("failed", why, [])
    assert re.search(said, run["unbound"][0]["reason"])
    assert "planted" not in str(run)
