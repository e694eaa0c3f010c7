import json
import threading
import time
from pathlib import Path

import pytest

from graftwork.core.actor import ActorContext
from graftwork.errors import Denied, NotFound, UsageError
from graftwork.graph.model import where
from graftwork.workflows import (
    GraphPlan,
    Step,
    WorkflowStore,
    get_workflow_plan,
    resume_run,
    run_status,
    run_workflow,
    traces,
)
from graftwork.workflows.references import filled
from tests.conftest import embedded_only
from tests.pipeline.x.stand_ins import node, number, post, url
from tests.web_server import Reply
from tests.workflows.conftest import statuses, step_of


def browse(id, n, **more):
    return Step(id, "browse_x_post", {"url": url(n)}, **more)


def test_versions_are_kept_in_the_graph(engine, store, save):
    library, first = WorkflowStore(engine), [Step("a", "status"), Step("b", "inbox", {"limit": 3}, ["a"])]
    assert [save(*first), save(*first), save(Step("a", "ideas"))] == ["workflow:sample@1"] * 2 + ["workflow:sample@2"]
    assert library.load_workflow("sample", 1) == GraphPlan(first) and library.load_workflow("other") is None
    assert get_workflow_plan("sample", engine) == GraphPlan([Step("a", "ideas")])
    assert [(each["name"], each["version"]) for each in library.list_workflows()][-2:] == [
        ("implement_accepted", 0),
        ("sample", 2),
    ]
    assert [edge.target for edge in store.edges(["workflow:sample@1/b"])] == ["workflow:sample@1/a"]
    assert statuses(run_workflow(engine, "sample", version=1)) == {"a": "done", "b": "done"}


@embedded_only
@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (
            [
                {"id": "a", "tool": "status", "depends_on": ["b"]},
                {"id": "b", "tool": "classify", "arguments": {"text": "${a.x}"}},
            ],
            "cycle",
        ),
        ([{"id": "a", "tool": "classify", "arguments": {"text": "${b.text}"}}], "'b', which is not a step"),
        ([{"id": "a", "tool": "status"}] * 2, "same id"),
        ([{"id": "a", "tool": "statis"}], "not a tool"),
        ([{"id": "a", "tool": "inbox", "arguments": {"limt": 1}}], "it takes: limit"),
        ([{"id": "a", "tool": "classify"}], "must give classify the argument 'text'"),
        ([{"id": "a", "tool": "status", "dependson": ["b"]}], "steps.0.dependson"),
        ([{"id": "a"}], "needs a tool"),
        ([], "from 1 to"),
    ],
)
def test_a_wrong_plan_is_refused_when_it_is_saved(engine, steps, words):
    with pytest.raises(UsageError, match=words):
        engine.call("workflow", action="save", name="sample", plan={"steps": steps})


def test_references():
    values = {"task": "${a.n}", "a": {"n": 2, "rows": [{"id": "p"}, {"id": "q"}]}}
    template = {"n": "${a.n}", "ids": "${a.rows.*.id}", "text": ["${task}: ${a.rows.1} $${a.n} $5 {a}"]}
    assert filled(template, values) == {"n": 2, "ids": ["p", "q"], "text": ['${a.n}: {"id":"q"} ${a.n} $5 {a}']}


def test_independent_steps_run_side_by_side_and_pass_results_on(engine, save, x, token):
    x.add(post(1, "first words"), post(2, "second words"))
    both = threading.Barrier(2, timeout=20)
    x.web.routes["/2/tweets"] = lambda request: (both.wait(), x.lookup(request))[1]
    remember = {
        "action": "add_node",
        "node_id": "note:1",
        "node_type": "Note",
        "properties": {"said": "${a.text}, ${b.text}, ${task}"},
    }
    save(browse("a", 1), browse("b", 2), Step("c", "graph_write", remember))
    run = run_workflow(engine, "sample", "/a/private/path")
    assert run["status"] == "done" and run == run_status(engine, run["run_id"])
    assert engine.store.node("note:1").props["said"] == "first words, second words, /a/private/path"
    recorded = engine.store.select(where("RunTrace", "ToolCall"))
    assert len(recorded) == 4 and not any(words in json.dumps(recorded) for words in ("private", "words", "x.com"))


@embedded_only
def test_a_failure_blocks_what_follows_and_a_resume_repeats_nothing_that_is_done(engine, save, x, token):
    x.add(post(1, "one"), post(3, "three"), post(4, "four"))
    save(browse("a", 1), browse("b", 2, depends_on=["a"]), browse("c", 3, depends_on=["b"]), browse("d", 4))
    run = run_workflow(engine, "sample")
    assert (run["status"], statuses(run)) == ("failed", {"a": "done", "b": "failed", "c": "blocked", "d": "done"})
    assert "no such post" in step_of(run, "b")["reason"]
    save(Step("other", "status"))
    x.add(post(2, "two"))
    assert statuses(resume_run(engine, run["run_id"])) == dict.fromkeys("abcd", "done")
    assert sorted(x.billed) == [number(n) for n in range(1, 5)]


@embedded_only
def test_an_ingest_that_reports_failures_is_not_a_success(engine, save):
    Path("note.md").write_text("Some words.")
    ingest = lambda id, *targets: Step(id, "ingest", {"targets": list(targets), "embed": False})  # noqa: E731
    save(ingest("some", "note.md", "missing.md"), Step("next", "status", depends_on=["some"]))
    run = run_workflow(engine, "sample")
    assert (run["status"], statuses(run)) == ("partial", {"some": "partial", "next": "done"})
    save(ingest("none", "missing.md"))
    assert run_workflow(engine, "sample")["status"] == "failed"


@pytest.mark.parametrize("where_it_runs", ["in process", "on a worker"])
def test_a_killed_run_resumes(engine, cli, save, x, token, where_it_runs):
    x.add(post(1, "one"), post(2, "two"))
    reached, killed = threading.Event(), threading.Event()

    def lookup(request):
        if request.query["ids"] == number(2) and not killed.is_set():
            reached.set()
            killed.wait(60)
            return Reply(status=500)
        return x.lookup(request)

    x.web.routes["/2/tweets"] = lookup
    save(browse("a", 1), browse("b", 2, depends_on=["a"]))
    queued = where_it_runs == "on a worker"
    assert not queued or run_workflow(engine, "sample", queue=True)["status"] == "queued"
    with cli.start(*(["worker", "--drain"] if queued else ["workflow", "run", "sample"])) as process:
        assert reached.wait(60)
        process.kill()
    for _ in range(300):  # a worker's child ends a moment after it
        if (run := engine.call("workflow", action="runs")["runs"][0])["status"] != "running":
            break
        time.sleep(0.1)
    killed.set()
    assert run["status"] == "interrupted"
    cli(*(["worker", "--drain"] if queued else ["workflow", "resume", run["run_id"]]))
    assert statuses(run_status(engine, run["run_id"])) == {"a": "done", "b": "done"}
    assert x.billed == [number(1), number(2)]


@embedded_only
def test_a_queued_run_goes_through_celery(engine, cli, save, x, redis_url):
    x.add(post(1, "one"))
    save(browse("a", 1), browse("b", 2, depends_on=["a"]))
    broker = {"GRAFTWORK_BROKER": redis_url}
    run_id = cli.json("workflow", "run", "sample", "--queue", env=broker)["run_id"]
    with cli.start("worker", "--drain", "--processes", 1, "--fetchers", 0, env=broker) as worker:
        worker.wait(120)
    assert statuses(run_status(engine, run_id)) == {"a": "done", "b": "failed"}
    assert "b: X has no such post" in cli.json("jobs")["jobs"][0]["error"]


@embedded_only
def test_a_step_has_only_its_callers_rights_and_a_run_is_its_callers(engine, save, x):
    x.add(post(1, "kept"))
    engine.call("ingest", targets=[url(1)], embed=False)
    save(Step("a", "forget", {"target": node(1)}))
    writer, other = (engine.acting_as(ActorContext(name, frozenset({"read", "write"}))) for name in ("writer", "other"))
    run = writer.call("workflow", action="run", name="sample")
    assert "admin right" in step_of(run, "a")["reason"] and engine.store.node(node(1))
    with pytest.raises(Denied):
        other.call("workflow", action="resume", run_id=run["run_id"])


@embedded_only
def test_a_workflow_can_run_another_but_not_itself(engine, save):
    save(Step("a", "findNodesByName", {"name": "${task}"}), name="inner")
    save(Step("a", skill="inner", arguments={"task": "about ${task}"}), name="outer")
    assert step_of(run_workflow(engine, "outer", "tries"), "a")["result"]["task"] == "about tries"
    save(Step("a", "workflow", {"action": "run", "name": "outer", "task": "t"}), name="inner")
    run = run_workflow(engine, "outer", "tries")
    assert run["status"] == "failed" and "outer runs inner runs outer" in json.dumps(run)


@embedded_only
def test_old_runs_make_room(engine, save, monkeypatch):
    monkeypatch.setattr(traces, "KEPT_RUNS", 2)
    save(Step("a", "status"))
    for _ in range(4):
        run_workflow(engine, "sample")
    assert engine.store.tally(where("RunTrace", "ToolCall")) == {"RunTrace": 2, "ToolCall": 2}


@embedded_only
def test_wrong_names_say_what_there_is(engine):
    with pytest.raises(NotFound, match="x_research"):
        run_workflow(engine, "nothing")
    with pytest.raises(UsageError, match="needs a task"):
        run_workflow(engine, "x_research")
    with pytest.raises(UsageError, match="built in"):
        WorkflowStore(engine).save_workflow("x_research", get_workflow_plan("self_evolution_v2"))
    assert not engine.has_store


@embedded_only
def test_the_command(cli):
    Path("plan.yaml").write_text(
        "steps:\n- {id: read, tool: ingest, arguments: {targets: ['${task}'], embed: false}}\n"
    )
    assert 'read: ingest {"targets":["${task}"]' in cli("workflow", "save", "mine", "plan.yaml").stdout
    assert cli("workflow").stdout.splitlines()[-1].split() == ["mine", "version", "1"]
    failed = cli("workflow", "run", "mine", "note.md", status=1).stdout
    assert "no such file" in failed
    Path("note.md").write_text("Some words.")
    assert "1 added" in cli(*failed.rpartition("graftwork ")[2].split()).stdout


@embedded_only
def test_a_step_whose_job_fails_is_not_done(engine, save):
    Path("broken.jsonl").write_text("{not json\n")
    save(Step("read", "graph_ingest", {"target_path": "broken.jsonl"}), Step("next", "status", depends_on=["read"]))
    run = run_workflow(engine, "sample")
    assert run["status"] == "failed" and [step["status"] for step in run["steps"]] == ["failed", "blocked"]


@embedded_only
def test_a_credential_is_stored_in_no_plan_or_task(engine, save):
    private = "https://feeds.example/all.xml?token=dummy-0123456789abcdef"
    with pytest.raises(UsageError, match="password or token"):
        save(Step("read", "ingest", {"targets": [private]}))
    save(Step("find", "graph_search", {"query": "${task}"}))
    with pytest.raises(UsageError, match="password or token"):
        engine.call("workflow", action="run", name="sample", task=f"read {private}")
    assert engine.store.states("workflow_run") == {}
