"""The record of a workflow's run.

Its nodes are those of `agent/trace_nodes.py`. The task, the plan as it was, and each step's result are bookkeeping that
comes and goes with them.
"""

from collections.abc import Sequence
from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.access import policy
from graftwork.agent import trace_nodes
from graftwork.core import clock, leases
from graftwork.core.engine import Engine
from graftwork.errors import Denied, NotFound
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest
from graftwork.graph.store import Store
from graftwork.workflows.library import Summary
from graftwork.workflows.plan import GraphPlan, Step

StepStatus = Literal["waiting", "running", "done", "partial", "skipped", "failed", "blocked"]
RunStatus = Literal["queued", "running", "interrupted", "done", "partial", "failed"]
RUNS = trace_nodes.RUNS.having("id", "prefix", ["run:"])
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
    store = engine.store
    trace = trace_nodes.RunTrace(
        handled_by="workflow",
        handler=workflow["name"],
        version=workflow["version"],
        outcome="queued",
        policy_version=policy.current(engine).version,
        started_at=clock.now(),
        steps=len(plan.steps),
        tools=sorted({step.tool for step in plan.steps if step.tool}),
    )
    patch = Patch(id, nodes=[trace.node(id)])
    if workflow["version"]:
        patch.edges.append(Edge(id, "RUN_OF", workflow["id"]))
    details = {"task": task, "plan": plan.to_json(), "caller": digest(id, engine.actor.subject)}
    patch.state[tables.WORKFLOW_RUNS.at(id)] = details

    def write() -> None:
        if not store.node(id):
            store.apply([patch, *_oldest_runs(store)])

    store.atomically(write)


def _oldest_runs(store: Store) -> list[Patch]:
    """The removals that leave room for one more run."""
    ended = store.select(RUNS.having("outcome", "in", ["done", "partial", "failed"]), "-started_at", fields=["name"])
    removals = []
    for run in ended[KEPT_RUNS - 1 :]:
        removals += [Patch(owner) for owner in tables.WORKFLOW_RUNS.all(store, run.id)]
    return removals


def set_status(store: Store, run_id: str, status: RunStatus) -> None:
    store.update({run_id: {"outcome": status}})


def close_run(store: Store, run_id: str, status: RunStatus, seconds: float) -> None:
    failures = [] if status == "done" else ["step"]
    store.update({run_id: {"outcome": status, "failures": failures, "seconds": round(seconds, 3)}})


def load(engine: Engine, run_id: str) -> tuple[Run, GraphPlan]:
    """A run's results are for its caller, and for admins."""
    node = engine.store.node(run_id) if engine.has_store else None
    details = tables.WORKFLOW_RUNS.all(engine.store, run_id) if node else {}
    if node is None or node.label != "RunTrace" or run_id not in details:
        raise NotFound(f"there is no workflow run {run_id!r}; see `graftwork workflow runs`")
    is_theirs = details[run_id]["caller"] == digest(run_id, engine.actor.subject)
    if not is_theirs and "admin" not in engine.actor.rights:
        raise Denied(f"{run_id} is another caller's run")
    plan = GraphPlan.from_json(details[run_id]["plan"])
    steps = [details.get(f"{run_id}/{step.id}") or record(step, "waiting") for step in plan.steps]
    return Run(**_summary(engine.store, node), task=details[run_id]["task"], error=_error(steps), steps=steps), plan


def _error(steps: Sequence[StepRecord]) -> str:
    for step in steps:
        if step["status"] == "failed":
            return f"{step['id']}: {step['reason']}"
    return ""


def run_status(engine: Engine, run_id: str) -> Run:
    return load(engine, run_id)[0]


def recent_runs(engine: Engine, name: str, limit: int) -> list[RunSummary]:
    wanted = RUNS.having("handler", "=", name) if name else RUNS
    nodes = engine.store.select(wanted, "-started_at", limit) if engine.has_store else []
    return [_summary(engine.store, node) for node in nodes]


def record(step: Step, status: StepStatus, reason: str = "", result: Any = None, seconds: float = 0.0) -> StepRecord:
    tool = step.tool or step.skill
    return StepRecord(id=step.id, tool=tool, status=status, reason=reason, seconds=round(seconds, 3), result=result)


def write_steps(
    engine: Engine, run_id: str, plan: GraphPlan, steps: Sequence[StepRecord], decision: trace_nodes.Decision = "allow"
) -> None:
    positions = {step.id: position for position, step in enumerate(plan.steps, 1)}
    patches = []
    for step in steps:
        call = trace_nodes.ToolCall(
            tool=step["tool"],
            step=step["id"],
            position=positions[step["id"]],
            decision=decision,
            outcome=step["status"],
            policy_version=policy.current(engine).version,
            seconds=step["seconds"],
        )
        node = call.node(run_id)
        state = {tables.WORKFLOW_RUNS.at(node.id): step}
        patches.append(Patch(node.id, nodes=[node], edges=[call.edge(run_id)], state=state))
    engine.store.apply(patches)


def _summary(store: Store, node: Node) -> RunSummary:
    status = node.props["outcome"]
    if status == "running" and not leases.is_held(tables.LEASES.get(store, node.id)):
        status = "interrupted"
    return RunSummary(
        run_id=node.id,
        workflow=node.props["handler"],
        version=node.props["version"],
        status=status,
        created_at=node.props["started_at"],
    )
