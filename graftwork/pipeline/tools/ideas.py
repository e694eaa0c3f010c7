from typing import Any, Literal

from typing_extensions import TypedDict

from graftwork.pipeline.engine import Engine
from graftwork.pipeline.graph.model import where
from graftwork.pipeline.tool import Limit, tool

Status = Literal["pending", "analyzed", "merged", "set_aside", "accepted", "dismissed", "implemented"]


class Idea(TypedDict):
    id: str
    name: str
    status: Status
    evolution_score: float
    plan: dict[str, Any] | None


class Ideas(TypedDict):
    ideas: list[Idea]
    truncated: bool


@tool()
def ideas(engine: Engine, status: Status | None = None, limit: Limit = 5) -> Ideas:
    """List the best ideas for the project, with their plans."""
    wanted = where("EvolutionCandidate").having("status", "in", [status] if status else ["pending", "analyzed"])
    nodes = engine.store.select(wanted, "-evolution_score", limit + 1)
    plans = {id: plan.props for id, plan in engine.store.nodes([f"plan:{node.id}" for node in nodes]).items()}
    found = [
        Idea(
            id=n.id,
            name=n.name,
            status=n.props["status"],
            evolution_score=n.props["evolution_score"],
            plan=plans.get(f"plan:{n.id}"),
        )
        for n in nodes
    ]
    return Ideas(ideas=found[:limit], truncated=len(found) > limit)
