import re
import socket
import time

import pytest

from graftwork.doctor import CHECKS, examine
from graftwork.jobs.queue import submit_tool
from tests.agent import remote_servers
from tests.agent.conftest import configure, reconfigure, save
from tests.conftest import Cli, embedded_only
from tests.model_server import Fail


def faults(engine, *only):
    vars(engine.settings).pop("general", None)
    findings = examine(engine, only)["findings"]
    assert "planted" not in str(findings)
    assert all(each["fix"] for each in findings if each["status"] != "ok")
    return "\n".join("{status} {subject}: {detail}; {fix}".format(**f) for f in findings if f["status"] != "ok")


@embedded_only
def test_a_new_installation_passes_and_gets_no_store(engine, cli):
    diagnosis = cli.json("doctor")
    assert diagnosis["ok"]
    assert {each["check"] for each in diagnosis["findings"]} == set(CHECKS)
    assert not engine.has_store


@embedded_only
def test_a_broken_file_fails_the_command(engine, cli):
    configure(engine, "[llm\n")
    assert "config.toml" in cli("doctor", "--only", "config", "secrets", status=2).stderr


@embedded_only
def test_a_whole_setup_passes(engine, tracker, issuer, authority, model_server):
    jwt = f'issuer = "{issuer.url}"\njwks_url = "{issuer.url}/jwks"\naudience = "a"\nca_file = "{authority.file}"'
    reconfigure(engine, "[tls.own]", f"[jwt]\n{jwt}\n[tls.own]")
    model_server.always({"response": True})
    assert faults(engine) == ""
    assert len(model_server.requests) == 1
    issuer.claims = {"aud": "another"}
    assert "check its expiry and audience" in faults(engine, "auth")
    reconfigure(engine, "/jwks", "/elsewhere")
    assert "fail [jwt]" in faults(engine, "auth")


@embedded_only
@pytest.mark.parametrize(
    ("check", "text", "said"),
    [
        ("config", "[budgets]\ndaily_usd = 2", "did you mean budget?"),
        ("config", '[policy]\ndeny = ["graph_qery"]', "did you mean graph_query?"),
        ("config", "[server]\nprot = 1", "unknown setting prot"),
        ("config", '[agent]\nmax_steps = "many"', "must be of type int"),
        ("config", '[toolsets.a]\ntools = []\ntls = "b"', "there is no [tls.b]"),
        ("config", '[credentials.a]\ntoken = "planted"', "env:NAME or file:PATH"),
        ("secrets", '[xai]\napi_key = "planted"', "env:NAME or file:PATH"),
        ("secrets", '[llm]\nprovider = "xai"', "env:XAI_API_KEY is not set"),
        ("secrets", '[credentials.a]\ntoken = "file:missing"', "cannot be read"),
        ("secrets", 'broker = "redis://:planted@127.0.0.1"', "holds a password"),
        ("transport_security", '[tls.a]\nca_file = "missing.pem"', "cannot be used"),
        ("transport_security", '[toolsets.a]\ntools = []\nurl = "http://tracker.invalid/?key=planted"', "https://"),
        ("transport_security", 'broker = "redis://:planted@redis.invalid"', "use rediss://"),
        ("model", 'model = "."', "fail embedder"),
    ],
)
def test_a_fault_is_named_with_its_fix(engine, check, text, said):
    configure(engine, text)
    assert said in faults(engine, check)


@embedded_only
def test_misspelt_variables_open_key_files_and_dangling_templates(engine, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAFTWORK_BROKR", "planted")
    (tmp_path / "key").write_text("planted")
    (tmp_path / "key").chmod(0o644)
    monkeypatch.setenv("GRAFTWORK_XAI_API_KEY", "file:key")
    save(engine, "mine", toolset_ids=["gone"])
    found = faults(engine, "config", "secrets")
    assert all(words in found for words in ("did you mean GRAFTWORK_BROKER?", "chmod 600", "no [toolsets.gone]"))


@embedded_only
@pytest.mark.parametrize(("days", "said"), [(-1, "fail .*has expired"), (5, "warn .*expires in 4 days")])
def test_a_certificate_is_really_checked(engine, tracker, issuer, authority, days, said):
    with remote_servers.serving(remote_servers.Tracker(issuer), authority.issue("old", days)) as url:
        reconfigure(engine, tracker.url, url)
        assert re.match(said, faults(engine, "transport_security"))


def test_the_store_and_tasks_that_no_worker_takes(engine, monkeypatch):
    submit_tool(engine, "status", {})
    assert faults(engine, "graph_connections", "queue") == ""
    later = time.time() + 600
    monkeypatch.setattr(time, "time", lambda: later)
    assert "run `graftwork worker`" in faults(engine, "queue")


def test_neo4j_is_really_asked():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        cli = Cli(f"bolt://127.0.0.1:{silent.getsockname()[1]}")
        (finding,) = cli.json("doctor", "--only", "graph_connections", status=1)["findings"]
    assert "start the server" in finding["fix"]


@embedded_only
def test_the_broker_is_really_asked(engine, redis_server):
    configure(engine, f'broker = "{redis_server.url}"')
    assert faults(engine, "queue") == ""
    redis_server.kill()
    assert "start Redis" in faults(engine, "queue")


@embedded_only
def test_the_model_is_really_asked(engine, model_server, monkeypatch):
    model_server.script(Fail(401, "planted"), {"response": True})
    assert "check its api_key" in faults(engine, "model")
    monkeypatch.delenv("GRAFTWORK_LLM_PRICES")
    assert "[llm.prices]" in faults(engine, "model")
    assert not engine.has_store
