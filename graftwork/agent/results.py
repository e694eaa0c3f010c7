"""What a run gives its caller."""

from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.agent.binding import Why

Handler = Literal["agent", "extract", "workflow"]


class Citation(TypedDict):
    number: int
    id: str
    name: str
    source: str


class Unbound(TypedDict):
    toolset: str
    why: Why
    reason: str


class Result(TypedDict):
    run_id: str
    status: Literal["queued", "running", "done", "partial", "failed"]
    failed: bool
    error: str
    handled_by: Handler
    name: str
    """The agent's or the workflow's."""
    answer: str
    citations: list[Citation]
    unbound: list[Unbound]
    undone: bool
    """The agent says that its tools did not allow all of the task."""
    notes: list[str]
    cost_usd: float
    workflow: dict[str, Any] | None
    """The workflow's own run, with each step's result."""


def new_result(run_id: str, handled_by: Handler, name: str) -> Result:
    return Result(
        run_id=run_id,
        status="done",
        failed=False,
        error="",
        handled_by=handled_by,
        name=name,
        answer="",
        citations=[],
        unbound=[],
        undone=False,
        notes=[],
        cost_usd=0.0,
        workflow=None,
    )
