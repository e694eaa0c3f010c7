"""The record of a run: a RunTrace node that holds the plan as it was, and a ToolCall node for each step."""

import time
from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.errors import NotFound
from graftwork.pipeline import clock
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import Edge, Node, Patch, Props, where
from graftwork.pipeline.graph.store import Store
from graftwork.pipeline.workflows.library import Summary
from graftwork.pipeline.workflows.plan import GraphPlan, Step

StepStatus = Literal["waiting", "running", "done", "partial", "skipped", "failed", "blocked"]
RunStatus = Literal["queued", "running", "interrupted", "done", "partial", "failed"]


class StepRecord(TypedDict):
    id: str
    tool: str
    status: StepStatus
    reason: str
    seconds: float
    result: Any


class RunSummary(TypedDict):
    run_id: str
    workflow: str
    version: int
    task: str
    status: RunStatus
    created_at: str


class Run(RunSummary):
    steps: list[StepRecord]


def open_run(store: Store, id: str, workflow: Summary, plan: GraphPlan, task: str) -> None:
    """Record a run that has not started, unless it is already recorded."""
    props = {"name": workflow["name"], "version": workflow["version"], "task": task, "plan": plan.to_json()}
    node = Node(id, "RunTrace", props | {"status": "queued", "created_at": clock.now()})
    edges = [Edge(id, "RUN_OF", workflow["id"])] if workflow["version"] else []
    store.atomically(lambda: store.node(id) or store.apply([Patch(id, nodes=[node], edges=edges)]))


def trace(engine: Engine, run_id: str) -> Node:
    node = engine.store.node(run_id) if engine.has_store else None
    if node is None or node.label != "RunTrace" or "plan" not in node.props:
        raise NotFound(f"there is no workflow run {run_id!r}")
    return node


def record(step: Step, status: StepStatus, reason: str = "", result: Any = None, seconds: float = 0.0) -> StepRecord:
    tool = step.tool or step.skill
    return StepRecord(id=step.id, tool=tool, status=status, reason=reason, seconds=round(seconds, 3), result=result)


def write_step(store: Store, run_id: str, step: StepRecord) -> None:
    id, props = f"{run_id}/{step['id']}", {"name": step["id"], **step, "id": None}
    store.apply([Patch(id, nodes=[Node(id, "ToolCall", {}).with_props(props)], edges=[Edge(run_id, "HAS_CALL", id)])])


def run_status(engine: Engine, run_id: str) -> Run:
    node = trace(engine, run_id)
    steps = GraphPlan.from_json(node.props["plan"]).steps
    calls = engine.store.nodes([f"{run_id}/{step.id}" for step in steps])
    stored: dict[str, Props] = {call.name: call.props for call in calls.values()}
    records = [
        record(step, call["status"], call["reason"], call.get("result"), call["seconds"])
        if (call := stored.get(step.id))
        else record(step, "waiting")
        for step in steps
    ]
    return Run(**_summary(engine.store, node), steps=records)


def recent_runs(engine: Engine, name: str, limit: int) -> list[RunSummary]:
    wanted = where("RunTrace", **({"name": name} if name else {})).having("version", ">=", 0)
    nodes = engine.store.select(wanted, "-created_at", limit) if engine.has_store else []
    return [_summary(engine.store, node) for node in nodes]


def _summary(store: Store, node: Node) -> RunSummary:
    version, task, status, created_at = (node.props[key] for key in ("version", "task", "status", "created_at"))
    if status == "running" and (store.get("lease", node.id) or {}).get("until", 0) < time.time():
        status = "interrupted"
    return RunSummary(
        run_id=node.id, workflow=node.name, version=version, task=task, status=status, created_at=created_at
    )
