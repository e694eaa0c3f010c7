import base64
import json
import time

import pytest
import redis

from graftwork.access import policy
from graftwork.core.actor import ActorContext
from graftwork.errors import Denied, NotFound, UsageError
from graftwork.jobs import queue
from graftwork.jobs.running import run_next
from graftwork.workflows import GraphPlan, SkillCompiler, Step, WorkflowStore
from graftwork.workflows.matching import Fit, fitting
from tests.agent.conftest import ask, caller, orchestrate, save
from tests.conftest import embedded_only, write_files
from tests.model_server import COST, Call


def workflow(engine, name, *steps):
    WorkflowStore(engine).save_workflow(name, GraphPlan(steps), "")


@embedded_only
@pytest.mark.parametrize(
    ("task", "fit"),
    [
        ("run self_evolution_v2", Fit("self_evolution_v2", "")),
        ("Please run the X research workflow on vector indexes", Fit("x_research", "vector indexes")),
        ("knowledge assimilation: retry budgets", Fit("knowledge_assimilation", "retry budgets")),
        ("Turn the pending candidates into plans", "self_evolution_v2"),
        ("Search X for posts about sqlite and ingest them", "x_research"),
        ("Draft the weekly release notes", "notes"),
        ("What does self_evolution_v2 do?", None),
        ("Explain how pending candidates turn into plans", None),
        ("Don't turn the pending candidates into plans", None),
        ("Search X for posts but do not ingest them", None),
        ("List the best ideas and plans", None),
        ("Search stored X posts for sqlite", None),
        ("Search the code for retry logic", None),
        ("Run notes through a spell checker", None),
        ("Notes on retry budgets", None),
        ("???", None),
        ("...", None),
    ],
)
def test_a_workflow_is_picked_only_where_it_plainly_fits(engine, tmp_path, task, fit):
    skill = {"SKILL.md": "Write them.", "references/team.yaml": "task_pattern: draft release notes"}
    SkillCompiler.compile_skill(write_files(tmp_path / "notes", skill), engine)
    assert fitting(engine, task) == (Fit(fit, task) if isinstance(fit, str) else fit)


def test_dispatch_runs_the_workflow_and_its_steps_in_prose(engine, note, model_server):
    workflow(
        engine,
        "brief",
        Step("find", "graph_search", {"query": "${task}"}),
        Step("sum", instructions="Sum up.", depends_on=["find"]),
    )
    model_server.script(f"Retries are capped <cite>{note}</cite>.", "By the expert.")
    run = orchestrate(engine, "dispatch", task="run brief on retry budgets")
    assert (run["handled_by"], run["name"], run["status"], run["cost_usd"]) == ("workflow", "brief", "done", COST)
    assert run["workflow"]["steps"][1]["result"]["answer"] == "Retries are capped [1]."
    assert orchestrate(engine, "status", run_id=run["workflow"]["run_id"])["workflow"] == run["workflow"]
    assert orchestrate(engine, "dispatch", task="Why cap retries?")["answer"] == "By the expert."


@embedded_only
def test_a_step_in_prose_with_an_unbound_toolset_is_partial(engine, note, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_PROSE_STEPS", "triage")
    engine.call("agents", action="save", name="triage", prompt="Be brief.", toolset_ids=["graph", "tracker"])
    workflow(engine, "sum", Step("sum", instructions="Sum up retry budgets."))
    model_server.script(f"Retries are capped <cite>{note}</cite>.")
    run = engine.call("workflow", action="run", name="sum")
    assert run["status"] == run["steps"][0]["status"] == "partial" and "tracker" in run["steps"][0]["reason"]


@embedded_only
def test_a_workflows_steps_share_one_spend_limit(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_MAX_USD", "0.025")
    monkeypatch.setenv("GRAFTWORK_LLM_MAX_OUTPUT_TOKENS", "100")
    workflow(engine, "long", *(Step(f"s{n}", instructions="Think.", depends_on=[f"s{n - 1}"][:n]) for n in range(12)))
    model_server.always("Thought.")
    run = orchestrate(engine, "run_workflow", name="long")
    assert "max_usd" in run["error"]
    assert 2 * COST <= run["cost_usd"] <= 0.025


@embedded_only
def test_a_workflow_starts_no_step_once_its_time_is_up(engine, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_MAX_SECONDS", "0.3")
    workflow(
        engine, "slow", Step("wait", instructions="Think.", optional=True), Step("after", "status", depends_on=["wait"])
    )
    model_server.always(lambda _: time.sleep(1) or "Late.")
    assert (
        "after: the run stopped at its limit, max_seconds" in orchestrate(engine, "run_workflow", name="slow")["error"]
    )


def test_a_queued_run_keeps_its_callers_rights_and_pays_once(engine, note, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_LLM_API_KEY", "env:KEY")
    monkeypatch.setenv("KEY", "planted-key")
    save(engine, "scribe", toolset_ids=["graph", "graph-write"], execution_tier="full")
    reader = caller(engine, "read", "spend")
    run_id = ask(reader, agent="scribe", queue=True)["run_id"]
    assert orchestrate(reader, "status", run_id=run_id)["status"] == "queued"
    assert "planted" not in str([engine.store.states(kind) for kind in engine.store.kinds()])
    model_server.script(Call("graph_write", {}), "I may not.")
    assert run_next(engine, "work")
    run = orchestrate(reader, "status", run_id=run_id)
    assert (run["answer"], run["unbound"][0]["why"]) == ("I may not.", "unauthorised")
    assert ask(reader, agent="scribe", run_id=run_id) == run
    assert len(model_server.requests) == 2
    for action in "status", "dispatch":
        with pytest.raises(Denied, match="another caller"):
            orchestrate(caller(engine, "read", subject="another"), action, run_id=run_id, task="Anything.")


@embedded_only
def test_a_worker_refuses_another_tenants_job_and_the_run_says_so(engine, note):
    run_id = ask(caller(engine, "read"), queue=True)["run_id"]
    engine.store.put("meta", {"tenant": "acme"})
    engine.close()
    run_next(engine, "work")
    run = orchestrate(engine, "status", run_id=run_id)
    assert (run["status"], "not of the tenant" in run["error"]) == ("failed", True)
    with pytest.raises(policy.WrongTenant):
        ask(engine.acting_as(ActorContext("someone", frozenset({"read"}), "globex")), queue=True)
    assert ask(engine)["status"] == "done"


@embedded_only
def test_a_cancelled_job_is_a_failed_run(engine):
    run_id = orchestrate(engine, "dispatch", task="Why?", queue=True)["run_id"]
    queue.cancel(engine.store, queue.listing(engine.store, 1)[0]["id"])
    assert orchestrate(engine, "status", run_id=run_id)["error"] == "its job was cancelled"


@embedded_only
@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"action": "dispatch", "task": " "}, UsageError),
        ({"action": "dispatch", "task": "Why?", "run_id": "file:a.py"}, UsageError),
        ({"action": "status", "run_id": "agent-run:0"}, NotFound),
        ({"action": "status", "run_id": "nonsense"}, NotFound),
        ({"action": "execute_agent", "agent_name": "nobody", "queue": True}, NotFound),
        ({"action": "run_workflow", "name": "nothing", "queue": True}, NotFound),
    ],
)
def test_a_mistake_is_refused_at_once(engine, arguments, error):
    with pytest.raises(error):
        orchestrate(engine, **arguments)


@embedded_only
def test_a_run_crosses_redis_to_a_worker_and_no_secret_does(engine, cli, tracker, issuer, model_server, redis_url):
    model_server.script(Call("tracker__find_tickets", {"words": "retries"}), "Ticket 7.")
    call = {"action": "execute_agent", "agent_name": "triage", "task": "Which ticket?", "queue": True}
    fleet = {"GRAFTWORK_BROKER": redis_url}
    run_id = cli.json("tool", "graph_orchestrate", json.dumps(call), env=fleet)["run_id"]
    with redis.Redis.from_url(redis_url) as client:
        (message,) = client.lrange("graftwork.work", 0, -1)
    logged = cli("worker", "--drain", env=fleet).stderr
    assert (orchestrate(engine, "status", run_id=run_id)["answer"], tracker.calls) == ("Ticket 7.", ["find_tickets"])
    stored = [engine.store.states(kind) for kind in engine.store.kinds()]
    everything = str([message, base64.b64decode(json.loads(message)["body"]), logged, stored])
    assert not [secret for secret in ("planted", *issuer.issued) if secret in everything]


@embedded_only
def test_a_step_that_the_agent_cannot_do_is_not_called_done(engine, model_server, monkeypatch):
    workflow(engine, "jot", Step("write", instructions="Add a note."))
    write = Call(
        "graph_write", {"action": "add_node", "node_id": "n", "node_type": "Note", "properties": {"name": "N"}}
    )
    model_server.script("I cannot write. <undone/>", write, "Added.")
    run = orchestrate(engine, "run_workflow", name="jot")
    assert run["error"].startswith("write: graftwork-expert lacks the tools for this step (I cannot write.)")
    save(engine, "scribe", toolset_ids=["graph-write"], execution_tier="read_write")
    monkeypatch.setenv("GRAFTWORK_AGENT_PROSE_STEPS", "scribe")
    assert orchestrate(engine, "run_workflow", name="jot")["status"] == "done"
    assert engine.store.node("n")
