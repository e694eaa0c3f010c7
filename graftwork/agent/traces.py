"""What an agent's run notes down as it goes, and how that becomes its nodes."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from graftwork.agent.results import Result
from graftwork.agent.trace_nodes import RUNS, Decision, RunTrace, ToolCall
from graftwork.core import clock
from graftwork.graph.model import Patch, digest
from graftwork.graph.store import Store

PREFIX = "agent-run:"
OPAQUE = re.compile(r"[a-z]+:(?:x:)?[0-9a-f]{10,}")


@dataclass
class Call:
    tool: str
    decision: Decision = "allow"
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
    run = RunTrace(
        handled_by=result["handled_by"],
        handler=handler,
        outcome=result["status"],
        failures=sorted(" ".join(failure).strip() for failure in trace.failures),
        unbound=[f"{each['why']} {each['toolset']}" for each in result["unbound"]],
        tools=sorted({call.tool for call in trace.calls}),
        evidence_ids=_references(each["id"] for each in result["citations"]),
        policy_version=trace.policy_version,
        steps=trace.steps,
        started_at=clock.stamp(trace.started),
        seconds=now - trace.started,
        cost_usd=result["cost_usd"],
    )
    patch = Patch(id, nodes=[run.node(id)])
    for position, call in enumerate(trace.calls, 1):
        recorded = ToolCall(
            tool=call.tool,
            position=position,
            decision=call.decision,
            outcome=call.outcome,
            policy_version=trace.policy_version,
            seconds=call.seconds,
            evidence_ids=_references(call.evidence_ids),
        )
        patch.nodes.append(recorded.node(id))
        patch.edges.append(recorded.edge(id))
    return patch


def reference(id: str) -> str:
    """An id as a trace gives it. Most ids spell out a path, an address or a name, and give way to their digest."""
    return id if OPAQUE.fullmatch(id) and not id.startswith("person:") else f"ref:{digest(id)}"


def expired(store: Store, before: float) -> list[Patch]:
    """The removals of runs that started before then."""
    old = RUNS.having("id", "prefix", [PREFIX]).having("started_at", "<", clock.stamp(before))
    return [Patch(node.id) for node in store.select(old, limit=100, fields=["name"])]


def _references(ids: Iterable[str]) -> list[str]:
    return [reference(id) for id in ids]
