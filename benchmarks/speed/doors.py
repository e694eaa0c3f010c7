"""Times tools through the command line, Python, HTTP and MCP."""

import json
import os
import time
from contextlib import ExitStack, contextmanager, suppress
from statistics import median, quantiles
from unittest.mock import patch

import httpx

from benchmarks.speed import inputs
from benchmarks.speed.timing import middle
from graftwork import Graftwork
from tests import services

TOKEN = "a-made-up-token-for-benchmarks"
QUESTION = "reuse an idle connection from the pool after a timeout"
FEATURES = [
    ("status", {}),
    ("ideas", {}),
    ("inbox", {}),
    ("ideas", {"kind": "technique"}),
    ("digest", {}),
    ("digest", {"new": True}),
    ("triage", {}),
    ("backlog", {}),
    ("watch_suggest", {}),
    ("evolve", {"limit": 1}),
    ("classify", {"text": QUESTION}),
    ("locate", {"text": QUESTION}),
    ("impact", {"symbol": "Timeout"}),
    ("code_context", {"symbol": "Timeout"}),
    ("graph_query", {"cypher": "MATCH (c:Concept {name: 'file'})<-[:ABOUT]-(p) RETURN count(p)"}),
    *(("graph_search", {"query": QUESTION, "mode": mode}) for mode in ("hybrid", "analogy", "discover", "dci")),
    ("graph_analyze", {"action": "synthesize", "query": QUESTION}),
    ("findNodesByName", {"name": "socket"}),
    ("KnowledgeGraphTool", {"entity": "file", "depth": 5}),
    ("MemoryStoreTool", {"content": QUESTION}),
    ("MemorySearchTool", {"query": QUESTION}),
]


@contextmanager
def warm_doors(setup):
    """For each door that stays open, a function that calls a tool."""
    port, headers = services.free_port(), {"Authorization": f"Bearer {TOKEN}"}
    setup.env |= {"GRAFTWORK_SERVER_TOKEN": "env:TOKEN", "TOKEN": TOKEN}
    setup.env["GRAFTWORK_ALLOWED_ROOTS"] = str(inputs.CACHE)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300)

    def mcp(name, arguments):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        answer = client.post("/mcp", json=body, headers={"Accept": "application/json, text/event-stream"})
        assert "structuredContent" in answer.text and '"isError":true' not in answer.text, answer.text

    with setup.start("serve", "--port", port) as server, ExitStack() as stack:
        stack.callback(server.kill)
        stack.enter_context(patch.dict(os.environ, setup.env, clear=True))
        engine = stack.enter_context(Graftwork(setup.store))
        while server.poll() is None:
            with suppress(httpx.ConnectError):
                client.get("/healthz")
                break
        yield {
            "Python": lambda name, arguments: engine.call(name, **arguments),
            "HTTP": lambda name, arguments: client.post(f"/v1/agent/tools/{name}", json=arguments).raise_for_status(),
            "MCP": mcp,
        }


def milliseconds(door, name, calls):
    for arguments in calls:
        started = time.perf_counter()
        door(name, arguments)
        yield 1000 * (time.perf_counter() - started)


def search(setup, title):
    """No query is asked twice."""
    queries = inputs.texts(900, 25, 70)

    def p95(door):
        times = list(milliseconds(door, "graph_search", [{"query": next(queries)} for _ in range(200)]))
        return f"p95 {quantiles(times[5:], n=20)[-1]:.0f} ms"

    print(f"{title}, new process: {middle(lambda: setup.run('search', next(queries)), 5)}")
    with warm_doors(setup) as doors:
        print(f"{title},", "; ".join(f"{name}: {p95(door)}" for name, door in doors.items()))
        with setup.start("ingest", inputs.records(1000, 900, 1900)):
            time.sleep(2)
            print(f"{title}, HTTP during an ingest: {p95(doors['HTTP'])}", flush=True)


def _about_ideas(setup):
    with Graftwork(setup.store) as engine:
        id = engine.ideas()["ideas"][0]["id"]
    return [
        ("show", {"id": id}),
        ("assess", {"id": id, "evolution_potential": 0.7, "reason": "A scripted answer."}),
        ("review", {"id": id, "decision": "accept"}),
        ("compare", {"target": str(inputs.package("urllib3", "2.2.3"))}),
    ]


def features(setup, title):
    print(f"{title}: evolve {setup.run('evolve')}\nIn ms: first call in a new process, then the median of warm ones")
    with warm_doors(setup) as doors:
        for name, arguments in [*FEATURES, *_about_ideas(setup)]:
            first = 1000 * setup.run("tool", name, json.dumps(arguments)).seconds
            warm = (f"{key} {median(milliseconds(door, name, [arguments] * 5)):5.0f}" for key, door in doors.items())
            variant = arguments.get("mode") or next(iter(arguments), "")
            print(f"  {name + ' ' + variant:30} CLI {first:5.0f} ", *warm, flush=True)
