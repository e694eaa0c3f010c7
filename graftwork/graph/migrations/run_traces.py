"""A workflow's RunTrace and ToolCall nodes take the properties that an agent's have."""

from graftwork.graph.model import Node, Props, where
from graftwork.graph.store import Store


def run(store: Store) -> None:
    for trace in store.select(where("RunTrace").having("id", "prefix", ["run:"])):
        details = store.get("workflow_run", trace.id) or {"plan": {"steps": []}}
        steps = details["plan"]["steps"]
        positions = {f"{trace.id}/{step['id']}": position for position, step in enumerate(steps, 1)}
        calls = list(store.nodes(positions).values())
        changes = {call.id: _call(call, positions[call.id]) for call in calls}
        store.update(changes | {trace.id: _trace(trace, steps, calls)})


def _trace(trace: Node, steps: list[Props], calls: list[Node]) -> Props:
    has_failure = any(call.props["status"] == "failed" for call in calls)
    return {
        "name": trace.id,
        "handled_by": "workflow",
        "handler": trace.name,
        "outcome": trace.props["status"],
        "started_at": trace.props["created_at"],
        "steps": len(steps),
        "tools": sorted({step["tool"] for step in steps if step["tool"]}),
        "seconds": round(sum(call.props["seconds"] for call in calls), 3),
        "failures": ["step"] if has_failure else [],
        "unbound": [],
        "evidence_ids": [],
        "status": None,
        "created_at": None,
    }


def _call(call: Node, position: int) -> Props:
    return {
        "step": call.name,
        "position": position,
        "decision": "allow",
        "outcome": call.props["status"],
        "evidence_ids": [],
        "status": None,
    }
