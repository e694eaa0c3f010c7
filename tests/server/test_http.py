import json
import signal
import socket
import stat
import subprocess

import httpx
import pytest

from graftwork import tools
from graftwork.errors import UsageError
from graftwork.server import tokens
from tests.conftest import embedded_only, write_lines


def refused(response, status):
    assert response.status_code == status, response.text
    error = response.json()["error"]
    assert error.keys() == {"message", "type", "code"} and error["code"] == status
    return error["message"]


@embedded_only
def test_the_catalogue_and_openapi_hold_every_tool(served):
    names = [tool.name for tool in tools.every()]
    listing = served.client.get("/v1/agent/tools").json()
    assert [tool["name"] for tool in listing["tools"]] == names and listing["count"] == len(names)
    assert all(tool["description"] and tool["parameters"]["type"] == "object" for tool in listing["tools"])
    assert {f"/v1/agent/tools/{name}" for name in names} < served.client.get("/openapi.json").json()["paths"].keys()


def test_tools_and_data_routes_answer(filled, served):
    client = served.client
    top = served.call("graph_search", query="baking bread").json()["results"][0]
    assert top["metadata"]["record_id"] == "bread"
    for route in "semantic", "hybrid":
        found = client.post(f"/data/v1/query/{route}", json={"query": "sourdough starter"}).json()
        assert found["results"][0]["document_id"] == top["document_id"]
    assert client.post("/data/v1/query/knowledge-graph", json={"entity": "retry_request"}).json()["relationships"]
    before = client.get("/data/v1/memory/stats", params={"companion_id": "ada"}).json()
    client.post("/data/v1/memory/store", json={"content": "We release on Tuesdays.", "companion_id": "ada"})
    assert "Tuesdays" in client.post("/data/v1/memory/recall", json={"query": "release", "companion_id": "ada"}).text
    assert client.get("/data/v1/memory/stats", params={"companion_id": "ada"}).json() != before


@embedded_only
def test_everything_but_health_and_the_empty_page_needs_a_token(served):
    with httpx.Client(base_url=served.url, trust_env=False) as stranger:
        assert stranger.get("/healthz").json()["status"] == "ok"
        for path in "/v1/agent/tools", "/metrics", "/openapi.json", "/mcp", "/data/v1/memory/stats", "/page/ideas":
            for authorization in b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9", b"Basic " + served.token.encode():
                response = stranger.get(path, headers={"Authorization": authorization})
                refused(response, 401)
                assert response.headers["WWW-Authenticate"] == "Bearer"


@embedded_only
def test_a_token_has_only_its_rights_and_ends_when_revoked(cli, served, engine):
    token = cli("token", "add", "reader").stdout.strip()
    assert served.call("status", token).status_code == 200
    assert "write" in refused(served.call("MemoryStoreTool", token, content="x"), 403)
    assert "admin" in refused(served.call("reindex", token), 403)
    writer = tokens.add(engine.settings, "writer", frozenset({"write"}), "")
    refused(served.client.get("/metrics", headers={"Authorization": f"Bearer {writer}"}), 403)
    assert [grant["rights"] for grant in cli.json("token", "list")["tokens"]] == [["read"], ["write"]]
    files = [path for path in engine.settings.folder.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    assert not any(token in path.read_text() + path.name for path in files)
    cli("token", "revoke", "reader")
    refused(served.call("status", token), 401)


@embedded_only
def test_the_owner_token_can_come_from_a_secret(serve, monkeypatch):
    monkeypatch.setenv("SERVER_TOKEN", "short")
    with pytest.raises(UsageError, match="too easy"):
        serve(server_token="env:SERVER_TOKEN")
    monkeypatch.setenv("SERVER_TOKEN", "a-long-enough-token")
    assert serve().call("status", "a-long-enough-token").status_code == 200


@embedded_only
def test_host_and_origin_are_checked(serve):
    served = serve(server_host="0.0.0.0", server_allowed_hosts="graft.example")
    for headers, status in [
        ({"Host": "localhost:9999"}, 200),
        ({"Host": "[::1]:9999"}, 200),
        ({"Host": "GRAFT.example", "Origin": "https://graft.example"}, 200),
        ({"Origin": served.url}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "0.0.0.0"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert served.client.post("/v1/agent/tools/status", headers=headers).status_code == status, headers
    refused(served.client.post("/mcp", json={}, headers={"Origin": "https://other.example"}), 403)


@embedded_only
def test_bad_requests_get_the_error_shape(serve):
    served = serve(server_max_request_bytes=1000)
    post = served.client.post
    assert "1,000 bytes" in refused(served.call("classify", text="x" * 1000), 413)
    refused(post("/mcp", content=(b"x" * 100 for _ in range(11))), 413)
    for body in b"{", b"[]", b"\xff":
        refused(post("/v1/agent/tools/status", content=body), 400)
    assert "query" in refused(served.call("graph_search"), 422)
    refused(served.call("no_such_tool"), 404)
    refused(post("/nowhere"), 404)
    refused(served.client.get("/v1/agent/tools/status"), 405)


@embedded_only
def test_a_caller_reaches_only_the_allowed_folders(serve, tmp_path, engine):
    (tmp_path / "open").mkdir()
    served = serve(allowed_roots=[tmp_path / "open"])
    served.call("ingest", targets=[write_lines(tmp_path / "private.jsonl", [{"text": "Private."}])])
    assert served.call("ingest", targets=[write_lines(tmp_path / "open/a.jsonl", [{"text": "Open."}])]).json()["added"]
    assert [row["text"] for row in engine.graph_query("MATCH (a:Article) RETURN a.text AS text")["rows"]] == ["Open."]


@embedded_only
def test_an_unforeseen_error_keeps_its_details_in_the_log(served, engine, monkeypatch, caplog):
    monkeypatch.setattr(engine.store, "tally", lambda *arguments: {}["a private detail"])
    assert "private" not in refused(served.call("status"), 500)
    assert "a private detail" in caplog.text


def test_metrics_count_jobs_items_calls_and_spend(filled, served):
    filled.call("enqueue", targets=["articles.jsonl"])
    served.call("status")
    lines = served.client.get("/metrics").text.splitlines()
    values = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}
    assert values['graftwork_jobs{status="queued"}'] == 1
    assert values['graftwork_items_total{outcome="added"}'] >= 2
    assert values['graftwork_tool_seconds_count{tool="status"}'] >= 1
    assert values["graftwork_spend_today_usd"] == 0


@embedded_only
def test_serve_runs_queued_jobs_and_logs_no_token(cli, tmp_path):
    target = write_lines(tmp_path / "notes.jsonl", [{"text": "Bloom filters answer membership queries."}])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with cli.start("serve", "--port", 0, "--allow", tmp_path, "--json", **pipes) as server:
        try:
            url, token = json.loads(server.stdout.readline())["url"], cli("token", "show").stdout.strip()
            assert url.startswith("http://127.0.0.1:")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=f"{url}/v1/agent/tools/", headers=headers, timeout=60, trust_env=False) as api:
                api.post("enqueue", json={"targets": [target]}).raise_for_status()
                assert any(api.post("graph_search", json={"query": "bloom"}).json()["results"] for _ in range(5000))
        finally:
            server.send_signal(signal.SIGTERM)
        log = server.communicate(timeout=60)[1]
    assert token not in log and "code=" not in log and "Traceback" not in log


@embedded_only
def test_a_busy_port_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "try --port" in cli("serve", "--port", taken.getsockname()[1], status=2).stderr


@embedded_only
def test_the_page_can_show_any_node(filled, served):
    odd = {"url": 7, "published_at": 2026, "nested": {"a": [1]}}
    filled.graph_write("add_node", "note:a&b#c", "Note", properties={"name": "Odd retry", "text": "retry"})
    filled.store.update({"note:a&b#c": odd})
    filled.graph_write("add_edge", source_id="note:a&b#c", target_id="file:fetchkit/retry.py", rel_type="NOTES")
    filled.review(filled.inbox()["items"][0]["id"], "accept")
    filled.evolve()
    assert "Odd retry" in served.client.get("/page/search", params={"query": "odd retry"}).text
    for row in filled.graph_query("MATCH (n) RETURN n.id AS id")["rows"]:
        assert served.client.get("/page/node", params=row).status_code == 200, row
