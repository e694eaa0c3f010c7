"""The record of a run: a RunTrace node, and a ToolCall node for each step.

Every reader of the graph can see those, so they hold only names, states and times. The task, the plan as it was, and
each step's result are bookkeeping that comes and goes with them.
"""

from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.access import policy
from graftwork.core import clock, leases
from graftwork.core.engine import Engine
from graftwork.errors import Denied, NotFound
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest, where
from graftwork.graph.store import Store
from graftwork.workflows.library import Summary
from graftwork.workflows.plan import GraphPlan, Step

StepStatus = Literal["waiting", "running", "done", "partial", "skipped", "failed", "blocked"]
RunStatus = Literal["queued", "running", "interrupted", "done", "partial", "failed"]
RUNS = where("RunTrace").having("id", "prefix", ["run:"])
KEPT_RUNS = 500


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
    status: RunStatus
    created_at: str


class Run(RunSummary):
    task: str
    error: str
    """Why the first step that failed did so."""
    steps: list[StepRecord]


def open_run(engine: Engine, id: str, workflow: Summary, plan: GraphPlan, task: str) -> None:
    """Record a run that has not started, unless it is already recorded. The oldest ended runs make room for it."""
    props = {"name": workflow["name"], "version": workflow["version"], "policy_version": policy.current(engine).version}
    store, patch = (
        engine.store,
        Patch(id, nodes=[Node(id, "RunTrace", props | {"status": "queued", "created_at": clock.now()})]),
    )
    patch.edges += [Edge(id, "RUN_OF", workflow["id"])] if workflow["version"] else []
    patch.state[tables.WORKFLOW_RUNS.at(id)] = {
        "task": task,
        "plan": plan.to_json(),
        "caller": digest(id, engine.actor.subject),
    }

    def write() -> None:
        ended = RUNS.having("status", "in", ["done", "partial", "failed"])
        old = [node.id for node in store.select(ended, "-created_at", fields=["name"])[KEPT_RUNS - 1 :]]
        if not store.node(id):
            store.apply([patch, *(Patch(owner) for run in old for owner in tables.WORKFLOW_RUNS.all(store, run))])

    store.atomically(write)


def load(engine: Engine, run_id: str) -> tuple[Run, GraphPlan]:
    """A run's results are for its caller, and for admins."""
    node = engine.store.node(run_id) if engine.has_store else None
    details = tables.WORKFLOW_RUNS.all(engine.store, run_id) if node and node.label == "RunTrace" else {}
    if node is None or run_id not in details:
        raise NotFound(f"there is no workflow run {run_id!r}; see `graftwork workflow runs`")
    if details[run_id]["caller"] != digest(run_id, engine.actor.subject) and "admin" not in engine.actor.rights:
        raise Denied(f"{run_id} is another caller's run")
    plan = GraphPlan.from_json(details[run_id]["plan"])
    steps = [details.get(f"{run_id}/{step.id}") or record(step, "waiting") for step in plan.steps]
    error = next((f"{step['id']}: {step['reason']}" for step in steps if step["status"] == "failed"), "")
    return Run(**_summary(engine.store, node), task=details[run_id]["task"], error=error, steps=steps), plan


def run_status(engine: Engine, run_id: str) -> Run:
    return load(engine, run_id)[0]


def recent_runs(engine: Engine, name: str, limit: int) -> list[RunSummary]:
    wanted = RUNS.having("name", "=", name) if name else RUNS
    nodes = engine.store.select(wanted, "-created_at", limit) if engine.has_store else []
    return [_summary(engine.store, node) for node in nodes]


def record(step: Step, status: StepStatus, reason: str = "", result: Any = None, seconds: float = 0.0) -> StepRecord:
    tool = step.tool or step.skill
    return StepRecord(id=step.id, tool=tool, status=status, reason=reason, seconds=round(seconds, 3), result=result)


def write_steps(engine: Engine, run_id: str, *steps: StepRecord) -> None:
    def patch(id: str, step: StepRecord) -> Patch:
        props = {"name": step["id"], "tool": step["tool"], "status": step["status"], "seconds": step["seconds"]}
        node = Node(id, "ToolCall", props | {"policy_version": policy.current(engine).version})
        return Patch(id, nodes=[node], edges=[Edge(run_id, "HAS_CALL", id)], state={tables.WORKFLOW_RUNS.at(id): step})

    engine.store.apply([patch(f"{run_id}/{step['id']}", step) for step in steps])


def _summary(store: Store, node: Node) -> RunSummary:
    version, status, created_at = (node.props[key] for key in ("version", "status", "created_at"))
    if status == "running" and not leases.is_held(tables.LEASES.get(store, node.id)):
        status = "interrupted"
    return RunSummary(run_id=node.id, workflow=node.name, version=version, status=status, created_at=created_at)
