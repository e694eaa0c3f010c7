"""The record of a run: a RunTrace node, and a ToolCall node for each call.

Every reader of the graph can see them. So they are built only from fixed words, logical names, numbers and digests,
never from a task, an argument, a result or an error's message.
"""

import re
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple

from graftwork.agent.results import Result
from graftwork.core import clock
from graftwork.graph.model import Edge, Node, Patch, digest, where
from graftwork.graph.store import Store

PREFIX = "agent-run:"
OPAQUE = re.compile(r"[a-z]+:(?:x:)?[0-9a-f]{10,}")


@dataclass
class Call:
    tool: str
    decision: Literal["allow", "deny"] = "allow"
    outcome: Literal["done", "denied", "invalid", "failed", "unfinished"] = "unfinished"
    evidence_ids: list[str] = field(default_factory=list)
    seconds: float = 0.0


class Failure(NamedTuple):
    kind: str
    subject: str = ""
    """A tool or toolset."""


@dataclass
class Trace:
    policy_version: str
    started: float = field(default_factory=time.time)
    steps: int = 0
    calls: list[Call] = field(default_factory=list)
    failures: set[Failure] = field(default_factory=set)


def trace_patch(trace: Trace, result: Result, handler: str, now: float) -> Patch:
    id = result["run_id"]
    props = {
        "name": id,
        "handled_by": result["handled_by"],
        "handler": handler,
        "outcome": result["status"],
        "failures": sorted(" ".join(failure).strip() for failure in trace.failures),
        "unbound": [f"{each['why']} {each['toolset']}" for each in result["unbound"]],
        "tools": sorted({call.tool for call in trace.calls}),
        "evidence_ids": _references(each["id"] for each in result["citations"]),
        "policy_version": trace.policy_version,
        "steps": trace.steps,
        "started_at": clock.stamp(trace.started),
        "seconds": round(now - trace.started, 3),
        "cost_usd": result["cost_usd"],
    }
    patch = Patch(id, nodes=[Node(id, "RunTrace", props)])
    for position, call in enumerate(trace.calls, 1):
        about = {"name": call.tool, "position": position, "policy_version": trace.policy_version}
        about |= asdict(call) | {"evidence_ids": _references(call.evidence_ids), "seconds": round(call.seconds, 3)}
        patch.nodes.append(Node(f"{id}/{position}", "ToolCall", about))
        patch.edges.append(Edge(id, "HAS_CALL", f"{id}/{position}"))
    return patch


def reference(id: str) -> str:
    """An id as a trace gives it. Most ids spell out a path, an address or a name, and give way to their digest."""
    return id if OPAQUE.fullmatch(id) and not id.startswith("person:") else f"ref:{digest(id)}"


def expired(store: Store, before: float) -> list[Patch]:
    """The removals of runs that started before then."""
    old = where("RunTrace").having("id", "prefix", [PREFIX]).having("started_at", "<", clock.stamp(before))
    return [Patch(node.id) for node in store.select(old, limit=100, fields=["name"])]


def _references(ids: Iterable[str]) -> list[str]:
    return [reference(id) for id in ids]
