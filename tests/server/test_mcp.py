"""Through the SDK's own client, which also checks each result against the tool's output schema."""

import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from graftwork import tools
from graftwork.server import options, tokens
from graftwork.server.mcp import CONDENSED
from tests.conftest import embedded_only, write_files, write_lines

pytestmark = [pytest.mark.anyio, embedded_only]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def connected(served, token=None, **settings):
    headers = {"Authorization": f"Bearer {token or served.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(f"{served.url}/mcp", http_client=http), **settings) as client,
    ):
        yield client


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return json.loads(result.content[0].text)["error"]["message"]


async def test_each_mode_lists_its_tools(serve, monkeypatch):
    verbs = {"ask", "find", "write", "act", "manage", "why", "load_tools"}
    for mode, names in {"": set(CONDENSED), "full": {tool.name for tool in tools.every()}, "intent": verbs}.items():
        monkeypatch.setenv("MCP_TOOL_MODE", mode)
        async with connected(serve()) as client:
            listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert listed.keys() == names
        if mode == "full":
            assert listed["graph_search"].annotations.read_only_hint and listed["graph_search"].output_schema
            assert listed["forget"].annotations.destructive_hint and not listed["forget"].annotations.read_only_hint
            assert "title" in listed["classify"].input_schema["properties"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_token_keeps_its_rights_over_mcp_even_for_unlisted_tools(served, engine, mode):
    async with connected(served, tokens.add(engine.settings, "reader", frozenset({"read"}), ""), mode=mode) as client:
        assert (await answer(client, "ideas"))["ideas"] == []
        assert "admin" in await refusal(client, "reindex")
        assert "query" in await refusal(client, "graph_search")
        assert "no tool" in await refusal(client, "nothing")


async def test_a_long_answer_is_cut_and_can_be_had_whole(served, engine, tmp_path):
    rows = [{"id": str(n), "title": f"Cache {n}", "text": f"Cache {n} evicts cold keys. " * 25} for n in range(30)]
    engine.call("ingest", targets=[write_lines(tmp_path / "caches.jsonl", rows)])
    async with connected(served) as client:
        cut = await answer(client, "graph_search", query="cache", top_k=30)
        whole = await answer(client, "graph_search", query="cache", top_k=30, answer_tokens=100_000)
    assert len(json.dumps(cut)) < 8000 and "answer_tokens" in cut["shortened"]
    assert len(whole["results"]) == 30 and "shortened" not in whole
    kept = [hit["document_id"] for hit in cut["results"]]
    assert len(kept) > 5 and kept == [hit["document_id"] for hit in whole["results"]][: len(kept)]


async def test_the_agent_on_stdio_can_ingest_its_project_and_nothing_else(location, tmp_path):
    project = write_files(tmp_path / "project", {"notes.md": "# Raft\n\nA leader replicates its log."})
    outside = write_files(tmp_path / "outside", {"diary.md": "# Diary\n\nA private leader."})
    command = ["-P", "-m", "graftwork", "mcp", "--store", location]
    stages = []

    async def progress(done, total, message):
        stages.append(message)

    async with Client(
        StdioServerParameters(command=sys.executable, args=command, env=os.environ, cwd=project)
    ) as client:
        result = await client.call_tool("ingest", {"targets": ["notes.md"]}, progress_callback=progress)
        assert result.structured_content["added"] == 1
        result = await client.call_tool("ingest", {"targets": [str(outside / "diary.md")]})
        assert "allowed" in result.content[0].text
        assert "admin" in await refusal(client, "forget", target="notes.md")
        assert "spend" in await refusal(client, "x_search", query="raft")

        write_files(project, {"more.md": "# Paxos\n\nProposers need a majority."})
        job = (await answer(client, "graph_ingest", action="ingest", target_path="more.md"))["job_id"]
        with anyio.fail_after(60):
            while (await answer(client, "graph_ingest", action="status", job_id=job))["status"] != "done":
                await anyio.sleep(0.05)
        found = await answer(client, "graph_search", query="leader majority")
    assert {hit["metadata"]["title"] for hit in found["results"]} == {"Raft", "Paxos"}
    assert stages


def test_starting_in_the_home_folder_or_above_opens_nothing(engine, tmp_path, monkeypatch):
    home = write_files(tmp_path / "home", {"work/a.txt": ""})
    monkeypatch.setenv("HOME", str(home))
    for folder, opened in {home: [], tmp_path: [], Path("/"): [], home / "work": [home / "work"]}.items():
        monkeypatch.chdir(folder)
        assert options.project_folders(engine) == opened


async def test_a_verb_reads_at_once_and_writes_only_when_confirmed(filled, serve):
    async with connected(serve(mcp_tool_mode="intent")) as client:
        found = await answer(client, "find", intent="find articles about sourdough")
        assert found["routing"]["tool"] == "graph_search" and found["routing"]["alternatives"]
        assert found["result"]["results"][0]["metadata"]["record_id"] == "bread"
        explained = await answer(client, "find", intent="find articles about sourdough", hints={"explain": True})
        assert explained == {"result": None, "routing": found["routing"]}

        revision, intent = filled.store.revision(), "remember that we never deploy on Fridays"
        assert "only reads" in await refusal(client, "ask", intent=intent)
        assert "only reads" in await refusal(client, "ask", intent="rebuild", hints={"tool": "reindex"})
        shown = await answer(client, "write", intent=intent)
        assert shown["result"] is None and filled.store.revision() == revision
        assert shown["confirm"] == {"tool": "MemoryStoreTool", "arguments": {"content": "we never deploy on Fridays"}}
        await answer(client, "write", intent=intent, hints=shown["confirm"])
        assert "Fridays" in json.dumps(
            (await answer(client, "ask", intent="what do you remember about deploys"))["result"]
        )

        assert (await answer(client, "act", intent="accept that idea"))["needs"].keys() == {"id"}
        assert "confirm" in await answer(client, "act", intent="ask the expert to research jitter")
        loaded = await answer(client, "load_tools", names=["locate"])
        assert "text" in loaded["tools"][0]["parameters"]["properties"]
        exact = await answer(client, "ask", intent="add jitter to the backoff", hints={"tool": "locate"})
        assert exact["result"]["files"][0]["path"] == "fetchkit/retry.py"


async def test_a_verb_gives_no_right_that_the_token_lacks(serve, engine):
    served = serve(mcp_tool_mode="intent")
    async with connected(served, tokens.add(engine.settings, "reader", frozenset({"read"}), "")) as client:
        assert "write" in await refusal(
            client, "write", intent="a note", hints={"tool": "MemoryStoreTool", "content": "x"}
        )


async def test_the_prompt_names_a_round_that_works(filled, served):
    async with connected(served) as client:
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["triage"]
        text = (await client.get_prompt("triage", {"limit": "2"})).messages[0].content.text
        assert "`triage` with limit=2 and answer_tokens=3000" in text
        with pytest.raises(MCPError, match="limit is a whole number"):
            await client.get_prompt("triage", {"limit": "many"})
        shortlist = await answer(client, "triage", limit=2, answer_tokens=3000)
        claim = shortlist["claims"][0]
        steps = [{"symbol": claim["code"][0]["name"], "change": "Add a random part."}]
        done = await answer(client, "assess", id=claim["id"], evolution_potential=1, reason="It lacks it.", steps=steps)
    assert "shortened" not in shortlist and done["draft"]["steps"]
