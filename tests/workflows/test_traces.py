"""A workflow's run has the nodes of an agent's run, also where format 1 recorded it."""

from pathlib import Path

from graftwork.graph.model import where

FORMAT_1 = Path(__file__).with_name("data") / "format-1-run.jsonl"
"""An export by version 0.1.0, with one run of the workflow `two`, whose second step failed."""


def shapes(engine, run_id):
    nodes = engine.store.select(where("RunTrace", "ToolCall").having("id", "prefix", [run_id]))
    varying = ("name", "started_at", "seconds", "policy_version")
    return [{key: key in varying or value for key, value in node.props.items()} for node in nodes]


def test_a_run_from_format_1_reads_like_a_new_one_and_resumes(engine, cli):
    cli("import", "--no-embed", FORMAT_1)
    (old,) = engine.workflow("runs", "two")["runs"]
    assert (old["workflow"], old["version"], old["status"]) == ("two", 1, "failed")
    new = engine.workflow("run", "two")
    assert shapes(engine, old["run_id"]) == shapes(engine, new["run_id"])
    assert [step["status"] for step in engine.workflow("resume", run_id=old["run_id"])["steps"]] == ["done", "failed"]

    agents_run = engine.graph_orchestrate("run_workflow", name="two")["run_id"]
    agents_trace, agents_call = shapes(engine, agents_run)
    trace, call, _ = shapes(engine, new["run_id"])
    assert (trace.keys() ^ agents_trace.keys(), call.keys() ^ agents_call.keys()) == ({"version", "cost_usd"}, {"step"})
