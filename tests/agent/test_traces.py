import time

from graftwork import tools
from graftwork.access import policy
from graftwork.agent import traces
from graftwork.graph.model import Node, Patch, where
from graftwork.workflows import GraphPlan, Step, WorkflowStore
from tests.agent.conftest import ask, caller, orchestrate
from tests.conftest import embedded_only
from tests.model_server import COST, Call, Fail

REVEALING = ["person:x:planted", "file:planted/keys.py", "article:https://planted.example/page"]
TASK = "planted prompt, by planted@example.org, of /planted/file at https://planted.example with sk-planted"


def ideas(engine):
    return tools.execute(engine, "ideas", {})["ideas"]


def test_a_trace_records_the_run(engine, store, note, model_server):
    model_server.script(f"Capped <cite>{note}</cite>.")
    run = ask(engine)
    trace, version = store.node(run["run_id"]).props, policy.current(engine).version
    assert (trace["outcome"], trace["cost_usd"], trace["steps"], trace["policy_version"]) == ("done", COST, 1, version)
    assert (trace["tools"], trace["evidence_ids"]) == (["graph_search"], [traces.reference(note)])
    (edge,) = store.edges([run["run_id"]])
    call = store.node(edge.target).props
    assert (call["decision"], call["policy_version"]) == ("allow", version)
    assert traces.reference(note) in call["evidence_ids"]


@embedded_only
def test_nothing_planted_reaches_a_trace(engine, store, tracker, issuer, model_server, tmp_path):
    store.apply([Patch(id, nodes=[Node(id, "Note", {"name": "planted"})]) for id in REVEALING])
    someone = caller(engine, "read", "write", "spend", subject="planted@example.org")
    asked = [
        Call("findNodesByName", {"name": "planted"}),
        Call("getNodeDetails", {"nodeId": TASK}),
        Call("planted_tool"),
    ]
    cited = " ".join(f"<cite>{id}</cite>" for id in REVEALING)
    model_server.script([*asked, Call("tracker__find_tickets", {"words": TASK})], f"{TASK} {cited}", Fail(400, TASK))
    assert len(ask(someone, TASK, "triage")["citations"]) == 3
    assert ask(someone, TASK, "triage")["failed"]
    steps = [Step("find", "graph_search", {"query": "${task}"}), Step("open", "getNodeDetails", {"nodeId": TASK})]
    WorkflowStore(engine).save_workflow("look", GraphPlan(steps))
    assert orchestrate(someone, "dispatch", task=f"look: {TASK}")["handled_by"] == "workflow"

    nodes = store.select(where("RunTrace", "ToolCall"))
    everything = str([nodes, store.edges([node.id for node in nodes], "both")])
    assert len(nodes) > 8
    assert not [word for word in ("planted", "127.0.0.1", str(tmp_path), *issuer.issued) if word in everything]


def test_a_recurring_failure_becomes_one_idea_and_stays_dismissed(engine, cli, note, model_server):
    model_server.always(Fail(404))
    for _ in range(2):
        ask(engine)
    assert ideas(engine) == []
    for _ in range(2):
        ask(engine)
    tools.execute(engine, "evolve", {})
    (idea,) = ideas(engine)
    assert idea["name"] == "graftwork-expert gets no answer from its model"
    assert "graftwork doctor" in " ".join(cli("show", idea["id"]).stdout.split())
    assert idea["name"] in str(tools.execute(engine, "digest", {}))
    tools.execute(engine, "review", {"id": idea["id"], "decision": "dismiss"})
    ask(engine)
    assert ideas(engine) == []
    assert tools.execute(engine, "classify", {"text": "Retry budgets cap retries."})["concepts"]


@embedded_only
def test_old_runs_are_dropped_and_old_failures_do_not_count(engine, store, model_server, monkeypatch):
    model_server.always(Fail(404))
    old = [ask(engine)["run_id"] for _ in range(2)]
    later = time.time() + 31 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    ask(engine)
    assert (store.nodes(old), store.get_many("local", old), ideas(engine)) == ({}, {}, [])
