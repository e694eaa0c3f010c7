import json
import os
import tomllib

import anyio
import pytest
from mcp import Client, StdioServerParameters

from graftwork import cli
from graftwork.server.clients import CLIENTS
from tests.conftest import write_files

PASSWORD = "made-up-password"


def entry_for(client, capsys, *options):
    assert cli.run(["mcp", "--print-config", client, *options]) == 0
    printed = capsys.readouterr().out
    assert PASSWORD not in printed
    return (tomllib.loads if client == "codex" else json.loads)(printed)[CLIENTS[client].table]["graftwork"]


def test_every_clients_entry_starts_the_server_on_this_store_from_anywhere(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_files(tmp_path / 'my "shop"', {"shop.py": "price = 1\n"}))
    assert cli.run(["init", "--no-embed"]) == 0
    capsys.readouterr()
    entry, *others = [entry_for(client, capsys, "--rights", "read") for client in CLIENTS]
    assert all(other == entry for other in others) and os.path.isabs(entry["command"])

    async def project_name():
        server = StdioServerParameters(**entry | {"env": entry["env"] | {"PATH": "/nowhere"}}, cwd="/")
        async with Client(server) as client:
            return (await client.call_tool("status", {})).structured_content["project"]

    assert 'my "shop"' in anyio.run(project_name)


@pytest.mark.parametrize(
    ("client", "passed_as"),
    [
        ("claude-code", "${NEO4J_PASSWORD}"),
        ("cursor", "${env:NEO4J_PASSWORD}"),
        ("claude-desktop", ""),
        ("codex", None),
    ],
)
def test_a_neo4j_user_keeps_their_store_and_no_secret_is_written(client, passed_as, monkeypatch, capsys):
    monkeypatch.setenv("GRAFTWORK_STORE", "neo4j://graph.example")
    monkeypatch.setenv("GRAFTWORK_BROKER", f"redis://:{PASSWORD}@queue.example")
    monkeypatch.setenv("GRAFTWORK_LLM_API_KEY", "env:MODEL")
    monkeypatch.setenv("NEO4J_USERNAME", "ada")
    for name in "NEO4J_PASSWORD", "MODEL":
        monkeypatch.setenv(name, PASSWORD)
    entry = entry_for(client, capsys)
    assert entry["args"][entry["args"].index("--store") + 1] == "neo4j://graph.example"
    assert (entry["env"]["NEO4J_USERNAME"], entry["env"].get("NEO4J_PASSWORD")) == ("ada", passed_as)
    assert {"NEO4J_PASSWORD", "MODEL", "GRAFTWORK_BROKER"} <= {*entry["env"], *entry.get("env_vars", ())}
