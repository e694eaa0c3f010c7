"""The RunTrace and ToolCall nodes, which are the same for an agent's run and a workflow's.

Every reader of the graph can see them. So they hold only fixed words, logical names, numbers and digests, and never a
task, an argument, a result or an error's message.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from graftwork.agent.results import Handler
from graftwork.graph.model import Edge, Node, where

Decision = Literal["allow", "deny"]
RUNS = where("RunTrace")


@dataclass(frozen=True, kw_only=True)
class RunTrace:
    handled_by: Handler
    handler: str
    """The agent's or the workflow's name."""
    outcome: str
    policy_version: str
    started_at: str
    steps: int
    tools: Sequence[str]
    seconds: float = 0.0
    failures: Sequence[str] = ()
    unbound: Sequence[str] = ()
    evidence_ids: Sequence[str] = ()
    cost_usd: float | None = None
    """Only a run that is held to an agent's limits counts its cost."""
    version: int | None = None
    """Of a workflow, in its own record."""

    def node(self, id: str) -> Node:
        return _node(id, "RunTrace", id, self)


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    tool: str
    position: int
    decision: Decision
    outcome: str
    policy_version: str
    seconds: float
    evidence_ids: Sequence[str] = ()
    step: str | None = None
    """The id of a workflow's step."""

    def node(self, run_id: str) -> Node:
        return _node(f"{run_id}/{self.step or self.position}", "ToolCall", self.step or self.tool, self)

    def edge(self, run_id: str) -> Edge:
        return Edge(run_id, "HAS_CALL", self.node(run_id).id)


def _node(id: str, label: str, name: str, record: RunTrace | ToolCall) -> Node:
    props = {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(record).items()}
    return Node(id, label, {"name": name}).with_props(props | {"seconds": round(record.seconds, 3)})
